"""From what a user typed to the fields that an amendment sets."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import evolve

from hardwon.deriver.episodes.derivation import generated_among
from hardwon.deriver.episodes.notes import warn_of_missing_paths
from hardwon.deriver.model.documents.verdict import Value
from hardwon.deriver.model.record import AMENDABLE, Record, all_paths_of, attribute
from hardwon.deriver.recall.backtest import Backtest, backtest
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input import bar
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.input.routes import route
from hardwon.ledger.input.vocabulary import CLASSES, choice
from hardwon.ledger.system.errors import InputError

_PATTERNS = ("when_added", "unless_near")


def changes(
    workspace: Workspace, typed: Mapping[str, object], allow: Sequence[str]
) -> dict[str, Value]:
    """Check the typed fields and return them. None is no change, and "" clears a field."""
    given = {name: value for name, value in typed.items() if value is not None}
    if not given:
        raise InputError("nothing to amend", "give a field, as in: --statement TEXT")
    fields = {name: AMENDABLE["about" if name == "subject" else name] for name in given}
    flags = {name: bool(given.pop(name)) for name in fields if fields[name].type is bool}
    checker = FieldChecker(workspace.repository, workspace.settings, workspace.warn_once)
    patterns = {
        name: _pattern(checker, name, given.pop(name)) for name in _PATTERNS if name in given
    }
    cleaned = checker.clean(
        given,
        required=[name for name in given if fields[name].required],
        classes=bar.TEXT_CLASSES,
        allow=bar.parse_allowed(allow),
    )
    values = {name: cleaned.get(name, fields[name].type()) for name in given}
    if "class" in values:
        values["class"] = choice("class", values["class"], CLASSES)
    if subject := values.pop("subject", None):
        warn_of_missing_paths(workspace, [subject])
        generated = subject in generated_among(workspace, [subject])
        values |= {"about": subject, "route": route(subject, generated)}
    return values | patterns | flags


def _pattern(checker: FieldChecker, name: str, typed: object) -> str:
    """Check a regular expression, and return it as it was typed, since its outer spaces count."""
    if not (cleaned := checker.clean({name: typed}, classes=()).get(name)):
        return ""
    pattern, flag = str(typed).strip("\r\n"), f"--{name.replace('_', '-')}"
    hint = r"write it as Python's re reads it, with a backslash before a plain bracket: 'now\('"
    try:
        with warnings.catch_warnings(action="error"):  # as for grep's [[:alpha:]]
            is_blunt = re.search(pattern, "")
    except (re.error, Warning, RecursionError, OverflowError) as error:
        raise InputError(f"{flag} is no regular expression: {error}", hint) from None
    if is_blunt or pattern.strip() != cleaned:
        why = "matches even an empty line" if is_blunt else "has a private part"
        raise InputError(f"{flag} {why}", "give some text that the line must have")
    return pattern


def amended(record: Record, changes: Mapping[str, Any]) -> Record:
    """Return a record as some changes would leave it."""
    return evolve(record, **{attribute(name): value for name, value in changes.items()})


def backtests(
    workspace: Workspace, records: Iterable[Record], changes: Mapping[str, Any]
) -> tuple[Backtest, ...]:
    """Refuse changes that leave a pattern nothing to match, and try each pattern that they set."""
    lessons = []
    for record in records if changes.keys() & {*_PATTERNS, "about", "applies_to"} else ():
        lesson = amended(record, changes)
        if changes.get("unless_near") and not lesson.when_added:
            raise InputError("--unless-near excuses lines of a pattern", "add --when-added REGEX")
        if lesson.when_added and not all_paths_of(lesson):
            raise InputError(
                f"a pattern needs a path or glob, and {record.digest[:8]} would have none",
                f"give it one: hardwon knowledge amend {record.digest[:8]} --applies-to 'src/**'",
            )
        if record.guard and lesson.guard and record.when_added and not lesson.when_added:
            workspace.reporter.warn("the guard now holds every edit; to end it, add --no-guard")
        if lesson.when_added and changes.keys() & _PATTERNS and not workspace.is_personal:
            lessons.append(lesson)
    return tuple(backtest(workspace, lesson) for lesson in lessons)

"""From what a user typed to the event that records it."""

import io
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import IO, TypeVar, cast

import attrs

from hardwon.deriver.model.rules import apply_rule, note_digest
from hardwon.deriver.store import access
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.events import DecisionRecorded, Note, ObservationRecorded, QuestionResolved
from hardwon.ledger.input import bar, json_lines, references, subjects
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.system import clock
from hardwon.ledger.system.errors import HardwonError, InputError

Typed = Mapping[str, object]
Made = TypeVar("Made")

TYPED_NOTES = (ObservationRecorded, DecisionRecorded, QuestionResolved)
_NOT_TYPED = ("at", "episode", "origin", "allowed")
_TYPED_AS = {"proposed_check": "verified_by"}
_STORED_AS = {typed: stored for stored, typed in _TYPED_AS.items()}
_WARNINGS_SHOWN = 3


class NoteMaker:
    """Checks notes of one type. Nothing is written here."""

    def __init__(
        self,
        workspace: Workspace,
        shape: type[Note] = ObservationRecorded,
        allow: Iterable[str] = (),
        classes: Collection[str] = bar.TEXT_CLASSES,
    ) -> None:
        self._workspace = workspace
        self._shape = shape
        self._allowed = bar.parse_allowed(allow)
        self._classes = classes
        self._checker = FieldChecker(workspace.repository, workspace.settings, workspace.warn_once)
        self._at = clock.stamp()
        typed = [field for field in attrs.fields(shape) if field.name not in _NOT_TYPED]
        self.keys = [_TYPED_AS.get(field.name, field.name) for field in typed]
        self._required = [field.name for field in typed if field.default is attrs.NOTHING]

    def takes(self, key: str) -> bool:
        return _TYPED_AS.get(key, key) in self.keys

    def one(self, typed: Typed) -> Note:
        if unknown := [str(key) for key in typed if not self.takes(key)]:
            bar.require_clean({"a key": unknown})
            raise InputError(
                f"unknown key {unknown[0][:60]!r}", f"the keys are {', '.join(self.keys)}"
            )
        fields = self._checker.clean(
            typed, required=self._required, classes=self._classes, allow=self._allowed
        )
        if fields.keys() >= {"verified_by", "proposed_check"}:
            raise InputError("verified_by and proposed_check are the same key", "give only one")
        fields = {_STORED_AS.get(name, name): value for name, value in fields.items()}
        origin = "agent" if self._workspace.callers else ""
        note = self._shape(**fields, at=self._at, origin=origin, allowed=self._allowed)
        if isinstance(note, QuestionResolved):
            # Harmless apart, "What is the password?" and its answer are a secret together.
            joined = f"{note.question.rstrip('?: ')}: {note.answer}"
            statement = self._checker.line("statement", apply_rule(note).statement)
            bar.require_clean({"the answer": [statement, joined]}, allow=self._allowed)
        if isinstance(note, ObservationRecorded | DecisionRecorded) and (ref := note.replaces):
            replaced = access.ask(self._workspace, lambda db: _replaced(db, ref, note_digest(note)))
            return attrs.evolve(note, replaces=replaced)
        return note

    def each(
        self, source: Iterable[Typed] | IO[bytes], make: Callable[[Typed], Made]
    ) -> list[Made]:
        """Apply `make` to each mapping, or each line of a stream. An error names the place."""
        limit = self._workspace.settings.batch_records
        entries = []
        # Counted before they are checked, so that too large a batch is refused at once.
        for entry in _places(source):
            entries.append(entry)
            if len(entries) > limit:
                raise InputError(f"a batch is limited to {limit:,} records", "split it into parts")
        notes = []
        for place, given in self._workspace.reporter.track(entries, "Checking"):
            try:
                typed = json_lines.parse_object(given) if isinstance(given, bytes) else given
                if not isinstance(typed, Mapping):
                    raise InputError("not a mapping", "pass dicts, or a stream opened in binary")
                notes.append(make(typed))
            except HardwonError as error:
                raise error.within(place) from None
        return notes


def _replaced(db: sqlite3.Connection, ref: str, digest: str) -> str:
    """Return the id of the lesson that a correction names. `digest` is the correction's claim."""
    from hardwon.deriver.model.record import REVIEWABLE
    from hardwon.deriver.store import lookup

    old = lookup.claim_head(db, ref)
    old = lookup.claim_head(db, old.counts_toward) if old.counts_toward else old
    if old.status not in REVIEWABLE:
        raise InputError(f"{old.digest[:8]} is {old.status} already", "leave out --replaces")
    if old.digest == digest:
        raise InputError(
            f"{digest[:8]} has this very kind, subject and statement, so it would replace itself",
            "put what is different in the statement; a reviewer can also run: "
            f"hardwon knowledge amend {digest[:8]} --detail TEXT",
        )
    if any(same.status in ("lesson", "archived", "merged") for same in lookup.of_claim(db, digest)):
        raise InputError(
            f"{digest[:8]} says this already, so it would not wait for review",
            f"to have the old one retired: hardwon knowledge feedback {old.digest[:8]} wrong",
        )
    return old.id


def as_typed(note: Note) -> Typed:
    """Return the fields of a note that a caller built, for `NoteMaker.one` to check."""
    fields = attrs.asdict(note, recurse=False)
    return {name: value for name, value in fields.items() if name not in _NOT_TYPED}


def pin_commits(workspace: Workspace, notes: list[Note]) -> list[Note]:
    """Give each cited commit its full name, since HEAD may move before the episode ends."""
    commits = {given for note in notes for given in note.evidence if given.startswith("commit:")}
    pinned = references.resolve(commits, workspace.repository)
    return [
        attrs.evolve(note, evidence=tuple(pinned.get(given, given) for given in note.evidence))
        if pinned and note.evidence
        else note
        for note in notes
    ]


def warn_of_missing_paths(workspace: Workspace, named: Iterable[str]) -> None:
    missing = [
        subject
        for subject in dict.fromkeys(named)
        if not subjects.exists(subject, workspace.repository)
    ]
    if missing and not workspace.is_personal:
        more = len(missing) - _WARNINGS_SHOWN
        listed = ", ".join(missing[:_WARNINGS_SHOWN]) + (f" and {more} more" if more > 0 else "")
        verb = "does" if len(missing) == 1 else "do"
        workspace.reporter.warn(f"{listed} {verb} not exist in the work tree yet")


def _places(source: Iterable[Typed] | IO[bytes]) -> Iterator[tuple[str, Typed | bytes]]:
    if isinstance(source, io.BufferedIOBase | io.RawIOBase):
        return ((f"line {n}", raw) for n, raw in json_lines.numbered_lines(cast(IO[bytes], source)))
    mappings = cast(Iterable[Typed], source)
    return ((f"observation {n}", typed) for n, typed in enumerate(mappings, 1))

"""Recall's answers as typed records. Hooks skip this layer, and its imports."""

import os
from collections.abc import Sequence
from typing import Any

from attrs import frozen

from hardwon.deriver.model.light import in_full
from hardwon.deriver.model.record import Record, Result, Step
from hardwon.deriver.recall import brief as briefing
from hardwon.deriver.recall import preflight as scoring
from hardwon.deriver.recall import query as querying
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.store import lookup, sparse_checkout
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.quick import absent_stores, waiting_summary
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.input.subjects import parse_path, split_position
from hardwon.ledger.system.errors import InputError


@frozen(kw_only=True)
class Recall:
    """`omitted` lessons matched but were cut, and `pending` candidates would have matched."""

    results: tuple[Result, ...]
    omitted: int
    pending: int
    absent_stores: tuple[str, ...] = ()
    """A sentence on each store whose lessons could not be looked at, with what to do."""


@frozen(kw_only=True)
class Brief:
    text: str
    lessons: tuple[Record, ...]
    omitted: int
    waiting: int
    oldest_days: int


@frozen(kw_only=True)
class Preflight:
    """`risk` is low, medium, high or critical, by `score`: that of the heaviest match."""

    risk: str
    score: float
    matches: tuple[Result, ...]
    gaps: tuple[str, ...] = ()
    """A sentence on each place whose lessons could not be read, so the risk may be higher."""


def recall(workspace: Workspace, query: str, files: Sequence[str], **options: Any) -> Recall:
    found, absent = ask(
        workspace,
        lambda db: (querying.recall(workspace, db, query, files, **options), absent_stores(db)),
    )
    results = tuple(in_full(result, Result) for result in found.results)
    return Recall(
        results=results, omitted=found.omitted, pending=found.pending, absent_stores=tuple(absent)
    )


def brief(workspace: Workspace, budget: int | None) -> Brief:
    chars = workspace.settings.brief_chars if budget is None else budget
    found, count, (waiting, days, _) = ask(
        workspace,
        lambda db: (
            briefing.brief(workspace, db, chars),
            briefing.briefable(db),
            waiting_summary(db),
        ),
    )
    lessons = tuple(in_full(lesson, Record) for lesson in found.lessons)
    return Brief(
        text=found.text,
        lessons=lessons,
        omitted=count - sum(lesson.status == "lesson" for lesson in lessons),
        waiting=waiting,
        oldest_days=days,
    )


def preflight(workspace: Workspace, task: str, files: Sequence[str]) -> Preflight:
    (risk, score, matches), absent, damaged = ask(
        workspace,
        lambda db: (
            scoring.preflight(workspace, db, task, files),
            absent_stores(db),
            lookup.damaged_files(db),
        ),
    )
    gaps = (
        *absent,
        *sparse_checkout.warnings(workspace.repository),
        *(f"{path}: {message}; {remedy}" for path, message, remedy in damaged),
    )
    for sentence in gaps:
        workspace.warn_once(sentence)
    found = tuple(in_full(match, Result) for match in matches)
    return Preflight(risk=risk, score=score, matches=found, gaps=gaps)


def show(workspace: Workspace, ref: str) -> tuple[Record, list[Step]]:
    record, history = ask(workspace, lambda db: lookup.with_history(db, ref))
    return Flagger(workspace).for_review(record), history


def flagged(workspace: Workspace, records: Sequence[Record]) -> list[Record]:
    """The records, each with the flags that the work tree gives it."""
    return list(map(Flagger(workspace).for_review, records))


def files_meant(workspace: Workspace, typed: Sequence[str], diff: str | None) -> list[str]:
    try:
        paths = [typed] if isinstance(typed, str | os.PathLike) else typed or ()
        given = [os.fspath(path) for path in paths]
    except TypeError:
        raise InputError("files must be a list of paths", 'write ["lib/a.sh"]') from None
    files = [parse_path(split_position(path)[0], workspace.repository) for path in given]
    files = list(map(workspace.repository.outside_nested_worktree, files))
    if diff is not None:
        files += changed_files(workspace, diff)
    return list(dict.fromkeys(files))


def changed_files(workspace: Workspace, revision: str) -> list[str]:
    from hardwon.ledger.input.references import is_revision
    from hardwon.ledger.system.git import Git

    changed = Git(workspace.repository.root).changed(revision) if is_revision(revision) else None
    if changed is None:
        raise InputError(
            f"--diff {revision[:60]!r} names no commit here",
            "give a revision such as origin/main (in CI, fetch it first); words go before --diff",
        )
    return [path for path in changed if not path.startswith(f"{STORE}/") and path.isprintable()]

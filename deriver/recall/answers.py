"""The library's `recall`, `brief` and `preflight`, with typed answers. Hooks skip this layer."""

import os
import sqlite3
from collections.abc import Sequence
from typing import Any, TypeVar

from attrs import evolve, frozen

from hardwon.deriver.model.light import altered, in_full
from hardwon.deriver.model.record import Record, Result, Step
from hardwon.deriver.model.wording.words import distinctive
from hardwon.deriver.recall import brief as briefing
from hardwon.deriver.recall import diffs
from hardwon.deriver.recall import query as querying
from hardwon.deriver.recall.backtest import MatchedLine, lines_in
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.matching import Query
from hardwon.deriver.recall.ranking import file_ties, rank
from hardwon.deriver.store import OWN_NOTES, anchors, lookup, survey
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.quick import absent_stores, record_at, waiting_summary
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.input.subjects import parse_path, split_position
from hardwon.ledger.system.errors import InputError

LEVELS = ("low", "medium", "high", "critical")
_POOL = 500
_FREQUENT = 5
_BY_AN_EDIT = 0.5
"""The overlap of a lesson that the added lines match strongly: as much as a glob's."""
_UNDOUBTED = 0.5
"""The confidence that a claim starts with."""


@frozen(kw_only=True)
class Recall:
    """`omitted` lessons matched but were cut, and `pending` candidates would have matched."""

    results: tuple[Result, ...]
    omitted: int
    pending: int
    absent_stores: tuple[str, ...] = ()
    """A sentence on each store whose lessons could not be looked at, with what to do."""
    lines: tuple[MatchedLine, ...] = ()
    """The lines of a diff that repeat a mistake."""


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
    lines: tuple[MatchedLine, ...] = ()
    """The lines of a diff that repeat a mistake. They leave the risk as it is."""


Answer = TypeVar("Answer", Recall, Preflight)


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
            anchors.count_on(db, anchors.PINS, anchors.WIDE),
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


def preflight(
    workspace: Workspace, task: str, files: Sequence[str], edits: Sequence[str]
) -> Preflight:
    """Judge how likely a task is to repeat a known mistake.

    The score is the heaviest match's. A sum would measure the store, since the more lessons there
    are, the more of them any change brushes against.
    """
    matches, absent, damaged = ask(
        workspace,
        lambda db: (
            _risks(workspace, db, task, files, edits),
            absent_stores(db),
            lookup.damaged_files(db),
        ),
    )
    settings, score = workspace.settings, matches[0].score if matches else 0.0
    bounds = (settings.risk_medium, settings.risk_high, settings.risk_critical)
    risk = LEVELS[sum(score >= bound for bound in bounds)]
    gaps = (
        *absent,
        *survey.sparse_warnings(workspace.repository),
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


def edits_meant(workspace: Workspace, diff: str | None) -> list[str]:
    """Return the text that `--diff` adds to each file."""
    return [] if diff is None else [e.written for e in diffs.since(workspace, diff) if e.written]


def with_lines(workspace: Workspace, answer: Answer, diff: str | None) -> Answer:
    """Add the lines of `--diff` that match a lesson's pattern."""
    return answer if diff is None else evolve(answer, lines=lines_in(workspace, diff))


def changed_files(workspace: Workspace, revision: str) -> list[str]:
    from hardwon.ledger.input.references import is_revision

    changed = workspace.repository.git.changed(revision) if is_revision(revision) else None
    if changed is None:
        raise InputError(
            f"--diff {revision[:60]!r} names no commit here",
            "give a revision such as origin/main (in CI, fetch it first); words go before --diff",
        )
    return [path for path in changed if not path.startswith(f"{STORE}/") and path.isprintable()]


def _risks(
    workspace: Workspace,
    db: sqlite3.Connection,
    task: str,
    files: Sequence[str],
    edits: Sequence[str],
) -> list[Result]:
    """Return the reviewed lessons that bear on a task, heaviest first."""
    settings = workspace.settings
    flagger = Flagger(workspace)
    words = distinctive(task)
    ties = file_ties(workspace, db, files, flagger)
    by_words = rank(db, workspace, Query(task), {}, strict=False, pool=_POOL)
    by_files = rank(db, workspace, None, ties, strict=True, pool=_POOL, edits=edits)
    matches: list[Result] = []
    reviewed = {m.number: m for m in (*by_words, *by_files) if m.entry.source != OWN_NOTES}
    for match in reviewed.values():
        record = record_at(db, match.number)
        worded = _shared_words(words, record)
        overlap = max(worded, match.hit.weight if match.hit else 0, _BY_AN_EDIT * match.is_strong)
        if overlap >= settings.preflight_overlap:
            trust = record.confidence * record.weight
            if worded >= settings.preflight_overlap:
                trust = max(trust, _shown_by_repeats(record))
            score = record.frequency * trust * overlap
            result = match.result(db, flagger)
            matches.append(altered(result, overlap=round(overlap, 4), score=round(score, 4)))
    return sorted(matches, key=lambda result: (-result.score, result.id))


def _shown_by_repeats(record: Record) -> float:
    """Return the trust, from 0 to 1, that a mistake earns by recurring, unless it was doubted."""
    repeats = min((record.frequency - 1) / (_FREQUENT - 1), 1)
    return repeats * min(record.confidence / _UNDOUBTED, 1)


def _shared_words(task: frozenset[str], record: Record) -> float:
    """Return the overlap, from 0 to 1. A detail only adds, so that it never hides a lesson."""
    if not task:
        return 0.0
    stated = distinctive(record.statement)
    return len(task & (stated | distinctive(record.detail))) / len(task | stated)

"""How likely a task is to repeat a known mistake."""

from __future__ import annotations

from hardwon.deriver.model.light import altered
from hardwon.deriver.model.wording.words import distinctive
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.query import file_ties
from hardwon.deriver.recall.ranking import rank
from hardwon.deriver.store import OWN_NOTES
from hardwon.deriver.store.quick import record_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.model.record import Record, Result
    from hardwon.deriver.workspace import Workspace

LEVELS = ("low", "medium", "high", "critical")
_POOL = 500
_FREQUENT = 5
_UNDOUBTED = 0.5
"""The confidence that a claim starts with."""


def preflight(
    workspace: Workspace, db: sqlite3.Connection, task: str, files: Sequence[str]
) -> tuple[str, float, list[Result]]:
    """The risk, its score, and the matches, heaviest first.

    The score is the heaviest match's. A sum would measure the store, since the more lessons there
    are, the more of them any change brushes against.
    """
    settings = workspace.settings
    flagger = Flagger(workspace)
    words = distinctive(task)
    ties = file_ties(workspace, db, files, flagger)
    by_words = rank(db, workspace, task, {}, strict=False, pool=_POOL)
    by_files = rank(db, workspace, "", ties, strict=True, pool=_POOL)
    matches: list[Result] = []
    reviewed = {m.number: m for m in (*by_words, *by_files) if m.entry.source != OWN_NOTES}
    for match in reviewed.values():
        record = record_at(db, match.number)
        worded = _shared_words(words, record)
        overlap = max(worded, match.hit.weight if match.hit else 0)
        if overlap >= settings.preflight_overlap:
            trust = record.confidence * record.weight
            if worded >= settings.preflight_overlap:
                trust = max(trust, _shown_by_repeats(record))
            score = record.frequency * trust * overlap
            result = match.result(db, flagger)
            matches.append(altered(result, overlap=round(overlap, 4), score=round(score, 4)))
    matches.sort(key=lambda result: (-result.score, result.id))
    heaviest = matches[0].score if matches else 0.0
    bounds = (settings.risk_medium, settings.risk_high, settings.risk_critical)
    return LEVELS[sum(heaviest >= bound for bound in bounds)], heaviest, matches


def _shown_by_repeats(record: Record) -> float:
    """From 0 to 1. A mistake that keeps being made needs no receipt, unless it was doubted."""
    repeats = min((record.frequency - 1) / (_FREQUENT - 1), 1)
    return repeats * min(record.confidence / _UNDOUBTED, 1)


def _shared_words(task: frozenset[str], record: Record) -> float:
    """From 0 to 1. The detail's words can only add, so that explaining a lesson never hides it."""
    if not task:
        return 0.0
    stated = distinctive(record.statement)
    return len(task & (stated | distinctive(record.detail))) / len(task | stated)

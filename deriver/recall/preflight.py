"""How likely a task is to repeat a known mistake."""

from __future__ import annotations

from hardwon.deriver.model.light import altered
from hardwon.deriver.model.wording.words import distinctive, jaccard
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.query import file_ties
from hardwon.deriver.recall.ranking import rank
from hardwon.deriver.store.quick import OWN, record_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.model.record import Result
    from hardwon.deriver.workspace import Workspace

LEVELS = ("low", "medium", "high", "critical")
_POOL = 500


def preflight(
    workspace: Workspace, db: sqlite3.Connection, task: str, files: Sequence[str]
) -> tuple[str, float, list[Result]]:
    """The risk, its score, and the matches that add up to it, heaviest first."""
    settings = workspace.settings
    flagger = Flagger(workspace)
    words = distinctive(task)
    ties = file_ties(workspace, db, files, flagger)
    by_words = rank(db, settings, task, {}, strict=False, pool=_POOL)
    by_files = rank(db, settings, "", ties, strict=True, pool=_POOL)
    matches: list[Result] = []
    for match in {m.number: m for m in (*by_words, *by_files) if 0 < m.number < OWN}.values():
        record = record_at(db, match.number)
        worded = jaccard(words, distinctive(record.statement))
        overlap = max(worded, match.hit.weight if match.hit else 0)
        if overlap >= settings.preflight_overlap:
            score = record.frequency * record.confidence * record.weight * overlap
            result = match.result(db, flagger)
            matches.append(altered(result, overlap=round(overlap, 4), score=round(score, 4)))
    matches.sort(key=lambda result: (-result.score, result.id))
    total = round(sum(record.score for record in matches), 4)
    bounds = (settings.risk_medium, settings.risk_high, settings.risk_critical)
    return LEVELS[sum(total >= bound for bound in bounds)], total, matches

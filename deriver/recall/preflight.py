"""How likely a task is to repeat a known mistake."""

from __future__ import annotations

from hardwon.deriver.model.wording.words import distinctive, jaccard
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.query import file_ties
from hardwon.deriver.recall.ranking import fields_of, rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.store.packing import Fields
    from hardwon.deriver.workspace import Workspace

LEVELS = ("low", "medium", "high", "critical")
_POOL = 500


def preflight(
    workspace: Workspace, db: sqlite3.Connection, task: str, files: Sequence[str]
) -> tuple[str, float, list[Fields]]:
    """The risk, its score, and the matches that add up to it, heaviest first."""
    settings = workspace.settings
    flagger = Flagger(workspace)
    words = distinctive(task)
    ties = file_ties(workspace, db, files, flagger)
    by_words = rank(db, settings, task, {}, strict=False, pool=_POOL)
    by_files = rank(db, settings, "", ties, strict=True, pool=_POOL)
    matches: list[Fields] = []
    for match in {m.number: m for m in (*by_words, *by_files) if m.number > 0}.values():
        fields = fields_of(db, match.number)
        worded = jaccard(words, distinctive(fields["statement"]))
        overlap = max(worded, match.hit.weight if match.hit else 0)
        if overlap >= settings.preflight_overlap:
            score = fields["frequency"] * fields["confidence"] * fields["weight"] * overlap
            found = {
                "overlap": round(overlap, 4),
                "score": round(score, 4),
                "why": tuple(match.why),
                "file": match.hit and match.hit.file,
            }
            matches.append(flagger.flagged(fields) | found)
    matches.sort(key=lambda fields: (-fields["score"], fields["id"]))
    total = round(sum(fields["score"] for fields in matches), 4)
    bounds = (settings.risk_medium, settings.risk_high, settings.risk_critical)
    return LEVELS[sum(total >= bound for bound in bounds)], total, matches

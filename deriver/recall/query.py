"""Recall: from words, files and commands to the few lessons that bear on them."""

from __future__ import annotations

from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.ranking import NO_FILE, file_ties, leading, rank
from hardwon.deriver.store.anchors import tied_to_runs
from hardwon.deriver.store.quick import served_as_own
from hardwon.ledger.system.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.model.record import Result
    from hardwon.deriver.workspace import Workspace

_POOL, _LARGEST_POOL = 200, 10**6
_COUNTED = 5000
"""While a query's words occur no more often than this, all matches are scored, and so counted."""
_LONGEST_WHY = 300
_FOOTER = 50
"""Characters kept back from a budget, to say how many lessons it cut."""


class AtLeast(int):
    """A count of matches, made when there were too many to look at them all."""


class Recalled:
    """The lessons found, in the light form, and counts of those cut and of waiting candidates."""

    def __init__(self, results: list[Result], omitted: int, pending: int) -> None:
        self.results = results
        self.omitted = omitted
        self.pending = pending


def recall(
    workspace: Workspace,
    db: sqlite3.Connection,
    query: str,
    files: Sequence[str],
    *,
    edits: Sequence[str] = (),
    command: str = "",
    limit: int,
    budget: int | None = None,
    strict: bool = False,
    include_pending: bool = False,
) -> Recalled:
    """Find the lessons on a query, files from the root or a command. A `limit` of 0 is none."""
    from hardwon.deriver.recall.matching import Query

    flagger = Flagger(workspace)
    ties = file_ties(workspace, db, files, flagger)
    if command:
        from hardwon.deriver.model.shell import runs

        if hits := tied_to_runs(db, runs(command)):
            ties[NO_FILE] = hits
    pool = min(max(limit, _POOL), _LARGEST_POOL) if limit else _LARGEST_POOL
    floor = 0 if strict else workspace.settings.recall_floor
    matches = rank(
        db,
        workspace,
        Query(query) if query else None,
        ties,
        strict=strict,
        pool=pool,
        floor=floor,
        whole_up_to=_COUNTED,
        candidates=True,
        edits=edits,
    )
    twins = served_as_own(db) if workspace.settings.serve_own else ()
    distinct = [match for match in matches if match.number not in twins]
    wanted = [match for match in distinct if include_pending or match.entry.is_served]

    shown = [result for _, result in leading(db, flagger, wanted, limit or len(wanted))]
    if budget is not None:
        costs = [len("\n".join(explained(record))) + 1 for record in shown]
        shown = shown[: framing.fitting(costs, budget - _FOOTER)]
    count = int if matches.is_whole else AtLeast
    return Recalled(shown, count(len(wanted) - len(shown)), count(len(distinct) - len(wanted)))


def explained(record: Result) -> list[str]:
    why = framing.as_data("; ".join(record.why))
    return [*framing.with_detail(record).split("\n"), f"  why: {shorten(why, _LONGEST_WHY)}"]

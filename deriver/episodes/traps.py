"""Putting a trap of the repository up for review, as a note in an episode."""

from __future__ import annotations

from hardwon.deriver.store.quick import statuses_with_key
from hardwon.ledger.event_names import TRAPPED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hardwon.deriver.model.traps.learning import Traps
    from hardwon.deriver.model.traps.trap import Trap
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import Line


def due(traps: Traps) -> list[Trap]:
    known = traps.known.values()
    return [t for t in known if t.scope == "repository" and t.is_repeated and not t.proposed]


def notes_for(workspace: Workspace, db: sqlite3.Connection, traps: list[Trap]) -> list[Line]:
    """None for a trap that has a record already, as a teammate's or a rejected one."""
    # A hook may have noted one, and been stopped before it marked the trap as proposed.
    logs = workspace.ledger.marked_open() if traps else []
    noted = [line.get("key") for log in logs for line in log.newest_first(TRAPPED)]
    return [
        {
            "event": TRAPPED,
            "subject": f"command:{trap.trigger}",
            "statement": trap.sentence,
            "key": trap.key,
        }
        for trap in traps
        if trap.key not in noted and not statuses_with_key(db, trap.key)
    ]

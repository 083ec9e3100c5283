"""The file in which a clone keeps its traps. Its worktrees share it, and git never sees it."""

from __future__ import annotations

import json
import os
from zlib import crc32

from hardwon.deriver.model.traps.learning import Traps
from hardwon.deriver.model.traps.trap import Mistake, Trap
from hardwon.deriver.store.quick import statuses_with_key
from hardwon.ledger.episodes import LedgerFiles
from hardwon.ledger.event_names import TRAPPED
from hardwon.ledger.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
    from typing import TypeVar

    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import Line

    Answer = TypeVar("Answer")

_LARGEST = 4 * 1024 * 1024


def session_mark(session: str) -> str:
    """Return the one mark of a session's hooks and its transcript, so it counts once."""
    return f"{crc32(ascii(session).encode()):08x}"


def read_traps(workspace: Workspace) -> Traps:
    """Return the clone's traps. There are none if learning is off, or the file is damaged."""
    return _decoded(_stored(workspace)) if workspace.settings.learn_from_commands else Traps()


def change_traps(workspace: Workspace, change: Callable[[Traps], Answer]) -> Answer:
    ledger = LedgerFiles(workspace.host, workspace.settings.lock_seconds, workspace.reporter)
    with ledger.lock("traps"):
        traps = _decoded(before := _stored(workspace))
        answer = change(traps)
        if (after := _encoded(traps)) != before:
            files.publish([(_path(workspace), after)])
        return answer


def current_traps(workspace: Workspace, db: sqlite3.Connection) -> list[Trap]:
    """Return the traps that were not rejected: the most often seen first, then the latest."""
    traps = [trap for trap in read_traps(workspace).known.values() if not is_rejected(db, trap)]
    return sorted(traps, key=lambda trap: (len(trap.sessions), trap.day), reverse=True)


def is_rejected(db: sqlite3.Connection, trap: Trap) -> bool:
    return trap.scope == "repository" and "rejected" in statuses_with_key(db, trap.key)


def notes_for(workspace: Workspace, db: sqlite3.Connection, traps: list[Trap]) -> list[Line]:
    """Return the notes that put traps up for review, but not for one that has a record already."""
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


def _stored(workspace: Workspace) -> bytes:
    try:
        return files.read_plain_file(_path(workspace), _LARGEST)
    except (FileNotFoundError, ValueError):
        return _encoded(Traps())


def _decoded(data: bytes) -> Traps:
    """Keep only what could have been learned, since anyone may have written the file."""
    traps = Traps()
    try:
        stored = json.loads(data)
        found = (Trap(**each) for each in stored["traps"])
        traps.known = {trap.trigger: trap for trap in found if trap.holds_only_names}
        traps.forgotten = dict(stored.get("forgotten", ()))
        for session, tries, fields in stored["open"]:
            if (mistake := Mistake(**fields)).trigger in traps.known:
                traps.open.append((session, tries, mistake))
    except (ValueError, KeyError, TypeError, AttributeError):
        return Traps()
    return traps


def _encoded(traps: Traps) -> bytes:
    stored = {"traps": list(traps.known.values()), "open": traps.open, "forgotten": traps.forgotten}
    return json.dumps(stored, default=vars).encode()


def _path(workspace: Workspace) -> str:
    return os.path.join(workspace.host.shared_state, "traps.json")

"""Telling cheaply whether this clone's ledger holds notes that the index has not seen."""

from __future__ import annotations

import os

from hardwon.deriver.store.access import stored
from hardwon.ledger.event_names import ANSWERED, DECIDED, DERIVED, OBSERVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog

_NEWS = [f'"{name}"'.encode() for name in (OBSERVED, DECIDED, ANSWERED, DERIVED)]


def stamp(workspace: Workspace, db: sqlite3.Connection) -> str:
    """Changes with the record files, and when an episode begins or ends."""
    known = stored(workspace, db)
    return f"{known.get('folders')} {known.get('checksum')} {workspace.ledger.stamp()}"


def is_current(workspace: Workspace, db: sqlite3.Connection) -> bool:
    if stored(workspace, db).get("own") != stamp(workspace, db):
        return False
    # While the stamp stands, only an open episode can have grown.
    return not any(look_at(db, log)[0] for log in workspace.ledger.marked_open())


def look_at(db: sqlite3.Connection, log: EpisodeLog) -> tuple[bool, int]:
    """Whether the part that was never read bears on notes, and where its last whole line ends."""
    row = db.execute("SELECT bytes FROM own_logs WHERE episode = ?", (log.episode,)).fetchone()
    read = row[0] if row else 0
    try:
        size = os.path.getsize(log.path)
        if size <= read:
            return size < read, size
        with open(log.path, "rb") as file:
            file.seek(read)
            rest = file.read()
    except FileNotFoundError:  # an episode that was taken back just now
        return False, read
    rest = rest[: rest.rfind(b"\n") + 1]
    return any(name in rest for name in _NEWS), read + len(rest)

"""Keeping in the index what was observed in this clone and still waits, for `serve_own`.

Text and scope come from the ledger alone. The record files say only whether a note still waits.
"""

from __future__ import annotations

import os
from contextlib import suppress

from hardwon.deriver.store import OWN_NOTES, require_quick
from hardwon.deriver.store.packing import pack, unpack
from hardwon.ledger.event_names import ANSWERED, DECIDED, DERIVED, OBSERVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator

    from hardwon.deriver.store.packing import Fields
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog


_NEWS = [f'"{name}"'.encode() for name in (OBSERVED, DECIDED, ANSWERED, DERIVED)]


def read(workspace: Workspace, db: sqlite3.Connection, most: int | None) -> None:
    """File the notes that wait. With the setting off, forget them all."""
    logs = list(workspace.ledger.newest_first()) if workspace.settings.serve_own else []
    _read_logs(db, logs, most)
    waiting, which = _waiting(workspace, db), f"source = '{OWN_NOTES}'"
    filed = db.execute(f"SELECT digest, data FROM records WHERE {which}")
    if waiting != {digest: unpack(data) for digest, data in filed}:  # spares most hooks attrs
        from hardwon.deriver.model.record import Record
        from hardwon.deriver.store import filing

        rows = (filing.Row(OWN_NOTES, True, Record(**note)) for note in waiting.values())
        filing.replace(db, which, rows, None)


def unread_part(db: sqlite3.Connection, log: EpisodeLog) -> tuple[bool, int]:
    """Say whether the unread part of a log bears on notes, and where its last whole line ends."""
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


def _read_logs(db: sqlite3.Connection, logs: list[EpisodeLog], most: int | None) -> None:
    looks = {log: unread_part(db, log) for log in logs}
    changed = [log for log, (has_news, _) in looks.items() if has_news]
    require_quick(len(changed), most)
    before = dict(db.execute("SELECT episode, bytes FROM own_logs"))
    now = {log.episode: end for log, (_, end) in looks.items()}
    gone = before.keys() - now
    db.executemany("DELETE FROM own_logs WHERE episode = ?", zip(gone))
    db.executemany("INSERT OR REPLACE INTO own_logs VALUES (?, ?)", now.items() - before.items())
    outdated = [*gone, *(log.episode for log in changed)]
    db.executemany("DELETE FROM own_notes WHERE episode = ?", zip(outdated))
    for log in changed:
        rows = ((log.episode, each["id"], tree, pack(each)) for each, tree in _records_of(log))
        db.executemany("INSERT INTO own_notes VALUES (?, ?, ?, ?)", rows)


def _waiting(workspace: Workspace, db: sqlite3.Connection) -> dict[str, Fields]:
    """Return each claim's latest waiting note, with the scope and detail of the earlier ones."""
    notes = """SELECT status, derived_in, own_notes.data FROM own_notes
               LEFT JOIN records ON records.id = own_notes.id AND +source = 'repository'
               WHERE status IS NULL OR status = 'candidate' ORDER BY own_notes.id"""
    waiting: dict[str, Fields] = {}
    for status, derived_in, data in db.execute(notes):
        note = unpack(data)
        if status or _waits_unfiled(workspace, db, note, derived_in):
            earlier = waiting.get(note["digest"], note)
            waiting[note["digest"]] = note | {
                "detail": note["detail"] or earlier["detail"],
                "applies_to": tuple(dict.fromkeys(earlier["applies_to"] + note["applies_to"])),
            }
    return waiting


def _waits_unfiled(
    workspace: Workspace, db: sqlite3.Connection, note: Fields, derived_in: str | None
) -> bool:
    """Say whether a note with no candidate here waits. One whose file is gone may be purged."""
    judged = """SELECT 1 FROM steps WHERE digest = :digest UNION ALL SELECT 1 FROM local
                WHERE key = :key AND +status NOT IN ('candidate', 'rejected')"""
    if db.execute(judged, note).fetchone():
        return False
    roots = (workspace.repository.root, derived_in or "")
    return derived_in is None or any(os.path.isfile(f"{root}/{note['path']}") for root in roots)


def _records_of(log: EpisodeLog) -> Iterator[tuple[Fields, str | None]]:
    """Yield the fields of each record that an episode's own notes make. Imports are left out.

    With each comes the episode's worktree, if its candidate was ever written.
    """
    from attrs import asdict

    from hardwon.deriver.model.derive import derive
    from hardwon.deriver.model.fold import fold
    from hardwon.ledger import events
    from hardwon.ledger.structure import structure

    found: list[events.Event] = []
    notes = events.ObservationRecorded, events.DecisionRecorded, events.QuestionResolved
    for shape in (events.SessionStarted, *notes, events.KnowledgeDerived):
        for line in reversed(list(log.newest_first(shape.name))):
            with suppress(ValueError):  # `check` reports a damaged event
                found.append(structure(line, shape))
    written = {path for e in found if isinstance(e, events.KnowledgeDerived) for path in e.paths}
    worktree = next((e.worktree for e in found if isinstance(e, events.SessionStarted)), "")
    for record in fold(derive(log.episode, [*found, events.RepositoryChecked()])).records:
        yield asdict(record, recurse=False), worktree if record.path in written else None

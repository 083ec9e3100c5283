"""Keeping in the index what was observed in this clone and still waits, for `serve_own`.

Text and scope come from the ledger alone. The record files say only whether a note still waits.
"""

from __future__ import annotations

import os

from hardwon.deriver.model.light import light
from hardwon.deriver.store import access, own_logs
from hardwon.deriver.store.packing import pack, unpack
from hardwon.deriver.store.quick import OWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hardwon.deriver.store.packing import Fields
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog


def catch_up(workspace: Workspace, db: sqlite3.Connection, most: int | None) -> None:
    """Raises NotReadyError if over `most` episodes must be read."""
    db.execute("BEGIN IMMEDIATE")
    # First, since the ledger may grow meanwhile. With the setting off, all is forgotten.
    stamp = own_logs.stamp(workspace, db) if workspace.settings.serve_own else None
    _read(db, list(workspace.ledger.newest_first()) if stamp else [], most)
    _file(db, _waiting(workspace, db))
    db.execute("INSERT OR REPLACE INTO meta VALUES ('own', ?)", (stamp,))
    db.execute("COMMIT")


def _read(db: sqlite3.Connection, logs: list[EpisodeLog], most: int | None) -> None:
    looks = {log: own_logs.look_at(db, log) for log in logs}
    changed = [log for log, (has_news, _) in looks.items() if has_news]
    if most and len(changed) > most:
        raise access.NotReadyError
    before = dict(db.execute("SELECT episode, bytes FROM own_logs"))
    now = {log.episode: end for log, (_, end) in looks.items()}
    gone = before.keys() - now
    db.executemany("DELETE FROM own_logs WHERE episode = ?", zip(gone))
    db.executemany("INSERT OR REPLACE INTO own_logs VALUES (?, ?)", now.items() - before.items())
    outdated = [*gone, *(log.episode for log in changed)]
    db.executemany("DELETE FROM own_notes WHERE episode = ?", zip(outdated))
    for log in changed:
        from hardwon.deriver.store.own_records import records_of

        rows = ((log.episode, each["id"], tree, pack(each)) for each, tree in records_of(log))
        db.executemany("INSERT INTO own_notes VALUES (?, ?, ?, ?)", rows)


def _waiting(workspace: Workspace, db: sqlite3.Connection) -> dict[str, Fields]:
    """By digest, the latest note that waits, with the scope and detail of the earlier ones."""
    notes = """SELECT status, derived_in, own_notes.data FROM own_notes LEFT JOIN records USING (id)
               WHERE status IS NULL OR status = 'candidate' ORDER BY id"""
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
    """For a note with no readable candidate here. One whose file is gone may have been purged."""
    judged = """SELECT 1 FROM steps WHERE digest = :digest UNION ALL SELECT 1 FROM records
                WHERE key = :key AND +status NOT IN ('candidate', 'rejected')"""
    if db.execute(judged, note).fetchone():
        return False
    roots = (workspace.repository.root, derived_in or "")
    return derived_in is None or any(os.path.isfile(f"{root}/{note['path']}") for root in roots)


def _file(db: sqlite3.Connection, waiting: dict[str, Fields]) -> None:
    """They are filed as lessons are, under numbers that tell them apart."""
    filed = {digest: unpack(data) for digest, data in db.execute("SELECT digest, data FROM own")}
    outdated = [_number(digest) for digest in filed if filed[digest] != waiting.get(digest)]
    new = {_number(digest): note for digest, note in waiting.items() if note != filed.get(digest)}
    if not (outdated or new):
        return
    from hardwon.deriver.store import filing

    filing.forget(db, [(number, "lesson") for number in outdated])
    db.executemany("DELETE FROM own WHERE number = ?", zip(outdated))
    filing.file_away(db, [(n, light(note | {"status": "lesson"})) for n, note in new.items()])
    rows = ((number, note["digest"], pack(note)) for number, note in new.items())
    db.executemany("INSERT INTO own VALUES (?, ?, ?)", rows)


def _number(digest: str) -> int:
    return OWN + int(digest[:15], 16)

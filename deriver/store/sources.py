"""Where the index's records come from, and the one loop that keeps it up to date with them.

Every hook takes the stamps, so the code that reads a source is imported only once it has changed.
"""

from __future__ import annotations

import os
from contextlib import suppress
from itertools import islice

from hardwon.deriver.model.documents import CANDIDATES, STORES, VERDICTS
from hardwon.deriver.store import NotReadyError, schema, survey
from hardwon.ledger.system import files, user_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hardwon.deriver.store.other_stores import AskStore
    from hardwon.deriver.workspace import Workspace


def refresh(workspace: Workspace, db: sqlite3.Connection, most: int | None, ask: AskStore) -> None:
    """Read each source that has changed, and leave a transaction open for the question.

    Raises NotReadyError rather than read over `most` items. `ask` reaches the personal store.
    """
    db.execute("BEGIN")  # so that the checks and the question see one state
    known = schema.meta(workspace, db)
    if most and not known and any(islice(survey.signatures(workspace.repository), most, None)):
        raise NotReadyError  # at once, without waiting for the lock of a build that is under way
    for kind in (RecordFiles, OtherStores, OwnNotes):
        source = kind(workspace, db, most, ask)
        if known.get(source.name, "") == source.stamp() and not source.has_other_news():
            continue
        db.execute("ROLLBACK")
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("BEGIN IMMEDIATE")
        stamp = source.stamp()  # before reading, since the source may change meanwhile
        source.read()
        schema.set_meta(db, source.name, stamp)
        db.execute("COMMIT")
        db.execute("BEGIN")
        known = schema.meta(workspace, db)


class Source:
    name: str

    def __init__(
        self, workspace: Workspace, db: sqlite3.Connection, most: int | None, ask: AskStore
    ) -> None:
        self.workspace, self.db, self.most, self.ask = workspace, db, most, ask

    def stamp(self) -> str:
        """Return text that is quick to make and changes with the source, or "" if it is unused."""
        raise NotImplementedError

    def has_other_news(self) -> bool:
        """Say whether there is something to read although the stamp is the same."""
        raise NotImplementedError

    def read(self) -> None:
        """Make the index's records from this source match it."""
        raise NotImplementedError


class RecordFiles(Source):
    """This repository's candidates and verdicts."""

    name = "record files"

    def stamp(self) -> str:
        return survey.folder_times(self.workspace.repository)

    def has_other_news(self) -> bool:
        unread = self.db.execute(f"SELECT path FROM {schema.UNREAD}")
        if any(self._can_be_read(path) for (path,) in unread):
            return True
        if self.most:  # a quick question has no time to look for a file that was edited in place
            return False
        signatures = (number for _, number in survey.signatures(self.workspace.repository))
        return schema.meta(self.workspace, self.db).get("checksum") != survey.checksum(signatures)

    def read(self) -> None:
        from hardwon.deriver.store import refold

        if not self.most:  # a verdict that was edited in place may have become a guard's
            with suppress(OSError):
                files.remove(guards_path(self.workspace.repository.local_state))
        refold.changed_files(self.workspace, self.db, self.most)

    def _can_be_read(self, path: str) -> bool:
        full_path = os.path.join(self.workspace.repository.root, path)
        try:
            files.read_plain_file(full_path, self.workspace.settings.record_bytes)
        except (OSError, ValueError):
            return False
        return True


class OtherStores(Source):
    """The lessons of the subscribed stores and of the personal one."""

    name = "other stores"

    def stamp(self) -> str:
        return stamp_of_stores(self.workspace)

    def has_other_news(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM absent_stores WHERE may_pass").fetchone())

    def read(self) -> None:
        from hardwon.deriver.store import other_stores

        other_stores.read(self.workspace, self.db, self.most, self.ask)


class OwnNotes(Source):
    """With `serve_own`, the notes in this clone's ledger that wait for review."""

    name = "own notes"

    def stamp(self) -> str:
        if not self.workspace.settings.serve_own:
            return ""
        known = schema.meta(self.workspace, self.db)  # a verdict can end a note's wait
        records = known.get(RecordFiles.name), known.get("checksum")
        return f"{records} {self.workspace.ledger.stamp()}"

    def has_other_news(self) -> bool:
        if not self.workspace.settings.serve_own:
            return False
        from hardwon.deriver.store.own_notes import unread_part

        # The ledger's stamp changes when an episode begins or ends, but not when one grows.
        return any(unread_part(self.db, log)[0] for log in self.workspace.ledger.marked_open())

    def read(self) -> None:
        from hardwon.deriver.store import own_notes

        own_notes.read(self.workspace, self.db, self.most)


def guards_path(local_state: str) -> str:
    return os.path.join(local_state, "guards")


def stamp_of_stores(workspace: Workspace) -> str:
    """Return text that changes with a subscription, an opt-out, a fetch or a personal record."""
    if workspace.is_personal:
        return ""
    folder, personal = workspace.repository.path(STORES), user_folders.personal_store()
    paths = [os.path.join(folder, name) for name in sorted(files.names_in(folder))]
    paths += [user_folders.store_lessons()] * bool(paths)
    paths += [os.path.join(personal, records) for records in (CANDIDATES, VERDICTS)]
    present = ((path, os.lstat(path)) for path in paths if os.path.lexists(path))
    return "".join(f"{path!a} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}\n" for path, s in present)

"""Bringing the index up to date, by finding the files that have changed."""

import os
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.store import access, refold, schema, survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.repository import Repository

_BYTES_PER_TARGET = 256


def refresh(workspace: Workspace, db: sqlite3.Connection, most: int | None) -> None:
    """Compare every file with the index. Raises NotReadyError if over `most` must be read."""
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("BEGIN IMMEDIATE")
    if not access.stored(workspace, db):
        create_tables(db)
        db.execute(f"PRAGMA user_version = {access.version_key(workspace)}")
    folders = survey.folder_times(workspace.repository)
    changed, gone, checksum = _compare(workspace.repository, db, most)
    _apply(workspace, db, changed, gone, {})
    # After a cold build's rows, not before: sorting once beats a scattered insert for each row.
    for number, index in enumerate(schema.INDEXES):
        db.execute(f"CREATE INDEX IF NOT EXISTS index_{number} ON {index}")
    _commit(db, folders, checksum)


@contextmanager
def adding(workspace: Workspace, documents: Sequence[Document]) -> Iterator[None]:
    """Around the writing of new files: keeps a current index current, with no look at the rest."""
    repository = workspace.repository
    before = survey.folder_times(repository)
    yield
    path = access.index_path(repository.git_dir)
    if len(documents) > access.QUICK_FILES or not os.path.exists(path):
        return
    with suppress(*access.FAULTS), closing(access.connect(path, patience=0.1)) as db:
        db.execute("BEGIN IMMEDIATE")
        known = access.stored(workspace, db)
        if known.get("folders") != before or "checksum" not in known:
            # Another writer may have stored the folders' times with our files already in them.
            db.execute("DELETE FROM meta WHERE name = 'folders'")
            db.execute("COMMIT")
            return
        folders = survey.folder_times(repository)
        written = {document.path: document for document in documents}
        new = {
            path: os.lstat(f"{repository.root}/{path}")
            for path in written
            if not db.execute("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone()
        }
        changed = {path: survey.signature(status) for path, status in new.items()}
        # One that is too large to read is left to the reader, which says so.
        limit = workspace.settings.record_bytes
        at_hand = {path: written[path] for path in new if new[path].st_size <= limit}
        _apply(workspace, db, changed, [], at_hand)
        _commit(db, folders, survey.checksum([int(str(known["checksum"])), *changed.values()]))


def _compare(
    repository: Repository, db: sqlite3.Connection, most: int | None
) -> tuple[dict[str, int], list[str], int]:
    """The changed files with their signatures, those that are gone, and the checksum of all."""
    numbers = array("q")

    def records() -> Iterator[tuple[str, int]]:
        for path, number in survey.signatures(repository):
            numbers.append(number)
            if path:
                yield path, number

    # Compared inside SQLite, which unlike a dict need not hold every name in memory.
    db.execute("CREATE TEMP TABLE found (path TEXT PRIMARY KEY, signature INTEGER) WITHOUT ROWID")
    db.executemany("INSERT OR REPLACE INTO found VALUES (?, ?)", records())
    limit = -1 if most is None else most + 1
    new = """SELECT * FROM found
             WHERE signature IS NOT (SELECT signature FROM files WHERE files.path = found.path)"""
    lost = "SELECT path FROM files WHERE path NOT IN (SELECT path FROM found)"
    changed = dict(db.execute(f"{new} LIMIT ?", (limit,)))
    gone = [path for (path,) in db.execute(f"{lost} LIMIT ?", (limit,))]
    if most is not None and _files_to_read(repository, db, changed, gone) > most:
        raise access.NotReadyError
    db.execute("DROP TABLE found")
    return changed, gone, survey.checksum(numbers)


def _files_to_read(
    repository: Repository, db: sqlite3.Connection, changed: Iterable[str], gone: Iterable[str]
) -> int:
    """Roughly. One verdict can have the files of hundreds of claims folded again."""
    links = "SELECT count(DISTINCT digest) FROM links WHERE path = ?"
    lost: int = sum(db.execute(links, (path,)).fetchone()[0] or 1 for path in gone)
    sizes = (
        os.lstat(f"{repository.root}/{path}").st_size if path.startswith(VERDICTS) else 0
        for path in changed
    )
    return lost + sum(size // _BYTES_PER_TARGET or 1 for size in sizes)


def create_tables(db: sqlite3.Connection) -> None:
    # Virtual tables first: dropping one drops the tables behind it.
    old = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY sql NOT LIKE '%VIRTUAL%'"
    for (name,) in db.execute(old).fetchall():
        db.execute(f'DROP TABLE IF EXISTS "{name}"')
    for table in schema.TABLES.values():
        db.execute(f"CREATE {table}")


def _commit(db: sqlite3.Connection, folders: str, checksum: int) -> None:
    values = {"folders": folders, "checksum": checksum}
    db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())
    db.execute("COMMIT")


def _apply(
    workspace: Workspace,
    db: sqlite3.Connection,
    changed: Mapping[str, int],
    gone: Sequence[str],
    at_hand: Mapping[str, Document],
) -> None:
    db.execute("PRAGMA cache_size = -65536")  # KiB at most; it is taken only as needed
    cold = not db.execute("SELECT 1 FROM files").fetchone()
    for table in () if cold else ("files", "damage"):
        db.executemany(f"DELETE FROM {table} WHERE path = ?", zip([*changed, *gone]))
    db.executemany("INSERT INTO files VALUES (?, ?)", changed.items())
    if cold:
        refold.everything(workspace, db, changed, at_hand)
    else:
        refold.changes(workspace, db, changed, gone, at_hand)

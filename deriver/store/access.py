"""Asking the index. A corrupt, locked or unwritable one costs time, and never the answer."""

from __future__ import annotations

import _sqlite3 as sqlite3  # the wrapper adds only date adapters, at a cost to every hook
import os
from itertools import islice
from zlib import crc32

from hardwon.deriver.store import borrowed, schema, sparse_checkout, survey
from hardwon.deriver.store.packing import unpack
from hardwon.ledger import VERSION
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import closing
    from typing import TypeVar

    from hardwon.deriver.workspace import Workspace

    Answer = TypeVar("Answer")
    Question = Callable[[sqlite3.Connection], Answer]

QUICK_FILES = 500
"""The most files that a quick question waits to have read."""

# Garbage in a page that SQLite finds sound surfaces when the row is unpacked.
FAULTS = (sqlite3.Error, OSError, EOFError, ValueError, TypeError, KeyError)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SETTINGS = ("record_bytes", "sighting_seconds", "agent_ceiling")
"""Those that reading and folding the records depend on."""


class NotReadyError(Exception):
    """A quick question would have had to wait for a long build."""


def ask(workspace: Workspace, question: Question[Answer], *, report: bool = True) -> Answer:
    """Answer from the files as they are now, and report those that cannot be read."""
    if not report:
        return _ask(workspace, question, most=None)
    warnings: list[str] = []

    def with_warnings(db: sqlite3.Connection) -> Answer:
        damage = db.execute("SELECT path, message, remedy FROM damage ORDER BY path")
        warnings[:] = [f"{path}: {message}; {remedy}" for path, message, remedy in damage]
        return question(db)

    try:
        return _ask(workspace, with_warnings, most=None)
    finally:
        for warning in warnings + sparse_checkout.warnings(workspace.repository):
            workspace.warn_once(warning)


def ask_quickly(
    workspace: Workspace, question: Question[Answer], most: int | None = None
) -> Answer:
    """Answer by the folders' times. Raises NotReadyError rather than read over `most` files."""
    return _ask(workspace, question, most=most or QUICK_FILES)


def passing_index(workspace: Workspace) -> closing[sqlite3.Connection]:
    """An index in memory, of another checkout's own records, which leaves no trace there."""
    from contextlib import closing

    from hardwon.deriver.store.update import refresh

    db = connect(":memory:", patience=0)
    refresh(workspace, db, None)
    return closing(db)


def index_path(git_dir: str) -> str:
    return os.path.join(git_dir, "hardwon", "index.sqlite")


def discard(git_dir: str) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        files.remove(index_path(git_dir) + suffix)


def connect(path: str, patience: float) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=patience, isolation_level=None)
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def version_key(workspace: Workspace) -> int:
    """Tells an index that another release, or other settings, built."""
    settings = [getattr(workspace.settings, name) for name in _SETTINGS]
    key = (VERSION, schema.REVISION, schema.TABLES, settings)
    return crc32(ascii(key).encode()) % 2**30 + 1


def stored(workspace: Workspace, db: sqlite3.Connection) -> dict[str, object]:
    """What the index knew of the files when it was last brought up to date."""
    if db.execute("PRAGMA user_version").fetchone()[0] != version_key(workspace):
        return {}
    return dict(db.execute("SELECT name, value FROM meta"))


def _ask(workspace: Workspace, question: Question[Answer], most: int | None) -> Answer:
    git_dir = workspace.repository.git_dir
    for _ in range(2):
        try:
            os.makedirs(workspace.repository.local_state, exist_ok=True)
            return _answer(workspace, index_path(git_dir), question, most)
        except FAULTS as fault:
            if _code(fault) in _BUSY:
                break
            if _code(fault) not in _CORRUPT and _is_sound(index_path(git_dir)):
                if isinstance(fault, sqlite3.OperationalError | OSError):
                    break  # such as a full disk
                raise
            try:
                discard(git_dir)
            except OSError:
                break
    return _answer(workspace, ":memory:", question, most)


def _code(fault: Exception) -> int:
    return getattr(fault, "sqlite_errorcode", 0) & 0xFF


def _is_sound(path: str) -> bool:
    """Tells a fault in a question from damage, by reading everything."""
    from contextlib import closing

    try:
        with closing(connect(path, patience=0.1)) as db:
            for table in schema.TABLES:
                rows = db.execute(f"SELECT * FROM {table}")
                is_packed = rows.description[-1][0] == "data"
                for row in rows:
                    if is_packed:
                        unpack(row[-1])
            return bool(db.execute("PRAGMA integrity_check").fetchone() == ("ok",))
    except FAULTS as fault:
        return _code(fault) in _BUSY


def _answer(
    workspace: Workspace, path: str, question: Question[Answer], most: int | None
) -> Answer:
    db = connect(path, patience=0.1 if most else 2)
    try:
        db.execute("BEGIN")  # so that the check and the question see one state
        if not _is_current(workspace, db, most):
            from hardwon.deriver.store.update import refresh

            db.execute("ROLLBACK")
            refresh(workspace, db, most)
            db.execute("BEGIN")
        if not borrowed.is_current(workspace, db):
            from hardwon.deriver.store.borrowed import refiling

            db.execute("ROLLBACK")
            refiling.catch_up(workspace, db, most)
            db.execute("BEGIN")
        if not _has_own_notes_right(workspace, db):
            from hardwon.deriver.store.own_notes import catch_up

            db.execute("ROLLBACK")
            catch_up(workspace, db, most)
            db.execute("BEGIN")
        return question(db)
    except sqlite3.OperationalError as error:
        if str(error).startswith("no such module"):
            raise HardwonError(
                "this Python's SQLite was built without FTS5, which the index of lessons needs",
                "install hardwon with another Python, such as python.org's or uv's",
            ) from None
        raise
    finally:
        db.close()


def _is_current(workspace: Workspace, db: sqlite3.Connection, most: int | None) -> bool:
    repository = workspace.repository
    known = stored(workspace, db)
    if most and not known and any(islice(survey.signatures(repository), most, None)):
        raise NotReadyError
    if known.get("folders") != survey.folder_times(repository):
        return False
    unread = db.execute(f"SELECT path FROM {schema.UNREAD}")
    if any(_can_be_read(workspace, path) for (path,) in unread):
        return False
    signatures = (number for _, number in survey.signatures(repository))
    return bool(most) or known.get("checksum") == survey.checksum(signatures)


def _has_own_notes_right(workspace: Workspace, db: sqlite3.Connection) -> bool:
    if not workspace.settings.serve_own:
        return not db.execute("SELECT 1 FROM meta WHERE name = 'own' AND value NOT NULL").fetchone()
    from hardwon.deriver.store import own_logs

    return own_logs.is_current(workspace, db)


def _can_be_read(workspace: Workspace, path: str) -> bool:
    try:
        full_path = os.path.join(workspace.repository.root, path)
        files.read_plain_file(full_path, workspace.settings.record_bytes)
    except (OSError, ValueError):
        return False
    return True

"""Asking the index. A corrupt, locked or unwritable one costs time, and never the answer."""

from __future__ import annotations

import os
from contextlib import closing, suppress

from hardwon.deriver.store import NotReadyError, schema, sources, survey
from hardwon.deriver.store.packing import unpack
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.quick_imports import sqlite3

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from hardwon.deriver.workspace import Workspace

    Answer = TypeVar("Answer")
    Other = TypeVar("Other")
    Question = Callable[[sqlite3.Connection], Answer]

QUICK_FILES = 500
"""The most files that a quick question waits to have read."""

# Garbage in a page that SQLite finds sound surfaces when the row is unpacked.
FAULTS = (sqlite3.Error, OSError, EOFError, ValueError, TypeError, KeyError)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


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
        for warning in warnings + survey.sparse_warnings(workspace.repository):
            workspace.warn_once(warning)


def ask_quickly(
    workspace: Workspace,
    question: Question[Answer],
    otherwise: Callable[[], Other],
    most: int | None = None,
) -> Answer | Other:
    """Answer without reading more than `most` files, or else call `otherwise`.

    It has no default, so that no caller can take "not ready" for "nothing there" by oversight.
    """
    try:
        return _ask(workspace, question, most=most or QUICK_FILES)
    except NotReadyError:
        return otherwise()


def ask_in_memory(workspace: Workspace, question: Question[Answer]) -> Answer:
    """Answer from another checkout's own records, and leave no trace there."""
    from hardwon.deriver.store import refold

    with closing(connect(":memory:", patience=0)) as db:
        db.execute("BEGIN")
        refold.changed_files(workspace, db, None)
        return question(db)


def discard_if_damaged(workspace: Workspace) -> None:
    """Look for the damage that no question would notice, and have the next one start afresh."""
    path = index_path(workspace.repository.local_state)
    if os.path.exists(path) and not _is_sound(path):
        with suppress(OSError):
            discard(workspace.repository.local_state)


def index_path(local_state: str) -> str:
    return os.path.join(local_state, "index.sqlite")


def discard(local_state: str) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        files.remove(index_path(local_state) + suffix)
    files.remove(sources.guards_path(local_state))


def connect(path: str, patience: float) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=patience, isolation_level=None)
    db.execute("PRAGMA synchronous = NORMAL")
    return db


def _ask(workspace: Workspace, question: Question[Answer], most: int | None) -> Answer:
    local_state = workspace.repository.local_state
    for _ in range(2):
        try:
            os.makedirs(local_state, exist_ok=True)
            return _answer(workspace, index_path(local_state), question, most)
        except FAULTS as fault:
            if _code(fault) in _BUSY:
                break
            if _code(fault) not in _CORRUPT and _is_sound(index_path(local_state)):
                if isinstance(fault, sqlite3.OperationalError | OSError):
                    break  # such as a full disk
                raise
            try:
                discard(local_state)
            except OSError:
                break
    return _answer(workspace, ":memory:", question, most)


def _code(fault: Exception) -> int:
    return getattr(fault, "sqlite_errorcode", 0) & 0xFF


def _is_sound(path: str) -> bool:
    """Read the whole index, to tell damage from a bug in a question."""
    try:
        with closing(connect(path, patience=0.1)) as db:
            for table in schema.TABLES:
                rows = db.execute(f"SELECT * FROM {table}")
                is_packed = rows.description[-1][0] == "data"
                for row in rows:
                    if is_packed:
                        unpack(row[-1])
            if db.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                return False
            db.execute("INSERT INTO search (search) VALUES ('integrity-check')")
            return True
    except FAULTS as fault:
        return _code(fault) in (*_BUSY, sqlite3.SQLITE_READONLY)


def _answer(
    workspace: Workspace, path: str, question: Question[Answer], most: int | None
) -> Answer:
    def ask_store(store: Workspace, asked: Question[Any]) -> Any:
        return _ask(store, asked, most) if most else ask(store, asked)

    db = connect(path, patience=0.1 if most else 2)
    try:
        sources.refresh(workspace, db, most, ask_store)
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

"""Borrowed lessons: those of subscribed stores and of the personal one, which are served here too.

Each store is folded alone. Its lessons are then filed in this worktree's index beside the local
ones, so one ranking and one budget cover them all, but in a table that no listing or verdict reads.
"""

from __future__ import annotations

import os

from hardwon.deriver.model.documents import CANDIDATES, STORES, VERDICTS
from hardwon.deriver.store.quick import BORROWED, OWN
from hardwon.ledger.system import files, user_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterable

    from hardwon.deriver.workspace import Workspace


def stamp(workspace: Workspace) -> str:
    """Changes with a subscription, an opt-out, a fetch or a personal record. Empty without any."""
    if workspace.is_personal:
        return ""
    folder, personal = workspace.repository.path(STORES), user_folders.personal_store()
    paths = [os.path.join(folder, name) for name in sorted(files.names_in(folder))]
    paths += [user_folders.store_lessons()] * bool(paths)
    paths += [os.path.join(personal, records) for records in (CANDIDATES, VERDICTS)]
    present = ((path, os.lstat(path)) for path in paths if os.path.lexists(path))
    return "".join(f"{path!a} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}\n" for path, s in present)


def is_current(workspace: Workspace, db: sqlite3.Connection) -> bool:
    row = db.execute("SELECT value FROM meta WHERE name = 'borrowed'").fetchone()
    return (row[0] if row else "") == stamp(workspace)


def absences(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """For each store whose lessons cannot be served, why, and what to do."""
    return db.execute("SELECT message, remedy FROM absent_stores ORDER BY 1").fetchall()


def absent_stores(db: sqlite3.Connection) -> list[str]:
    return [f"{message}; {remedy}" for message, remedy in absences(db)]


def not_for_here(
    db: sqlite3.Connection, numbers: Iterable[int], exists: Callable[[str], bool]
) -> set[int]:
    """Those that are lessons here already, or are about files that this repository lacks."""
    if not (among := ",".join(str(number) for number in numbers if BORROWED <= number < OWN)):
        return set()
    twin = "SELECT 1 FROM records WHERE digest = borrowed.digest AND +status = 'lesson'"
    rows = db.execute(
        f"SELECT number, needs, EXISTS({twin}) FROM borrowed WHERE number IN ({among})"
    )
    return {
        number
        for number, needs, is_local in rows
        if is_local or (needs and not any(map(exists, needs.split("\n"))))
    }

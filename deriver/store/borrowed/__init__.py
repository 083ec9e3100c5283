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
    from collections.abc import Callable, Collection
    from typing import Any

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


def local_twins(db: sqlite3.Connection, numbers: Collection[int]) -> dict[int, int]:
    """For each that is a lesson here too, the number that it has here."""
    query = """SELECT borrowed.number, records.number FROM borrowed JOIN records USING (digest)
               WHERE borrowed.number IN ({}) AND +status = 'lesson'"""
    return dict(_rows(db, query, numbers))


def not_for_here(
    db: sqlite3.Connection, numbers: Collection[int], exists: Callable[[str], bool]
) -> set[int]:
    """Those that are lessons here already, or are about files that this repository lacks."""
    rows = _rows(
        db, "SELECT number, needs FROM borrowed WHERE number IN ({}) AND needs > ''", numbers
    )
    lacking = {number for number, needs in rows if not any(map(exists, needs.split("\n")))}
    return lacking.union(local_twins(db, numbers))


def _rows(db: sqlite3.Connection, query: str, numbers: Collection[int]) -> list[Any]:
    among = ",".join(str(number) for number in numbers if BORROWED <= number < OWN)
    return db.execute(query.format(among)).fetchall() if among else []

"""The lessons of the subscribed stores and of the personal one, which are served here too.

Each store is folded alone. Its lessons are then filed in this worktree's index beside the local
ones, so that one ranking and one budget cover them all.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator

from attrs import evolve

from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.model.record import Record
from hardwon.deriver.store import copies, far_copies, filing, lookup, schema, subscriptions
from hardwon.deriver.store.quick import BORROWED
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files, user_folders
from hardwon.ledger.system.errors import HardwonError, Reporter
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.locks import Lock
from hardwon.ledger.system.text import one_line

AskStore = Callable[[Workspace, Callable[[sqlite3.Connection], list[Record]]], list[Record]]
"""A way to put a question to the index of another workspace."""
Absent = list[tuple[str, str]]
"""Why each store cannot be served, and what to do."""
_UNREAD = ("the personal store cannot be read", "run: hardwon --personal doctor")


def read(workspace: Workspace, db: sqlite3.Connection, most: int | None, ask: AskStore) -> None:
    """File the stores' lessons, and note which stores are absent."""
    absent: Absent = []
    _file_lessons(db, [*subscribed(workspace, absent), *_personal(workspace, ask, absent)], most)
    db.execute("DELETE FROM absent_stores")
    rows = ((*each, each == _UNREAD) for each in absent)
    db.executemany("INSERT INTO absent_stores VALUES (?, ?, ?)", rows)


def _file_lessons(db: sqlite3.Connection, lessons: list[Record], most: int | None) -> None:
    """Serve a claim that several stores have only once, by preference as a guard or a pin."""
    served: dict[str, Record] = {}
    for lesson in sorted(lessons, key=lambda lesson: (not lesson.guard, not lesson.pinned)):
        if lesson.status == "lesson":
            served.setdefault(lesson.digest, lesson)
    rows = (filing.Row(each.store, served.get(each.digest) is each, each) for each in lessons)
    filing.replace(db, BORROWED, rows, most)


def open_personal(reporter: Reporter | None = None) -> Workspace:
    """Open the personal store, a repository in the user's data folder that is made on first use."""
    folder = user_folders.personal_store()
    if not _is_made(folder):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with Lock(f"{folder}.lock", patience=10):
            if not _is_made(folder):
                for left_by_a_kill in ("config.lock", "HEAD.lock"):
                    files.remove(os.path.join(folder, ".git", left_by_a_kill))
                Git(folder).run("init", "-q", "--template=")
    return Workspace(folder, reporter)


def _has_head(folder: str) -> bool:
    # Without its own HEAD, a repository around it, such as one of dotfiles, would be found.
    return os.path.exists(os.path.join(folder, ".git", "HEAD"))


def _is_made(folder: str) -> bool:
    return _has_head(folder) and os.path.isdir(os.path.join(folder, ".git", "objects"))


def has_personal(workspace: Workspace) -> bool:
    """Say whether a personal store exists, other than this workspace."""
    return not workspace.is_personal and _has_head(user_folders.personal_store())


def subscribed(workspace: Workspace, absent: Absent) -> Iterator[Record]:
    """Yield the stores' lessons. Those that this repository opted out of come as retired."""
    sound, damaged = subscriptions.read_all(workspace.repository)
    for path, why in damaged.items():
        absent.append((one_line(f"{path} cannot be used: {why}"), subscriptions.REMEDY))
    for subscription in sound:
        name, lessons = subscription.name, copies.lessons_of(subscription)
        if lessons is None:
            message = f"the store {name} is not here yet, so its lessons and guards are missing"
            absent.append((message, "run: hardwon store sync"))
        off = subscriptions.opted_out(workspace.repository, name)
        for lesson in lessons or ():
            status = "retired" if lesson["digest"] in off else lesson["status"]
            yield evolve(Record(**lesson), store=name, status=status)


def _personal(workspace: Workspace, ask: AskStore, absent: Absent) -> list[Record]:
    if not has_personal(workspace):
        return []

    def lessons(db: sqlite3.Connection) -> list[Record]:
        if db.execute(f"SELECT 1 FROM {schema.UNREAD}").fetchone():
            absent.append(_UNREAD)
        return [evolve(lesson, store=PERSONAL) for lesson in lookup.records(db, "lesson")]

    try:
        store = open_personal()
        far_copies.remember(store.repository, workspace.repository.local_state)
        return ask(store, lessons)
    except HardwonError:
        absent.append(_UNREAD)
        return []

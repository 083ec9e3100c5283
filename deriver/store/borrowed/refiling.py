"""Bringing the index's borrowed lessons up to date."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import asdict

from hardwon.deriver.model.light import PERSONAL, light
from hardwon.deriver.model.record import Record, commands_of, paths_of
from hardwon.deriver.store import access, borrowed, far_copies, filing, lookup, schema, tallies
from hardwon.deriver.store.borrowed import copies, personal, subscriptions
from hardwon.deriver.store.packing import pack, unpack
from hardwon.deriver.store.quick import BORROWED
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import globs
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.text import one_line

if TYPE_CHECKING:
    from hardwon.deriver.store.packing import Fields

Absent = list[tuple[str, str]]
"""Why each store cannot be served, and what to do."""
_UNREAD = ("the personal store cannot be read", "run: hardwon --personal doctor")


def catch_up(workspace: Workspace, db: sqlite3.Connection, most: int | None) -> None:
    """Raises NotReadyError if over `most` lessons must be filed."""
    stamp = borrowed.stamp(workspace)  # first, since a store may change meanwhile
    absent: Absent = []
    lessons = (
        [*_subscribed(workspace, absent), *_personal(workspace, most, absent)] if stamp else []
    )
    if _UNREAD in absent:
        stamp += "unread"  # matches no stamp, so the next question tries again
    db.execute("BEGIN IMMEDIATE")
    file_lessons(db, lessons, most)
    db.execute("DELETE FROM absent_stores")
    db.executemany("INSERT INTO absent_stores VALUES (?, ?)", absent)
    db.execute("INSERT OR REPLACE INTO meta VALUES ('borrowed', ?)", (stamp,))
    db.execute("COMMIT")


def guards(workspace: Workspace) -> list[Fields]:
    """For an index of the guards alone."""
    if not borrowed.stamp(workspace):
        return []
    lessons = list(_subscribed(workspace, []))
    if personal.exists():
        from hardwon.deriver.store.guards import index_of_guards

        with index_of_guards(personal.open_personal()) as db:
            lessons += map(_as_personal, lookup.records(db, "lesson"))
    return [lesson for lesson in lessons if lesson["guard"]]


def file_lessons(db: sqlite3.Connection, lessons: list[Fields], most: int | None = None) -> None:
    """A claim that several stores have is served once, and by preference as a guard or a pin."""
    served: dict[str, Fields] = {}
    for lesson in sorted(lessons, key=lambda lesson: (not lesson["guard"], not lesson["pinned"])):
        if lesson["status"] == "lesson":
            served.setdefault(lesson["digest"], lesson)
    filed = "SELECT digest, data FROM borrowed WHERE number NOT NULL"
    before = {digest: unpack(data) for digest, data in db.execute(filed)}
    old = [light(before[digest]) for digest in before if before[digest] != served.get(digest)]
    new = [light(served[digest]) for digest in served if served[digest] != before.get(digest)]
    if most and len(old) + len(new) > most:
        raise access.NotReadyError
    filing.forget(db, [(_number(lesson), "lesson") for lesson in old])
    filing.file_away(db, [(_number(lesson), lesson) for lesson in new])
    tallies.add(db, (lesson.about for lesson in old), -1)
    tallies.add(db, (lesson.about for lesson in new), 1)
    db.execute("DELETE FROM borrowed")
    rows = (_row(lesson, served.get(lesson["digest"]) is lesson) for lesson in lessons)
    db.executemany("INSERT INTO borrowed VALUES (?, ?, ?, ?, ?)", rows)


def _subscribed(workspace: Workspace, absent: Absent) -> Iterator[Fields]:
    """One that this repository opted out of comes as retired."""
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
            yield lesson | {
                "store": name,
                "status": "retired" if lesson["digest"] in off else "lesson",
            }


def _personal(workspace: Workspace, most: int | None, absent: Absent) -> list[Fields]:
    if not personal.exists():
        return []

    def lessons(db: sqlite3.Connection) -> list[Fields]:
        if db.execute(f"SELECT 1 FROM {schema.UNREAD}").fetchone():
            absent.append(_UNREAD)
        return list(map(_as_personal, lookup.records(db, "lesson")))

    try:
        store = personal.open_personal()
        far_copies.remember(store.repository, workspace.repository.local_state)
        return access.ask_quickly(store, lessons, most) if most else access.ask(store, lessons)
    except HardwonError:
        absent.append(_UNREAD)
        return []


def _as_personal(lesson: Record) -> Fields:
    return asdict(lesson, recurse=False) | {"store": PERSONAL}


def _row(fields: Fields, is_served: bool) -> tuple[object, ...]:
    lesson = light(fields)
    paths = paths_of(lesson)
    applies_anywhere = commands_of(lesson) or any(map(globs.is_glob, paths))
    needs = "" if applies_anywhere else "\n".join(paths)
    return _number(lesson) if is_served else None, lesson.id, lesson.digest, needs, pack(fields)


def _number(lesson: Record) -> int:
    return BORROWED + int(lesson.digest[:14], 16)

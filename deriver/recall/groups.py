"""Grouping the records that wait for review by subject, so that a repeat is seen as one."""

import sqlite3

from attrs import field, frozen

from hardwon.deriver.model.record import Addition, Record
from hardwon.deriver.recall.sieve import Sieve
from hardwon.deriver.store import lookup
from hardwon.deriver.store.selection import Queue, Selection
from hardwon.deriver.workspace import Workspace


@frozen(kw_only=True)
class Group:
    """What has been said of one subject, and in which episodes."""

    about: str
    route: str
    candidates: tuple[Record, ...]
    rejected: tuple[Record, ...]
    lessons: tuple[Record, ...]
    episodes: tuple[str, ...]
    repositories: tuple[str, ...] = ()
    """In a search across checkouts, the folders of those that have a record of it."""
    found_in: dict[str, tuple[str, ...]] = field(factory=dict)
    """In such a search, the checkouts that have each claim, by its digest."""


@frozen(kw_only=True)
class Offer:
    """A lesson, and what repeats would add to it."""

    lesson: Record
    additions: tuple[Addition, ...]


class Groups(list[Group]):
    """A list of groups that also knows what a limit left out, and what else waits for review."""

    omitted: int = 0
    """How many more groups there are."""
    waiting: int = 0
    """How many candidates wait, in all the groups."""
    contested: tuple[Record, ...] = ()
    additions: tuple[Offer, ...] = ()


def find_groups(
    workspace: Workspace, db: sqlite3.Connection, selection: Selection, limit: int | None = None
) -> Groups:
    """The subjects with a waiting or rejected record: most episodes first, then by subject."""
    queue, sieve = Queue(workspace, db, selection), Sieve(workspace, selection)
    counts = dict(queue.subjects())
    # Where the index's own counts hold, only the groups that are asked for are read.
    subjects = list(counts)[: limit or None] if sieve.passes_all else counts
    found = [group for about in subjects if (group := _group(about, queue.about(about), sieve))]
    if not sieve.passes_all:
        counts = {group.about: len(group.candidates) for group in found}
    groups = Groups(found[: limit or None])
    groups.omitted = len(counts) - len(groups)
    groups.waiting = sum(counts.values())
    groups.contested = tuple(sieve.sift(queue.contested()))
    groups.additions = tuple(
        Offer(lesson=lesson, additions=tuple(lookup.additions(db, lesson.digest)))
        for lesson in sieve.sift(queue.lessons_with_additions())
    )
    return groups


def _group(about: str, members: list[Record], sieve: Sieve) -> Group | None:
    def having(status: str) -> tuple[Record, ...]:
        return tuple(sieve.sift(record for record in members if record.status == status))

    candidates, rejected = having("candidate"), having("rejected")
    if not (candidates or rejected):
        return None
    return Group(
        about=about,
        route=(candidates or rejected)[-1].route,
        candidates=candidates,
        rejected=rejected,
        lessons=having("lesson"),
        episodes=tuple(sorted({record.episode for record in members})),
    )

"""Grouping the records that wait for review by subject, so that a repeat is seen as one."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import evolve, field, frozen

from hardwon.deriver.model.record import Addition, Record
from hardwon.deriver.recall.sieve import Sieve, selected_records
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.selection import Queue, Selection
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.subjects import parse_subject
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.text import plural

_GROUPED = ("candidate", "rejected", "lesson", "sighting")

Found = tuple[Record, str]
"""A record, and the name of a checkout that has it."""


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
    challenged: tuple[Record, ...] = ()
    """The lessons that feedback called wrong, and that no reviewer has decided on since."""
    additions: tuple[Offer, ...] = ()


def find_groups(
    workspace: Workspace, db: sqlite3.Connection, selection: Selection, limit: int | None = None
) -> Groups:
    """Group the subjects that have a waiting or rejected record, most episodes first."""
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
    groups.challenged = tuple(sieve.sift(queue.challenged()))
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


def groups_across(
    workspace: Workspace, paths: Sequence[str], selection: Selection, limit: int | None
) -> Groups:
    """Group the subjects that wait in any checkout, or recur in several, the most widespread first.

    Nothing is written in the other checkouts, not even an index.
    """
    found = sorted(_everything(workspace, paths, selection), key=lambda pair: pair[0].id)
    first_of_key: dict[str, str] = {}
    members: dict[str, list[Found]] = defaultdict(list)
    for record, name in found:
        about = first_of_key.setdefault(record.key, record.about) if record.key else record.about
        members[about].append((record, name))
    wanted = [
        group
        for group in map(_group_across, members, members.values())
        if (group.candidates or len(group.repositories) > 1)
        and len(group.episodes) >= selection.min_episodes
    ]
    wanted.sort(key=lambda group: (-len(group.repositories), -len(group.episodes), group.about))
    groups = Groups(wanted[: limit or None])
    groups.omitted = len(wanted) - len(groups)
    groups.waiting = sum(len(group.candidates) for group in wanted)
    return groups


def _everything(workspace: Workspace, paths: Sequence[str], select: Selection) -> Iterator[Found]:
    others = _others(workspace, paths)
    names = _names([workspace, *others])
    select = evolve(select, min_episodes=1)
    own = access.ask(workspace, lambda db: selected_records(workspace, db, "all", select))
    yield from ((record, names[0]) for record in own if record.status in _GROUPED)
    if select.about is not None:  # as it is written from a root
        select = evolve(select, about=parse_subject(os.fspath(select.about), workspace.repository))
    for other, name in workspace.reporter.track([*zip(others, names[1:], strict=True)], "Reading"):
        try:
            records, damaged = _read(other, select)
        except HardwonError as error:
            workspace.reporter.warn(f"{other.repository.root} is left out: {error}")
            continue
        if damaged:
            workspace.reporter.warn(
                f"{name} has {plural(damaged, 'record file')} that cannot be read; "
                "`hardwon knowledge check` there says why"
            )
        yield from ((record, name) for record in records if record.status in _GROUPED)


def _read(other: Workspace, select: Selection) -> tuple[list[Record], int]:
    """Return another checkout's selected records, and how many of its files are damaged."""
    return access.ask_in_memory(
        other,
        lambda db: (selected_records(other, db, "all", select), len(lookup.damaged_files(db))),
    )


def _others(workspace: Workspace, paths: Sequence[str]) -> list[Workspace]:
    """Open the other checkouts. The worktrees of one clone count as one."""
    clones = {workspace.repository.common_dir: workspace}
    for folder in (checkout for path in paths for checkout in _checkouts(workspace, path)):
        try:
            other = Workspace(folder, hurried=True)
            clones.setdefault(other.repository.common_dir, other)
        except HardwonError as error:
            workspace.reporter.warn(f"{folder} is left out: {error}")
    return list(clones.values())[1:]


def _checkouts(workspace: Workspace, typed: str) -> list[Path]:
    folder = Path(workspace.locate(typed))
    if (folder / ".git").exists():
        return [folder]
    # A clone comes before its linked worktrees, whose .git is a file.
    markers = sorted(folder.glob("*/.git"), key=lambda marker: (marker.is_file(), marker))
    if not markers:
        raise InputError(
            f"{typed} is neither a git checkout nor a folder of them",
            "give the root of a checkout, or the folder that holds several",
        )
    return [marker.parent for marker in markers]


def _names(workspaces: Sequence[Workspace]) -> list[str]:
    """Name each checkout by its folder, and as many above it as tell it from the others."""
    roots = [Path(each.repository.root).parts for each in workspaces]
    endings = Counter(root[-size:] for root in roots for size in range(1, len(root) + 1))
    return [
        "/".join(next(root[at:] for at in range(len(root))[::-1] if endings[root[at:]] == 1))
        for root in roots
    ]


def _group_across(about: str, members: list[Found]) -> Group:
    records = {record.id: record for record, _ in members}.values()
    places: dict[str, set[str]] = defaultdict(set)
    for record, name in members:
        places[record.digest].add(name)

    def having(status: str) -> tuple[Record, ...]:
        return tuple(record for record in records if record.status == status)

    return Group(
        about=about,
        route=members[0][0].route,
        candidates=having("candidate"),
        rejected=having("rejected"),
        lessons=having("lesson"),
        episodes=tuple(sorted({record.episode for record in records})),
        repositories=tuple(sorted({name for _, name in members})),
        found_in={digest: tuple(sorted(names)) for digest, names in places.items()},
    )

"""Grouping the records of several checkouts. It writes nothing in the others, not even an index."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import evolve

from hardwon.deriver.model.record import Record
from hardwon.deriver.recall.groups import Group, Groups
from hardwon.deriver.recall.sieve import selected_records
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.selection import Selection
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.subjects import parse_subject
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.text import plural

_GROUPED = ("candidate", "rejected", "lesson", "sighting")

Found = tuple[Record, str]
"""A record, and the name of a checkout that has it."""


def groups_across(
    workspace: Workspace, paths: Sequence[str], selection: Selection, limit: int | None
) -> Groups:
    """Subjects that wait for review anywhere, or recur in several, most repositories first."""
    found = sorted(_everything(workspace, paths, selection), key=lambda pair: pair[0].id)
    first_of_key: dict[str, str] = {}
    members: dict[str, list[Found]] = defaultdict(list)
    for record, name in found:
        about = first_of_key.setdefault(record.key, record.about) if record.key else record.about
        members[about].append((record, name))
    wanted = [
        group
        for group in map(_group, members, members.values())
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


def _group(about: str, members: list[Found]) -> Group:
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

"""Which things a call does that a guard covers. `holds` decides what becomes of the call."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from os.path import splitext
from zlib import crc32

from hardwon.deriver.agents import mentions, patterns
from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.recall import moves
from hardwon.ledger.system import globs
from hardwon.ledger.system.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.store.guards import Guard
    from hardwon.ledger.system.git import Git


_LINES_SHOWN, _LONGEST_LINE = 5, 200


class Covered:
    """One thing that a call does, with a lesson that guards it, and the line at fault if any.

    Calls do the same thing if they have the same `key`, which is stored only as a hash.
    """

    def __init__(self, key: str, lesson: Record, line: str = "") -> None:
        self.key, self.lesson, self.line = key, lesson, line


class Doubt:
    """Why a call could not be checked. It holds each `key` once, as a guard would."""

    def __init__(self, key: str, why: str) -> None:
        self.key, self.why = key, why


def covered(hook: Hook) -> Iterator[Covered | Doubt]:
    if hook.guards and hook.runs is not None:
        yield from _commands(hook, hook.runs)
    if any(guard.paths for guard in hook.guards) and (files := _changed(hook)):
        yield from _files(hook, files)
    yield from _lines(hook)
    if hook.damaged:
        yield Doubt("damaged", "a record file is damaged. See: hardwon knowledge check")


def _lines(hook: Hook) -> Iterator[Covered | Doubt]:
    for lesson, lines in patterns.found(hook, guarding=True):
        if lines is None:
            why = f"the pattern of {lesson.digest[:8]} is invalid or too slow"
            yield Doubt(ascii((lesson.digest, hook.files)), why)
        else:
            shown = [f"{file}:{at}: {shorten(text, _LONGEST_LINE)}" for file, at, text in lines]
            if more := len(shown[_LINES_SHOWN:]):
                shown[_LINES_SHOWN:] = [f"and {more} more"]
            key = ascii([(file, text) for file, _, text in lines])
            yield Covered(key, lesson, " · ".join(shown))


def _commands(hook: Hook, runs: Runs) -> Iterator[Covered | Doubt]:
    from hardwon.deriver.model import shell
    from hardwon.deriver.model.shell_matching import includes, is_case_of

    line = crc32(ascii(hook.activity.command).encode())
    sure = {run for run in runs if not run.is_wrapped}
    names = {run.name for run in runs.possible}
    for guard in hook.guards:
        # Reading a command takes time, and most guards name none of the line's programs.
        likely = (each for each in guard.commands if any(map(each.lower().__contains__, names)))
        for pattern in map(shell.runs, likely):
            for run in runs.possible if includes(runs, pattern) else ():
                if any(is_case_of(run, general) for general in pattern):
                    # A wrapper, a variable or a pipe may be all that tells two targets apart.
                    words = run.command.words
                    is_plain = run in sure and "$" not in "".join(words)
                    key = (hook.activity.cwd, run.folder, words if is_plain else line)
                    yield Covered(ascii(key), guard.lesson)
    if not runs.is_whole:
        yield Doubt(hook.activity.command, "it is too long or too deeply nested to read")


def _changed(hook: Hook) -> list[str]:
    """Return what a call changes in the repository: a link counts with the file behind it."""
    repository = hook.workspace.repository
    if hook.runs is None:
        files = hook.files
        paths = [os.path.join(repository.root, file) for file in files]
    else:
        paths = mentions.paths_written(hook.runs, hook.activity.cwd, repository)
        files = mentions.paths_inside(paths, repository)
    behind = map(os.path.realpath, filter(str.isprintable, paths))
    return list(dict.fromkeys([*files, *mentions.paths_inside(behind, repository)]))


def _files(hook: Hook, files: Sequence[str]) -> Iterator[Covered | Doubt]:
    repository = hook.workspace.repository
    own = (path for each in hook.guards if each.lesson.store == REPOSITORY for path in each.paths)
    if not moves.are_current(repository) and any(map(hook.finder.is_gone, own)):
        hook.finder.scan_renames(even_if_running=True)
        if not moves.are_current(repository):
            yield Doubt("renames", "a guarded file is gone, and its new name is not known yet")
    guarded = GuardedFiles(hook)
    for file in files:
        yield from (Covered(file, guard.lesson) for guard in guarded.guards_on(file))
        for guard in guarded.perhaps_on(file):
            yield Covered("lost", guard.lesson)
            yield Doubt("lost", "that guard's file is gone, and this may be it under a new name")


class GuardedFiles:
    """A `place` is what the call changes, and a `path` is what a guard is on."""

    def __init__(self, hook: Hook) -> None:
        self._guards, self._history = hook.guards, moves.Moves(hook.workspace)
        self._root, self._exists = hook.workspace.repository.root, hook.workspace.repository.exists
        self._hook, self._is_shallow = hook, bool(hook.workspace.repository.depth_stamp())

    def guards_on(self, place: str) -> Iterator[Guard]:
        former_names, identity = self._former_names(place), self._identity(place)
        is_several = globs.is_glob(place) or os.path.isdir(os.path.join(self._root, place))
        for guard in self._guards:
            if any(
                self._covers(path, place)
                or any(self._has_followed(path, name, place) for name in former_names)
                or (identity and identity == self._identity(path))
                or (is_several and self._overlap(path, place))
                for path in guard.paths
                # Another store's plain path means something only where there is such a file.
                if guard.lesson.store == REPOSITORY or globs.is_glob(path) or self._exists(path)
            ):
                yield guard

    def perhaps_on(self, file: str) -> Iterator[Guard]:
        """Yield the guards whose lost file this may be, after a rename that git cannot show."""
        unexplained = self._lost.difference(old for old, _ in self._staged_renames)
        for guard in self._guards:
            old = guard.lesson.about
            is_alike = guard.lesson.is_file and splitext(old)[1] == splitext(file)[1]
            if is_alike and old in unexplained and (self._is_shallow or {old, file} <= self._loose):
                yield guard

    def _covers(self, path: str, file: str) -> bool:
        may_cover = _is_within(file, globs.fixed_part(path))  # which spares most globs
        return may_cover and globs.covers(path, file, self._exists)

    def _has_followed(self, path: str, name: str, file: str) -> bool:
        """A guard follows its file, but stays with a folder or a name that is still there."""
        return self._covers(path, name) and (
            name.lower() == file.lower()
            or not self._exists(path if _is_within(name, path) else globs.fixed_part(path))
        )

    def _overlap(self, path: str, place: str) -> bool:
        """Say whether a folder or a shell's glob holds a file that `path` covers."""
        if not (globs.is_glob(path) or self._exists(path)):
            path = self._history.present_name(path) or path
        start, other_start = globs.fixed_part(path), globs.fixed_part(place)
        if place == "." or _holds(place, path):
            return True
        may_overlap = _is_within(start, other_start) or _is_within(other_start, start)
        return (
            may_overlap
            and not os.path.isfile(os.path.join(self._root, path))
            and any(_holds(place, file) and self._covers(path, file) for file in self._files)
        )

    def _former_names(self, file: str) -> list[str]:
        staged = [old for old, new in self._staged_renames if new == file]
        older = (old for name in (file, *staged) for old in self._history.former_names(name))
        return [*staged, *older]

    def _identity(self, path: str) -> tuple[int, int] | None:
        """Return what all links to one file have in common."""
        try:
            status = os.stat(os.path.join(self._root, path))
        except OSError:
            return None
        return (status.st_dev, status.st_ino) if status.st_ino else None

    @cached_property
    def _lost(self) -> set[str]:
        """The guarded paths that are gone, though no commit renamed or deleted them."""
        history = self._history
        own = (guard for guard in self._guards if guard.lesson.store == REPOSITORY)
        return {
            path
            for path in (globs.fixed_part(path) for guard in own for path in guard.paths)
            if not (self._exists(path) or history.present_name(path) or history.was_deleted(path))
        }

    @cached_property
    def _has_head_a_lost_path(self) -> bool:
        """Only such a path can have moved since. A "no" is remembered, since git is slow."""
        lost, head = sorted(self._lost), self._hook.workspace.repository.head_stamp()
        no = self._hook.memo(f"never-there-{crc32(ascii((lost, head)).encode())}")
        if not lost or no:
            return False
        if self._git().run("ls-tree", "HEAD", "--", *lost, fine=(0, 128)):
            return True
        with suppress(OSError):
            no.set()
        return False

    @cached_property
    def _staged_renames(self) -> list[tuple[str, str]]:
        if not self._has_head_a_lost_path:
            return []
        options = ("--cached", "-M", "--diff-filter=R", "--name-status", "-z")
        fields = self._git().run("diff", *options).split("\0")
        return list(zip(fields[1::3], fields[2::3], strict=True))

    @cached_property
    def _loose(self) -> set[str]:
        """The files that are deleted or new, and not staged, as after a plain `mv`."""
        if not self._has_head_a_lost_path:
            return set()
        return set(self._git().run("ls-files", "-z", "-do", "--exclude-standard").split("\0"))

    @cached_property
    def _files(self) -> list[str]:
        return self._git().unignored()

    def _git(self) -> Git:
        from hardwon.ledger.system.git import Git

        return Git(self._root)


def _is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def _holds(place: str, path: str) -> bool:
    # With a folder before it, `*.sh` stays at the top, as it does in a shell.
    return globs.covers(f"root/{place}", f"root/{path}")

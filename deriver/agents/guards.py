"""Which things a call does that a guard covers. `holds` decides what becomes of the call."""

from __future__ import annotations

import os
from zlib import crc32

from hardwon.deriver.agents import mentions, patterns
from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.recall import moves
from hardwon.ledger.system.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Runs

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
    from hardwon.deriver.agents.guarded_files import GuardedFiles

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

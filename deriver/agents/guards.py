"""Which things a call does that a guard covers. `holds` decides what becomes of the call."""

from __future__ import annotations

from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.recall import moves
from hardwon.ledger.system import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Runs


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
    if hook.guards:
        yield from _files(hook, hook.files) if hook.runs is None else _commands(hook, hook.runs)
    if hook.damaged:
        yield Doubt("damaged", "a record file is damaged. See: hardwon knowledge check")


def _commands(hook: Hook, runs: Runs) -> Iterator[Covered | Doubt]:
    from hardwon.deriver.model import shell
    from hardwon.deriver.model.shell_matching import includes, is_case_of

    names = {run.name for run in runs.possible}
    for guard in hook.guards:
        # Reading a command takes time, and most guards name none of the line's programs.
        likely = (each for each in guard.commands if any(map(each.lower().__contains__, names)))
        for pattern in map(shell.runs, likely):
            for run in runs.possible if includes(runs, pattern) else ():
                if any(is_case_of(run, general) for general in pattern):
                    place = (hook.workspace.repository.cwd, run.folder)
                    yield Covered(ascii((place, run.name, run.words)), guard.lesson)
    if not runs.is_whole:
        yield Doubt(hook.activity.command, "it is too long or too deeply nested to read")


def _files(hook: Hook, files: Sequence[str]) -> Iterator[Covered | Doubt]:
    repository = hook.workspace.repository
    own = (path for each in hook.guards if each.lesson.store == REPOSITORY for path in each.paths)
    if files and not moves.are_current(repository) and any(map(hook.finder.is_gone, own)):
        hook.finder.scan_renames(even_if_running=True)
        if not moves.are_current(repository):
            yield Doubt("renames", "a guarded file is gone, and its new name is not known yet")
    history, exists = moves.Moves(hook.workspace), repository.exists
    for file in files:
        former_names = history.former_names(file)
        for guard in hook.guards:
            for path in guard.paths:
                if _names(path, file, former_names, exists) and (
                    # Another store's plain path means something only where there is such a file.
                    guard.lesson.store == REPOSITORY or globs.is_glob(path) or exists(path)
                ):
                    yield Covered(file, guard.lesson)


def _names(path: str, file: str, former_names: list[str], exists: Callable[[str], bool]) -> bool:
    """Say whether a guard's `path` covers a file, or lies in a folder of that name."""
    start = globs.fixed_part(path)

    def covers(name: str) -> bool:
        may_cover = not start or f"{name}/".startswith(f"{start}/")  # which spares most globs
        return start.startswith(f"{name}/") or (may_cover and globs.covers(path, name, exists))

    # A guard follows its file, but stays with a folder or a name that is still there.
    return covers(file) or any(
        name.lower() == file.lower()
        or not exists(path if f"{name}/".startswith(f"{path}/") else start)
        for name in filter(covers, former_names)
    )

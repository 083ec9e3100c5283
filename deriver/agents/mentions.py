"""What a prompt or a shell command gives away: the files that it names, and whether it stages."""

from __future__ import annotations

import os
import re
from itertools import filterfalse, islice

from hardwon.ledger.input.subjects import parse_path
from hardwon.ledger.system import files, globs
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.deriver.model.shell import Runs

_TEXT_READ = 20_000
_MOST_WORDS, _MOST_FOLDERS, _MOST_NAMED = 200, 3, 20
_MOST_GLOBS, _MOST_MATCHES = 10, 50
# A name in quotes may hold a space or a bracket.
_QUOTED = r"(?<!\w)(?:'([^'\n]+)'|\"([^\"\n]+)\"|`([^`\n]+)`)"


def files_in_prompt(prompt: str, repository: Repository) -> list[str]:
    from hardwon.deriver.model.wording.named_paths import possible_paths

    text = prompt[:_TEXT_READ]
    quoted = ["".join(found) for found in re.findall(_QUOTED, text)]
    return _existing(_likeliest([*quoted, *possible_paths(text)]), repository)


def files_in_command(command: str, runs: Runs, cwd: str, repository: Repository) -> list[str]:
    """Return the files that a command or its script names, or that a here-document makes."""
    from hardwon.deriver.model.wording.named_paths import possible_paths

    given = [word for run in runs for word in run.words if "\n" not in word]
    words = _likeliest([*given, *possible_paths(command[:_TEXT_READ])])
    entered = list(dict.fromkeys(run.folder for run in runs if run.folder != "."))
    moved = [f"{folder}/{word}" for folder in entered[:_MOST_FOLDERS] for word in words]
    named = _existing([*moved, *words], repository) + _expanded(runs, repository)
    if any(run.command.documents for run in runs):
        made = filterfalse(os.path.isdir, paths_written(runs, cwd, repository))
        named += paths_inside(islice(made, _MOST_NAMED), repository)
    return list(dict.fromkeys(named))


def paths_written(runs: Runs, cwd: str, repository: Repository) -> list[str]:
    """Return the absolute paths of the files, folders and globs that a shell line changes."""
    from hardwon.deriver.model.shell_writes import files_written

    makes_a_folder = any(run.name == "mktemp" for run in runs)

    def absolute(path: str) -> str:
        given = os.path.join(cwd, os.path.expanduser(path))
        rest = path.rpartition("$")[2].partition("/")[2]
        if "$" not in path or not rest or os.path.lexists(given):
            return given
        # A folder that only the shell knows is taken for the root, unless it seems temporary.
        is_temporary = makes_a_folder or "$TMP" in path.replace("{", "").upper()
        return "" if is_temporary or rest.startswith("*") else os.path.join(repository.root, rest)

    def is_folder(path: str) -> bool:
        return path.isprintable() and any(map(os.path.isdir, map(absolute, runs.spellings(path))))

    paths = (
        absolute(path)
        for run in runs.possible
        for written in files_written(run, is_folder)
        for path in filter(str.isprintable, runs.spellings(written))
        # A filter's script is among its operands.
        if not run.is_in_place() or globs.is_glob(path) or os.path.lexists(absolute(path))
    )
    return list(dict.fromkeys(filter(None, paths)))


def paths_inside(paths: Iterable[str], repository: Repository) -> list[str]:
    inside = []
    for path in paths:
        try:
            inside.append(repository.outside_nested_worktree(parse_path(path, repository)))
        except InputError:
            inside += _in_another_worktree(os.path.join(repository.cwd, path), repository)
    return inside


def files_ending_in(ending: str, repository: Repository) -> list[str]:
    """Return the files, in any folder, whose paths have this ending."""
    if os.path.isabs(ending):
        return []
    ending = ending.replace("\\", "/").removeprefix("./")
    wanted = ending if "/" in ending else f"/{ending}"
    return [p for p in repository.git.unignored() if p.endswith(wanted)][:_MOST_NAMED]


def stages(runs: Runs) -> bool:
    """Return whether a line may stage files, which is assumed of one that was too long to read."""
    staging = (run.program == "git" and {"add", "commit"} & set(run.words) for run in runs.possible)
    return any(staging) or not runs.is_whole


def _in_another_worktree(path: str, repository: Repository) -> list[str]:
    try:
        folder = path = os.path.realpath(path[: globs.LONGEST])
        while not os.path.isdir(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        other = Repository.find(folder)
        return [parse_path(path, other)] if other.common_dir == repository.common_dir else []
    except (HardwonError, OSError, ValueError):
        return []


def _expanded(runs: Runs, repository: Repository) -> list[str]:
    """Return the files that a command's globs stand for, some of each."""
    given = (path for run in runs for path in run.globs() if path.isprintable())
    patterns = (each for path in given for each in globs.alternatives(path[: globs.LONGEST]))
    found = []
    for pattern in islice(patterns, _MOST_GLOBS):
        paths = [os.sep if os.path.isabs(pattern) else repository.cwd]
        for part in pattern.split("/"):
            inside = (each for folder in paths for each in _named(part, folder))
            paths = list(islice(inside, _MOST_MATCHES))
        found += paths_inside(filter(os.path.isfile, paths), repository)
    return found


def _named(part: str, folder: str) -> list[str]:
    """Return what one part of a glob finds in a folder. As in bash, `**` is only `*`."""
    if not globs.is_glob(part) or os.path.lexists(os.path.join(folder, part)):
        return [os.path.join(folder, part)]
    names = files.names_in(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    shown = (name for name in names if part.startswith(".") or not name.startswith("."))
    return [os.path.join(folder, name) for name in sorted(shown) if globs.covers(part, name)]


def _existing(words: list[str], repository: Repository) -> list[str]:
    folders = {repository.cwd, repository.root}
    found = (w for w in words if any(os.path.isfile(os.path.join(f, w)) for f in folders))
    return paths_inside(found, repository)[:_MOST_NAMED]


def _likeliest(found: list[str]) -> list[str]:
    words = (word.lstrip("@") for word in found)
    distinct = dict.fromkeys(word for word in words if word and word[0] != "-")
    # The likeliest first, so that a long text's prose does not crowd them out.
    return sorted(distinct, key=lambda word: "." not in word and "/" not in word)[:_MOST_WORDS]

"""What a prompt or a shell command gives away: the files that it names, and whether it stages."""

from __future__ import annotations

import os
import re

from hardwon.ledger.input.subjects import parse_path
from hardwon.ledger.system.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.deriver.model.shell import Run, Runs
    from hardwon.ledger.system.repository import Repository

_TEXT_READ = 20_000
_MOST_WORDS, _MOST_FOLDERS, _MOST_NAMED = 200, 3, 20
# A name with a space or a bracket in it is either quoted or escaped.
_QUOTED = r"(?<!\w)(?:'([^'\n]+)'|\"([^\"\n]+)\"|`([^`\n]+)`)"
_BARE = r"(?:\\[ ()]|[^\s\"'`;|&<>(),=:])+"
_MARKUP = r"^[*\[“‘@]+|(?:#L?\d[\dL-]{0,20})?[*\]”’.,;:?!]{0,9}$"
_SEPARATORS = str.maketrans(dict.fromkeys("\"'`;|&<>(),=:", " "))


def files_in_prompt(prompt: str, repository: Repository) -> list[str]:
    return _existing(_path_like_words(prompt[:_TEXT_READ]), repository)


def files_in_command(command: str, runs: list[Run], repository: Repository) -> list[str]:
    """Also those that only a script in it names, or a redirection."""
    given = [word for run in runs for word in run.words if "\n" not in word]
    words = _likeliest([*given, *command[:_TEXT_READ].translate(_SEPARATORS).split()])
    entered = [run.words[-1] for run in runs if run.program == "cd" and run.words]
    moved = [f"{folder}/{word}" for folder in entered[:_MOST_FOLDERS] for word in words]
    return _existing([*moved, *words], repository)


def paths_inside(paths: Iterable[str], repository: Repository) -> list[str]:
    inside = []
    for path in paths:
        try:
            inside.append(repository.outside_nested_worktree(parse_path(path, repository)))
        except InputError:
            continue
    return inside


def files_ending_in(ending: str, repository: Repository) -> list[str]:
    """The files of that name whose paths end so, in any folder."""
    if os.path.isabs(ending):
        return []
    from hardwon.ledger.system.git import Git

    ending = ending.replace("\\", "/").removeprefix("./")
    name = ending.rpartition("/")[2]
    named = (path for path in Git(repository.root).unignored() if path.endswith(f"/{name}"))
    return [path for path in named if path.endswith(ending)][:_MOST_NAMED]


def stages(runs: Runs) -> bool:
    """A line that could not be read to its end may."""
    staging = (run.program == "git" and {"add", "commit"} & set(run.words) for run in runs)
    return any(staging) or not runs.is_whole


def _existing(words: list[str], repository: Repository) -> list[str]:
    folders = {repository.cwd, repository.root}
    found = (w for w in words if any(os.path.isfile(os.path.join(f, w)) for f in folders))
    return paths_inside(found, repository)[:_MOST_NAMED]


def _path_like_words(text: str) -> list[str]:
    """The words of a prompt that could be a file's name."""
    quoted = ["".join(found) for found in re.findall(_QUOTED, text)]
    bare = [re.sub(r"\\([ ()])", r"\1", word) for word in re.findall(_BARE, text)]
    marked = [re.sub(_MARKUP, "", word) for word in text.split() if "." in word]
    return _likeliest([*quoted, *bare, *marked])


def _likeliest(found: list[str]) -> list[str]:
    words = (word.lstrip("@").rstrip(".?!") for word in found)
    distinct = dict.fromkeys(word for word in words if word and word[0] != "-")
    # The likeliest first, so that a long text's prose does not crowd them out.
    return sorted(distinct, key=lambda word: "." not in word and "/" not in word)[:_MOST_WORDS]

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
# A name in quotes may hold a space or a bracket.
_QUOTED = r"(?<!\w)(?:'([^'\n]+)'|\"([^\"\n]+)\"|`([^`\n]+)`)"


def files_in_prompt(prompt: str, repository: Repository) -> list[str]:
    from hardwon.deriver.model.wording.named_paths import possible_paths

    text = prompt[:_TEXT_READ]
    quoted = ["".join(found) for found in re.findall(_QUOTED, text)]
    return _existing(_likeliest([*quoted, *possible_paths(text)]), repository)


def files_in_command(command: str, runs: list[Run], repository: Repository) -> list[str]:
    """Return the files that a command names, also in a redirection or in a script that it holds."""
    from hardwon.deriver.model.wording.named_paths import possible_paths

    given = [word for run in runs for word in run.words if "\n" not in word]
    words = _likeliest([*given, *possible_paths(command[:_TEXT_READ])])
    entered = list(dict.fromkeys(run.folder for run in runs if run.folder != "."))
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
    """Return the files, in any folder, whose paths have this ending."""
    if os.path.isabs(ending):
        return []
    from hardwon.ledger.system.git import Git

    ending = ending.replace("\\", "/").removeprefix("./")
    name = ending.rpartition("/")[2]
    named = (path for path in Git(repository.root).unignored() if path.endswith(f"/{name}"))
    return [path for path in named if path.endswith(ending)][:_MOST_NAMED]


def stages(runs: Runs) -> bool:
    """Return whether a line may stage files, which is assumed of one that was too long to read."""
    staging = (run.program == "git" and {"add", "commit"} & set(run.words) for run in runs)
    return any(staging) or not runs.is_whole


def _existing(words: list[str], repository: Repository) -> list[str]:
    folders = {repository.cwd, repository.root}
    found = (w for w in words if any(os.path.isfile(os.path.join(f, w)) for f in folders))
    return paths_inside(found, repository)[:_MOST_NAMED]


def _likeliest(found: list[str]) -> list[str]:
    words = (word.lstrip("@") for word in found)
    distinct = dict.fromkeys(word for word in words if word and word[0] != "-")
    # The likeliest first, so that a long text's prose does not crowd them out.
    return sorted(distinct, key=lambda word: "." not in word and "/" not in word)[:_MOST_WORDS]

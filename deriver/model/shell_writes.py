"""The files that a program in a shell line changes, as far as its words tell."""

from __future__ import annotations

import re
from itertools import pairwise, takewhile

from hardwon.deriver.model.shell import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.deriver.model.shell import Run

_CHANGING = (
    *("tee", "sponge", "rm", "unlink", "shred", "truncate", "patch", "ed", "ex", "del", "ri"),
    *("remove-item", "rename-item", "new-item", "set-content", "add-content", "clear-content"),
    *("out-file", "tee-object"),
)
_MOST_FOLDERS = 10
_MOVING = ("mv", "move", "move-item")
_COPYING = ("cp", "ln", "install", "rsync", "copy", "copy-item", *_MOVING)
_GIT_CHANGING = ("rm", "mv", "restore", "checkout")
_REWRITING = frozenset(("--write", "--fix", "gofmt -w", "goimports -w", "prettier -w"))
_OUTPUT_OPTIONS = {"curl": "-o --output", "sort": "-o --output", "wget": "-O", "dd": "of"}
_PATCHING = ("apply_patch", "applypatch", "patch", "apply")
_PATCHED = r"(?m)^(?:\*\*\* (?:\w+ File|Move to): |\+\+\+ (?:b/)?|--- a/)([^\t\r\n]+)"


def files_written(run: Run, is_folder: Callable[[str], bool] = lambda _: False) -> list[str]:
    """Return the files, folders and globs that a run writes, replaces or removes."""
    name, operands, folder = run.name, run.operands, run.folder
    if name == "git":
        name, *words = run.after_git_options() or [""]
        operands, folder = [word for word in words if word[:1] != "-"], run.working_folder()
        keeps_files = {"--cached", "--staged", "-b", "-B"} & {*words} and "--worktree" not in words
        name = name if name in (*_GIT_CHANGING, "apply") and not keeps_files else ""
    changed = run.values_of(_OUTPUT_OPTIONS.get(name, "").split())
    if name in _PATCHING:
        changed += re.findall(_PATCHED, "\n".join([*run.words, *run.input]))
    if name in _COPYING and operands:
        target = [*run.values_of(("-t", "--target-directory", "-Destination")), operands[-1]][0]
        sources = [word for word in operands if word != target]
        inside = [f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources]
        changed += inside if is_folder(joined(folder, target)) else [target]
        changed += sources if name in _MOVING else []
    elif name in _CHANGING or (run.name == "git" and name in _GIT_CHANGING) or _rewrites(run):
        changed += [*operands, *_handed_to(run)]
    elif name == "find" and "-delete" in run.words:
        changed += _found_by(run.words)
    return [*run.paths(run.outputs()), *(joined(folder, word) for word in changed if word)]


def _handed_to(run: Run) -> list[str]:
    """Return where the files are that `find` or `xargs` adds to a command's words."""
    if run.command.words[0] not in ("find", "xargs"):
        return []
    first = [*run.command.pipeline, run.command][0].words
    if first[:1] == ["find"]:
        return _found_by(first[1:])
    return [word for word in first[1:] if not word.startswith("-")]


def _found_by(words: list[str]) -> list[str]:
    """Return globs for what `find` looks for."""
    folders = [*takewhile(lambda word: not word.startswith("-"), words)] or ["."]
    names = [name for option, name in pairwise(words) if option in ("-name", "-iname")]
    return [f"{folder}/**/{name}" for folder in folders[:_MOST_FOLDERS] for name in names or ["*"]]


def _rewrites(run: Run) -> bool:
    options = (each for word in run.words for each in (word, f"{run.name} {word}"))
    return run.is_in_place() or not _REWRITING.isdisjoint(options)

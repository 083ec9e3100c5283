"""Asking git which lines a change adds and removes."""

import os
from collections.abc import Iterable, Iterator

from hardwon.deriver.model import diffs
from hardwon.deriver.model.diffs import FileDiff
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.system.files import read_plain_file
from hardwon.ledger.system.git import Git

_PATCH = ("-p", "-U15", "-M", "--no-prefix", "--submodule=short")
_OUTSIDE_THE_STORE = ("--", f":(top,exclude){STORE}")
_LARGEST_FILE = 16 * 1024 * 1024


def since(workspace: Workspace, revision: str) -> list[FileDiff]:
    """Return what `--diff` means: a range's changes, or all since a revision, new files too."""
    git = Git(workspace.repository.root)
    start, end = git.ends_of(revision)
    if not start:  # there is no commit yet
        return list(_new_files(workspace, git.unignored()))
    patch = git.run("diff", *_PATCH, *filter(None, (start, end)), *_OUTSIDE_THE_STORE)
    return [*diffs.from_git(patch), *_new_files(workspace, () if end else git.untracked())]


def _new_files(workspace: Workspace, paths: Iterable[str]) -> Iterator[FileDiff]:
    for path in paths:
        if not path.startswith(f"{STORE}/"):
            yield diffs.between(path, "", text_of(workspace, path))


def text_of(workspace: Workspace, path: str) -> str:
    """Return a file's text, or "" if it is missing, a link, binary or huge."""
    try:
        data = read_plain_file(os.path.join(workspace.repository.root, path), _LARGEST_FILE)
    except (OSError, ValueError):
        return ""
    return "" if b"\0" in data else data.decode("utf-8-sig", errors="replace")

"""Which repository a call belongs to, when a tool works outside the session's own folder."""

from __future__ import annotations

import os

from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def folder_for(cwd: str, home: str) -> str | None:
    """What stands for a tool's folder in the session's repository. None if nothing does.

    No other repository hears the session end, so an episode that began there would stay open.
    """
    own = repository_at(home) if home != cwd else None
    if own is None:
        return cwd
    other = repository_at(cwd)
    if other is None or other.common_dir != own.common_dir:
        return None
    same = os.path.join(own.root, os.path.relpath(other.cwd, other.root))  # as in another worktree
    return same if os.path.isdir(same) else own.root


def plain_path(path: str) -> str:
    r"""A Windows path without the start that a client may give it: `\\?\C:\a` or `/c:/a`."""
    if path.startswith("\\\\?\\UNC\\"):
        return "\\" + path.removeprefix("\\\\?\\UNC")
    bare = path.removeprefix("\\\\?\\").removeprefix("/")
    return bare if bare[:1].isalpha() and bare[1:3] in (":/", ":\\") else path


def without_mention_sign(path: str, cwd: str) -> str:
    """Gemini takes `@lib/a.sh`, as a prompt names it, for `lib/a.sh`, unless `@lib` exists."""
    first = path.replace("\\", "/").partition("/")[0]
    if first.startswith("@") and not os.path.exists(os.path.join(cwd, first)):
        return path[1:].lstrip("/\\")
    return path


def root_holding(path: str, roots: Sequence[str]) -> str:
    """The innermost of a workspace's roots that `path` is in, if any."""
    inside = (root for root in roots if _as_folder(path).startswith(_as_folder(root)))
    return max(inside, key=len, default="")


def has_a_store(folder: str) -> bool:
    repository = repository_at(folder)
    return repository is not None and repository.exists(".hardwon")


def repository_at(folder: str) -> Repository | None:
    try:
        return Repository.find(folder)
    except (HardwonError, OSError, ValueError):
        return None


def _as_folder(path: str) -> str:
    return os.path.normcase(os.path.join(os.path.realpath(path), ""))

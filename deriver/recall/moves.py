"""Where files went, by git's history of renames and deletions. It is cached until HEAD moves."""

from __future__ import annotations

import os
import time

from hardwon.deriver.store.packing import read_cache, write_cache
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.store.packing import Fields
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.system.repository import Repository

    Renames = list[tuple[str, str]]

_PATIENCE = 10


class Moves:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._renames: Renames | None = None
        self._deleted: str | None = None

    def former_names(self, path: str) -> list[str]:
        names = {path: None}
        for old, new in self._newest_first():
            if new in names:
                names[old] = None
        return list(names)[1:]

    def present_name(self, path: str) -> str | None:
        """Return where a file or folder that is gone is now, if it was moved and is still there."""
        for old, new in reversed(self._newest_first()):
            if old == path:
                path = new
            elif old.startswith(f"{path}/") and new.endswith(old[len(path) :]):
                path = new.removesuffix(old[len(path) :])
        return path if self._workspace.repository.exists(path) else None

    def renamed_from(self, ending: str) -> list[str]:
        """Return the former paths that end in this name."""
        return [old for old, _ in self._newest_first() if old.endswith(f"/{ending}")]

    def was_deleted(self, ending: str) -> bool:
        """Say whether a commit deleted a file of this name, or one in a folder of this name."""
        if self._deleted is None:
            self._newest_first()  # which brings both caches up to date
            self._deleted = str(_deletions(self._workspace.repository).get("files", ""))
        return f"/{ending}\0" in self._deleted or f"\0/{ending.rstrip('/')}/" in self._deleted

    def _newest_first(self) -> Renames:
        if self._renames is None:
            self._renames = self._load()
        return self._renames

    def _load(self) -> Renames:
        workspace, repository = self._workspace, self._workspace.repository
        cached, stamp = _cached(repository), _stamp(repository)
        known: Renames = cached["renames"]
        if cached["stamp"] == stamp or workspace.hurried:
            return known
        reason = f"git log took over {_PATIENCE} seconds"
        if cached.get("too_slow") != stamp:
            started = time.monotonic()
            try:
                return scan(repository, _PATIENCE)
            except HardwonError as error:
                reason = str(error)
            if time.monotonic() - started >= _PATIENCE:  # so that not every command waits as long
                _store(repository, cached | {"too_slow": stamp})
        workspace.warn_once(f"following older renames was skipped: {reason}")
        return known


def are_current(repository: Repository) -> bool:
    """Say whether the cached renames cover every commit up to HEAD."""
    return bool(_cached(repository)["stamp"] == _stamp(repository))


def scan(repository: Repository, seconds: float) -> Renames:
    """Bring the cache up to date, asking git only about the commits that it does not cover."""
    git, cached = repository.git, _cached(repository)
    stamps = {"stamp": _stamp(repository), "depth": repository.depth_stamp()}
    head = git.head()
    since = cached["head"] if cached.get("depth") == stamps["depth"] else ""
    deletions = _deletions(repository)
    if since and deletions.get("head") == since and head and git.merge_base(since) == since:
        found = git.renames(f"{since}..{head}", seconds)
        older, deleted = cached["renames"], deletions["files"]
    else:
        found = git.renames(head, seconds) if head else []
        older, deleted = [], "\0"
    renames: Renames = [(old, new) for old, new in found if new] + older
    deleted += "".join(f"/{old}\0" for old, new in found if not new)
    write_cache(os.path.join(repository.local_state, "deleted"), {"head": head, "files": deleted})
    _store(repository, stamps | {"head": head, "renames": renames})
    return renames


def _deletions(repository: Repository) -> Fields:
    """Read the deleted files, which are cached apart from the renames that every hook loads."""
    return read_cache(os.path.join(repository.local_state, "deleted"))


def _stamp(repository: Repository) -> str:
    return f"{repository.head_stamp()} {repository.depth_stamp()}"


def _cached(repository: Repository) -> Fields:
    empty: Fields = {"stamp": None, "head": "", "renames": []}
    return read_cache(os.path.join(repository.local_state, "renames")) or empty


def _store(repository: Repository, fields: Fields) -> None:
    write_cache(os.path.join(repository.local_state, "renames"), fields)

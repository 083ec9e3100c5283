"""Where files went, by the renames in git's history. The list is cached until HEAD moves."""

from __future__ import annotations

import os

from hardwon.deriver.index.packing import pack, unpack
from hardwon.ledger.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.workspace import Workspace

    Renames = list[tuple[str, str]]

_PATIENCE = 10


class Moves:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._renames: Renames | None = None

    def former_names(self, path: str) -> list[str]:
        names = {path: None}
        for old, new in self._newest_first():
            if new in names:
                names[old] = None
        return list(names)[1:]

    def present_name(self, path: str) -> str | None:
        """Where a file or folder that is gone is now, if it was moved and is still there."""
        for old, new in reversed(self._newest_first()):
            if old == path:
                path = new
            elif old.startswith(f"{path}/") and new.endswith(old[len(path) :]):
                path = new.removesuffix(old[len(path) :])
        return path if self._workspace.repository.exists(path) else None

    def _newest_first(self) -> Renames:
        if self._renames is None:
            self._renames = self._load()
        return self._renames

    def _load(self) -> Renames:
        repository = self._workspace.repository
        path = os.path.join(repository.local_state, "renames")
        stamp = repository.head_stamp()
        try:
            with open(path, "rb") as file:
                cached = unpack(file.read())
        except (OSError, EOFError, ValueError):
            cached = {"stamp": None, "head": "", "renames": []}
        renames: Renames = cached["renames"]
        if cached["stamp"] != stamp:
            head, renames = self._ask_git(cached["head"], renames)
            try:
                with open(path, "wb") as cache:
                    cache.write(pack({"stamp": stamp, "head": head, "renames": renames}))
            except OSError:
                pass  # it is only a cache
        return renames

    def _ask_git(self, known_head: str, known: Renames) -> tuple[str, Renames]:
        from hardwon.ledger.git import Git

        git = Git(self._workspace.repository.root)
        head = ""
        try:
            head = git.head()
            if not head:
                return "", []
            if known_head and git.merge_base(known_head) == known_head:
                return head, git.renames(f"{known_head}..{head}", _PATIENCE) + known
            return head, git.renames(head, _PATIENCE)
        except HardwonError as error:
            self._workspace.reporter.warn(f"following older renames was skipped: {error}")
            return head, known

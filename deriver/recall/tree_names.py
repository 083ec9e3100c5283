"""The names of the files that git tracks, cached until its index changes."""

from __future__ import annotations

import os
from collections import Counter
from zlib import crc32

from hardwon.deriver.store import packing
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.system.repository import Repository

_MANY = 3


def shared_names(repository: Repository) -> frozenset[str]:
    """The endings, such as `types.ts` or `src/index.ts`, that many files have."""
    path, stamp = os.path.join(repository.local_state, "names"), repository.tracked_stamp()
    cached = packing.read_cache(path)
    if cached.get("stamp") == stamp:
        return frozenset(cached["shared"])
    files = [name.split("/") for name in _tracked(repository)]
    endings = Counter(
        "/".join(parts[-count:]) for parts in files for count in (1, 2) if count <= len(parts)
    )
    shared = frozenset(ending for ending, count in endings.items() if count >= _MANY)
    packing.write_cache(path, {"stamp": stamp, "shared": shared})
    return shared


class Tree:
    """Answers about single paths. The listing is one string, which is quick to load and search."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._path = os.path.join(repository.local_state, "tree")
        self._cached: packing.Fields = {}

    def has_ending(self, ending: str) -> bool:
        return f"{ending}\0" in self._fields()["files"]

    def holds(self, path: str) -> bool:
        """Whether the work tree has a tracked file or folder of this name, under any folder."""
        files: str = self._fields()["files"]
        for ending in (f"/{path}\0", f"/{path}/"):
            at = -1
            while (at := files.find(ending, at + 1)) >= 0:
                found = files[files.rfind("\0", 0, at) + 2 : at + len(ending) - 1]
                if self._repository.exists(found):
                    return True
        return False

    def ignores(self, path: str) -> bool:
        ignored: dict[int, bool] = self._fields()["ignored"]
        mark = crc32(ascii(path).encode())  # a lesson's words must not outlive its purge here
        if mark not in ignored:
            from hardwon.ledger.system.git import Git

            try:
                ignored[mark] = bool(Git(self._repository.root).ignore_rule(path))
            except HardwonError:  # as for a path in a submodule, of which this git knows nothing
                ignored[mark] = True
            packing.write_cache(self._path, self._cached)
        return ignored[mark]

    def _fields(self) -> packing.Fields:
        if not self._cached:
            stamp = self._repository.tracked_stamp()
            self._cached = packing.read_cache(self._path)
            if self._cached.get("stamp") != stamp:
                files = "".join(f"/{name}\0" for name in _tracked(self._repository))
                self._cached = {"stamp": stamp, "files": files, "ignored": {}}
                packing.write_cache(self._path, self._cached)
        return self._cached


def _tracked(repository: Repository) -> set[str]:
    from hardwon.ledger.system.git import Git

    try:
        return Git(repository.root).tracked(".", ":!.hardwon")
    except HardwonError:
        return set()

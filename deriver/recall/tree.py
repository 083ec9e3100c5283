"""Which of the files that a lesson's words name are in the work tree, and which are gone."""

from __future__ import annotations

import os
import posixpath
from collections import Counter
from zlib import crc32

from hardwon.deriver.model.wording.named_paths import is_said_to_exist, path_like
from hardwon.deriver.store import packing
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.recall.moves import Moves
    from hardwon.ledger.system.repository import Repository

_MANY = 3
_USUAL_FOLDERS = {"src", "lib", "app", "scripts", "test", "tests", "docs", "tools", "packages"}
_OUTPUT_FOLDERS = {"dist", "build", "out", "target", "coverage", "node_modules", "vendor", "tmp"}
_PLACEHOLDERS = {"foo", "bar", "baz", "example", "path", "file", "xxx", "X", "Y", "Foo", "NAME"}
_DEEP = 3
_MOST_PATHS = 30
_LONGEST_EXTENSION = 6


def shared_names(repository: Repository) -> frozenset[str]:
    """Return the endings, such as `types.ts` or `src/index.ts`, that many files have."""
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


class _Tree:
    """The tracked files, cached until git's index changes, in one string for quick searches."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._path = os.path.join(repository.local_state, "tree")
        self._cached: packing.Fields = {}

    def has_ending(self, ending: str) -> bool:
        return f"{ending}\0" in self._fields()["files"]

    def holds(self, path: str) -> bool:
        """Say whether the work tree has a tracked file or folder of this name, at any depth."""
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
            try:
                ignored[mark] = bool(self._repository.git.ignore_rule(path))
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
    try:
        return repository.git.tracked(".", ":!.hardwon")
    except HardwonError:
        return set()


class GonePaths:
    """Tells whether the paths that a statement names are all gone. In doubt, they are not."""

    def __init__(self, repository: Repository, moves: Moves) -> None:
        self._repository, self._moves = repository, moves
        self._tree = _Tree(repository)

    def all_in(self, statement: str, subject: str) -> list[str]:
        """Return the files of this repository that it names, if nothing that it names is left."""
        named = path_like(statement)[:_MOST_PATHS]
        beside = ("", subject, posixpath.dirname(subject))
        if any(self._repository.exists(posixpath.join(f, path)) for path in named for f in beside):
            return []
        ours = [path for path in named if self._moves.was_deleted(path) or self._looks_ours(path)]
        return ours * (
            bool(ours)
            and not any(f":{path}" in statement for path in ours)  # as in `other-repo:src/a.py`
            and not any(map(self._is_elsewhere, named))
            and all(is_said_to_exist(path, statement) for path in ours)
            and not any(map(self._tree.ignores, ours))
        )

    def _looks_ours(self, path: str) -> bool:
        """Judge a path by its shape, since history may be shallow, or younger than the lesson."""
        *folders, name = path.split("/")
        stem, _, extension = name.rpartition(".")
        if not (folders and stem and extension.isalnum() and len(extension) <= _LONGEST_EXTENSION):
            return False
        # A dot in a folder's name marks a host, a list such as `a.ts/b.ts`, or some tool's files.
        if any(sign in path for sign in "*?{}<>$@%") or "." in "".join(folders):
            return False
        parts = [*folders, stem.partition(".")[0]]
        if _OUTPUT_FOLDERS.intersection(folders) or _PLACEHOLDERS.intersection(parts):
            return False
        if folders[0] in _USUAL_FOLDERS or self._repository.exists(folders[0]):
            return True
        return len(folders) + 1 >= _DEEP and self._tree.has_ending(f".{extension}")

    def _is_elsewhere(self, path: str) -> bool:
        """Say whether a path is in another folder, was renamed, or is TypeScript named `.js`."""
        path = path.rstrip("/")
        spellings = [path, f"{path[:-2]}ts", f"{path[:-2]}tsx"] if path.endswith(".js") else [path]
        return any(map(self._tree.holds, spellings)) or any(
            self._moves.present_name(old) for old in (path, *self._moves.renamed_from(path))
        )

"""Whether the paths that a statement names are all gone. In doubt, they are not."""

from __future__ import annotations

import posixpath

from hardwon.deriver.model.wording.named_paths import is_said_to_exist, path_like
from hardwon.deriver.recall.tree_names import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.recall.moves import Moves
    from hardwon.ledger.system.repository import Repository

_USUAL_FOLDERS = {"src", "lib", "app", "scripts", "test", "tests", "docs", "tools", "packages"}
_OUTPUT_FOLDERS = {"dist", "build", "out", "target", "coverage", "node_modules", "vendor", "tmp"}
_PLACEHOLDERS = {"foo", "bar", "baz", "example", "path", "file", "xxx"}
_DEEP = 3
_MOST_PATHS = 30
_LONGEST_EXTENSION = 6


class GonePaths:
    def __init__(self, repository: Repository, moves: Moves) -> None:
        self._repository, self._moves = repository, moves
        self._tree = Tree(repository)

    def are_all_in(self, statement: str, subject: str) -> bool:
        """Whether it names some file of this repository, and nothing that it names is left."""
        named = path_like(statement)[:_MOST_PATHS]
        beside = ("", subject, posixpath.dirname(subject))
        if any(self._repository.exists(posixpath.join(f, path)) for path in named for f in beside):
            return False
        ours = [path for path in named if self._moves.was_deleted(path) or self._looks_ours(path)]
        return (
            bool(ours)
            and not any(f":{path}" in statement for path in ours)  # as in `other-repo:src/a.py`
            and not any(map(self._is_elsewhere, named))
            and all(is_said_to_exist(path, statement) for path in ours)
            and not any(map(self._tree.ignores, ours))
        )

    def _looks_ours(self, path: str) -> bool:
        """By its shape alone, since history may be shallow, or the lesson from before it."""
        *folders, name = path.split("/")
        stem, _, extension = name.rpartition(".")
        if not (folders and stem and extension.isalnum() and len(extension) <= _LONGEST_EXTENSION):
            return False
        # A dot in a folder's name marks a host, a list such as `a.ts/b.ts`, or some tool's files.
        if any(sign in path for sign in "*?{}<>$@%") or "." in "".join(folders):
            return False
        if _OUTPUT_FOLDERS.intersection(folders) or _PLACEHOLDERS.intersection([*folders, stem]):
            return False
        if folders[0] in _USUAL_FOLDERS or self._repository.exists(folders[0]):
            return True
        return len(folders) + 1 >= _DEEP and self._tree.has_ending(f".{extension}")

    def _is_elsewhere(self, path: str) -> bool:
        """Under some folder, renamed, or the TypeScript file that is imported as `.js`."""
        path = path.rstrip("/")
        spellings = [path, f"{path[:-2]}ts", f"{path[:-2]}tsx"] if path.endswith(".js") else [path]
        return any(map(self._tree.holds, spellings)) or any(
            self._moves.present_name(old) for old in (path, *self._moves.renamed_from(path))
        )

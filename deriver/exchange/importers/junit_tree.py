"""Finding a test's file in the work tree, from the little that a report says about it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from hardwon.deriver.exchange.importers.source_files import read_text
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.git import Git

OUTSIDE = re.compile(r"/|\.\./|\w:")
_SOURCE_BYTES = 4 * 1024 * 1024
_GO_FUNCTION = re.compile(r"^func (\w+)\(", re.MULTILINE)


class Tree:
    """Each method gives the files that fit best. Several mean that the report cannot tell."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def named(self, path: str, test: str, report: Path) -> list[str]:
        """`path` may start in a subfolder, or be the absolute one of another machine."""
        parts = PurePosixPath(path).parts
        files = self._by_name.get(parts[-1], []) if parts else []
        if not OUTSIDE.match(path):
            files = [file for file in files if f"/{file}".endswith(f"/{path}")]
        elif fitting := [file for file in files if _shared_end(file, path) > 1 or "/" not in file]:
            files = _best(fitting, lambda file: _shared_end(file, path))
        else:
            return []
        if len(files) > 1:
            files = _best(files, lambda file: test in self._text(file))
            # A report is usually written inside the project whose tests it lists.
            near = report.resolve().parts
            files = _best(files, lambda file: _shared((self._root / file).parts, near))
        return [path] if path in files else files

    def declaring(self, function: str, package: str) -> list[str]:
        """The files of a Go package that declare a test function."""
        files = self._go_tests.get(function, [])
        return _best(files, lambda file: _shared_end(file.rpartition("/")[0], package))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in sorted(set(Git(str(self._root)).unignored())):
            files[file.rpartition("/")[2]].append(file)
        return files

    @cached_property
    def _go_tests(self) -> dict[str, list[str]]:
        declared = defaultdict(list)
        for name, files in self._by_name.items():
            for file in files if name.endswith("_test.go") else ():
                for function in _GO_FUNCTION.findall(self._text(file)):
                    declared[function].append(file)
        return declared

    def _text(self, file: str) -> str:
        try:
            return read_text(self._root / file, _SOURCE_BYTES)
        except InputError:
            return ""


def _best(files: Sequence[str], score: Callable[[str], int]) -> list[str]:
    scores = {file: score(file) for file in files}
    highest = max(scores.values(), default=0)
    return [file for file in files if scores[file] == highest]


def _shared_end(one: str, other: str) -> int:
    return _shared(reversed(one.split("/")), reversed(other.split("/")))


def _shared(one: Iterable[str], other: Iterable[str]) -> int:
    same = [a == b for a, b in zip(one, other, strict=False)]
    return [*same, False].index(False)

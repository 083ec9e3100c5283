"""Finding a test's file in the work tree, from the little that a report says about it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath

from hardwon.deriver.exchange.importers.source_files import read_text
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.git import Git

OUTSIDE = re.compile(r"/|\.\./|\w:")
JAVASCRIPT_TEST = re.compile(r"[._-](?:test|spec)\.[cm]?[jt]sx?$|(?:^|/)__tests__/")
_SOURCE_BYTES = 4 * 1024 * 1024
_GO_FUNCTION = re.compile(r"^func (\w+)\(", re.MULTILINE)
_TITLE = re.compile(r"""\b(?:describe|it|test)(?:\.\w+)?\(\s*['"`](.{1,300}?)['"`]\s*,""")


class Tree:
    """The work tree's files. Each search returns those that fit best, which may be several."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def named(self, path: str, test: str) -> list[str]:
        """Find `path`, which may start in a subfolder, or be absolute on another machine."""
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
        return [path] if path in files else files

    def declaring(self, function: str, package: str) -> list[str]:
        """Find the files of a Go package that declare a test function."""
        files = self._go_tests.get(function, [])
        return _best(files, lambda file: _shared_end(file.rpartition("/")[0], package))

    def titling(self, name: str, suite: str) -> list[str]:
        """Find the JavaScript files with a test. `name` is its groups' titles and its own."""
        words = name.split(" ")
        titles = self._javascript_tests
        in_suite = set(titles.get(suite, ()))
        for start in range(len(words)):
            files = titles.get(" ".join(words[start:]), [])
            if files := [file for file in files if not start or file in in_suite]:
                return files
        return []

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in sorted(set(Git(str(self._root)).unignored())):
            files[file.rpartition("/")[2]].append(file)
        return files

    @cached_property
    def _go_tests(self) -> dict[str, list[str]]:
        return self._declared(_GO_FUNCTION, lambda file: file.endswith("_test.go"))

    @cached_property
    def _javascript_tests(self) -> dict[str, list[str]]:
        return self._declared(_TITLE, JAVASCRIPT_TEST.search)

    def _declared(
        self, declaration: re.Pattern[str], has_tests: Callable[[str], object]
    ) -> dict[str, list[str]]:
        declared = defaultdict(list)
        for file in filter(has_tests, chain.from_iterable(self._by_name.values())):
            for name in set(declaration.findall(self._text(file))):
                declared[name].append(file)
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
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return [*(a == b for a, b in pairs), False].index(False)

"""Which lines of code a lesson speaks of, in any language and with no parser."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from heapq import nlargest
from itertools import chain

from hardwon.deriver.model.wording.words import query_terms

TOKEN = re.compile(r"--[a-z][\w-]+|\w+")
_NAME = re.compile(r"--[a-z].+|.*(?:[a-z][A-Z]|[^\W_]_[^\W_]).*")
_MARKED_AS_CODE = re.compile(r"`(\w{3,})`|(\w{3,})\(\)")
_PROSE = (".md", ".mdx", ".rst", ".adoc")
_SHORTEST_LINE, _LONGEST_LINE = 6, 300
_AROUND, _ALIKE, _USES = 3, 20, 3
_EVERYWHERE = 1000
"""A word in more lines than this points at none of them."""

Lines = dict[str, tuple[str, float]]
"""Lines without their indentation, each with a file that has it and its share of the whole."""


def is_code(path: str) -> bool:
    """Say whether a file is code. Prose goes on naming what is gone, as a changelog does."""
    return not path.lower().endswith(_PROSE)


def lines_of(text: str) -> list[str]:
    return list(map(str.strip, text.split("\n")))


def names_in(text: str) -> list[str]:
    """Return the identifiers and flags in a text, such as `spawnRun`, `MAX_AGE` or `--force`."""
    marked = set(map("".join, _MARKED_AS_CODE.findall(text)))
    tokens = dict.fromkeys(TOKEN.findall(text))
    return [token for token in tokens if token in marked or _NAME.fullmatch(token)]


class CodeIndex:
    """A tree's lines, by the words and names of `texts`, less the `sources` that they came from."""

    def __init__(self, texts: Iterable[str], sources: set[str]) -> None:
        self._sources = sources
        wanted = {key for text in texts for key in (*query_terms(text), *names_in(text))}
        keys_of = cache(lambda token: wanted.intersection([token, *query_terms(token)]))
        self._keys = cache(lambda line: set().union(*map(keys_of, TOKEN.findall(line))))
        self.files: dict[str, list[str]] = {}
        self._paths: dict[str, set[str]] = {}
        self._having: dict[str, set[str]] = defaultdict(set)

    def put(self, path: str, text: str | None) -> None:
        """Give a file new text, or with None remove it."""
        old = set(self.files.pop(path, ()))
        if text is not None and path not in self._sources:
            self.files[path] = lines_of(text)
        new = set(self.files.get(path, ()))
        for line in filter(is_telling, new - old):
            if line not in self._paths:
                for key in self._keys(line):
                    self._having[key].add(line)
            self._paths.setdefault(line, set()).add(path)
        for line in filter(is_telling, old - new):
            self._paths[line].remove(path)
            if not self._paths[line]:
                del self._paths[line]
                for key in self._keys(line):
                    self._having[key].remove(line)

    def home_of(self, name: str, own: Sequence[str]) -> str | None:
        """Return a file of code that has a name, and by preference one of the lesson's `own`."""
        paths = {path for line in self._lines_with(name) for path in self._paths[line]}
        return min(filter(is_code, paths), key=lambda path: (path not in own, path), default=None)

    def spoken_of(self, text: str, own: Sequence[str]) -> Lines:
        """Return the lines that a text speaks of, the most like it first.

        Half of the weight is on those that share most words with it, and half is round its names.
        """
        words = set(query_terms(text))
        rarity = {w: math.log(2 + len(self._paths) / (1 + len(self._having[w]))) for w in words}

        @cache
        def closeness(line: str) -> tuple[float, str]:
            return math.fsum(map(rarity.__getitem__, self._keys(line) & words)), line

        def preference(line: str) -> tuple[bool, tuple[float, str]]:
            return not self._paths[line].isdisjoint(own), closeness(line)

        # A name that is all over the code says less than one that is in two lines.
        uses = list(filter(None, map(self._lines_with, names_in(text))))
        total = sum(1 / len(lines) for lines in uses)
        groups = [
            (self._around(nlargest(_USES, lines, preference), own), 1 / len(lines) / total)
            for lines in uses
        ]
        counts = Counter(chain(*map(self._lines_with, rarity)))
        # Only the lines that share most words are weighed, and one word is not enough.
        fewest = max(2, min(sorted(counts.values())[-5 * _ALIKE :], default=0))
        sharing = [line for line, count in counts.items() if count >= fewest]
        # A short file is what its lesson speaks of, even in other words.
        subject = list(filter(is_telling, self.files.get(own[0], ())))
        if alike := nlargest(_ALIKE, sharing, closeness) or subject * (len(subject) <= _ALIKE):
            groups.append((alike, 1))
        whole = sum(weight for _, weight in groups)
        shares: dict[str, float] = defaultdict(float)
        for lines, weight in groups:
            for line in lines:
                shares[line] += weight / whole / len(lines)
        ordered = sorted(shares, key=preference, reverse=True)
        return {line: (self._place(line, own), shares[line]) for line in ordered}

    def _lines_with(self, key: str) -> set[str]:
        return self._having[key] if len(self._having[key]) <= _EVERYWHERE else set()

    def _around(self, lines: Iterable[str], own: Sequence[str]) -> list[str]:
        found: set[str] = set()
        for line in lines:
            file = self.files[self._place(line, own)]
            at = file.index(line)
            found.update(file[max(at - _AROUND, 0) : at + _AROUND + 1])
        return list(filter(is_telling, found))

    def _place(self, line: str, own: Sequence[str]) -> str:
        return min(self._paths[line].intersection(own) or self._paths[line])


def is_telling(line: str) -> bool:
    """Leave out a closing bracket, which any file has, and a line of data or minified code."""
    return _SHORTEST_LINE <= len(line) <= _LONGEST_LINE

"""Which lines of code a lesson speaks of, in any language and with no parser."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from heapq import nsmallest
from itertools import chain

from hardwon.deriver.model.wording.words import query_terms

TOKEN = re.compile(r"--[a-z][\w-]+|\w+")
_NAME = re.compile(r"--[a-z].+|.*(?:[a-z][A-Z]|[^\W_]_[^\W_]).*")
_MARKED_AS_CODE = re.compile(r"`(\w{3,})`|(\w{3,})\(\)")
_PROSE = (".md", ".mdx", ".rst", ".adoc")
_SHORTEST_LINE, _LONGEST_LINE = 6, 300
_AROUND, _ALIKE, _USES = 3, 20, 10
_EVERYWHERE = 1000
"""A word in more lines than this points at none of them."""

Lines = dict[str, str]
"""Lines of code without their indentation, each with the path of a file that has it."""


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


def share_gone(groups: Iterable[Collection[str]], present: Collection[str]) -> float:
    """Return the mean share of each group's lines that are in no file any more."""
    shares = [sum(line not in present for line in lines) / len(lines) for lines in groups if lines]
    return sum(shares) / len(shares) if shares else 0.0


class CodeIndex:
    """A tree's lines, by the words and names of `texts`. `put` takes it to another commit."""

    def __init__(self, texts: Iterable[str]) -> None:
        wanted = {key for text in texts for key in (*query_terms(text), *names_in(text))}
        keys_of = cache(lambda token: wanted.intersection([token, *query_terms(token)]))
        self._keys = cache(lambda line: set().union(*map(keys_of, TOKEN.findall(line))))
        self.files: dict[str, list[str]] = {}
        self._paths: dict[str, set[str]] = {}
        self._having: dict[str, set[str]] = defaultdict(set)

    def put(self, path: str, text: str | None) -> None:
        """Give a file new text, or with None remove it."""
        old = set(self.files.pop(path, ()))
        if text is not None:
            self.files[path] = lines_of(text)
        if not is_code(path):
            return
        new = set(self.files.get(path, ()))
        for line in filter(_is_telling, new - old):
            if line not in self._paths:
                for key in self._keys(line):
                    self._having[key].add(line)
            self._paths.setdefault(line, set()).add(path)
        for line in filter(_is_telling, old - new):
            self._paths[line].remove(path)
            if not self._paths[line]:
                del self._paths[line]
                for key in self._keys(line):
                    self._having[key].remove(line)

    def uses(self, name: str, own: Collection[str]) -> Lines:
        """Return a few lines that have a name. Those in the lesson's `own` files come first."""
        lines = self._having[name] if len(self._having[name]) <= _EVERYWHERE else ()
        best = nsmallest(_USES, lines, lambda line: (self._paths[line].isdisjoint(own), line))
        return {line: self._place(line, own) for line in best}

    def around(self, lines: Lines) -> Lines:
        """Return the lines, and then their neighbours."""
        found = dict(lines)
        for line, path in lines.items():
            at = self.files[path].index(line)
            near = self.files[path][max(at - _AROUND, 0) : at + _AROUND + 1]
            found |= dict.fromkeys(filter(_is_telling, near), path)
        return found

    def alike(self, text: str, own: Sequence[str]) -> Lines:
        """Return the lines that share most words with a text. A rare word counts for more."""
        having = {word: self._having[word] for word in query_terms(text)}
        weights = {
            word: math.log(2 + len(self._paths) / (1 + len(lines)))
            for word, lines in having.items()
        }
        counts = Counter(chain(*(lines for lines in having.values() if len(lines) <= _EVERYWHERE)))
        fewest = min(sorted(counts.values())[-5 * _ALIKE :], default=0)  # only these are weighed
        places = {line: "" for line, count in counts.items() if count >= fewest}
        subject = dict.fromkeys(filter(_is_telling, self.files.get(own[0], ())), own[0])
        places |= {} if is_code(own[0]) else subject
        shared = {line: self._keys(line) & weights.keys() for line in places}
        scores = {
            line: math.fsum(map(weights.__getitem__, words))
            for line, words in shared.items()
            if len(words) > 1
        }
        best = nsmallest(_ALIKE, scores, lambda line: (-scores[line], line))
        found = {line: places[line] or self._place(line, own) for line in best}
        # A short file is what its lesson speaks of, even in other words.
        return found or (subject if len(subject) <= _ALIKE else {})

    def _place(self, line: str, own: Collection[str]) -> str:
        return min(self._paths[line].intersection(own) or self._paths[line])


def _is_telling(line: str) -> bool:
    """Leave out a closing bracket, which any file has, and a line of data or minified code."""
    return _SHORTEST_LINE <= len(line) <= _LONGEST_LINE

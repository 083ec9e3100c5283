"""Finding, among many sets of words, those that may share most of theirs with another set.

Words are put in one order, rarest first. If a set has a share `s` of its words in common with
another, then the first of those is among its first `(1 - s) * size + 1` words, the second one
further on at most, and so on. So a set is filed under those few words, and a crowded word's sets
are filed again under their next word. What is found is then sifted by a bit mask of each set's
words, which is far cheaper than comparing them. No pair that overlaps enough is missed.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

_CROWDED = 64
_DEEPEST = 3
_MASK_BITS = 120


class _Node:
    """The sets that have all the words on the path from the tree's top to this node."""

    __slots__ = ("children", "entries")

    def __init__(self) -> None:
        self.entries: list[tuple[int, int, int, int]] = []
        """Each set's number, next position, mask, and how many words it can spare."""
        self.children: dict[int, _Node] | None = None


class OverlapFinder:
    """A quick filter before `jaccard`, and no measure of its own.

    `vocabulary` is every set that will be added, and `share` how much of one must be matched.
    """

    def __init__(self, vocabulary: Iterable[frozenset[str]], share: float) -> None:
        counts = Counter(word for words in vocabulary for word in words)
        self._rank = {
            word: rank for rank, word in enumerate(sorted(counts, key=counts.__getitem__))
        }
        self._share = share
        self._sets: dict[int, list[int]] = {}
        self._top = _Node()
        self._top.children = {}

    def add(self, number: int, words: frozenset[str]) -> None:
        ranks = self._sets[number] = self._ranked(words)
        spare = len(ranks) - self._needed(len(ranks))
        self._file(self._top, number, 0, _mask(ranks), spare, depth=0)

    def near(self, words: frozenset[str], *, mutual: bool) -> set[int]:
        """Return the sets that `words` may match. If `mutual`, `words` must have the share too."""
        ranks = self._ranked(words)
        spare = len(ranks) - (self._needed(len(words)) if mutual else 0)
        absent = ~_mask(ranks)
        return {
            number
            for node in self._search(self._top, ranks, 0, spare)
            for number, _, mask, its_spare in node.entries
            if (mask & absent).bit_count() <= its_spare
        }

    def _ranked(self, words: frozenset[str]) -> list[int]:
        return sorted([self._rank[word] for word in words if word in self._rank])

    def _needed(self, size: int) -> int:
        return math.ceil(self._share * size - 1e-9)

    def _file(
        self, node: _Node, number: int, start: int, mask: int, spare: int, depth: int
    ) -> None:
        ranks = self._sets[number]
        if node.children is not None and depth < len(ranks) - spare:
            for position in range(start, spare + depth + 1):
                below = node.children.get(ranks[position])
                if below is None:
                    below = node.children[ranks[position]] = _Node()
                self._file(below, number, position + 1, mask, spare, depth + 1)
            return
        node.entries.append((number, start, mask, spare))
        if node.children is None and len(node.entries) > _CROWDED and depth < _DEEPEST:
            entries, node.entries, node.children = node.entries, [], {}
            for entry in entries:
                self._file(node, *entry, depth)

    def _search(self, node: _Node, ranks: list[int], start: int, spare: int) -> Iterator[_Node]:
        yield node
        if node.children:
            for skipped, rank in enumerate(ranks[start : start + max(spare + 1, 0)]):
                if below := node.children.get(rank):
                    yield from self._search(below, ranks, start + skipped + 1, spare - skipped)


def _mask(ranks: list[int]) -> int:
    return sum({1 << rank % _MASK_BITS for rank in ranks})

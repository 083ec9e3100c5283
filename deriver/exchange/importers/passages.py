"""Knowing a lesson in Markdown by its text, where an earlier release noted no place for it.

Those releases cut some files differently, but kept every line: in a detail, in a statement, or as
the hash that was a list item's id.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from blake3 import blake3

from hardwon.ledger.system.text import canonical

_MARKER = r"(?:[-+*•◦▪]|\d+[.)]|#+) +(?:\[[ xX]\] )?"
_BREAK = re.compile(rf"\n(?=[ \t]*+(?:\n|{_MARKER}|```|~~~))")


class Passages:
    def __init__(self) -> None:
        self._held: dict[PurePosixPath, set[str]] = defaultdict(set)

    def add(self, source: str, id: str, lines: Iterable[str]) -> None:
        """Note a record that was imported from `source`, which is a file or a folder."""
        held = self._held[PurePosixPath(source)]
        held.add(id)
        for line in lines:
            headings = line[7:].split(" > ") if line.startswith("Under: ") else ()
            held.update(_bare(text).strip("*_: ") for text in (line, *headings))

    def hold(self, file: str, text: str) -> bool:
        """Return whether all of `text` was imported from `file`, or from a folder above it."""
        sources = PurePosixPath(file), *PurePosixPath(file).parents
        held = [self._held[source] for source in sources if source in self._held]

        def is_held(passage: str) -> bool:
            keys = _bare(passage).strip("*_: "), id_of_text(_bare(passage))
            return not keys[0] or any(key in each for each in held for key in keys)

        return bool(text and held) and all(
            is_held(passage) or all(map(is_held, passage.split("\n")))
            for passage in _BREAK.split(text)
        )


def id_of_text(text: str) -> str:
    return blake3(canonical(text).encode()).hexdigest()[:12]


def _bare(text: str) -> str:
    return re.sub(f"^{_MARKER}", "", " ".join(text.split()))

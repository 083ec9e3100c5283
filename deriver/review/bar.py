"""The capture bar's classes that look beyond the text: duplicate and derivable."""

import math
import sqlite3
from collections.abc import Sequence

from hardwon.deriver.index.packing import unpack
from hardwon.deriver.review.overlap import OverlapFinder
from hardwon.deriver.words import distinctive, jaccard
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.git import Git

_MOST_PATTERNS = 200


def lesson_statements(db: sqlite3.Connection) -> list[tuple[str, str]]:
    found = db.execute("SELECT id, data FROM records WHERE status = 'lesson' ORDER BY id")
    return [(id_, unpack(data)["statement"]) for id_, data in found]


class Duplicates:
    """Finds the lesson that a statement repeats. `coming` is the statements that may join them."""

    def __init__(
        self, workspace: Workspace, lessons: Sequence[tuple[str, str]], coming: Sequence[str]
    ) -> None:
        self._settings = workspace.settings
        self._lessons: list[tuple[str, frozenset[str]]] = []
        self._words = {statement: distinctive(statement) for statement in coming}
        wanted = frozenset().union(*self._words.values())
        share = self._settings.duplicate_overlap
        known = [(id_, distinctive(statement)) for id_, statement in lessons]
        known = [
            (id_, words) for id_, words in known if len(words & wanted) >= share * len(words) - 1e-9
        ]
        self._finder = OverlapFinder([*self._words.values(), *(words for _, words in known)], share)
        for id_, words in known:
            self._add(id_, words)

    def find(self, statement: str) -> tuple[str, float] | None:
        """The closest lesson's id and its overlap, if that is enough."""
        words = self._words[statement]
        if len(words) < self._settings.distinctive_words:
            return None
        near = (self._lessons[number] for number in sorted(self._finder.near(words, mutual=True)))
        overlaps = ((id_, jaccard(words, other)) for id_, other in near)
        best = max(overlaps, key=lambda match: match[1], default=None)
        return best if best and best[1] >= self._settings.duplicate_overlap else None

    def admit(self, id_: str, statement: str) -> None:
        self._add(id_, self._words[statement])

    def _add(self, id_: str, words: frozenset[str]) -> None:
        if len(words) >= self._settings.distinctive_words:
            self._finder.add(len(self._lessons), words)
            self._lessons.append((id_, words))


def derivable(workspace: Workspace, statements: Sequence[str]) -> dict[str, str]:
    """The statements that a tracked line already makes, each with that line's place.

    Raises HardwonError if git cannot search, or not in time.
    """
    settings = workspace.settings
    worded = [(statement, distinctive(statement)) for statement in dict.fromkeys(statements)]
    worded = [entry for entry in worded if len(entry[1]) >= settings.distinctive_words]
    if not worded:
        return {}
    finder = OverlapFinder((words for _, words in worded), settings.derivable_share)
    patterns: set[str] = set()
    for number, (_, words) in enumerate(worded):
        finder.add(number, words)
        # A line that has enough of the words has one of any so many; the longest are the rarest.
        spare = len(words) - math.ceil(settings.derivable_share * len(words) - 1e-9)
        patterns.update(sorted(words, key=lambda word: (word.isascii(), len(word)))[-spare - 1 :])
    narrow = len(patterns) <= _MOST_PATTERNS and all(map(str.isascii, patterns))

    places: dict[str, str] = {}
    lines = Git(workspace.repository.root).grep(
        sorted(patterns) if narrow else [""], settings.derivable_seconds
    )
    for place, line in lines:
        if len(line) <= settings.derivable_line_chars:
            present = distinctive(line)
            for number in finder.near(present, mutual=False):
                statement, words = worded[number]
                if len(words & present) >= settings.derivable_share * len(words) - 1e-9:
                    places.setdefault(statement, place)
    return places

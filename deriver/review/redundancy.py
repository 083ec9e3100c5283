"""The capture bar's classes that look beyond the text: duplicate and derivable."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from hardwon.deriver.model.record import Record
from hardwon.deriver.model.wording.opposites import of_different_commands, opposed, topic
from hardwon.deriver.model.wording.overlap import OverlapFinder
from hardwon.deriver.model.wording.words import distinctive, jaccard
from hardwon.deriver.workspace import Workspace

_MOST_PATTERNS = 200
_MOST_COMPARED = 50
_A_TEMPLATE = 4
"""A statement with this many look-alikes fills in a template, as a log does, and opposes none."""

Lesson = tuple[str, str]
"""An id and a statement."""
_SUFFIXES = {
    "markdown": (".md", ".markdown", ".mdx", ".mdc"),
    "amplifier": (".json",),
    "github-reviews": (".json",),
    "junit": (".xml",),
}


class _Alike:
    """Lessons by their words, to find those that overlap enough with one of `coming`."""

    def __init__(
        self,
        lessons: Iterable[tuple[Lesson, frozenset[str]]],
        coming: Mapping[str, frozenset[str]],
        share: float,
        fewest: int,
    ) -> None:
        self._coming, self._share, self._fewest = coming, share, fewest
        self._sets: list[frozenset[str]] = []
        self._lessons: dict[frozenset[str], list[Lesson]] = {}
        wanted = frozenset().union(*coming.values())
        known = [pair for pair in lessons if len(pair[1] & wanted) >= share * len(pair[1]) - 1e-9]
        self._finder = OverlapFinder([*coming.values(), *(words for _, words in known)], share)
        for lesson, words in known:
            self._add(lesson, words)

    def closest(self, statement: str) -> Iterator[tuple[Lesson, float]]:
        words = self._coming[statement]
        if len(words) < self._fewest:
            return
        near = (self._sets[number] for number in sorted(self._finder.near(words, mutual=True)))
        overlaps = [(jaccard(words, other), other) for other in near]
        for overlap, other in sorted(overlaps, key=lambda pair: -pair[0]):
            if overlap >= self._share:
                yield from ((lesson, overlap) for lesson in self._lessons[other])

    def admit(self, lesson: Lesson) -> None:
        self._add(lesson, self._coming[lesson[1]])

    def _add(self, lesson: Lesson, words: frozenset[str]) -> None:
        if len(words) >= self._fewest:
            if words not in self._lessons:
                self._finder.add(len(self._sets), words)
                self._sets.append(words)
            self._lessons.setdefault(words, []).append(lesson)


class Duplicates:
    """Finds the lesson that a statement repeats or contradicts. `coming` may join the lessons."""

    def __init__(
        self, workspace: Workspace, lessons: Sequence[Lesson], coming: Sequence[str]
    ) -> None:
        self._reporter = workspace.reporter
        share, fewest = workspace.settings.duplicate_overlap, workspace.settings.distinctive_words
        known = [(lesson, distinctive(lesson[1])) for lesson in lessons]
        words = {statement: distinctive(statement) for statement in coming}
        self._by_words = _Alike(known, words, share, fewest)
        self._by_topic = _Alike(
            ((lesson, topic(its_words)) for lesson, its_words in known),
            {statement: topic(its_words) for statement, its_words in words.items()},
            share,
            fewest=2,
        )

    def find(
        self, statement: str, outside: str = "", but: str | None = None
    ) -> tuple[str, float] | None:
        """Return the closest lesson that says the same, `outside` an episode, and its overlap.

        `but` is the lesson that the statement corrects, which does not count.
        """
        alike = self._by_words.closest(statement)
        others = (each for each in alike if not each[0][0].startswith(f"{outside}-"))
        for (id_, other), overlap in islice(others, _MOST_COMPARED):
            is_same = not (opposed(statement, other) or of_different_commands(statement, other))
            if is_same and id_ != but:
                return id_, overlap
        return None

    def admit(self, id_: str, statement: str, but: str | None = None) -> None:
        """Count a promoted statement as a lesson, with a note if it contradicts one."""
        if (old := self.contradicted(statement)) and old != but:
            self._reporter.warn(
                f"{id_} may contradict lesson {old}; if it replaces that, run: "
                f"hardwon knowledge retire {old} --by {id_} --reason WHY"
            )
        self._by_words.admit((id_, statement))
        self._by_topic.admit((id_, statement))

    def contradicted(self, statement: str, among: Callable[[str], bool] = bool) -> str | None:
        """Return the id of the closest lesson that says the opposite, `among` those of some ids."""
        for alike in (self._by_words, self._by_topic):
            close = (lesson for lesson, _ in alike.closest(statement) if lesson[1] != statement)
            others = list(islice(close, _A_TEMPLATE))
            if len(others) == _A_TEMPLATE:
                return None
            for id_, other in (lesson for lesson in others if among(lesson[0])):
                if opposed(statement, other) and not of_different_commands(statement, other):
                    return id_
        return None


def derivable(workspace: Workspace, statements: Sequence[str]) -> dict[str, dict[str, str]]:
    """Map each statement that tracked lines already make to the first such line of each file.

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

    places: dict[str, dict[str, str]] = {}
    lines = workspace.repository.git.grep(
        sorted(patterns) if narrow else [""], settings.derivable_seconds
    )
    for place, line in lines:
        if len(line) <= settings.derivable_line_chars:
            present, file = distinctive(line), place.rpartition(":")[0]
            for number in finder.near(present, mutual=False):
                statement, words = worded[number]
                enough = len(words & present) >= settings.derivable_share * len(words) - 1e-9
                new = file not in places.get(statement, ())
                if enough and new and not opposed(statement, line):
                    places.setdefault(statement, {})[file] = place
    return places


def outside_its_source(root: str, record: Record, files: Iterable[str]) -> list[str]:
    """Return those of `files` that `record` was not imported from."""
    tool, path = record.source.get("tool", ""), record.source.get("path", "")
    is_in_place = bool(path) and Path(root, path).exists()
    # A source that lay outside the repository, or has moved, is known by its name.
    name = record.source.get("name") or Path(path).name

    def is_own(file: str) -> bool:
        if file == path or (tool == "mulch" and ".mulch" in file.split("/")):
            return True
        is_inside = Path(file).is_relative_to(path) if is_in_place else name in file.split("/")
        return is_inside and file.lower().endswith((*_SUFFIXES.get(tool, ()), ".jsonl"))

    return [file for file in files if not is_own(file)]

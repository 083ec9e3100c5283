"""What a change does to each file's lines, and which of those it adds repeat a lesson's mistake."""

from __future__ import annotations

import re
from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    Found = list[tuple[str, int, str]]
    """Lines of code: the file, number and text of each."""

NEAR = 15
"""How many lines away `unless_near` is looked for."""


class FileDiff:
    """One file's part in a change."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.lines: dict[int, str] = {}
        """The added lines and those near them, by their numbers in the new file."""
        self.added: list[int] = []
        self.removed: list[str] = []

    @property
    def written(self) -> str:
        return "\n".join(self.lines[number] for number in self.added)


class Edit:
    """A tool's replacement of `old` by `new`. If `old` is None, it replaces the whole file."""

    def __init__(self, path: str, old: str | None, new: str, *, everywhere: bool = False) -> None:
        self.path, self.old, self.new, self.everywhere = path, old, new, everywhere

    @property
    def written(self) -> str:
        kept = set(_lines(self.old or ""))
        return "\n".join(line for line in _lines(self.new) if line not in kept)

    def applied(self, before: str) -> tuple[str, str]:
        """Return a file's text before and after. If `old` is not there, its end stands in."""
        if self.old is None:
            return before, self.new
        if self.old and self.old in before:
            return before, before.replace(self.old, self.new, -1 if self.everywhere else 1)
        ended = before if before[-1:] in ("", "\n") else f"{before}\n"
        return ended + self.old, ended + self.new


def repeating(
    when_added: str, unless_near: str | None, scope: Collection[str], change: Sequence[FileDiff]
) -> Found:
    """Return the lines that `change` adds to the files in `scope` and that repeat a mistake.

    A line does not count if the change removes the same one anywhere, if its file has no more
    matches than before, or if `unless_near` matches a line near it.
    """
    matches = re.compile(when_added).findall
    moved = Counter(line.strip() for diff in change for line in diff.removed)
    found = []
    for diff in (diff for diff in change if diff.path in scope):
        counts = {number: len(matches(diff.lines[number])) for number in diff.added}
        has_risen = sum(counts.values()) > sum(len(matches(line)) for line in diff.removed)
        for number in filter(counts.get, counts):
            text = diff.lines[number].strip()
            moved[text] -= 1
            near = (diff.lines.get(at, "") for at in range(number - NEAR, number + NEAR + 1))
            is_excused = unless_near and any(re.search(unless_near, line) for line in near)
            if has_risen and moved[text] < 0 and not is_excused:
                found.append((diff.path, number, text))
    return found


def between(path: str, before: str, after: str) -> FileDiff:
    """Compare two texts in linear time. A line is unchanged if its two neighbours are too."""
    diff = FileDiff(path)
    unused = Counter(_triples(before))
    for number, triple in enumerate(_triples(after), 1):
        diff.lines[number] = triple[1]
        if unused.get(triple):
            unused[triple] -= 1
        else:
            diff.added.append(number)
    diff.removed = [triple[1] for triple in unused.elements()]
    return diff


def from_git(patch: str) -> Iterator[FileDiff]:
    """Read what `git diff --no-prefix` prints."""
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        old, new, *body = _lines(section.partition("\n--- ")[2] or "\n\n")
        name = old if new == "+++ /dev/null" else new.removeprefix("+++ ")
        diff, number = FileDiff(_unquoted(name.removesuffix("\t"))), 0
        for line in body:
            sign, text = line[:1], line[1:]
            if sign == "@":
                number = int(text.split()[2].partition(",")[0])
            elif sign == "-":
                diff.removed.append(text)
            elif sign != "\\":  # which says that the last line has no end
                diff.lines[number] = text
                if sign == "+":
                    diff.added.append(number)
                number += 1
        if body:
            yield diff


def edits_in_patch(patch: str) -> Iterator[Edit]:
    """Read the input of the `apply_patch` tool, as one edit for each hunk."""
    inside = patch.partition("\n*** End Patch")[0]
    parts = re.split(r"(?m)^\*\*\* (Update|Add|Delete) File: (.+)$", inside)
    for verb, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        hunks = re.split(r"(?m)^@@.*\n", body[1:])
        for hunk in list(filter(None, hunks)) or [""]:  # a deleted file has none
            old, new = (
                "".join(f"{line[1:]}\n" for line in _lines(hunk) if line[:1] in ("", " ", sign))
                for sign in "-+"
            )
            yield Edit(path.strip(), old if verb == "Update" else None, new)


def _lines(text: str) -> list[str]:
    """Split as git counts lines, which `splitlines` does not."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _triples(text: str) -> Iterator[tuple[str, ...]]:
    lines = ["", *_lines(text), ""]
    return zip(lines, lines[1:], lines[2:], strict=False)


def _unquoted(name: str) -> str:
    """Undo git's quoting of a path, which writes each unusual byte as C would."""
    if not name.startswith('"'):
        return name
    raw = name[1:-1].encode(errors="surrogateescape").decode("unicode_escape").encode("latin-1")
    return raw.decode(errors="surrogateescape")

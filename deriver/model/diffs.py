"""What a change does to each file's lines, whether git or an agent's tool describes it."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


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


def between(path: str, before: str, after: str) -> FileDiff:
    """Compare two texts in linear time. A line is unchanged if its two neighbours are too."""
    diff = FileDiff(path)
    unused: dict[tuple[str, ...], int] = {}
    for triple in _triples(before):
        unused[triple] = unused.get(triple, 0) + 1
    for number, triple in enumerate(_triples(after), 1):
        diff.lines[number] = triple[1]
        if unused.get(triple):
            unused[triple] -= 1
        else:
            diff.added.append(number)
    diff.removed = [triple[1] for triple, count in unused.items() for _ in range(count)]
    return diff


def from_git(patch: str) -> Iterator[FileDiff]:
    """Read what `git diff --no-prefix` prints. A deleted file's path is `/dev/null`."""
    for section in f"\n{patch}".split("\ndiff --git ")[1:]:
        name, *body = _lines(section.partition("\n+++ ")[2] or "\n")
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

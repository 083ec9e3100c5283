"""Taking an instruction file's block out of git's conflict markers."""

import re
from collections.abc import Iterator

from hardwon.deriver.exchange.instructions import block

_CONFLICT = re.compile(
    r"^(?P<opening><{7}(?: .*)?\r?\n)(?P<ours>(?:(?!<{7}\s).*\n)*?)"
    r"(?:(?P<base_mark>\|{7}(?: .*)?\r?\n)(?P<base>(?:.*\n)*?))?"
    r"(?P<middle>={7}\r?\n)(?P<theirs>(?:.*\n)*?)(?P<closing>>{7}(?: .*)?\r?(?:\n|\Z))",
    re.MULTILINE,
)
_MARKER = re.compile(r"(?:<{7,}|\|{7,}|>{7,})(?: .*)?\s*|={7,}\s*")
_HERE = "\0"
"""Stands where the block will be. An instruction file that holds this character is not read."""


class _Parting:
    """Parts a file into its blocks' lines, and the rest: `outside`."""

    def __init__(self, text: str) -> None:
        self.begin: str | None = None
        self.body: list[str] = []
        self.conflicted = False
        self.is_open = False
        self.outside = "".join(self._pieces(text))

    def _pieces(self, text: str) -> Iterator[str]:
        position = 0
        for conflict in _CONFLICT.finditer(text):
            yield self._without_block(text[position : conflict.start()])
            yield self._what_is_left_of(conflict)
            position = conflict.end()
        yield self._without_block(text[position:])

    def _without_block(self, text: str) -> str:
        kept = []
        for line in re.findall(r".*\n|.+", text):
            if block.begins(line):
                self.begin, self.is_open = self.begin or line.strip(), True
                kept.append(_HERE)
            elif not self.is_open:
                kept.append(line)
            elif block.ends(line):
                self.is_open = False
            elif _MARKER.fullmatch(line):
                self.conflicted = True
            else:
                self.body.append(line)
        return "".join(kept)

    def _what_is_left_of(self, conflict: re.Match[str]) -> str:
        was_open = self.is_open
        if not was_open and not any(map(block.begins, conflict[0].split("\n"))):
            return conflict[0]
        self.conflicted = True
        sides = []
        for side in ("base", "ours", "theirs"):
            self.is_open, known = was_open, len(self.body)
            sides.append(self._without_block(conflict[side] or ""))
            if side == "base":
                del self.body[known:]  # what both branches took out stays out
        base, ours, theirs = (side.replace(_HERE, "") for side in sides)
        here = _HERE if _HERE in sides[1] + sides[2] else ""
        if ours.split() == theirs.split():
            return sides[1] if _HERE in sides[1] else sides[2]
        marks = conflict.groupdict("")
        before = marks["opening"] + ours + marks["base_mark"] + base
        return before + marks["middle"] + theirs + marks["closing"] + here


def in_block(text: str) -> bool:
    """Whether conflict markers stand in a block, or around one."""
    return _Parting(text.removeprefix(block.BOM)).conflicted


def untangled(text: str) -> str:
    """`text` with one block, which holds the lines of both sides. Other conflicts stay.

    Raises ValueError if the block has no end.
    """
    bom = block.BOM if text.startswith(block.BOM) else ""
    parted = _Parting(text.removeprefix(bom))
    if not parted.conflicted:
        return text
    if parted.is_open:
        raise block.lost_end()
    before, here, after = parted.outside.partition(_HERE)
    whole = block.joined(parted.begin or "", "".join(parted.body), block.newline_of(text))
    return bom + before + (whole if here else "") + after.replace(_HERE, "")

"""The block of lessons in an instruction file, edited without changing the text around it."""

import re
from collections.abc import Callable, Iterator

from hardwon.deriver.model.record import Record
from hardwon.ledger.identity import DIGEST
from hardwon.ledger.system.text import one_line

ITEM = re.compile(rf"^[-*] ({DIGEST})\s.*(?:\n[ \t]+\S.*)*\n?", re.MULTILINE)
"""An item and its digest, with any indented lines: a formatter may have wrapped it."""

_PIECES = re.compile(
    r"(?P<address>(?:://|www\.)\S*)"  # some parsers let an address swallow a backtick
    r"|(?P<code>(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
    r"|`+|(?:(?!://|www\.)[^`])+"
)
# What could open an import, a tag, a code span or a link, or undo the escape of one.
_ACTIVE = re.compile(r"(?<![^\W_])@|<(?! )|`|(?<=\])\(|\\(?![\w ])")
_BEGIN = "<!-- hardwon:begin -->"
_BEGIN_OF_NEW_FILE = "<!-- hardwon:begin (new file) -->"
_END = "<!-- hardwon:end -->"
_INTRODUCTION = "Lessons from earlier work (`hardwon knowledge show ID` says more):"
# Prettier would turn a lesson's __init__.py into **init**.py.
_HANDS_OFF = ("<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->")
_HANDS_OFF_LINE = re.compile(rf"(?m)^(?:{_HANDS_OFF[0]}|(?:\r?\n)?{_HANDS_OFF[1]})[ \t]*\r?\n")
_BOM = "\ufeff"

_START = rf"(?:^|(?<=\A{_BOM}))"
_MARK = f"(?:{re.escape(_BEGIN)}|{re.escape(_BEGIN_OF_NEW_FILE)})"
_BLOCK = re.compile(
    rf"{_START}(?P<begin>{_MARK})[ \t]*\r?\n(?P<body>.*?)(?:^(?P<end>{_END})(?=[ \t]*\r?$)|\Z)",
    re.MULTILINE | re.DOTALL,
)
_CONFLICT = re.compile(
    r"^(?P<opening><{7}(?: .*)?\r?\n)(?P<ours>(?:(?!<{7}\s).*\n)*?)"
    r"(?:(?P<base_mark>\|{7}(?: .*)?\r?\n)(?P<base>(?:.*\n)*?))?"
    r"(?P<middle>={7}\r?\n)(?P<theirs>(?:.*\n)*?)(?P<closing>>{7}(?: .*)?\r?(?:\n|\Z))",
    re.MULTILINE,
)
_MARKER = re.compile(r"(?:<{7,}|\|{7,}|>{7,})(?: .*)?\s*|={7,}\s*")
_HERE = "\0"
"""Stands where the block will be. An instruction file that holds this character is not read."""


def item(record: Record) -> str:
    """Return a lesson as a list item. The digest is first, so its text never begins a line."""
    places = dict.fromkeys(place for place in (record.about, *record.applies_to) if place != ".")
    scope = ", ".join(f"`{place}`" for place in places)
    text = f"{scope}: {record.statement}" if scope else record.statement
    return f"- {record.digest} {as_text(text)}"


def as_text(text: str) -> str:
    """Return `text` on one line, with no comment, tag, link or `@path` import. Code stays."""
    line = one_line(text).replace("<!--", "&lt;!--").replace("-->", "--&gt;")
    return _PIECES.sub(lambda found: found["code"] or _ACTIVE.sub(r"\\\g<0>", found[0]), line)


def entries(text: str) -> dict[str, str]:
    """Return the items by digest, each as one line. If a merge left two blocks, both count."""
    return {entry[1]: " ".join(["-", *entry[0].split()[1:]]) for _, entry in _entries(text)}


def with_entry(text: str | None, digest: str, line: str) -> str:
    """Put `line` in the block of `text` (None: a new file). Raise ValueError if it has no end."""
    bare = text and _with_bodies(text, lambda body: _HANDS_OFF_LINE.sub("", body))
    text = _with_entry(bare, digest, line)
    newline = _newline_of(text)
    start, end = _HANDS_OFF[0] + newline, newline + _HANDS_OFF[1] + newline
    return _with_bodies(text, lambda body: start + body + end)


def _with_bodies(text: str, change: Callable[[str], str]) -> str:
    for block in reversed(list(_BLOCK.finditer(text))):
        if block["end"]:
            text = text[: block.start("body")] + change(block["body"]) + text[block.end("body") :]
    return text


def _with_entry(text: str | None, digest: str, line: str) -> str:
    if text is None:
        return "\n".join([_BEGIN_OF_NEW_FILE, _INTRODUCTION, "", line, _END, ""])
    if entries(text).get(digest) == line:
        return text
    newline = _newline_of(text)
    blocks = list(_BLOCK.finditer(text))
    if not blocks:
        return _appended(text, newline.join([_BEGIN, _INTRODUCTION, "", line, _END]), newline)
    if not blocks[-1]["end"]:
        raise _lost_end()
    start = end = blocks[0].end("body")
    # In the order of digests, so that two branches seldom add theirs at the same line.
    for _, entry in _entries(text):
        start, end = (entry.end(), entry.end()) if entry[1] < digest else (entry.start(),) * 2
        if entry[1] > digest:
            break
    start, end = next((e.span() for _, e in _entries(text) if e[1] == digest), (start, end))
    return text[:start] + line + newline + text[end:]


def without_entry(text: str, digest: str) -> str | None:
    """Remove an item, and its block if that is then empty. Return None to delete the file."""
    while found := next((pair for pair in _entries(text) if pair[1][1] == digest), None):
        block, entry = found
        rest = text[block.start("body") : entry.start()] + text[entry.end() : block.end("body")]
        if not block["end"] or _HANDS_OFF_LINE.sub("", rest).split() not in (
            [],
            _INTRODUCTION.split(),
        ):
            text = text[: entry.start()] + text[entry.end() :]
            continue
        text = _closed_up(text[: block.start()], text[block.end() :])
        if not text and block["begin"] == _BEGIN_OF_NEW_FILE:
            return None
    return text


def _joined(begin: str, bodies: str, newline: str) -> str:
    """Join the bodies of blocks into one block: each item once, then what people wrote there."""
    items = {entry[1]: entry[0].rstrip() for entry in ITEM.finditer(bodies)}
    others = dict.fromkeys(line.rstrip() for line in ITEM.sub("", bodies).split("\n"))
    notes = [line for line in others if line not in ("", _INTRODUCTION, *_HANDS_OFF)]
    lines = [*sorted(items.values(), key=lambda line: line[2:]), *([""] if notes else []), *notes]
    inside = [_HANDS_OFF[0], _INTRODUCTION, "", *lines, "", _HANDS_OFF[1]]
    return newline.join([begin, *inside, _END, ""])


def _begins(line: str) -> bool:
    return line.rstrip() in (_BEGIN, _BEGIN_OF_NEW_FILE)


def _lost_end() -> ValueError:
    return ValueError(f"its block has lost the line {_END}")


def _newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _entries(text: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    for block in _BLOCK.finditer(text):
        for entry in ITEM.finditer(text, *block.span("body")):
            yield block, entry


def _appended(text: str, block: str, newline: str) -> str:
    """Append a block. A file with no final newline gets none, so `_closed_up` can restore it."""
    if text in ("", _BOM):
        return text + block + newline
    if text.endswith("\n"):
        return text + newline + block + newline
    return text + newline * 2 + block


def _closed_up(before: str, after: str) -> str:
    newline = "\r\n" if before.endswith("\r\n") else "\n"
    if not after:
        return before.removesuffix(newline * 2)
    if before.endswith("\n" + newline):
        before = before.removesuffix(newline)
    return before + after.partition("\n")[2]


class _Separation:
    """Separates a conflicted file into the lines of its blocks, `body`, and `outside`."""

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
            if _begins(line):
                self.begin, self.is_open = self.begin or line.strip(), True
                kept.append(_HERE)
            elif not self.is_open:
                kept.append(line)
            elif line.rstrip() == _END:
                self.is_open = False
            elif _MARKER.fullmatch(line):
                self.conflicted = True
            else:
                self.body.append(line)
        return "".join(kept)

    def _what_is_left_of(self, conflict: re.Match[str]) -> str:
        was_open = self.is_open
        if not was_open and not any(map(_begins, conflict[0].split("\n"))):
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


def has_conflict(text: str) -> bool:
    """Return whether git's conflict markers stand in a block, or around one."""
    return _Separation(text.removeprefix(_BOM)).conflicted


def untangled(text: str) -> str:
    """Resolve a conflicted block by keeping the lines of both sides. Other conflicts stay.

    Raises ValueError if the block has no end.
    """
    bom = _BOM if text.startswith(_BOM) else ""
    parted = _Separation(text.removeprefix(bom))
    if not parted.conflicted:
        return text
    if parted.is_open:
        raise _lost_end()
    before, here, after = parted.outside.partition(_HERE)
    whole = _joined(parted.begin or "", "".join(parted.body), _newline_of(text))
    return bom + before + (whole if here else "") + after.replace(_HERE, "")

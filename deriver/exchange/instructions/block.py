"""The marked block of an instruction file, edited so that the text around it never changes."""

import re
from collections.abc import Callable, Iterator

from hardwon.deriver.exchange.instructions.list_item import ITEM

_BEGIN = "<!-- hardwon:begin -->"
_BEGIN_OF_NEW_FILE = "<!-- hardwon:begin (new file) -->"
_END = "<!-- hardwon:end -->"
_INTRODUCTION = "Lessons from earlier work (`hardwon knowledge show ID` says more):"
# Prettier would turn a lesson's __init__.py into **init**.py.
_HANDS_OFF = ("<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->")
_HANDS_OFF_LINE = re.compile(rf"(?m)^(?:{_HANDS_OFF[0]}|(?:\r?\n)?{_HANDS_OFF[1]})[ \t]*\r?\n")
BOM = "\ufeff"

_START = rf"(?:^|(?<=\A{BOM}))"
_MARK = f"(?:{re.escape(_BEGIN)}|{re.escape(_BEGIN_OF_NEW_FILE)})"
_BLOCK = re.compile(
    rf"{_START}(?P<begin>{_MARK})[ \t]*\r?\n(?P<body>.*?)(?:^(?P<end>{_END})(?=[ \t]*\r?$)|\Z)",
    re.MULTILINE | re.DOTALL,
)


def entries(text: str) -> dict[str, str]:
    """The items by digest, each as one line. A merge can leave two blocks, and both count."""
    return {entry[1]: " ".join(["-", *entry[0].split()[1:]]) for _, entry in _entries(text)}


def with_entry(text: str | None, digest: str, line: str) -> str:
    """`text` with `line` in its block. None is no file. Raises ValueError if a block has no end."""
    bare = text and _with_bodies(text, lambda body: _HANDS_OFF_LINE.sub("", body))
    text = _with_entry(bare, digest, line)
    newline = newline_of(text)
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
    newline = newline_of(text)
    blocks = list(_BLOCK.finditer(text))
    if not blocks:
        return _appended(text, newline.join([_BEGIN, _INTRODUCTION, "", line, _END]), newline)
    if not blocks[-1]["end"]:
        raise lost_end()
    start = end = blocks[0].end("body")
    # In the order of digests, so that two branches seldom add theirs at the same line.
    for _, entry in _entries(text):
        start, end = (entry.end(), entry.end()) if entry[1] < digest else (entry.start(),) * 2
        if entry[1] > digest:
            break
    start, end = next((e.span() for _, e in _entries(text) if e[1] == digest), (start, end))
    return text[:start] + line + newline + text[end:]


def without_entry(text: str, digest: str) -> str | None:
    """`text` without the item, or its block if that is then empty. None means: delete the file."""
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


def joined(begin: str, bodies: str, newline: str) -> str:
    """One block from the insides of several: each item once, and then what people wrote there."""
    items = {entry[1]: entry[0].rstrip() for entry in ITEM.finditer(bodies)}
    others = dict.fromkeys(line.rstrip() for line in ITEM.sub("", bodies).split("\n"))
    notes = [line for line in others if line not in ("", _INTRODUCTION, *_HANDS_OFF)]
    lines = [*sorted(items.values(), key=lambda line: line[2:]), *([""] if notes else []), *notes]
    inside = [_HANDS_OFF[0], _INTRODUCTION, "", *lines, "", _HANDS_OFF[1]]
    return newline.join([begin, *inside, _END, ""])


def begins(line: str) -> bool:
    return line.rstrip() in (_BEGIN, _BEGIN_OF_NEW_FILE)


def ends(line: str) -> bool:
    return line.rstrip() == _END


def lost_end() -> ValueError:
    return ValueError(f"its block has lost the line {_END}")


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _entries(text: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    for block in _BLOCK.finditer(text):
        for entry in ITEM.finditer(text, *block.span("body")):
            yield block, entry


def _appended(text: str, block: str, newline: str) -> str:
    """A file keeps its lack of a final newline, which is how `_closed_up` knows to restore it."""
    if text in ("", BOM):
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

"""How Claude Code writes its memory: the notes, and the index that is edited line by line."""

import re
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import quote, unquote

from attrs import define

from hardwon.deriver.model.documents import front_matter

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)^---", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^[ \t]*(\w+):(.*)", re.MULTILINE)
INDEX = "MEMORY.md"
_ENTRY = re.compile(
    r"(?P<link>[ \t]*(?:(?:[-*+]|[0-9]+[.)])[ \t]+)?(?P<bold>\*\*|)"
    r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\((?P<target>(?:[^()]|\([^()]*\))*)\)(?P=bold))"
    r"(?P<dash>[ \t]*[—–:-]+[ \t]+)?(?P<summary>[^\r\n]*)(?P<end>.*)",
    re.DOTALL,
)


def split_note(text: str) -> tuple[dict[str, Any], str]:
    """Return a note's front matter, if it has any, and its body."""
    try:
        return front_matter.split(text)
    except ValueError:
        # Agents write descriptions with a bare colon, which is not YAML.
        block = _FRONT_MATTER.match(text)
        if not block:
            return {}, text
        pairs = _FIELD.findall(block[1])
        return {key: value.strip().strip("\"'") for key, value in pairs}, text[block.end() :]


def is_named_for_the_user(name: str) -> bool:
    """Return whether a memory's name says that it describes the user, for one with no `type`."""
    return re.match(r"user[-_.]", name) is not None


@define
class Line:
    text: str
    """The whole line, with its line ending."""
    taken_by: int = 0
    """The step that took it out. It keeps its place, so that steps can be undone in any order."""


def is_topic(name: str) -> bool:
    """Return whether `name` could be a topic file, right in the memory folder."""
    return bool(re.fullmatch(r"[^./\\:\0][^/\\:\0]*\.md", name)) and name.lower() != INDEX.lower()


def topic_of(line: str) -> str:
    """Return the file that an index line is about, or "" for any other line."""
    entry = _ENTRY.match(line)
    target = entry["target"].partition("#")[0].partition(' "')[0].strip("<> ") if entry else ""
    return unquote(target).removeprefix("./")


def summary_of(line: str) -> str:
    entry = _ENTRY.match(line)
    return entry["summary"].strip() if entry else ""


def with_summary(line: str, summary: str) -> str:
    entry = _ENTRY.match(line)
    assert entry
    return f"{entry['link']}{entry['dash'] or ' — '}{summary}{entry['end']}"


class Index:
    def __init__(self, data: bytes, earlier: list[Line] | None = None) -> None:
        """Read an index. `earlier` has its lines after the last step, even those taken out."""
        text = data.decode(errors="surrogateescape")
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        texts = re.findall(r"[^\n]*\n|[^\n]+", text.removeprefix(self._mark))
        self.lines = _with_taken(texts, earlier or [])

    def about(self, name: str) -> list[Line]:
        return [line for line in self.lines if not line.taken_by and topic_of(line.text) == name]

    def insert(self, name: str, summary: str, before: Line) -> str:
        """Add a line for a memory that has none, and return it."""
        text = f"- [{name.removesuffix('.md')}]({quote(name)}) — {summary}{self._newline}"
        self.lines.insert(self.lines.index(before), Line(text))
        return text

    def put_back(self, step: int) -> None:
        """Bring back the lines that `step` took out, but for a memory that is listed again."""
        listed = {topic_of(line.text) for line in self.lines if not line.taken_by}
        self.lines = [
            Line(line.text) if line.taken_by == step else line
            for line in self.lines
            if line.taken_by != step or topic_of(line.text) not in listed
        ]

    def render(self) -> bytes:
        texts = [line.text for line in self.lines if not line.taken_by]
        ended = [text if text.endswith("\n") else text + self._newline for text in texts[:-1]]
        return "".join([self._mark, *ended, *texts[-1:]]).encode(errors="surrogateescape")


def _with_taken(texts: list[str], earlier: list[Line]) -> list[Line]:
    """Return today's lines, with those that were taken out put back in their places."""
    kept: list[str] = []
    taken: dict[int, list[Line]] = {}
    for line in earlier:
        if line.taken_by:
            taken.setdefault(len(kept), []).append(line)
        else:
            kept.append(line.text)
    lines = taken.pop(0, [])
    old, new = ([topic_of(text) or text.strip() for text in side] for side in (kept, texts))
    for _, start, stop, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        for step in range(max(stop - start, last - first)):
            if first + step < last:
                lines.append(Line(texts[first + step]))
            if start + step < stop:
                lines += taken.get(start + step + 1, [])
    return lines

"""Telling the file that a record was imported from, where it is no surprise to find its words."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hardwon.deriver.model.record import Record
from hardwon.deriver.model.wording.words import split

_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
_SUFFIXES = {
    "markdown": _MARKDOWN,
    "amplifier": (".json",),
    "github-reviews": (".json",),
    "junit": (".xml",),
}
# A path up to its first part that is named for lessons.
_FOR_LESSONS = re.compile(r"(?i).*?(?:lesson|learn|gotcha|napkin|memory|solutions|\.jules)[^/]*")


class OwnSources:
    def __init__(self, root: str) -> None:
        self._root = Path(root)
        self._words_in = cache(self._read_words)

    def others(self, record: Record, files: Sequence[str]) -> list[str]:
        """Those of `files`, which all say what `record` says, that it did not come from."""
        if not record.source:
            return list(files)
        tool, path = record.source.get("tool", ""), record.source.get("path")
        if tool == "mulch":
            files = [file for file in files if ".mulch" not in file.split("/")]
        suffixes = (*_SUFFIXES.get(tool, ()), ".jsonl")
        readable = [file for file in files if file.lower().endswith(suffixes)]
        if path and (self._root / path).exists():
            own = [path, *(file for file in readable if Path(file).is_relative_to(path))]
        elif name := record.source.get("name"):
            own = [file for file in readable if name in file.split("/")]  # a copy of it
        else:
            own = self._likeliest(record, readable)
        return [file for file in files if file not in own]

    def _likeliest(self, record: Record, files: list[str]) -> list[str]:
        """For a source that has moved, or that release 0.1.0 did not note: one file or folder."""
        # The last word of a long statement may be cut.
        words = " ".join(split(record.statement)[:-1])
        quoting = [f for f in files if not f.endswith(_MARKDOWN) or words in self._words_in(f)]
        for found in filter(None, map(_FOR_LESSONS.match, quoting or files)):
            return [file for file in files if Path(file).is_relative_to(found[0])]
        return quoting[:1]

    def _read_words(self, file: str) -> str:
        try:
            return " ".join(split((self._root / file).read_text("utf-8", errors="replace")))
        except OSError:
            return ""

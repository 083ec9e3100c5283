"""Recognising a claim's text in a copy that may be escaped, rewrapped or cut short."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Mapping
from os.path import commonprefix
from typing import Any, Self

from attrs import asdict, field, frozen

from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.model.wording.words import bare_words
from hardwon.ledger.system.text import canonical

# Lengths in characters, without punctuation.
_SHORTEST = 6  # anything shorter is everywhere
_OPENING = 20  # so much is a copy if an ellipsis follows
_LINE = 40  # a line so long is a wording of its own
_TELLING = 60  # so much is a copy whatever follows

_PROSE = ("statement", "detail", "summary", "question", "answer", "because")
_CHECKS = ("verified_by", "proposed_check", "when_added", "unless_near")
_NAMES = ("about", "subject", "applies_to", "evidence")
# However many backslashes there are, so that a text and its escaped copies come out the same.
_CHARACTER = re.compile(r"(?<!\\)\\+u([0-9a-fA-F]{4})")
# A character beyond U+FFFF counts as a space, since JSON escapes it as two halves.
_SPACING = re.compile(
    r"(?<!\\)\\+(?:[nrt]|U[0-9a-f]{8})|&(?:lt|gt|amp|quot|#x?\w+);|[\U00010000-\U0010ffff]"
)


@frozen
class ClaimText:
    """All that a claim has said. `names` are its subjects, paths and references."""

    prose: set[str] = field(factory=set)
    checks: set[str] = field(factory=set)
    names: set[str] = field(factory=set)
    triggers: set[str] = field(factory=set)

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        """Collect the text of candidates and addenda, and the values that verdicts set."""
        text = cls()
        for each in documents:
            text.add(each.set if isinstance(each, Verdict) else asdict(each, recurse=False))
        return text

    @property
    def values(self) -> set[str]:
        return self.checks | self.names

    def add(self, fields: Mapping[str, Any]) -> None:
        """Take in the fields of a record or a note."""
        for texts, names in ((self.prose, _PROSE), (self.checks, _CHECKS), (self.names, _NAMES)):
            for value in filter(None, map(fields.get, names)):
                texts.update([value] if isinstance(value, str) else value)
        if fields.get("key", "").startswith("trap:"):
            subject = fields.get("about") or fields.get("subject", "")
            self.triggers.add(subject.removeprefix("command:"))


def is_short(phrase: str) -> bool:
    """Return whether a phrase is so short that others may have written it by chance."""
    return len(phrase) < _OPENING


class Phrases:
    """Wordings, reduced to their words. `skipped` says that one was too short to look for."""

    def __init__(self, wordings: Iterable[str]) -> None:
        texts = set(wordings)
        whole = {_words(text) for text in texts}
        lines = {_words(line) for text in texts for line in text.splitlines()}
        sought = {phrase for phrase in whole if len(phrase) >= _SHORTEST}
        # An answer such as "yes" is sought as part of the statement that it ends.
        self.skipped = any(
            not any(phrase.endswith(f" {short}") for phrase in sought) for short in whole - sought
        )
        sought |= {line for line in lines if len(line) >= _LINE}
        self._clues = {phrase: _clues(phrase) for phrase in sought}

    @property
    def sought(self) -> set[str]:
        return set(self._clues)

    def drop(self, phrases: set[str]) -> None:
        self._clues = {p: clues for p, clues in self._clues.items() if p not in phrases}

    def found_in(self, data: bytes) -> set[str]:
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # as PowerShell's `>` writes
            data = data.decode("utf-16", errors="replace").encode()
        lowered = data.lower()
        likely = [
            phrase for phrase, clues in self._clues.items() if all(c in lowered for c in clues)
        ]
        text = f" {_words(data.decode(errors='replace'))} " if likely else ""
        return {phrase for phrase in likely if _quotes(text, phrase)}


def _words(text: str) -> str:
    text = _CHARACTER.sub(lambda found: chr(int(found[1], 16)), text)
    text = _SPACING.sub(" ", canonical(text)).replace("...", "…")
    return " ".join(bare_words(text, also="…"))


def _clues(phrase: str) -> list[bytes]:
    """Return the runs of letters that any copy must hold, to rule most files out cheaply."""
    runs = re.findall(rb"[a-z0-9]+", phrase[:_OPENING].encode())
    return sorted(runs, key=len, reverse=True)


def _quotes(text: str, phrase: str) -> bool:
    if is_short(phrase):
        # Only scripts with spaces have whole words to compare.
        return (f" {phrase} " if phrase.isascii() else phrase) in text
    for found in re.finditer(f"(?={re.escape(phrase[:_OPENING])})", text):
        there = text[found.start() : found.start() + _TELLING + 2]
        shared = len(commonprefix([there, phrase]))  # noqa: RUF071 - these are not paths
        if shared >= min(len(phrase), _TELLING) or there[shared:].lstrip().startswith("…"):
            return True
    return False

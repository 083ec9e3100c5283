"""One row of a screening table, and the search over such a table.

A row is tried only on text that holds one of its trigger substrings. Some rules need that to be
right, and `check` screens whole files, on which trying every pattern takes several times as long.

A pattern must stay linear on hostile text: a repeat is bounded, or can start only where its run of
characters starts.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

# Triggers are compared in lower case with every digit as 0, so "000-0000" can stand for a shape.
_SKETCH = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789\t\n\r",
    b"abcdefghijklmnopqrstuvwxyz000000000   ",
)
_LOOKALIKES = dict(
    zip(
        "\u2010\u2011\u2012\u2013\u2212\u2018\u2019\u201c\u201d",
        "-----''\"\"",
        strict=True,
    )
)
# Invisible, but not in Unicode's category of format characters.
_BLANKS = "\u034f\u115f\u1160\u3164\uffa0" + "".join(map(chr, range(0xFE00, 0xFE10)))


class Rule(NamedTuple):
    """A named pattern.

    It is tried on text that holds one of `triggers` and, where given, one of `also`. `confirm`
    judges a match where a pattern alone would be unreadable.
    """

    name: str
    triggers: tuple[str, ...]
    pattern: str
    confirm: Callable[[re.Match[str]], bool] = bool
    also: tuple[str, ...] = ("",)


def first_match(rules: Iterable[Rule], text: str) -> str | None:
    """Return the name of the first rule that `text` breaks; never any part of the text."""
    text = _as_read(text)
    holds = text.encode("ascii", "replace").translate(_SKETCH).decode("ascii").__contains__
    for rule in rules:
        triggered = any(map(holds, rule.triggers)) and any(map(holds, rule.also))
        # ASCII, so that \b also falls between a value and the Chinese text around it.
        if triggered and any(map(rule.confirm, re.finditer(rule.pattern, text, re.ASCII))):
            return rule.name
    return None


def text_before(match: re.Match[str], length: int) -> str:
    return match.string[max(0, match.start() - length) : match.start()]


def text_after(match: re.Match[str], length: int) -> str:
    return match.string[match.end() : match.end() + length]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _as_read(text: str) -> str:
    """Drop invisible characters, and put ASCII for whatever looks like it."""
    if text.isascii():
        return text
    import unicodedata

    # By character, because normalising a long run of combining marks takes quadratic time.
    table: dict[int, str] = {}
    for char in set(text):
        if char.isascii():
            continue
        if char in _BLANKS or unicodedata.category(char) in ("Cf", "Mn"):
            table[ord(char)] = ""
        elif (plain := _LOOKALIKES.get(char) or unicodedata.normalize("NFKC", char)).isascii():
            table[ord(char)] = plain
    return text.translate(table) if table else text

"""Cutting text to the columns of a terminal, where some characters take two."""

from collections.abc import Sequence

_NARROWEST = 12


def cut_row(texts: Sequence[str], elastic: int, columns: int) -> list[str]:
    """The pieces of a row, within `columns`. The one at `elastic` gives way first, then the end."""
    pieces = list(texts)
    others = sum(map(_width, pieces)) - _width(pieces[elastic])
    pieces[elastic] = _cut(pieces[elastic], max(columns - others, _NARROWEST))
    for number, piece in enumerate(pieces):
        pieces[number] = _cut(piece, columns)
        columns -= _width(pieces[number])
    return pieces


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import east_asian_width

    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _cut(text: str, columns: int) -> str:
    if _width(text) <= columns:
        return text
    kept = text[:columns]
    while kept and _width(kept) >= columns:
        kept = kept[:-1]
    return f"{kept}…" if columns else ""

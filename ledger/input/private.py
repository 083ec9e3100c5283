"""Text that its writer marked with `<private>`, which is never written down."""

import re

_TAG = r"(?i)<(/?)private(\s[^<>]{0,200})?>"


def has_private(text: str) -> bool:
    return without_private(text) != text


def unclosed_line(text: str) -> int | None:
    """Return the line of a tag that hides all the rest."""
    starts = (start for start, end in _hidden_spans(f"{text} ") if end > len(text))
    return next((text.count("\n", 0, start) + 1 for start in starts), None)


def without_private(text: str, *, keep_lines: bool = False) -> str:
    """Remove the private parts. Tags nest, and one that is never closed hides all the rest.

    With `keep_lines`, what stays has the line numbers that it had.
    """
    kept: list[str] = []
    at = 0
    for start, end in [*sorted(_hidden_spans(text)), (len(text), len(text))]:
        if start < at:  # inside the one before
            continue
        piece = text[at:start]
        piece = piece.lstrip(" ") if kept and kept[-1].endswith(" ") else piece
        breaks = text.count("\n", start, end) if keep_lines else 0
        kept.extend(filter(None, [piece, "\n" * breaks]))
        at = end
    return "".join(kept)


def _hidden_spans(text: str) -> list[tuple[int, int]]:
    spans, unclosed = [], []
    for tag in re.finditer(_TAG, text) if "<" in text else ():
        if not tag[1]:
            unclosed.append(tag)
        elif unclosed:
            spans.append((unclosed.pop().start(), tag.end()))
    return spans + [(tag.start(), len(text)) for tag in unclosed if not _is_only_words(tag)]


def _is_only_words(tag: re.Match[str]) -> bool:
    """Return whether the tag is in backticks, or is a placeholder such as <private key>."""
    if (words := (tag[2] or "").strip()) and "=" not in words:
        return True
    return tag.string[max(tag.start() - 1, 0) : tag.end() + 1] == f"`{tag[0]}`"

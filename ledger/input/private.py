"""Text that its writer marked with `<private>`, which is never written down."""

import re

_TAG = re.compile(r"<(/?)private(?:\s[^<>]{0,200})?>", re.IGNORECASE)


def without_private(text: str, *, keep_lines: bool = False) -> str:
    """Tags nest, and one that is never closed hides all the rest.

    With `keep_lines`, what stays has the line numbers that it had.
    """
    tags = list(_TAG.finditer(text))
    if not tags:
        return text
    last_closing = max((tag.start() for tag in tags if tag[1]), default=0)
    kept: list[str] = []
    start, depth = 0, 0

    def keep(end: int) -> None:
        piece = text[start:end]
        piece = piece.lstrip(" ") if kept and kept[-1].endswith(" ") else piece
        kept.extend(filter(None, [piece]))

    for tag in tags:
        if not tag[1] and not depth:
            if tag.start() >= last_closing and _is_only_named(tag):
                continue
            keep(tag.start())
            start = tag.start()
        if depth == 1 and tag[1]:
            if keep_lines and (breaks := text.count("\n", start, tag.end())):
                kept.append("\n" * breaks)
            start = tag.end()
        depth = max(depth - 1, 0) if tag[1] else depth + 1
    if not depth:
        keep(len(text))
    return "".join(kept)


def _is_only_named(tag: re.Match[str]) -> bool:
    """In backticks, a lesson can speak of the tag itself."""
    return tag.string[max(tag.start() - 1, 0) : tag.end() + 1] == f"`{tag[0]}`"

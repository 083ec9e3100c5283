"""A file's front matter."""

import re
from typing import Any

_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?$", re.MULTILINE)


def split(text: str) -> tuple[dict[str, Any], str]:
    """A file's front matter and its body. Raises ValueError, with the line where there is one."""
    from hardwon.deriver.model.documents import any_yaml  # slow to import, and often not needed

    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        raise ValueError("line 1: there is no front matter between two --- lines")
    source = text[opening.end() : closing.start()]
    values = any_yaml.values(source, first_line=text.count("\n", 0, opening.end()) + 1)
    if not isinstance(values, dict):
        raise ValueError("line 2: the front matter is not a list of `name: value`")
    return values, text[closing.end() :]

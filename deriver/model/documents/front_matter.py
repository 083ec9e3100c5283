"""A file's front matter.

Most candidates stand as `render` wrote them, with a JSON value on each line. Reading those as JSON
spares a cold index the YAML parser, which would be its largest cost.
"""

import json
import re
from typing import Any

_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?$", re.MULTILINE)

# Only what JSON and YAML are sure to read alike.
_KEY, _TEXT = "[a-z_]{1,40}", r'"[^"\\\n]*(?:\\["\\nt][^"\\\n]*)*"'
_ENTRY = rf"{_KEY}: (?:{_TEXT}|\[{_TEXT}(?:, {_TEXT})*\]|[1-9])\n"
_AS_WRITTEN = re.compile(rf"(?:{_ENTRY}|{_KEY}:\n(?:  {_ENTRY})+)+")
_LONGEST = 100_000  # far below what `any_yaml` would refuse


def split(text: str) -> tuple[dict[str, Any], str]:
    """A file's front matter and its body. Raises ValueError, with the line where there is one."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        raise ValueError("line 1: there is no front matter between two --- lines")
    source = text[opening.end() : closing.start()]
    if (values := as_written(source)) is None:
        from hardwon.deriver.model.documents import any_yaml

        values = any_yaml.values(source, first_line=text.count("\n", 0, opening.end()) + 1)
    if not isinstance(values, dict):
        raise ValueError("line 2: the front matter is not a list of `name: value`")
    return values, text[closing.end() :]


def as_written(source: str) -> dict[str, Any] | None:
    """The values, or None if the text has any other form."""
    is_plain = len(source) <= _LONGEST and source.replace("\n", "").isprintable()
    if not is_plain or not _AS_WRITTEN.fullmatch(source):
        return None
    values: dict[str, Any] = {}
    nested = values
    for line in source.splitlines():
        key, _, value = line.partition(":")
        holder = nested if key[0] == " " else values
        if (key := key.lstrip()) in holder:
            return None
        if not value:
            nested = holder[key] = {}
        elif value[1] == '"' and "\\" not in value:
            holder[key] = value[2:-1]
        else:
            holder[key] = json.loads(value)
    return values

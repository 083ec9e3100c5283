"""Reading a file's front matter, which anyone may have written.

Its values are built straight from the YAML parser's events. That is several times faster than
`yaml.load`, and refuses aliases and deep nesting before they cost anything.
"""

import re
from typing import Any

_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?$", re.MULTILINE)
_DEEPEST = 20
_MOST_VALUES = 200_000
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+(?:e-[0-9]+)?|e-[0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def split(text: str) -> tuple[dict[str, Any], str]:
    """Return a file's front matter and body, or raise a ValueError that names the line."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        raise ValueError("line 1: there is no front matter between two --- lines")
    source = text[opening.end() : closing.start()]
    values = yaml_values(source, first_line=text.count("\n", 0, opening.end()) + 1)
    if not isinstance(values, dict):
        raise ValueError("line 2: the front matter is not a list of `name: value`")
    return values, text[closing.end() :]


def yaml_values(source: str, first_line: int) -> Any:
    """Parse YAML. Raises ValueError, with the line where there is one."""
    import yaml  # slow to import, and often not needed

    try:
        return _build(source)
    except (yaml.YAMLError, UnicodeError) as error:
        # The parser's own message quotes the text, which may hold anything.
        mark = getattr(error, "problem_mark", None)
        line = first_line + (mark.line if mark else 0)
        raise ValueError(f"line {line}: the front matter is not valid YAML") from None


def _build(source: str) -> Any:
    import yaml

    # PyYAML has the faster parser only where it was built with libyaml.
    parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(source)
    items: list[Any] = []
    outer: list[list[Any]] = []
    for _ in range(_MOST_VALUES):
        try:
            event = parser.get_event()
        except (OverflowError, ValueError):  # the slower parser, at an escape past Unicode's end
            raise yaml.YAMLError from None
        if type(event) is yaml.ScalarEvent:
            text = event.value
            text.encode()  # only libyaml refuses an escape for half a character
            is_text = event.style or (text.isidentifier() and text not in _WORDS)
            items.append(text if is_text else _unquoted(text))
        elif isinstance(event, yaml.CollectionStartEvent):
            outer.append(items)
            items = []
            if len(outer) > _DEEPEST:
                raise ValueError("the front matter is nested too deeply")
        elif isinstance(event, yaml.CollectionEndEvent):
            finished = _mapping(items) if isinstance(event, yaml.MappingEndEvent) else items
            items = outer.pop()
            items.append(finished)
        elif isinstance(event, yaml.AliasEvent):
            raise ValueError("the front matter uses a YAML alias, which records may not")
        elif event is None:
            return items[0] if items else {}
    raise ValueError(f"the front matter holds more than {_MOST_VALUES:,} values")


def _mapping(items: list[Any]) -> dict[str, Any]:
    keys = list(map(str, items[::2]))
    if len(set(keys)) < len(keys):
        raise ValueError("the front matter gives one key twice")
    return {key: value for key, value in zip(keys, items[1::2], strict=True) if value is not None}


def _unquoted(text: str) -> Any:
    """Read an unquoted scalar as JSON would, so that `no` and a date stay text."""
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    return text

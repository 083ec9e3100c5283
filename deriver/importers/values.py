"""Reading other tools' JSON, in which any field may be absent or of another type than promised."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hardwon.deriver.importers.entry import Unreadable

Fields = dict[str, Any]


def objects_by_line(path: Path, name: str) -> Iterator[tuple[str, Fields] | Unreadable]:
    """Each JSON object of a file, with its place. Blank lines and `#` comments are passed over."""
    with path.open("rb") as file:
        for number, raw in enumerate(file, 1):
            place = f"{name}:{number}"
            try:
                line = raw.decode("utf-8-sig").strip()
                if not line or line.startswith("#"):
                    continue
                value = json.loads(line)
            except UnicodeDecodeError:
                yield Unreadable(place, "it is not UTF-8 text")
            except (ValueError, RecursionError):
                yield Unreadable(place, "it is not JSON")
            else:
                is_object = isinstance(value, dict)
                yield (place, value) if is_object else Unreadable(place, "it is not a JSON object")


def count_objects(path: Path) -> int:
    """How many lines of a file start as a JSON object does."""
    with path.open("rb") as file:
        return sum(line.lstrip(b"\xef\xbb\xbf \t").startswith(b"{") for line in file)


def text(value: object) -> str:
    """Any value as text that a person can read."""
    if isinstance(value, list):
        return "; ".join(texts(value))
    if isinstance(value, dict):
        return ", ".join(labelled(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    return "" if value is None else str(value).strip()


def texts(value: object) -> tuple[str, ...]:
    """A list, or a lone value in a list's place."""
    return tuple(filter(None, map(text, value if isinstance(value, list) else [value])))


def labelled(fields: Mapping[str, object]) -> tuple[str, ...]:
    """`name: value` for each field that has one."""
    return tuple(f"{name}: {said}" for name, value in fields.items() if (said := text(value)))


def number(value: object) -> float | None:
    try:
        return float(text(value))
    except ValueError:
        return None

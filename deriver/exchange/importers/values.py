"""Reading other tools' JSON, in which any field may be absent or of another type than promised."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from hardwon.deriver.exchange.importers.entry import Unreadable
from hardwon.ledger.input.json_lines import why_not_json
from hardwon.ledger.input.private import without_private

Fields = dict[str, Any]

_LINE_BYTES = 32 * 1024 * 1024
_DEEPEST = 50


def loads(source: str) -> Any:
    """Parse JSON. Raise ValueError if it is nested too deeply for `text`, which recurses."""
    try:
        value = json.loads(source)
    except RecursionError:
        raise ValueError from None
    level = [value]
    for _ in range(_DEEPEST):
        nests = [item for item in level if isinstance(item, list | dict)]
        if not nests:
            return value
        level = [x for nest in nests for x in (nest.values() if isinstance(nest, dict) else nest)]
    raise ValueError


def objects_by_line(path: Path, name: str) -> Iterator[tuple[str, Fields] | Unreadable]:
    """Yield each JSON object of a file with its place, skipping blank lines and `#` comments."""
    with path.open("rb") as file:
        for number, raw in enumerate(_lines(file), 1):
            place = f"{name}:{number}"
            if len(raw) > _LINE_BYTES:
                yield Unreadable(place, f"it is over {_LINE_BYTES:,} bytes; the rest was not read")
                return
            try:
                line = raw.decode("utf-8-sig").strip()
                if not line or line.startswith("#"):
                    continue
                value = loads(line)
            except UnicodeDecodeError:
                yield Unreadable(place, "it is not UTF-8 text")
            except json.JSONDecodeError as error:
                yield Unreadable(place, f"it is not JSON: {why_not_json(error)}")
            except ValueError:
                yield Unreadable(place, "it is nested too deeply, or has too long a number")
            else:
                is_object = isinstance(value, dict)
                yield (place, value) if is_object else Unreadable(place, "it is not a JSON object")


def count_objects(path: Path) -> int:
    """Count the lines of a file that start as a JSON object does."""
    with path.open("rb") as file:
        return sum(line.lstrip(b"\xef\xbb\xbf \t").startswith(b"{") for line in _lines(file))


def _lines(file: IO[bytes]) -> Iterator[bytes]:
    """Yield a file's lines. One that is too long is cut and ends them, to spare memory."""
    while line := file.readline(_LINE_BYTES + 1):
        yield line
        if len(line) > _LINE_BYTES:
            return


def text(value: object) -> str:
    """Return any value as readable text. Private parts go now, before a cut can split a tag."""
    if isinstance(value, list):
        return "; ".join(texts(value))
    if isinstance(value, dict):
        return ", ".join(labelled(value))
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return "" if value is None else without_private(str(value)).strip()


def texts(value: object) -> tuple[str, ...]:
    """Return the items of a list as text. A lone value counts as a list of one."""
    return tuple(filter(None, map(text, value if isinstance(value, list) else [value])))


def labelled(fields: Mapping[str, object]) -> tuple[str, ...]:
    """Return a line `name: value` for each field that has a value."""
    return tuple(f"{name}: {said}" for name, value in fields.items() if (said := text(value)))


def number(value: object) -> float | None:
    try:
        return float(text(value))
    except ValueError:
        return None

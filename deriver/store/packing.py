"""Fields as the bytes that a cache holds, checked as they are read."""

from __future__ import annotations

import marshal
import os
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]


def pack(fields: Fields) -> bytes:
    data = marshal.dumps(fields)
    return _check(data) + data


def unpack(packed: bytes) -> Fields:
    """Read fields, or raise ValueError if they are damaged, which SQLite would not notice."""
    data = packed[4:]
    if packed[:4] != _check(data):
        raise ValueError("cached data is damaged")
    fields: Fields = marshal.loads(data)
    return fields


def read_cache(path: str) -> Fields:
    """Read a cache file. One that is absent or damaged has no fields."""
    try:
        with open(path, "rb") as file:
            return unpack(file.read())
    except (OSError, EOFError, ValueError):
        return {}


def write_cache(path: str, fields: Fields) -> None:
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(pack(fields))
    except OSError:
        pass  # it is only a cache


def _check(data: bytes) -> bytes:
    return crc32(data).to_bytes(4)

"""A record's or a step's fields as one value in a row."""

from __future__ import annotations

import marshal
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]


def pack(fields: Fields) -> bytes:
    data = marshal.dumps(fields)
    return _check(data) + data


def unpack(packed: bytes) -> Fields:
    """Raises ValueError for a spoilt row: SQLite checks its pages' structure, not their content."""
    data = packed[4:]
    if packed[:4] != _check(data):
        raise ValueError("a row of the index is damaged")
    fields: Fields = marshal.loads(data)
    return fields


def _check(data: bytes) -> bytes:
    return crc32(data).to_bytes(4)

"""How a transcript is laid out. Any field may be missing, or of another type."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from attrs import frozen
from blake3 import blake3

_LONGEST_LINE = 16 * 2**20


@frozen
class Call:
    id: str
    tool: str
    arguments: dict[str, Any]


@frozen
class Answer:
    call: str
    succeeded: bool


@frozen
class Message:
    session: str
    cwd: str
    timestamp: str
    parts: list[Call | Answer]


def transcripts_in(folder: Path) -> list[Path]:
    patterns = ("*.jsonl", "*/subagents/**/*.jsonl")
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def session_of(path: Path) -> str:
    """A subagent works for the session whose folder it is in."""
    return next((p.parent for p in path.parents[:3] if p.name == "subagents"), path).stem


def lines(file: BinaryIO) -> Iterator[bytes]:
    """A line too long to hold, such as a picture, comes as an empty one."""
    while line := file.readline(_LONGEST_LINE):
        if len(line) < _LONGEST_LINE:
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(_LONGEST_LINE)
        if line:
            yield b"\n"


def seal(file: BinaryIO, offset: int) -> str:
    """A hash of the bytes before `offset`, which shows a file that was written anew."""
    length = min(offset, 1024)
    file.seek(offset - length)
    return blake3(file.read(length)).hexdigest(8)


def parse(line: bytes) -> Message | None:
    """None for a line that neither side said. Raises ValueError or RecursionError for damage."""
    entry = json.loads(line) if line.strip() else None
    if not isinstance(entry, dict) or entry.get("type") not in ("user", "assistant"):
        return None
    return Message(
        session=_text(entry, "sessionId"),
        cwd=_text(entry, "cwd"),
        timestamp=_text(entry, "timestamp"),
        parts=list(_parts(entry.get("message"))),
    )


def _parts(message: Any) -> Iterator[Call | Answer]:
    content = message.get("content") if isinstance(message, dict) else None
    for block in content if isinstance(content, list) else ():
        type_ = block.get("type") if isinstance(block, dict) else None
        if type_ == "tool_use" and isinstance(block.get("input"), dict):
            yield Call(_text(block, "id"), _text(block, "name"), block["input"])
        elif type_ == "tool_result":
            yield Answer(_text(block, "tool_use_id"), _succeeded(block))


def _succeeded(result: dict[str, Any]) -> bool:
    content = result.get("content")
    if isinstance(content, list) and content and isinstance(content[0], dict):
        content = content[0].get("text")
    rejected = isinstance(content, str) and content.startswith("<tool_use_error>")
    return not result.get("is_error") and not rejected


def _text(values: dict[str, Any], key: str) -> str:
    value = values.get(key)
    return value if isinstance(value, str) else ""

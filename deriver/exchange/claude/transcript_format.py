"""How Claude Code and Codex lay out a transcript. Any field may be missing, or of another type."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

from attrs import frozen

SHELLS = ("Bash", "PowerShell", "Monitor")
"""Claude Code's tools that run a command. Codex's are all read as the first."""

_CODEX_SHELLS = ("exec_command", "shell_command", "shell")
_CODEX_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_LONGEST_LINE = 16 * 2**20

Fields = dict[str, Any]


@frozen
class Call:
    id: str
    tool: str
    arguments: Fields


@frozen
class Answer:
    call: str
    output: str
    failed: bool
    is_final: bool = True
    """False if the call never ran, was interrupted, or went on in the background."""


@frozen
class Message:
    """One line. Claude Code gives the session and folder in each, and Codex where they change."""

    type: str
    session: str
    cwd: str
    timestamp: str
    parts: list[Call | Answer]


def transcripts_in(folder: Path) -> list[Path]:
    patterns = ("*.jsonl", "*/subagents/**/*.jsonl")
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def session_of(path: Path) -> str:
    """Return a transcript's session. A subagent's is the session whose folder it is in."""
    return next((p.parent for p in path.parents[:3] if p.name == "subagents"), path).stem


def first_folder(path: Path) -> str:
    """Return the folder in which a transcript's session began, or "" if that cannot be read."""
    try:
        with path.open("rb") as file:
            return next((each.cwd for _, each in messages(file) if each and each.cwd), "")
    except OSError:
        return ""


def messages(file: BinaryIO) -> Iterator[tuple[int, Message | None]]:
    """Yield each line from the file's position on, with its offset. A damaged one is None.

    A line too long to hold, such as a picture, is passed over. The file is left at the start of a
    line that is still being written.
    """
    start = file.tell()
    while line := file.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = file.readline(2**16)
        elif not line.isspace():
            message = _message(entry) if (entry := _decoded(line)) is not None else None
            if not message and line.startswith(b"{") and not line.endswith((b"\n", b"\r")):
                file.seek(start)
                return
            yield start, message
        start = file.tell()


def _message(entry: Fields) -> Message:
    type_, when = _text(entry, "type"), _text(entry, "timestamp")
    payload = _object(entry, "payload")
    if not payload:
        parts = list(_of_claude(entry))
        return Message(type_, _text(entry, "sessionId"), _text(entry, "cwd"), when, parts)
    session = _text(payload, "id") if type_ == "session_meta" else ""
    cwd = _folder(payload, "cwd") if type_ in ("session_meta", "turn_context") else ""
    return Message(type_, session, cwd, when, list(_of_codex(payload)))


def _of_claude(entry: Fields) -> Iterator[Call | Answer]:
    details = _object(entry, "toolUseResult")
    for block in _objects(_object(entry, "message").get("content")):
        if block.get("type") == "tool_use":
            yield Call(_text(block, "id"), _text(block, "name"), _object(block, "input"))
        elif call := _text(block, "tool_use_id"):
            output = _content(block, "content")
            rejected = output.startswith("<tool_use_error>")
            is_final = not (
                rejected or details.get("interrupted") or details.get("backgroundTaskId")
            )
            yield Answer(call, output, rejected or bool(block.get("is_error")), is_final)


def _of_codex(payload: Fields) -> Iterator[Call | Answer]:
    """Yield Codex's calls and answers. It may write a command twice, as a call and an item."""
    item, call = _object(payload, "item"), _text(payload, "call_id")
    if payload.get("type") == "function_call" and payload.get("name") in _CODEX_SHELLS:
        given = _decoded(_text(payload, "arguments")) or {}
        yield _codex_call(call, given.get("cmd") or given.get("command"), _folder(given, "workdir"))
    elif payload.get("type") == "function_call_output":
        output = _content(payload, "output")
        if older := _decoded(output):
            output, code = _text(older, "output"), _object(older, "metadata").get("exit_code")
        else:
            found = _CODEX_EXIT.search(output.partition("\nOutput:")[0])
            code = found and int(found[1])
        yield Answer(call, output, code != 0, isinstance(code, int))
    elif item.get("type") == "CommandExecution":
        call, code = _text(item, "id"), item.get("exit_code")
        yield _codex_call(call, item.get("command"), _folder(item, "cwd"))
        yield Answer(call, _text(item, "aggregated_output"), code != 0, isinstance(code, int))


def _codex_call(id_: str, command: object, folder: str) -> Call:
    match command:
        case str(line) | [_, "-c" | "-lc", str(line)] | [_, *_, "-Command", str(line)]:
            pass
        case list(words):
            line = shlex.join(map(str, words))
        case _:
            line = ""
    return Call(id_, SHELLS[0], {"command": line, "workdir": folder})


def _folder(values: Fields, key: str) -> str:
    """Return a folder, turning a `file:` URL into a path that starts with any remote host."""
    given = _text(values, key)
    if not given.startswith("file://"):
        return given
    path = unquote(re.sub("^file:(?://(?:localhost)?(?=/))?", "", given), errors="surrogateescape")
    return path[1:] if os.path.splitdrive(path[1:])[0] else path


def _decoded(text: str | bytes) -> Fields | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _content(values: Fields, key: str) -> str:
    return _text(values, key) or "\n".join(_text(b, "text") for b in _objects(values.get(key)))


def _objects(value: object) -> list[Fields]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _object(values: Fields, key: str) -> Fields:
    return value if isinstance(value := values.get(key), dict) else {}


def _text(values: Fields, key: str) -> str:
    return value if isinstance(value := values.get(key), str) else ""

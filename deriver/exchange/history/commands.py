"""The shell commands in a transcript's entries. Any field may be missing, or of another type."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from attrs import frozen

Entry = dict[str, Any]
IsHere = Callable[[str], bool]

_CODEX_SHELLS = ("exec_command", "shell_command", "shell")
_CODEX_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)


@frozen
class Command:
    """One that ended by itself. `session` is empty where the transcript does not say."""

    session: str
    call: str
    timestamp: str
    line: str
    output: str
    failed: bool


def commands_in(entries: Iterator[Entry], is_here: IsHere) -> Iterator[Command]:
    """Those that were run in a folder which `is_here` accepts."""
    first = next(entries, {})
    if first.get("type") != "session_meta":
        yield from _of_claude(chain([first], entries), is_here)
    elif is_here(_text(about := _object(first, "payload"), "cwd")):
        yield from _of_codex(_text(about, "id"), entries, is_here)


def _of_claude(entries: Iterable[Entry], is_here: IsHere) -> Iterator[Command]:
    asked: dict[str, str] = {}
    for entry in entries:
        details = _object(entry, "toolUseResult")
        for block in _objects(_object(entry, "message").get("content")):
            if block.get("type") == "tool_use" and block.get("name") == "Bash":
                given = _object(block, "input")
                if is_here(_text(entry, "cwd")) and not given.get("run_in_background"):
                    asked[_text(block, "id")] = _text(given, "command")
            elif line := asked.pop(call := _text(block, "tool_use_id"), ""):
                output = _content(block, "content")
                unfinished = details.get("interrupted") or details.get("backgroundTaskId")
                if not (unfinished or output.startswith("<tool_use_error>")):
                    session, when = _text(entry, "sessionId"), _text(entry, "timestamp")
                    yield Command(session, call, when, line, output, bool(block.get("is_error")))


def _of_codex(session: str, entries: Iterable[Entry], is_here: IsHere) -> Iterator[Command]:
    """A command's end may be written twice, as an item and as the call's output."""
    asked: dict[str, str] = {}
    settled: set[str] = set()
    for entry in entries:
        payload = _object(entry, "payload")
        item, call = _object(payload, "item"), _text(payload, "call_id")
        if payload.get("type") == "function_call" and payload.get("name") in _CODEX_SHELLS:
            given = _decoded(_text(payload, "arguments"))
            asked[call] = _line(given.get("cmd") or given.get("command"))
            if os.path.isabs(folder := _text(given, "workdir")) and not is_here(folder):
                settled.add(call)
            continue
        if payload.get("type") == "function_call_output":
            line = asked.get(call, "")
            output, code = _codex_result(_content(payload, "output"))
        elif item.get("type") == "CommandExecution":
            call, line = _text(item, "id"), _line(item.get("command"))
            output, code = _text(item, "aggregated_output"), item.get("exit_code")
        else:
            continue
        if line and isinstance(code, int) and call not in settled:
            settled.add(call)
            asked.pop(call, None)
            yield Command(session, call, _text(entry, "timestamp"), line, output, code != 0)


def _codex_result(text: str) -> tuple[str, object]:
    """The output, and the exit code if the command has ended."""
    if older := _decoded(text):
        return _text(older, "output"), _object(older, "metadata").get("exit_code")
    found = _CODEX_EXIT.search(text.partition("\nOutput:")[0])
    return text, int(found[1][:9]) if found else None


def _line(command: object) -> str:
    """What was typed, without the `bash -lc` around it."""
    match command:
        case str(line) | [_, "-c" | "-lc", str(line)]:
            return line
        case list(words):
            return shlex.join(map(str, words))
    return ""


def _decoded(text: str) -> Entry:
    try:
        return json.loads(text) if text.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _content(values: Entry, key: str) -> str:
    return _text(values, key) or "\n".join(_text(b, "text") for b in _objects(values.get(key)))


def _objects(value: object) -> list[Entry]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _object(values: Entry, key: str) -> Entry:
    return value if isinstance(value := values.get(key), dict) else {}


def _text(values: Entry, key: str) -> str:
    return value if isinstance(value := values.get(key), str) else ""

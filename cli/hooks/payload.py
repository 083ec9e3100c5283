"""One shape for every agent's payload. Any field may be missing, or of another type."""

from __future__ import annotations

import json
import os
import re

from hardwon.cli.hooks.agents import ACTIONS, MOMENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TEXT_READ = 20_000
_MOST_WORDS, _MOST_FOLDERS = 200, 3
_TRANSCRIPT_TAIL = 512 * 1024
_PATCHED = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)$"
# A name with a space or a bracket in it is either quoted or escaped.
_QUOTED = r"(?<!\w)(?:'([^'\n]+)'|\"([^\"\n]+)\"|`([^`\n]+)`)"
_BARE = r"(?:\\[ ()]|[^\s\"'`;|&<>(),=:])+"
_MARKUP = r"^[*\[“‘@]+|(?:#L?\d[\dL-]{0,20})?[*\]”’.,;:?!]{0,9}$"
_CHANGES_FOLDER = r"(?:^|[;&(\n])[ \t]{0,9}cd {1,9}[\"']?([^\"';&|\n]{0,200}[^\s\"';&|])"
_EXIT_CODE = r"(?m)^Exit Code: (-?\d+)|completed with exit code (-?\d+)>|\"exitCode\": ?(-?\d+)"
_LOOKS_FAILED = (
    r"(?m)^(?:Traceback \(most|(?:\w*Error|error|fatal|FAILED|FAIL|npm (?:ERR!|error))\b[: \[]"
    r"|make.{0,40}\*\*\*)|: (?:command )?not found$"
)


class Happening:
    def __init__(self, payload: dict[str, Any], event: str) -> None:
        self._payload = payload
        self.event = _text(payload, "hook_event_name") or event
        self.moment = next((name for name in MOMENTS if self.event in MOMENTS[name]), "")
        self.session = _text(payload, "session_id", "sessionId", "conversation_id")
        self.reader = _text(payload, "agent_id", "subagent_id", "agentName")[:100]
        self.after_compaction = payload.get("source") == "compact"
        roots = payload.get("workspace_roots")
        first_root = str(roots[0]) if isinstance(roots, list) and roots else ""
        self.cwd = _text(payload, "cwd") or first_root or os.getcwd()
        tool = _text(payload, "tool_name", "toolName")
        self.action = next((name for name in ACTIONS if tool in ACTIONS[name]), "")
        self._input = _arguments(payload.get("tool_input") or payload.get("toolArgs"))

    @property
    def command(self) -> str:
        return _text(self._input, "command") if self.action == "shell" else ""

    @property
    def prompt(self) -> str:
        """What the user typed. Gemini puts our own briefing in front of it."""
        return _text(self._payload, "prompt").rpartition("</hook_context>")[2][:_TEXT_READ]

    def tool_paths(self) -> list[str]:
        """The files that a read or an edit is of, as the agent spelled them."""
        if path := _text(self._input, "file_path", "path", "notebook_path", "absolute_path"):
            return [path]
        patch = _text(self._input, "command", "input", "patch")
        return [path.strip() for path in re.findall(_PATCHED, patch)]

    def failure(self) -> str | None:
        """The end of a shell command's output, if the command failed."""
        payload = self._payload
        if self.action != "shell" or payload.get("is_interrupt"):
            return None
        if self.moment == "tool_failed":
            return _text(payload, "error", "error_message")[-_TEXT_READ:]
        keys = ("tool_response", "toolResult", "tool_result", "tool_output")
        result = next((payload[key] for key in keys if key in payload), None)
        if isinstance(result, dict):
            result = _text(result, "llmContent", "textResultForLlm", "text_result_for_llm")
        if not isinstance(result, str):
            return None
        output = result[-_TEXT_READ:]
        if "turn_id" in payload:  # Codex, which sends no exit code
            code = self._exit_code_in_transcript()
            failed = re.search(_LOOKS_FAILED, output) if code is None else code
        else:
            failed = any("".join(found) != "0" for found in re.findall(_EXIT_CODE, output)[-1:])
        return output if failed else None

    def _exit_code_in_transcript(self) -> int | None:
        call = _text(self._payload, "tool_use_id").encode(errors="replace")
        path = _text(self._payload, "transcript_path")
        if not os.path.isfile(path):  # opening a pipe would wait for ever
            return None
        try:
            with open(path, "rb") as file:
                file.seek(max(os.fstat(file.fileno()).st_size - _TRANSCRIPT_TAIL, 0))
                recent = file.read().split(b"\n")
        except OSError:
            return None
        for line in reversed(recent):
            if call and call in line and (found := re.search(rb'"exit_code": ?(-?\d+)', line)):
                return int(found[1])
        return None


def path_like_words(text: str) -> list[str]:
    """The words of a prompt or a command that could be a file's name."""
    quoted = ["".join(found) for found in re.findall(_QUOTED, text)]
    bare = [re.sub(r"\\([ ()])", r"\1", word) for word in re.findall(_BARE, text)]
    marked = [re.sub(_MARKUP, "", word) for word in text.split() if "." in word]
    words = (word.lstrip("@").rstrip(".?!") for word in (*quoted, *bare, *marked))
    distinct = dict.fromkeys(word for word in words if word and word[0] != "-")
    # The likeliest first, so that a long text's prose does not crowd them out.
    return sorted(distinct, key=lambda word: "." not in word and "/" not in word)[:_MOST_WORDS]


def folders_entered(command: str) -> list[str]:
    return re.findall(_CHANGES_FOLDER, command)[:_MOST_FOLDERS]


def _text(fields: dict[str, Any], *keys: str) -> str:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")


def _arguments(value: object) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.startswith("{") else {"input": value}
        except (ValueError, RecursionError):
            return {}  # a model's malformed call, which the agent will refuse
    return value if isinstance(value, dict) else {}

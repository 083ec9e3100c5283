"""One shape for every agent's payload. Any field may be missing, or of another type."""

from __future__ import annotations

import json
import os
import re

from hardwon.deriver.agents.hook import Activity
from hardwon.deriver.model.diffs import Edit, edits_in_patch
from hardwon.ledger.system.clients import CLIENTS, VS_CODE, Client
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOMENTS = {
    "start": ("SessionStart", "sessionStart"),
    "subagent": ("SubagentStart", "subagentStart"),
    "prompt": ("UserPromptSubmit", "BeforeAgent", "userPromptSubmitted", "beforeSubmitPrompt"),
    "before_tool": ("PreToolUse", "BeforeTool", "preToolUse"),
    "after_tool": ("PostToolUse", "AfterTool", "postToolUse"),
    "tool_failed": ("PostToolUseFailure", "postToolUseFailure"),
    "compaction": ("PreCompact", "preCompact"),
    # Gemini sends PreCompress before every request, so it is no sign of a compaction.
    "pause": ("Stop", "SubagentStop", "AfterAgent", "PreCompress", "agentStop", "stop"),
    "end": ("SessionEnd", "sessionEnd"),
}
_ACTIONS = {
    "read": ("Read", "read_file", "view", "read"),
    "edit": (
        *("Edit", "Write", "MultiEdit", "NotebookEdit", "Delete", "apply_patch"),
        *("replace", "write_file", "edit", "create", "write", "patch"),
        *("create_file", "insert_edit_into_file", "edit_notebook_file"),
        *("replace_string_in_file", "multi_replace_string_in_file"),
    ),
    "shell": (
        *("Bash", "Shell", "run_shell_command", "bash", "powershell", "PowerShell"),
        *("Monitor", "shell", "run_in_terminal", "send_to_terminal"),
    ),
    "wait": ("read_bash", "read_powershell"),
    "delegate": ("invoke_agent",),
}
_OUTPUTS = (
    *("llmContent", "textResultForLlm", "text_result_for_llm"),
    *("stdout", "stderr", "output", "input"),
)
_OLD_TEXTS = ("old_string", "old_str", "oldString")
_NEW_TEXTS = ("new_string", "new_str", "newString", "new_source", "code", "newCode")
_WHOLE_TEXTS = ("content", "contents", "file_text")
_OUTPUT_READ = 20_000
_MOST_ROOTS = 50
_MOST_NOTICES = 5
_END_READ = 8000
_TRANSCRIPT_TAIL = 512 * 1024
# What clients write into a prompt themselves: an element with one of these names, or a banner.
_NOTICE = (
    r"<((?:system|task|subagent)[-_](?:reminder|notification)|(?:hook|environment)_context"
    r"|local-command-(?:caveat|stdout|stderr)|ide_opened_file|turn_aborted|current_datetime)>"
    r"(?:[^<]++|<(?!/?\1>))*+</\1>|(?m:^\[SYSTEM NOTIFICATION)[^<]*"
)
_PATCHED = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)$"
_SCRIPT = r'"type":"custom_tool_call",.{0,200}?"call_id":"([^"]+)"'
_EXIT_CODE = r"(?m)^Exit Code: (-?\d+)|^Signal: (\d+|SIG[A-Z]+)$|completed with exit code (-?\d+)>"
_IN_THE_BACKGROUND = "<command started in "
_LOOKS_FAILED = (
    r"(?m)^(?:Traceback \(most|(?:\w*Error|error|fatal|FAILED|FAIL|npm (?:ERR!|error))\b[: \[]"
    r"|make.{0,40}\*\*\*)|: (?:command )?not found$"
)


class Payload(Activity):
    def __init__(self, payload: dict[str, Any], event: str) -> None:
        self._payload = payload
        self.event = _text(payload, "hook_event_name", "hookEventName") or event
        self.moment = moment_of(self.event)
        self.session = _text(payload, "session_id", "sessionId", "conversation_id")
        if "timestamp" in payload:  # Copilot, which gives each subagent a session of its own
            self.session = _text(payload, "parentAgentId", "parent_agent_id") or self.session
        self.reader = _text(payload, "agent_id", "agentId", "subagent_id", "agentName")[:100]
        self.call = _text(payload, "tool_use_id")
        self.after_compaction = payload.get("source") == "compact"
        tool = _text(payload, "tool_name", "toolName")
        self.action = next((name for name in _ACTIONS if tool in _ACTIONS[name]), "")
        self._read_prompt(_text(payload, "prompt"))
        arguments = _arguments(payload.get("tool_input") or payload.get("toolArgs"))
        self._item: dict[str, Any] = {}
        if self.action in ("shell", "wait"):
            self.command = _text(arguments, "command")
            # On Windows, only a tool named for bash uses it, and Codex's does not.
            is_bash = tool in ("Bash", "bash", "Monitor") and "turn_id" not in payload
            self.is_powershell = tool.lower() == "powershell" or (os.name == "nt" and not is_bash)
            if (output := self._output()) is not None:
                self._item = self._item_in_transcript() if "turn_id" in payload else {}
                self.failed = self._has_failed(output[-_OUTPUT_READ:])
                is_long = len(output) > _OUTPUT_READ
                self.output = f"{output[:4000]}\n{output[-16_000:]}" if is_long else output
        elif self.action:
            self.paths = list(map(_plain_path, _paths(arguments)))
            # With no text to replace, Gemini makes a new file instead.
            self.searches_for_paths = tool == "replace" and arguments.get("old_string") != ""
        self._read_folders(arguments)
        if tool in ("read_file", "replace", "write_file"):  # Gemini's
            self.paths = [_without_mention_sign(path, self.cwd) for path in self.paths]
        if self.action == "edit":
            self.edits = _edits(arguments, next(iter(self.paths), ""))
        elif "apply_patch" in self.command:
            self.edits = list(edits_in_patch(self.command))

    def sender(self, named: str) -> Client:
        """Tell which client sent this. Copilot and Cursor also run the hooks named for Claude."""
        payload = self._payload
        if named == "copilot" and self.event[:1].isupper():  # as the CLI never spells our events
            return VS_CODE
        if named in CLIENTS and named != "claude":
            return CLIENTS[named]
        if "cursor_version" in payload or "conversation_id" in payload:
            return CLIENTS["cursor"]
        if "sessionId" in payload or ("timestamp" in payload and "COPILOT_CLI" in os.environ):
            return CLIENTS["copilot"]
        if not named and "timestamp" in payload:
            return CLIENTS["gemini"]
        return CLIENTS["codex" if not named and "turn_id" in payload else "claude"]

    def reply(self) -> tuple[str, tuple[str, ...]]:
        call = self.call
        if not call or self.reader:  # the transcript may be that of a subagent's parent
            return "", ()
        recent = _ends_of(_text(self._payload, "transcript_path"), 0, _TRANSCRIPT_TAIL)
        if call.startswith("exec-"):
            scripts = re.findall(_SCRIPT, recent)  # all calls of a script have its id as their mark
            return (scripts[-1], (scripts[-1],)) if scripts else ("", ())
        # Claude may not have written this call yet, so it is marked by its own id.
        lines = (_arguments(line) for line in recent.split("\n") if '"tool_use"' in line)
        replies = {
            _text(_arguments(block), "id"): _text(message, "id")
            for message in (_arguments(line.get("message")) for line in lines)
            for block in message.get("content") or ()
        }
        reply = replies.pop(call, None)
        return call, tuple(other for other in replies if reply and replies[other] == reply)

    def _read_prompt(self, prompt: str) -> None:
        """Part what the person typed from the client's notices, which may tell of a failure."""
        may_have_notices = "</" in prompt or "[SYSTEM" in prompt  # the pattern is slow to compile
        self.prompt = (re.sub(_NOTICE, " ", prompt) if may_have_notices else prompt).strip()
        if "<task-notification>" in prompt:
            self.output = _failed_output(prompt)
            self.failed = bool(self.output)

    def _read_folders(self, arguments: dict[str, Any]) -> None:
        """Set `cwd` to where the tool works, and `home` to where the session does."""
        listed = self._payload.get("workspace_roots")
        roots = listed[:_MOST_ROOTS] if isinstance(listed, list) else []
        self.roots = [_plain_path(str(root)) for root in roots]
        given, here = _plain_path(_text(self._payload, "cwd")), _plain_path(os.getcwd())
        # Cursor runs each root's hooks in that root.
        first = self.roots and (_root_holding(here, self.roots) or self.roots[0])
        self.cwd = self.home = given or first or here
        if self.action == "shell" and (folder := _text(arguments, "dir_path", "cwd", "workdir")):
            self.cwd = os.path.join(self.home, _plain_path(folder))
        if folder := _text(self._item, "cwd"):  # of a call from a script, Codex says it only there
            self.cwd = os.path.join(self.home, _plain_path(_without_file_scheme(folder)))
        if self.roots:
            touched = _root_holding(os.path.join(self.cwd, *self.paths[:1]), self.roots)
            self.home = touched if touched and _has_a_store(touched) else first or self.home
            if self.paths and _root_holding(self.cwd, self.roots) != self.home:
                self.cwd = self.home

    def _output(self) -> str | None:
        payload = self._payload
        if payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied":
            return None
        if self.moment == "tool_failed":
            return _text(payload, "error", "error_message")
        keys = ("tool_response", "toolResult", "tool_result", "tool_output")
        result = next((payload[key] for key in keys if key in payload), None)
        if "tool_output" in payload:  # Cursor, which sends JSON inside a string
            result = _arguments(result)
        if not isinstance(result, dict):
            return result if isinstance(result, str) else None
        if result.get("interrupted") or result.get("backgroundTaskId"):
            return None
        code = f"Exit Code: {result['exitCode']}" if "exitCode" in result else ""
        output = "\n".join(filter(None, [*(_text(result, key) for key in _OUTPUTS), code]))
        return None if output.startswith(_IN_THE_BACKGROUND) else output

    def _has_failed(self, output: str) -> bool:
        if self.moment == "tool_failed":
            return True
        if "turn_id" in self._payload:  # Codex, which sends no exit code
            code = self._item.get("exit_code")
            return bool(re.search(_LOOKS_FAILED, output) if code is None else code)
        is_claudes = "stdout" in _arguments(self._payload.get("tool_response"))
        codes = [] if is_claudes else re.findall(_EXIT_CODE, output)
        return any("".join(found) != "0" for found in codes[-1:])

    def _item_in_transcript(self) -> dict[str, Any]:
        """Return what Codex wrote in its transcript when the command ended."""
        if not (call := self.call):
            return {}
        recent = _ends_of(_text(self._payload, "transcript_path"), 0, _TRANSCRIPT_TAIL).split("\n")
        for line in reversed(recent):
            if call in line:
                item = _arguments(_arguments(_arguments(line).get("payload")).get("item"))
                if item.get("id") == call:
                    return item
        return {}


def moment_of(event: str) -> str:
    return next((name for name in _MOMENTS if event in _MOMENTS[name]), "")


def repository_at(folder: str) -> Repository | None:
    try:
        return Repository.find(folder)
    except (HardwonError, OSError, ValueError):
        return None


def _has_a_store(folder: str) -> bool:
    repository = repository_at(folder)
    return repository is not None and repository.exists(".hardwon")


def _root_holding(path: str, roots: list[str]) -> str:
    """Return the innermost of a workspace's roots that `path` is in, if any."""
    inside = (root for root in roots if _as_folder(path).startswith(_as_folder(root)))
    return max(inside, key=len, default="")


def _as_folder(path: str) -> str:
    return os.path.normcase(os.path.join(os.path.realpath(path), ""))


def _plain_path(path: str) -> str:
    r"""Drop the start that a client may give a Windows path: `\\?\C:\a` or `/c:/a`."""
    if path.startswith("\\\\?\\UNC\\"):
        return "\\" + path.removeprefix("\\\\?\\UNC")
    bare = path.removeprefix("\\\\?\\").removeprefix("/")
    return bare if bare[:1].isalpha() and bare[1:3] in (":/", ":\\") else path


def _without_mention_sign(path: str, cwd: str) -> str:
    """Gemini takes `@lib/a.sh`, as a prompt names it, for `lib/a.sh`, unless `@lib` exists."""
    first = path.replace("\\", "/").partition("/")[0]
    if first.startswith("@") and not os.path.exists(os.path.join(cwd, first)):
        return path[1:].lstrip("/\\")
    return path


def _without_file_scheme(folder: str) -> str:
    from urllib.parse import unquote

    return unquote(folder.removeprefix("file://")) if folder.startswith("file:///") else folder


def _failed_output(prompt: str) -> str:
    """Return what background commands printed, if Claude Code's notices say that they failed."""
    notices = prompt.split("<task-notification>", _MOST_NOTICES)
    failed = (notice for notice in notices if _field(notice, "status") == "failed")
    return "\n".join(
        _ends_of(_field(notice, "output-file"), _END_READ, _END_READ) or _field(notice, "summary")
        for notice in failed
    )


def _field(notice: str, name: str) -> str:
    return notice.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


def _ends_of(path: str, head: int, tail: int) -> str:
    """Return the first `head` and the last `tail` bytes of a file, or "" if it cannot be read."""
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        return ""
    try:
        with open(path, "rb") as file:
            start = file.read(head)
            file.seek(max(os.fstat(file.fileno()).st_size - tail, len(start)))
            return (start + file.read(tail)).decode(errors="replace")
    except OSError:
        return ""


def _paths(arguments: dict[str, Any]) -> list[str]:
    """Return the files that a tool reads or edits, as the agent spelled them."""
    if path := _text(arguments, "file_path", "path", "notebook_path", "absolute_path", "filePath"):
        return [path]
    if isinstance(several := arguments.get("replacements"), list):
        return [_text(_arguments(each), "filePath") for each in several]
    patch = _text(arguments, "command", "input", "patch", "patchText")
    return [path.strip() for path in re.findall(_PATCHED, patch)]


def _edits(arguments: dict[str, Any], path: str) -> list[Edit]:
    """Return what a tool does to the file at `path`, or to the files that its parts name."""
    if patch := _text(arguments, "command", "input", "patch", "patchText"):
        return list(edits_in_patch(patch))
    if whole := _text(arguments, *_WHOLE_TEXTS):
        return [Edit(path, None, whole)]
    several = arguments.get("edits") or arguments.get("replacements")
    return [
        Edit(
            _plain_path(_text(part, "filePath")) or path,
            _text(part, *_OLD_TEXTS),
            _text(part, *_NEW_TEXTS),
            everywhere=bool(part.get("replace_all") or part.get("allow_multiple")),
        )
        for part in map(_arguments, several if isinstance(several, list) else [arguments])
    ]


def _text(fields: dict[str, Any], *keys: str) -> str:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")


def _arguments(value: object) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.startswith("{") else {"input": value}
        except (ValueError, RecursionError):
            return {}  # a model's malformed call, which the agent will refuse
    return value if isinstance(value, dict) else {}

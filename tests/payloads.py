"""Each agent's payloads, in the shapes that its client sends."""

import json
from unittest import mock

from hardwon.cli.hooks import entry
from hardwon.deriver.agents import holds

START, PROMPT, BEFORE, AFTER, STOP, COMPACT, END = range(7)
_PASCAL = "SessionStart UserPromptSubmit PreToolUse PostToolUse Stop PreCompact SessionEnd"
EVENTS = {
    "claude": _PASCAL,
    "codex": _PASCAL,
    "gemini": "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent PreCompress SessionEnd",
    "copilot": "sessionStart userPromptSubmitted preToolUse postToolUse agentStop preCompact "
    "sessionEnd",
    "cursor": "sessionStart beforeSubmitPrompt preToolUse postToolUse stop preCompact sessionEnd",
}
# agent: its tools for reading, editing and the shell, and the key of a path
_TOOLS = {
    "claude": ("Read", "Edit", "Bash", "file_path"),
    "gemini": ("read_file", "replace", "run_shell_command", "file_path"),
    "copilot": ("view", "edit", "bash", "path"),
    "cursor": ("Read", "Write", "Shell", "file_path"),
    "codex": (None, "apply_patch", "Bash", None),
}
_SHELL_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_THREAD_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
    "cursor": "CURSOR_CONVERSATION_ID",
}


class Client:
    """Plays one session of one agent against the real hook."""

    flags = ()
    deadline = 120
    """So that a busy machine changes no answer."""

    def __init__(self, repo, agent, session="s1"):
        self.repo, self.agent, self.session = repo, agent, session
        variable = _SHELL_VARIABLES.get(agent)
        self.shell_env = {variable: session} if variable else {"GEMINI_CLI": "1"}

    def payload(self, event, **fields):
        common = {
            "claude": {"session_id": self.session, "hook_event_name": event},
            "codex": {"session_id": self.session, "hook_event_name": event, "turn_id": "t"},
            "gemini": {"session_id": self.session, "hook_event_name": event, "timestamp": "now"},
            "copilot": {"sessionId": self.session, "timestamp": 1},
            "cursor": {"conversation_id": self.session, "hook_event_name": event},
        }
        return json.dumps({"cwd": str(self.repo.root), **common[self.agent], **fields})

    def send(self, event, **fields):
        event = EVENTS[self.agent].split()[event] if isinstance(event, int) else event
        with mock.patch.object(entry, "DEADLINE_SECONDS", self.deadline):
            out = self.repo.cli(
                "hook", self.agent, *self.flags, event, stdin=self.payload(event, **fields)
            ).out
        return json.loads(out) if out else {}

    def hears(self, event, **fields):
        """The context that this agent would take from the answer."""
        answer = self.send(event, **fields)
        if self.agent in ("copilot", "cursor"):
            return answer.get(
                "additionalContext" if self.agent == "copilot" else "additional_context", ""
            )
        assert set(answer) <= {"hookSpecificOutput", "systemMessage"}
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def call(self, action, argument):
        read, edit, shell, key = _TOOLS[self.agent]
        if self.agent == "codex" and action == "read":
            action, argument = "shell", f"sed -n '1,80p' {argument}"
        if action == "shell":
            name, arguments = shell, {"command": argument}
        elif self.agent == "codex":
            patch = f"*** Begin Patch\n*** Update File: {argument}\n@@\n*** End Patch"
            name, arguments = edit, {"command": patch}
        else:
            name, arguments = (
                read if action == "read" else edit,
                {key: str(self.repo.root / argument)},
            )
        if self.agent == "copilot":
            return {"toolName": name, "toolArgs": json.dumps(arguments)}
        return {"tool_name": name, "tool_input": arguments}

    def denial(self, action, argument, later=True, **fields):
        """The answer, if the call is held. A `later` one is written after a pause to think."""
        with mock.patch.object(holds, "QUIET_SECONDS", 0 if later else 3600):
            answer = json.dumps(self.send(BEFORE, **self.call(action, argument) | fields))
        return answer if '"deny"' in answer else ""

    def is_held(self, action, argument, **options):
        return bool(self.denial(action, argument, **options))

    def uses(self, action, argument, **fields):
        """What is heard around one tool call."""
        call = self.call(action, argument) | fields
        return self.hears(BEFORE, **call) + self.hears(AFTER, **call)

    def runs(self, command, output="", failed=False):
        """What is heard around a shell command."""
        call = self.call("shell", command)
        before = self.hears(BEFORE, **call)
        if failed:
            return before + self.fails(output, command)
        results = {
            "claude": {"tool_response": {"stdout": output, "stderr": "", "interrupted": False}},
            "codex": {"tool_response": output},
            "gemini": {"tool_response": {"llmContent": f"Output: {output}"}},
            "copilot": {"toolResult": {"resultType": "success", "textResultForLlm": output}},
            "cursor": {"tool_output": json.dumps({"exitCode": 0, "stdout": output})},
        }
        return before + self.hears(AFTER, **call, **results[self.agent])

    def fails(self, output, command="make", streamed=False):
        call = self.call("shell", command)
        if self.agent == "claude":
            return self.hears("PostToolUseFailure", **call, error=f"Exit code 2\n{output}")
        if self.agent == "cursor" and streamed:
            fields = {"error_message": output, "failure_type": "error"}
            return self.hears("postToolUseFailure", **call, **fields)
        ending = "\n<shellId: 1 completed with exit code 2>"
        results = {
            "codex": {"tool_response": f"{output}\nmake: *** [all] Error 2"},
            "gemini": {"tool_response": {"llmContent": f"Output: {output}\nExit Code: 2"}},
            "copilot": {
                "toolResult": {"resultType": "success", "textResultForLlm": output + ending}
            },
            "cursor": {"tool_output": json.dumps({"exitCode": 2, "stdout": output})},
        }
        return self.hears(AFTER, **call, **results[self.agent])

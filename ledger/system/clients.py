"""The coding agents that hardwon knows, one row each: how to tell, set up and answer it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Json = dict[str, Any]

_SECONDS = 30  # a session's start may have to build the index
_UNLIMITED = 10**6


# Every line exits 0, even where hardwon is not installed: agents take a failing hook, or a missing
# program, as a reason to block the tool.
def _sh_line(call: str) -> str:
    return f"{call} 2>/dev/null || true"


def _powershell_line(call: str) -> str:
    return f"try {{ {call} }} catch {{}}; exit 0"


def _cmd_line(call: str) -> str:
    # cmd looks for a program in the current folder first, which may be a stranger's clone.
    only_on_path = "set NoDefaultCurrentDirectoryInExePath=1& " if "--user" in call else ""
    return f'cmd /c "{only_on_path}{call} 2>nul & exit 0"'


def _sh_or_powershell_line(call: str, *, piped: bool = False) -> str:
    """Return one line that works whichever of the two shells runs it.

    To sh, the text between the backticks is a comment. PowerShell takes each backtick as an escape,
    runs that text, and exits; it must still parse the rest, and Windows' own has no `||`.

    Cursor gives sh the payload as a here-document after the line, hence the braces. It gives
    PowerShell the payload by a pipe into the line, where `set` keeps it in a variable named `#`.
    """
    source = "${#} | " if piped else ""
    powershell = _powershell_line(f"{source}{call};")
    return f"set `#; {powershell}; `>/dev/null; {{ {call} 2>/dev/null; true; }}"


def _in_either_shell(call: str, timeout: int) -> Json:
    return {"type": "command", "command": _sh_or_powershell_line(call), "timeout": timeout}


def _nested(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _nested_denial(event: str, reason: str, notice: str) -> Json:
    denial = {"hookEventName": event, **_flat_denial(event, reason, notice)}
    return {"hookSpecificOutput": denial, "systemMessage": notice}


def _flat_denial(_event: str, reason: str, _notice: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _codexs_denial(event: str, reason: str, notice: str) -> Json:
    """Give the reason as context too, since a script may catch the denial and say nothing."""
    denial = _nested_denial(event, reason, notice)
    denial["hookSpecificOutput"]["additionalContext"] = reason
    return denial


def _geminis_denial(_event: str, reason: str, notice: str) -> Json:
    return {"decision": "deny", "reason": reason, "systemMessage": notice}


def _cursors_denial(_event: str, reason: str, notice: str) -> Json:
    return {"permission": "deny", "agent_message": reason, "user_message": notice}


class Client:
    flags: tuple[str, ...] = ()
    """What its hooks and its server pass to hardwon. Only a user's own have any."""

    def __init__(
        self,
        name: str,
        *,
        title: str,
        variables: tuple[str, str],  # one holds its session's id, the other only shows the agent
        signs: tuple[str, ...],  # paths that show a repository to be used with it
        programs: tuple[str, ...],
        approval: str,  # what it asks of the user before a repository's hooks run
        user_approval: str = "",
        user_folder: str,
        user_files: tuple[str, str, str],  # for hooks, the server and skills, from that folder
        skills_folder: str = ".agents/skills",
        mcp_file: str = ".mcp.json",
        mcp_states_type: bool = False,
        hooks_file: str,
        also_runs: tuple[str, ...] = (),  # the other clients whose hooks it runs
        awaits_start: bool = True,  # every hook for the start has ended before one for a prompt
        events: str = "",  # none if its hooks are a plugin
        matchers: dict[str, str] | None = None,  # the tools that an event is limited to
        grouped: bool = True,  # handlers stand under a matcher; if not, the file states a version
        handler: Callable[[str], Json] = lambda _: {},
        hears: str = "start subagent prompt before_tool after_tool tool_failed",
        longest_context: int = 9000,  # 10,000 is cut or dropped; short notes need the rest
        subagents_have_sessions: bool = False,
        shows_notices: bool = True,  # a `systemMessage` at the end of a turn, to the person alone
        names_subagents: bool = True,  # a payload says which subagent is acting
        context: Callable[[str, str], Json] = _nested,
        denial: Callable[[str, str, str], Json] = _nested_denial,  # event, reason, notice
    ) -> None:
        """`hears` is the moments whose context reaches the model; nothing is spent at others."""
        self.name, self.title, self.approval = name, title, approval
        self.session_variable, self.marker_variable = variables
        self.user_approval = user_approval
        self.also_runs, self.awaits_start = also_runs, awaits_start
        self.user_folder, self.user_files = user_folder, user_files
        self.signs, self.programs = signs, programs
        self.skills_folder, self.hooks_file = skills_folder, hooks_file
        self.mcp_file, self.mcp_states_type = mcp_file, mcp_states_type
        self.events = dict.fromkeys(events.split(), "") | (matchers or {})
        self.grouped, self.handler = grouped, handler
        self.hears, self.context, self.denial = hears.split(), context, denial
        self.longest_context, self.shows_notices = longest_context, shows_notices
        self.subagents_have_sessions = subagents_have_sessions
        self.names_subagents = names_subagents


_ROWS = (
    Client(
        "claude",
        title="Claude Code",
        # CLAUDECODE is no sign: editors set it in people's own terminals.
        variables=("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"),
        signs=(".claude", "CLAUDE.md"),
        programs=("claude",),
        approval="asks you to trust the folder, and once to approve the hardwon MCP server",
        user_folder="${CLAUDE_CONFIG_DIR:-~/.claude}",
        user_files=("settings.json", "${CLAUDE_CONFIG_DIR:-~}/.claude.json", "skills"),
        skills_folder=".claude/skills",
        hooks_file=".claude/settings.json",
        events="SessionStart SubagentStart UserPromptSubmit PreToolUse PostToolUse "
        "PostToolUseFailure Stop PreCompact SessionEnd",
        matchers={
            "PreToolUse": "Read|Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|Monitor",
            "PostToolUse": "Bash|PowerShell",
            "PostToolUseFailure": "Bash|PowerShell",
        },
        handler=lambda call: _in_either_shell(call, _SECONDS),
    ),
    Client(
        "codex",
        title="Codex",
        variables=("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
        signs=(".codex",),
        programs=("codex",),
        approval="runs no hook until you trust the project and approve each one in /hooks",
        user_approval="runs no hook until you approve each one in /hooks",
        user_folder="${CODEX_HOME:-~/.codex}",
        user_files=("hooks.json", "config.toml", "~/.agents/skills"),
        mcp_file=".codex/config.toml",
        hooks_file=".codex/hooks.json",
        events="SessionStart SubagentStart UserPromptSubmit PreToolUse PostToolUse "
        "Stop PreCompact SessionEnd",
        matchers={"PreToolUse": "Bash|apply_patch", "PostToolUse": "Bash"},
        handler=lambda call: {
            "type": "command",
            "command": _sh_line(call),
            "commandWindows": _cmd_line(call),
            "timeout": 3 if call.endswith("SessionEnd") else _SECONDS,  # it allows no more there
        },
        hears="start subagent prompt before_tool after_tool",
        denial=_codexs_denial,
    ),
    Client(
        "gemini",
        title="Gemini CLI",
        variables=("GEMINI_SESSION_ID", "GEMINI_CLI"),
        signs=(".gemini", "GEMINI.md"),
        programs=("gemini",),
        approval="asks you to trust the folder, and warns once of the new hooks",
        user_folder="${GEMINI_CLI_HOME:-~}/.gemini",
        user_files=("settings.json", "settings.json", "../.agents/skills"),
        mcp_file=".gemini/settings.json",
        hooks_file=".gemini/settings.json",
        events="SessionStart BeforeAgent BeforeTool AfterTool AfterAgent PreCompress SessionEnd",
        handler=lambda call: _in_either_shell(call, _SECONDS * 1000),
        longest_context=_UNLIMITED,
        hears="start prompt after_tool",
        names_subagents=False,
        denial=_geminis_denial,
    ),
    Client(
        "copilot",
        title="Copilot CLI",
        variables=("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"),
        signs=(".github/copilot-instructions.md", ".github/instructions", ".github/hooks"),
        programs=("copilot",),
        approval="asks you to trust the folder",
        user_folder="${COPILOT_HOME:-~/.copilot}",
        user_files=("hooks/hardwon.json", "mcp-config.json", "${COPILOT_HOME:-~/.agents}/skills"),
        hooks_file=".github/hooks/hardwon.json",
        also_runs=("claude",),
        awaits_start=False,
        events="sessionStart subagentStart userPromptSubmitted preToolUse postToolUse "
        "postToolUseFailure agentStop preCompact sessionEnd",
        grouped=False,
        handler=lambda call: {
            "type": "command",
            "bash": _sh_line(call),
            "powershell": _powershell_line(call),
            "timeoutSec": _SECONDS,
        },
        longest_context=_UNLIMITED,
        subagents_have_sessions=True,
        context=lambda _, text: {"additionalContext": text},
        denial=_flat_denial,
        shows_notices=False,
    ),
    Client(
        "cursor",
        title="Cursor",
        variables=("CURSOR_CONVERSATION_ID", "CURSOR_AGENT"),
        signs=(".cursor", ".cursorrules"),
        programs=("cursor", "cursor-agent"),
        approval="runs hooks only in a trusted workspace, and may ask you to enable the MCP server",
        user_folder="~/.cursor",
        user_files=("hooks.json", "mcp.json", "~/.agents/skills"),
        mcp_file=".cursor/mcp.json",
        mcp_states_type=True,
        hooks_file=".cursor/hooks.json",
        also_runs=("claude",),
        awaits_start=False,
        events="sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure "
        "stop preCompact sessionEnd",
        grouped=False,
        handler=lambda call: {
            "command": _sh_or_powershell_line(call, piped=True),
            "timeout": _SECONDS,
        },
        hears="start prompt before_tool after_tool tool_failed",
        context=lambda _, text: {"additional_context": text},
        denial=_cursors_denial,
        shows_notices=False,
    ),
    Client(
        "opencode",
        title="OpenCode",
        variables=("OPENCODE_SESSION_ID", "OPENCODE_SESSION_ID"),
        signs=(".opencode", "opencode.json", "opencode.jsonc"),
        programs=("opencode",),
        approval="",
        user_folder="${OPENCODE_CONFIG_DIR:-${XDG_CONFIG_HOME:-~/.config}/opencode}",
        user_files=("plugins/hardwon.js", "", "~/.agents/skills"),
        mcp_file="",  # version 1 rewrites the file that would name the server
        hooks_file=".opencode/plugins/hardwon.js",
        awaits_start=False,
        hears="start subagent prompt after_tool",
        subagents_have_sessions=True,
        context=lambda _, text: {"additionalContext": text},
        denial=_flat_denial,
        shows_notices=False,
    ),
)
CLIENTS = {client.name: client for client in _ROWS}

VS_CODE = object.__new__(Client)
"""VS Code's agent runs Copilot's hooks, but reads only answers that are shaped as Claude's are."""
vars(VS_CODE).update(vars(CLIENTS["copilot"]), context=_nested, denial=_nested_denial)


class Caller:
    """A coding agent, with its session id where it tells us one."""

    def __init__(self, agent: str, session: str = "") -> None:
        self.agent = agent
        self.session = session


def callers() -> list[Caller]:
    """Return the agents that run this process: more than one if an agent started another."""
    return [
        Caller(name, os.environ.get(client.session_variable, ""))
        for name, client in sorted(CLIENTS.items())
        if os.environ.get(client.session_variable) or os.environ.get(client.marker_variable)
    ]

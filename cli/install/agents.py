"""What each coding agent needs, and where it reads it from."""

from typing import Any

from attrs import frozen

from hardwon.cli.install.hooks import Hooks
from hardwon.cli.install.servers import JsonServer, TomlServer
from hardwon.cli.install.skill import Skill

_SECONDS = 30  # a session's start may have to build the index


@frozen
class Agent:
    title: str
    signs: tuple[str, ...]
    """Paths that show a repository to be used with it."""
    programs: tuple[str, ...]
    hooks: Hooks
    server: JsonServer | TomlServer
    skill: Skill
    approval: str
    """What it asks of the user before any of this runs."""

    @property
    def parts(self) -> tuple[Hooks | JsonServer | TomlServer | Skill, ...]:
        return self.hooks, self.server, self.skill


# Agents take a failing hook, or a missing program, as a reason to block the tool.
def _sh(call: str) -> str:
    return f"{call} 2>/dev/null || true"


def _claude(call: str) -> dict[str, Any]:
    return {"type": "command", "command": _sh(call), "timeout": _SECONDS}


def _codex(call: str) -> dict[str, Any]:
    return {
        "type": "command",
        "command": _sh(call),
        "commandWindows": f'cmd /c "{call} 2>nul & exit 0"',
        "timeout": 3 if call.endswith("SessionEnd") else _SECONDS,  # it allows no more there
    }


def _gemini(call: str) -> dict[str, Any]:
    return {"type": "command", "command": _sh(call), "timeout": _SECONDS * 1000}


def _copilot(call: str) -> dict[str, Any]:
    return {
        "type": "command",
        "bash": _sh(call),
        "powershell": f"try {{ {call} }} catch {{}}; exit 0",
        "timeoutSec": _SECONDS,
    }


def _cursor(call: str) -> dict[str, Any]:
    return {"command": _sh(call), "timeout": _SECONDS}


def _events(names: str, **matchers: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "") | matchers


_SHARED_SERVER = JsonServer(".mcp.json")
_SHARED_SKILL = Skill(".agents/skills/hardwon/SKILL.md")

AGENTS = {
    "claude": Agent(
        title="Claude Code",
        signs=(".claude", "CLAUDE.md"),
        programs=("claude",),
        hooks=Hooks(
            ".claude/settings.json",
            "claude",
            _events(
                "SessionStart SubagentStart UserPromptSubmit PreToolUse PostToolUseFailure "
                "Stop PreCompact SessionEnd",
                PreToolUse="Read|Edit|Write|MultiEdit|NotebookEdit|Bash",
                PostToolUseFailure="Bash",
            ),
            _claude,
        ),
        server=_SHARED_SERVER,
        skill=Skill(".claude/skills/hardwon/SKILL.md"),
        approval="asks you to trust the folder, and once to approve the hardwon MCP server",
    ),
    "codex": Agent(
        title="Codex",
        signs=(".codex",),
        programs=("codex",),
        hooks=Hooks(
            ".codex/hooks.json",
            "codex",
            _events(
                "SessionStart SubagentStart UserPromptSubmit PreToolUse PostToolUse "
                "Stop PreCompact SessionEnd",
                PreToolUse="Bash|apply_patch",
                PostToolUse="Bash",
            ),
            _codex,
        ),
        server=TomlServer(".codex/config.toml"),
        skill=_SHARED_SKILL,
        approval="runs no hook until you trust the project and approve each one in /hooks",
    ),
    "gemini": Agent(
        title="Gemini CLI",
        signs=(".gemini", "GEMINI.md"),
        programs=("gemini",),
        hooks=Hooks(
            ".gemini/settings.json",
            "gemini",
            _events(
                "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent PreCompress SessionEnd"
            ),
            _gemini,
        ),
        server=JsonServer(".gemini/settings.json"),
        skill=_SHARED_SKILL,
        approval="asks you to trust the folder, and warns once of the new hooks",
    ),
    "copilot": Agent(
        title="Copilot CLI",
        signs=(".github/copilot-instructions.md", ".github/instructions", ".github/hooks"),
        programs=("copilot",),
        hooks=Hooks(
            ".github/hooks/hardwon.json",
            "copilot",
            _events(
                "sessionStart subagentStart userPromptSubmitted preToolUse postToolUse "
                "postToolUseFailure agentStop preCompact sessionEnd"
            ),
            _copilot,
            grouped=False,
        ),
        server=_SHARED_SERVER,
        skill=_SHARED_SKILL,
        approval="asks you to trust the folder",
    ),
    "cursor": Agent(
        title="Cursor",
        signs=(".cursor", ".cursorrules"),
        programs=("cursor", "cursor-agent"),
        hooks=Hooks(
            ".cursor/hooks.json",
            "cursor",
            _events(
                "sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure "
                "stop preCompact sessionEnd"
            ),
            _cursor,
            grouped=False,
        ),
        server=JsonServer(".cursor/mcp.json", typed=True),
        skill=_SHARED_SKILL,
        approval="runs hooks only in a trusted workspace, and may ask you to enable the MCP server",
    ),
}

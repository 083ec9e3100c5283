"""What each agent calls things, and how it wants to be answered."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    Answer = dict[str, Any]

MOMENTS = {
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

ACTIONS = {
    "read": ("Read", "read_file", "view"),
    "edit": (
        *("Edit", "Write", "MultiEdit", "NotebookEdit", "Delete", "apply_patch"),
        *("replace", "write_file", "edit", "create"),
    ),
    "shell": ("Bash", "Shell", "run_shell_command", "bash", "powershell"),
}


def _nested(event: str, text: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _nested_denial(event: str, text: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": event, **_flat_denial(event, text)}}


def _flat_denial(_event: str, text: str) -> Answer:
    return {"permissionDecision": "deny", "permissionDecisionReason": text}


class Agent:
    """`hears` is the moments whose context reaches the model; nothing is spent at the others."""

    def __init__(
        self,
        name: str,
        *,
        context: Callable[[str, str], Answer],
        denial: Callable[[str, str], Answer],
        hears: str,
        config: str,
    ) -> None:
        self.name = name
        self.context = context
        self.denial = denial
        self.hears = hears.split()
        self.config = config


AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude",
            context=_nested,
            denial=_nested_denial,
            hears="start subagent prompt before_tool after_tool tool_failed",
            config=".claude/settings.json",
        ),
        Agent(
            "codex",
            context=_nested,
            denial=_nested_denial,
            hears="start subagent prompt before_tool after_tool",
            config=".codex/hooks.json",
        ),
        Agent(
            "gemini",
            context=_nested,
            denial=lambda _, text: {"decision": "deny", "reason": text},
            hears="start prompt after_tool",
            config=".gemini/settings.json",
        ),
        Agent(
            "copilot",
            context=lambda _, text: {"additionalContext": text},
            denial=_flat_denial,
            hears="start subagent prompt before_tool after_tool tool_failed",
            config=".github/hooks/hardwon.json",
        ),
        Agent(
            "cursor",
            context=lambda _, text: {"additional_context": text},
            denial=lambda _, text: {"permission": "deny", "agent_message": text},
            hears="start after_tool",
            config=".cursor/hooks.json",
        ),
    )
}


def calling_agent(named: str, payload: Mapping[str, Any], environment: Mapping[str, str]) -> Agent:
    """Who sent `payload`. Copilot and Cursor also run Claude's hooks, so that name is no proof."""
    if named in AGENTS and named != "claude":
        return AGENTS[named]
    if "cursor_version" in payload or "conversation_id" in payload:
        return AGENTS["cursor"]
    if "sessionId" in payload or ("timestamp" in payload and "COPILOT_CLI" in environment):
        return AGENTS["copilot"]
    if not named and "timestamp" in payload:
        return AGENTS["gemini"]
    return AGENTS["codex" if not named and "turn_id" in payload else "claude"]

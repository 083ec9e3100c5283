"""Which coding agent, if any, the environment shows to be running this process."""

from __future__ import annotations

import os

# agent: (the variable that holds its session id, a variable that only shows the agent)
# CLAUDECODE is no sign: editors set it in people's own terminals.
_SIGNS = {
    "claude": ("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"),
    "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    "copilot": ("COPILOT_AGENT_SESSION_ID", "COPILOT_CLI"),
    "cursor": ("CURSOR_CONVERSATION_ID", "CURSOR_AGENT"),
    "gemini": ("GEMINI_SESSION_ID", "GEMINI_CLI"),
}


class Caller:
    """A coding agent, with its session id where it tells us one."""

    def __init__(self, agent: str, session: str = "") -> None:
        self.agent = agent
        self.session = session


def from_environment() -> list[Caller]:
    """Usually none or one; more where an agent started another, which inherits its variables."""
    return [
        Caller(agent, os.environ.get(session, ""))
        for agent, (session, sign) in _SIGNS.items()
        if os.environ.get(session) or os.environ.get(sign)
    ]

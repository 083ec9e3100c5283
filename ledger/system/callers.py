"""Which coding agent, if any, the environment shows to be running this process."""

from __future__ import annotations

import os

from hardwon.ledger.system.clients import CLIENTS


class Caller:
    """A coding agent, with its session id where it tells us one."""

    def __init__(self, agent: str, session: str = "") -> None:
        self.agent = agent
        self.session = session


def from_environment() -> list[Caller]:
    """Usually none or one; more where an agent started another, which inherits its variables."""
    return [
        Caller(name, os.environ.get(client.session_variable, ""))
        for name, client in sorted(CLIENTS.items())
        if os.environ.get(client.session_variable) or os.environ.get(client.marker_variable)
    ]

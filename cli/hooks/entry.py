"""The hook's way in and out. It always exits 0, since a failing hook can block an agent."""

from __future__ import annotations

import json
import os
import sys
import time

from hardwon.cli.hooks.agents import AGENTS, calling_agent
from hardwon.cli.hooks.flow import Flow
from hardwon.cli.hooks.payload import Happening
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.errors import HardwonError, InputError
from hardwon.ledger.files import read_plain_file
from hardwon.ledger.reporter import Reporter
from hardwon.ledger.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.cli.hooks.agents import Agent, Answer

_LARGEST_PAYLOAD = 16 * 1024 * 1024
_PATIENCE = 2
_SECONDS_BETWEEN_BUILDS = 120


class _Silent(Reporter):
    def warn(self, message: str) -> None:
        """`doctor` finds these things for itself."""


def run(arguments: list[str]) -> None:
    """`arguments` is AGENT and EVENT, either of which the payload may make unnecessary."""
    if os.environ.get("HARDWON_DISABLE", "") not in ("", "0"):
        return
    words = [word for word in arguments if not word.startswith("-")]
    named = next((word for word in words if word in AGENTS), "")
    event = next((word for word in words if word not in AGENTS), "")
    folder = "."
    try:
        payload = _read_payload()
        happening = Happening(payload, event)
        folder, event = happening.cwd, happening.event
        if answer := _answer(named, calling_agent(named, payload, os.environ), happening):
            _say(answer)
    except (Exception, KeyboardInterrupt) as error:
        _log(folder, f"{named or 'an agent'}, {event[:40] or 'an event'}", error)


def _read_payload() -> dict[str, object]:
    try:
        payload = json.loads(sys.stdin.buffer.read(_LARGEST_PAYLOAD))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise InputError("the payload is not a JSON object of at most 16 MiB")
    return payload


def _answer(named: str, agent: Agent, happening: Happening) -> Answer | None:
    if not happening.moment:
        return None
    workspace = Workspace(happening.cwd, _Silent(), patience=_PATIENCE)
    if named not in ("", agent.name) and _has_its_own_hooks(workspace.repository, agent):
        return None
    flow = Flow(workspace, agent, happening)
    answer = flow.answer()
    if flow.server.index_wanted:
        _build_index_in_the_background(workspace.repository)
    return answer


def _say(answer: Answer) -> None:
    try:
        print(json.dumps(answer), flush=True)
    except OSError:
        sys.stdout.close()  # or Python flushes again as it ends, and exits with 120
        raise


def _has_its_own_hooks(repository: Repository, agent: Agent) -> bool:
    try:
        return b"hardwon hook" in read_plain_file(repository.path(agent.config), _LARGEST_PAYLOAD)
    except (OSError, ValueError, HardwonError):
        return False


def _build_index_in_the_background(repository: Repository) -> None:
    import subprocess

    marker = os.path.join(repository.local_state, "building")
    if os.path.exists(marker) and time.time() - os.path.getmtime(marker) < _SECONDS_BETWEEN_BUILDS:
        return
    open(marker, "wb").close()
    nowhere = subprocess.DEVNULL
    subprocess.Popen(
        # -P, or a module in the repository could stand in for one of Python's.
        [sys.executable, "-P", "-m", "hardwon.cli", "knowledge", "candidates", "--count"],
        cwd=repository.root,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
    )


def _log(folder: str, when: str, error: BaseException) -> None:
    from contextlib import suppress

    from hardwon.deriver.agents.failures import log_failure

    # Another exception's message could quote a prompt or a command's output, which are never kept.
    cause = error.strerror if isinstance(error, OSError) else type(error).__name__
    with suppress(Exception):
        cause = error.message if isinstance(error, HardwonError) else cause
        log_failure(Repository.find(folder), f"{when}: {cause}")

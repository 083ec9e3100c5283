"""The hook's way in and out. It always exits 0, since a failing hook can block an agent."""

from __future__ import annotations

import json
import os
import sys

from hardwon.cli.hooks.agents import AGENTS, calling_agent
from hardwon.cli.hooks.deadline import MissedDeadlineError, run_within_deadline
from hardwon.cli.hooks.flow import Flow
from hardwon.cli.hooks.payload import Happening
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.files import read_plain_file
from hardwon.ledger.system.reporter import Reporter
from hardwon.ledger.system.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.cli.hooks.agents import Agent, Answer

_LARGEST_PAYLOAD = 16 * 1024 * 1024
_CHUNK = 256 * 1024
_NO_SETTINGS = (
    "hardwon: its settings cannot be read, so no lessons are served and guards were not checked. "
    "See: hardwon doctor"
)


class _Silent(Reporter):
    def warn(self, message: str) -> None:
        """`doctor` finds these things for itself."""


def run(arguments: list[str]) -> None:
    """`arguments` is AGENT and EVENT, either of which the payload may make unnecessary."""
    if os.environ.get("HARDWON_DISABLE", "") not in ("", "0"):
        return
    _Call([word for word in arguments if not word.startswith("-")]).run()


class _Call:
    """One run of the hook, with as much as it has learnt so far."""

    def __init__(self, words: list[str]) -> None:
        self._named = next((word for word in words if word in AGENTS), "")
        self._event = next((word for word in words if word not in AGENTS), "")
        self._folder = "."
        self._flow: Flow | None = None
        self._answer_without_flow: Answer | None = None

    def run(self) -> None:
        error = self._attempt(lambda: run_within_deadline(self._work))
        if (flow := self._flow) is None:
            self._answer(self._answer_without_flow)
            return
        if error:
            self._attempt(flow.cut_short)
        self._answer(flow.answer())
        self._attempt(lambda: flow.hand_over(late=isinstance(error, MissedDeadlineError)))

    def _work(self) -> None:
        payload = _read_payload()
        happening = Happening(payload, self._event)
        self._folder, self._event = happening.cwd, happening.event
        if not happening.moment:
            return
        agent = calling_agent(self._named, payload, os.environ)
        repository = Repository.find(happening.cwd)
        if self._named not in ("", agent.name) and _has_its_own_hooks(repository, agent):
            return
        try:
            workspace = Workspace(happening.cwd, _Silent(), hurried=True)
        except (HardwonError, OSError):
            matters = happening.moment == "start" or happening.action == "edit"
            if matters and happening.moment in agent.hears:
                self._answer_without_flow = agent.context(happening.event, _NO_SETTINGS)
            raise
        self._flow = Flow(workspace, agent, happening)
        self._flow.run()

    def _answer(self, answer: Answer | None) -> None:
        if answer:
            self._attempt(lambda: _say(answer))

    def _attempt(self, step: Callable[[], None]) -> BaseException | None:
        try:
            step()
        except (Exception, KeyboardInterrupt) as error:
            when = f"{self._named or 'an agent'}, {self._event[:40] or 'an event'}"
            _log(self._folder, when, error)
            return error
        return None


def _read_payload() -> dict[str, object]:
    """As soon as it is whole, since a client may leave stdin open."""
    # Unbuffered: Python cannot end while a thread waits inside a buffer.
    stdin = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    data = bytearray()
    while chunk := stdin.read(min(_CHUNK, _LARGEST_PAYLOAD - len(data))):
        data += chunk
        if chunk.rstrip().endswith(b"}") and (payload := _parsed(data)) is not None:
            return payload
    if (payload := _parsed(data)) is None:
        raise InputError("the payload is not a JSON object of at most 16 MiB")
    return payload


def _parsed(data: bytearray) -> dict[str, object] | None:
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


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


def _log(folder: str, when: str, error: BaseException) -> None:
    from contextlib import suppress

    from hardwon.deriver.agents.failures import cause_of, log_failure

    with suppress(Exception):
        log_failure(Repository.find(folder), f"{when}: {cause_of(error)}")

"""Work that a hook cannot wait for, done by a process that outlives it."""

from __future__ import annotations

import os
import sys
import time

from hardwon.ledger.system.locks import is_held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

    from hardwon.ledger.system.repository import Repository

_SECONDS_BETWEEN_FAILURES = 60
_OWN_HIDDEN_CONSOLE = 0x08000000
"""CREATE_NO_WINDOW. Windows has no sessions: there, a shared console's Ctrl-C would end it."""


class Build:
    """The making of a cache, `index` or `renames`. Its process holds a lock while it lives."""

    def __init__(self, repository: Repository, name: str) -> None:
        self._repository = repository
        self.name = name
        self.lock_path = os.path.join(repository.local_state, f"{name}.lock")
        self.attempts_path = os.path.join(repository.local_state, f"{name}.attempts")
        """A line for each attempt since the last that worked, with its error if it could say."""

    def start(self) -> Popen[bytes] | None:
        """Unless it is running, or keeps failing and has only just done so again."""
        if self.is_running():
            return None
        if len(self.failures()) > 1:
            age = time.time() - os.path.getmtime(self.attempts_path)
            if 0 <= age < _SECONDS_BETWEEN_FAILURES:
                return None
        return hand_over(self._repository, self.name)

    def is_running(self) -> bool:
        return is_held(self.lock_path)

    def failures(self) -> list[str]:
        try:
            with open(self.attempts_path, encoding="utf-8", errors="replace") as file:
                attempts = file.read().splitlines()[1:]
        except FileNotFoundError:
            return []
        return attempts[:-1] if self.is_running() else attempts


def hand_over(repository: Repository, *job: str) -> Popen[bytes]:
    """Start one of `jobs`."""
    import subprocess

    nowhere = subprocess.DEVNULL
    return subprocess.Popen(
        # -P, or a module in the repository could stand in for one of Python's.
        [sys.executable, "-P", "-m", "hardwon.deriver.agents.jobs", *job],
        cwd=repository.root,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
        creationflags=_OWN_HIDDEN_CONSOLE if sys.platform == "win32" else 0,
    )

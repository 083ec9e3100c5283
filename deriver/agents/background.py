"""Work that a hook cannot wait for, done by a process that outlives it."""

from __future__ import annotations

import gc
import os
import sys
import time

from hardwon.deriver.agents.failures import cause_of, log_failure
from hardwon.deriver.agents.session import AgentSession
from hardwon.deriver.recall import moves
from hardwon.deriver.store import access
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.locks import Lock, is_held
from hardwon.ledger.system.user_setup import FLAG, Guest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from subprocess import Popen

    from hardwon.ledger.system.repository import Repository

_SECONDS_BETWEEN_FAILURES = 60
_SECONDS_FOR_RENAMES = 600
_SECONDS_FOR_DOUBTS = 120
_SECONDS_IN_A_DAY = 24 * 3600
_LOCK_PATIENCE = 0.2
"""A hook that asks whether a build is running holds its lock for a moment."""
_OWN_HIDDEN_CONSOLE = 0x08000000
"""CREATE_NO_WINDOW. Windows has no sessions: there, a shared console's Ctrl-C would end it."""


class Build:
    """The making of one of the caches in `BUILDS`. Its process holds a lock while it lives."""

    def __init__(self, repository: Repository, name: str) -> None:
        self._repository = repository
        self.name = name
        self._lock_path = os.path.join(repository.local_state, f"{name}.lock")
        self.attempts_path = os.path.join(repository.local_state, f"{name}.attempts")
        """A line for each attempt since the last that worked, with its error if it could say."""

    def start(self) -> Popen[bytes] | None:
        """Start the build, unless it is running, or keeps failing and has just done so again."""
        if self.is_running():
            return None
        if len(self.failures()) > 1:
            age = time.time() - os.path.getmtime(self.attempts_path)
            # No hook waits for the doubts, and a repository too large for them stays so.
            pause = _SECONDS_IN_A_DAY if self.name == "doubts" else _SECONDS_BETWEEN_FAILURES
            if 0 <= age < pause:
                return None
        return hand_over(self._repository, self.name)

    def run(self, workspace: Workspace) -> None:
        """Make the cache in this process, unless another is at it."""
        lock = Lock(self._lock_path, _LOCK_PATIENCE)
        try:
            lock.acquire()
        except HardwonError:
            return
        try:
            with open(self.attempts_path, "a", encoding="utf-8", errors="replace") as attempts:
                # Written first, so that a build that is killed leaves a trace too.
                print(f"\n{clock.stamp()}", end="", file=attempts, flush=True)
                try:
                    BUILDS[self.name](workspace)
                except Exception as error:
                    attempts.write(f": {cause_of(error)}")
                    return
            files.remove(self.attempts_path)
        finally:
            lock.release()

    def is_running(self) -> bool:
        return is_held(self._lock_path)

    def failures(self) -> list[str]:
        attempts = files.text_of(self.attempts_path).splitlines()[1:]
        return attempts[:-1] if attempts and self.is_running() else attempts


def finish(session: AgentSession, step: str) -> None:
    """Have another process take one of a session's steps, which can all be killed and run again."""
    hand_over(session.workspace.repository, step, session.agent, session.name)


def hand_over(repository: Repository, *job: str) -> Popen[bytes]:
    """Start a process that calls `main` with `job`."""
    import subprocess

    nowhere = subprocess.DEVNULL
    job += (FLAG,) * isinstance(repository, Guest)
    return subprocess.Popen(
        # -P, or a module in the repository could stand in for one of Python's.
        [sys.executable, "-P", "-m", "hardwon.deriver.agents.background", *job],
        cwd=repository.root,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
        creationflags=_OWN_HIDDEN_CONSOLE if sys.platform == "win32" else 0,
    )


def _index(workspace: Workspace) -> None:
    access.ask(workspace, lambda _: None, report=False)
    if not access.ask_quickly(workspace, lambda _: True, otherwise=lambda: False):
        raise HardwonError("the index is locked, or cannot be written")


def _renames(workspace: Workspace) -> None:
    moves.scan(workspace.repository, _SECONDS_FOR_RENAMES)


def _doubts(workspace: Workspace) -> None:
    from hardwon.deriver.store import lookup
    from hardwon.deriver.verification.drift import drifts

    drifts(workspace, access.ask(workspace, lambda db: lookup.records(db, "lesson"), report=False))


BUILDS: dict[str, Callable[[Workspace], None]] = {
    "index": _index,
    "renames": _renames,
    "doubts": _doubts,
}
_STEPS = {"recover": AgentSession.recover, "derive": AgentSession.derive, "end": AgentSession.end}


def main(job: str, *caller: str) -> None:
    workspace = Workspace(".", for_user=FLAG in caller)
    try:
        if job in BUILDS:
            Build(workspace.repository, job).run(workspace)
        else:
            _STEPS[job](AgentSession(workspace, *caller[:2]))
    except Exception as error:
        log_failure(workspace.repository, f"{job}, in the background: {cause_of(error)}")


if __name__ == "__main__":
    gc.disable()  # records hold no cycles
    if sys.argv[1] == "doubts":  # nobody asked for it, so it must not run on in a huge repository
        import faulthandler

        faulthandler.dump_traceback_later(_SECONDS_FOR_DOUBTS, exit=True)
        if sys.platform != "win32":
            os.nice(10)
    main(*sys.argv[1:])

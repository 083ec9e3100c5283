"""The process that `background` starts: it makes a cache, or finishes a session's step."""

import gc
import sys
from collections.abc import Callable

from hardwon.deriver.agents.background import Build
from hardwon.deriver.agents.failures import cause_of, log_failure
from hardwon.deriver.agents.session import AgentSession
from hardwon.deriver.recall import moves
from hardwon.deriver.store import access
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.locks import Lock

_SECONDS_FOR_RENAMES = 600
_LOCK_PATIENCE = 0.2
"""A hook that asks whether a build is running holds its lock for a moment."""


def _index(workspace: Workspace) -> None:
    access.ask(workspace, lambda _: None, report=False)
    try:
        access.ask_quickly(workspace, lambda _: None)
    except access.NotReadyError:
        raise HardwonError("the index is locked, or cannot be written") from None


def _renames(workspace: Workspace) -> None:
    moves.scan(workspace.repository, _SECONDS_FOR_RENAMES)


BUILDS: dict[str, Callable[[Workspace], None]] = {"index": _index, "renames": _renames}
_STEPS = {"recover": AgentSession.recover, "derive": AgentSession.derive, "end": AgentSession.end}


def build(workspace: Workspace, name: str) -> None:
    job = Build(workspace.repository, name)
    lock = Lock(job.lock_path, _LOCK_PATIENCE)
    try:
        lock.acquire()
    except HardwonError:
        return  # another process is at it
    try:
        with open(job.attempts_path, "a", encoding="utf-8", errors="replace") as attempts:
            # Written first, so that a build that is killed leaves a trace too.
            print(f"\n{clock.stamp()}", end="", file=attempts, flush=True)
            try:
                BUILDS[name](workspace)
            except Exception as error:
                attempts.write(f": {cause_of(error)}")
                return
        files.remove(job.attempts_path)
    finally:
        lock.release()


def main(job: str, *caller: str) -> None:
    workspace = Workspace(".")
    try:
        if job in BUILDS:
            build(workspace, job)
        else:
            _STEPS[job](AgentSession(workspace, *caller))
    except Exception as error:
        log_failure(workspace.repository, f"{job}, in the background: {cause_of(error)}")


if __name__ == "__main__":
    gc.disable()  # records hold no cycles
    main(*sys.argv[1:])

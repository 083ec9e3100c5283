"""The episode behind one agent session: opened on first sight, and continued after its end."""

from __future__ import annotations

import os
import time
from zlib import crc32

from hardwon.ledger.event_names import (
    ANSWERED,
    DECIDED,
    DERIVED,
    OBSERVED,
    RESUMED,
    STARTED,
    TRAPPED,
)
from hardwon.ledger.system import files
from hardwon.ledger.system.clients import Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog, Line

_NOTES = (OBSERVED, DECIDED, ANSWERED)


class AgentSession:
    def __init__(self, workspace: Workspace, agent: str, session: str) -> None:
        self.workspace = workspace
        self.agent, self.name = agent, session or agent
        workspace.callers = [Caller(self.agent, self.name)]

    def log(self) -> EpisodeLog:
        """Return the session's episode, opening it if need be: some clients send no start."""
        log = self.bound()
        if log and log.is_open():
            return log
        ledger = self.workspace.ledger
        with ledger.lock("start"):  # an agent runs hooks in parallel
            log = self.bound()
            if log is None:
                log = self._left_unbound() or self._begin()
                ledger.bind(self.name, log.episode)
                return log
            with log.lock:
                if not log.is_open():
                    ledger.mark_open(log.episode)
                    log.append([{"event": RESUMED}])
            return log

    def append(self, events: list[Line]) -> None:
        log = self.log()
        with log.lock:
            log.append(events)

    def adopt(self, session: str) -> None:
        """Have what is done under a subagent's own session id land in this episode."""
        self.workspace.ledger.bind(session, self.log().episode)

    def recover(self) -> None:
        """End the episodes that earlier sessions abandoned."""
        from hardwon.deriver.episodes.boundaries import recover

        with self.workspace.ledger.lock("start"):
            recover(self.workspace)

    def derive(self) -> int:
        """Write the candidates of what was observed so far, and say how many files that made."""
        log = self.bound()
        if log is None or not _has_underived_notes(log):
            return 0
        from hardwon.deriver.episodes.rederivation import derive_now

        return derive_now(self.workspace, log.episode, dry_run=False).written

    def end(self) -> None:
        if log := self.bound():
            from hardwon.deriver.episodes.boundaries import end

            end(self.workspace, log)
        for path in self._memos(""):
            files.remove(path)

    def subagent(self, action: str, moment: str) -> str:
        """Name the subagent at work, for a client that only shows a delegating call's two ends."""
        working = self._memos(f"-{_mark('')}-delegated-")
        if action == "delegate" and moment == "before_tool":
            Memo(self, "", f"delegated-{time.time_ns()}").set()
        elif action == "delegate" or moment in ("start", "prompt"):
            # A call that was cancelled has no end, so the next prompt ends them all.
            for path in working[:1] if action else working:
                files.remove(path)
        elif working:
            return f"subagent-{working[-1].rpartition('-')[2]}"
        return ""

    def bound(self) -> EpisodeLog | None:
        """Return the session's episode, open or not, if it has one yet."""
        return self.workspace.ledger.bound_to(self.name)

    def _memos(self, start: str) -> list[str]:
        folder, start = _memo_folder(self), _mark(self.name) + start
        return sorted(
            os.path.join(folder, n) for n in files.names_in(folder) if n.startswith(start)
        )

    def _left_unbound(self) -> EpisodeLog | None:
        """Find the episode of a hook that died between beginning and binding it."""
        from hardwon.deriver.episodes.current import open_here

        for log, start in open_here(self.workspace):
            if start.get("session") == self.name:
                return log
        return None

    def _begin(self) -> EpisodeLog:
        repository = self.workspace.repository
        started = {
            "event": STARTED,
            "origin": "agent",
            "mode": "agent",
            "worktree": repository.root,
            "worktree_id": repository.worktree_id(),
            "agent": self.agent,
            "session": self.name,
        }
        return self.workspace.ledger.begin([started])


class Memo:
    """A fact about one reader, for its later hooks. It is a file, since that needs no lock."""

    def __init__(self, session: AgentSession, reader: str, fact: str) -> None:
        name = f"{_mark(session.name)}-{_mark(reader)}-{fact}"
        self._path = os.path.join(_memo_folder(session), name)

    def __bool__(self) -> bool:
        return os.path.exists(self._path)

    def set(self) -> None:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        open(self._path, "wb").close()

    def time(self) -> float:
        """Return the time that it was last given, or 0 if it is not set."""
        return _time_of(self._path)

    def latest_time(self) -> float:
        """Return the latest time of the facts whose names start as this one's does, or 0."""
        folder, start = os.path.split(self._path)
        names = (name for name in files.names_in(folder) if name.startswith(start))
        return max((_time_of(os.path.join(folder, name)) for name in names), default=0.0)

    def set_time(self, seconds: float) -> None:
        """Keep a time in the file's date, which takes no room on a full disk."""
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        unseen = f"{self._path}.{os.getpid()}"  # so that no other hook reads today's date from it
        open(unseen, "wb").close()
        os.utime(unseen, (seconds, seconds))
        os.replace(unseen, self._path)

    def clear(self) -> None:
        if self:
            files.remove(self._path)


def has_notes(log: EpisodeLog) -> bool:
    return any(next(log.newest_first(name), None) for name in _NOTES)


def _has_underived_notes(log: EpisodeLog) -> bool:
    for line in log.newest_first():
        if line["event"] in (*_NOTES, TRAPPED, DERIVED):
            return bool(line["event"] != DERIVED)
    return False


def _time_of(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except (FileNotFoundError, NotADirectoryError):
        return 0.0


def _memo_folder(session: AgentSession) -> str:
    return os.path.join(session.workspace.host.local_state, "memos")


def _mark(name: str) -> str:
    return f"{crc32(ascii(name).encode()):08x}"

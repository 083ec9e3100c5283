"""The episode behind one agent session: opened on first sight, and continued after its end."""

from __future__ import annotations

from hardwon.deriver.agents.outbox import Memo, clear_memos
from hardwon.ledger.event_names import (
    ANSWERED,
    DECIDED,
    DERIVED,
    OBSERVED,
    RESUMED,
    STARTED,
    TRAPPED,
)
from hardwon.ledger.system.callers import Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog

_NOTES = (OBSERVED, DECIDED, ANSWERED)


class AgentSession:
    def __init__(self, workspace: Workspace, agent: str, session: str) -> None:
        self.workspace = workspace
        self._caller = Caller(agent, session or agent)
        self.name = self._caller.session
        workspace.callers = [self._caller]
        self._step = ""
        """The last step begun that may take long. Each can be killed, and run again."""

    def log(self) -> EpisodeLog:
        """The session's open episode. Any event may be the first: some hosts send no start."""
        log = self.bound()
        if log and log.is_open():
            return log
        ledger = self.workspace.ledger
        with ledger.lock("start"):  # an agent runs hooks in parallel
            log = self.bound()
            if log is None:
                log = self._left_unbound() or self._begin()
                ledger.bind(self._caller.session, log.episode)
                return log
            with log.lock:
                if not log.is_open():
                    ledger.mark_open(log.episode)
                    log.append([{"event": RESUMED}])
            return log

    def start(self) -> None:
        self.recover()
        self._step = ""
        self.log()

    def adopt(self, session: str) -> None:
        """Have what is done under a subagent's own session id land in this episode."""
        self.workspace.ledger.bind(session, self.log().episode)

    def recover(self) -> None:
        self._step = "recover"
        from hardwon.deriver.episodes.boundaries import recover

        with self.workspace.ledger.lock("start"):
            recover(self.workspace)

    def derive(self) -> int:
        """Write the candidates of what was observed so far, and say how many files that made."""
        self._step = "derive"
        log = self.bound()
        if log is None or not _has_underived_notes(log):
            return 0
        from hardwon.deriver.episodes.rederivation import derive_now

        return derive_now(self.workspace, log.episode, dry_run=False).written

    def end(self) -> None:
        self._step = "end"
        if log := self.bound():
            from hardwon.deriver.episodes.boundaries import end

            end(self.workspace, log)
        clear_memos(self.workspace.repository, self._caller.session)

    def hand_over(self) -> None:
        """Have another process finish the step that this one has no more time for."""
        if self._step:
            from hardwon.deriver.agents.background import hand_over

            caller = self._caller
            hand_over(self.workspace.repository, self._step, caller.agent, caller.session)

    def memo(self, reader: str, fact: str) -> Memo:
        return Memo(self.workspace.repository, self._caller.session, reader, fact)

    def bound(self) -> EpisodeLog | None:
        """The session's episode, open or not, if it has one yet."""
        return self.workspace.ledger.bound_to(self._caller.session)

    def _left_unbound(self) -> EpisodeLog | None:
        """The episode of a hook that failed, or was killed, between beginning and binding it."""
        from hardwon.deriver.episodes.current import open_here

        for log, start in open_here(self.workspace):
            if start.get("session") == self._caller.session:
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
            "agent": self._caller.agent,
            "session": self._caller.session,
        }
        return self.workspace.ledger.begin([started])[0]


def has_notes(log: EpisodeLog) -> bool:
    return any(next(log.newest_first(name), None) for name in _NOTES)


def _has_underived_notes(log: EpisodeLog) -> bool:
    for line in log.newest_first():
        if line["event"] in (*_NOTES, TRAPPED, DERIVED):
            return bool(line["event"] != DERIVED)
    return False

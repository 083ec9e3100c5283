"""Watching an agent's shell commands: learning traps from them, and warning of known ones."""

from __future__ import annotations

from hardwon.deriver.model.traps.learning import Outcome
from hardwon.deriver.store.trap_file import change_traps, read_traps, session_mark
from hardwon.ledger.system import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.agents.serving import LessonFeed
    from hardwon.deriver.agents.session import AgentSession
    from hardwon.deriver.model.shell import Run
    from hardwon.deriver.model.traps.learning import Traps
    from hardwon.deriver.model.traps.trap import Trap


class TrapWatch:
    def __init__(self, session: AgentSession, feed: LessonFeed) -> None:
        self._session, self._feed = session, feed
        self._workspace = session.workspace

    def before(self, line: str, runs: list[Run]) -> None:
        known, outcome = read_traps(self._workspace).known.values(), self._outcome(line, runs)
        self._warn([trap for trap in known if trap.fix and outcome.springs(trap)])

    def after(self, line: str, runs: list[Run], output: str, failed: bool) -> None:
        workspace = self._workspace
        if not workspace.settings.learn_from_commands:
            return
        outcome = self._outcome(line, runs, output, failed)
        if read_traps(workspace).could_learn_from(outcome):
            sprung = change_traps(workspace, lambda traps: traps.learn(outcome, self._is_own))
            self._warn([trap for trap in sprung if trap.fix])
            self.propose(only_with_a_fix=True)

    def propose(self, *, only_with_a_fix: bool = False) -> None:
        """One without a fix waits for the end of the turn, since its fix may still come."""
        from hardwon.deriver.episodes.traps import due, notes_for
        from hardwon.deriver.store.access import NotReadyError

        def ready(traps: Traps) -> list[Trap]:
            return [trap for trap in due(traps) if trap.fix or not only_with_a_fix]

        def propose(traps: Traps) -> None:
            notes = self._feed.finder.ask(lambda db: notes_for(self._workspace, db, ready(traps)))
            if notes:
                log = self._session.log()
                with log.lock:
                    log.append(notes)
            for trap in ready(traps):
                trap.proposed = True

        try:
            if ready(read_traps(self._workspace)):
                change_traps(self._workspace, propose)
        except NotReadyError:
            return  # they stay due

    def _outcome(
        self, line: str, runs: list[Run], output: str = "", failed: bool = False
    ) -> Outcome:
        mark, day = session_mark(self._session.name), clock.stamp()[:10]
        return Outcome(mark, day, line, runs, output, failed, self._place_of)

    def _place_of(self, folder: str) -> int:
        from hardwon.deriver.store.own_programs import place_of

        repository = self._workspace.repository
        return place_of(repository, repository.cwd, folder)

    def _warn(self, traps: list[Trap]) -> None:
        if repeated := [trap for trap in traps if trap.is_repeated]:
            self._feed.traps(repeated)

    def _is_own(self, program: str) -> bool:
        from hardwon.deriver.store.own_programs import is_own_program

        return is_own_program(self._workspace.repository, program)

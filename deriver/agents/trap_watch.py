"""Watching an agent's shell commands: learning traps from them, and warning of known ones."""

from __future__ import annotations

from hardwon.deriver.model.traps.learning import Outcome
from hardwon.deriver.store.trap_file import (
    change_traps,
    is_rejected,
    notes_for,
    read_traps,
    session_mark,
)
from hardwon.ledger.event_names import WARNED
from hardwon.ledger.system import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.shell import Run
    from hardwon.deriver.model.traps.learning import Traps
    from hardwon.deriver.model.traps.trap import Trap


def warn(hook: Hook, runs: list[Run]) -> None:
    """Give the fix for a known mistake that a command is about to repeat."""
    known, outcome = read_traps(hook.workspace).known.values(), _outcome(hook, runs)
    _tell_fixes(hook, [trap for trap in known if trap.fix and outcome.springs(trap)])


def learn(hook: Hook, runs: list[Run]) -> list[Trap]:
    """Learn a mistake or a fix from a command that has ended, and return the traps it fell into."""
    workspace, outcome = hook.workspace, _outcome(hook, runs)
    if workspace.settings.learn_from_commands and read_traps(workspace).could_learn_from(outcome):
        from hardwon.deriver.agents.own_programs import is_own_program

        def is_own(program: str) -> bool:
            return is_own_program(workspace.repository, program)

        sprung = change_traps(workspace, lambda traps: traps.learn(outcome, is_own))
        _tell_fixes(hook, [trap for trap in sprung if trap.fix])
        propose(hook, only_with_a_fix=True)  # another's fix may still come before the turn ends
        return sprung
    return []


def propose(hook: Hook, *, only_with_a_fix: bool = False) -> None:
    """Record the traps that are due for review as notes in the session's episode."""

    def ready(traps: Traps) -> list[Trap]:
        return [trap for trap in traps.due() if trap.fix or not only_with_a_fix]

    def record(traps: Traps) -> None:
        notes = hook.finder.ask(
            lambda db: notes_for(hook.workspace, db, ready(traps)), lambda: None
        )
        if notes is None:
            return  # they stay due until the index is ready
        if notes:
            hook.session.append(notes)
        for trap in ready(traps):
            trap.proposed = True

    if not hook.workspace.is_guest and ready(read_traps(hook.workspace)):
        change_traps(hook.workspace, record)


def _outcome(hook: Hook, runs: list[Run]) -> Outcome:
    activity, repository = hook.activity, hook.workspace.repository

    def place_of(folder: str) -> int:
        from hardwon.deriver.agents.own_programs import place_of

        return place_of(repository, repository.cwd, folder)

    mark, day, output = session_mark(hook.session.name), clock.stamp()[:10], activity.output or ""
    return Outcome(mark, day, activity.command, runs, output, activity.failed, place_of)


def _tell_fixes(hook: Hook, sprung: list[Trap]) -> None:
    """Give the fixes for the mistakes that have been made before, once to each reader."""
    traps = [trap for trap in sprung if trap.is_repeated]
    if not (traps and hook.is_heard):
        return
    from hardwon.deriver.recall.framing import framed_traps

    if any(trap.scope == "repository" for trap in traps):
        # Without the index, a trap may have been rejected, so none is told.
        traps = hook.finder.ask(lambda db: [t for t in traps if not is_rejected(db, t)], list)
        if not traps:
            return
    log = hook.session.log()
    with log.lock:
        earlier = (e for e in log.newest_first(WARNED) if e.get("reader") == hook.reader)
        told = [event.get("trigger") for event in earlier]
        for trap in (each for each in traps if each.trigger not in told):
            event = {"event": WARNED, "trigger": trap.trigger, "reader": hook.reader}
            hook.tell(log, event, framed_traps([trap]))

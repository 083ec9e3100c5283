"""The one reminder to record, which an episode gets for failures that nothing recorded explains."""

from __future__ import annotations

from hardwon.deriver.agents.session import has_notes
from hardwon.deriver.model.traps.names import main_command
from hardwon.deriver.recall.task import choose_for_command, choose_for_error
from hardwon.ledger.event_names import FAILED, REMINDED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.shell import Runs

_HOW = (
    'it can be kept with: hardwon knowledge observe --kind workaround --subject {} "what to know"'
)
_IN_GENERAL = (
    "Several commands have failed in this session, and nothing is recorded. If one taught "
    f"something that would help next time, {_HOW.format('PATH')}"
)
_ON_ONE = (
    "`{0}` failed {1} times and then worked, and nothing is recorded. If what mended it would "
    "help next time, " + _HOW.format("'command:{0}'")
)


def remind(hook: Hook, runs: Runs) -> None:
    """Count a command that failed, and remind the agent to record once enough of them have."""
    if not hook.is_heard or hook.workspace.is_guest:
        return
    settings, line, failed = hook.workspace.settings, hook.activity.command, hook.activity.failed
    log = hook.session.log() if failed else hook.session.bound()
    if not log or not (several := settings.reminder_failures):
        return
    if not (failed or next(log.newest_first(FAILED), None)):
        return
    name = main_command(line, runs) if settings.learn_from_commands else ""
    if not (failed or name) or (failed and _is_explained(hook, runs)):
        return
    with log.lock:
        earlier = list(log.newest_first("command."))
        if any(event["event"] == REMINDED for event in earlier) or has_notes(log):
            return
        names = [str(event.get("command", "")) for event in earlier if event["event"] == FAILED]
        if not failed:
            if names.count(name) >= several:
                hook.tell(log, {"event": REMINDED}, _ON_ONE.format(name, names.count(name)))
            return
        from hardwon.deriver.model.traps.mistakes import is_storable

        names.append(name := name if is_storable(name.split(" ")) else "")
        # While one command keeps failing, it is worth waiting a little to see it work.
        is_struggling = any(each and names.count(each) > 1 for each in names)
        if len(names) >= several * (3 if is_struggling else 1):
            hook.tell(log, {"event": REMINDED}, _IN_GENERAL)
        else:
            log.append([{"event": FAILED} | ({"command": name} if name else {})])


def _is_explained(hook: Hook, runs: Runs) -> bool:
    """Return whether a lesson, shown or not, is on the failed command or matches its output."""
    workspace, error = hook.workspace, hook.activity.error

    def has_lesson(db: sqlite3.Connection) -> bool:
        on_command = choose_for_command(workspace, db, runs, set)
        return bool(on_command.lessons or choose_for_error(workspace, db, error, ()).lessons)

    return bool(hook.finder.ask(has_lesson, lambda: None))

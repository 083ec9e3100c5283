"""Which hook answers when both a user and a repository have them: the repository's, if it runs.

Its file does not show that. It may be unapproved, or be there only to silence the user's guards.
"""

from __future__ import annotations

from contextlib import suppress

from hardwon.deriver.agents import serving
from hardwon.deriver.agents.session import Memo
from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.user_setup import has_hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.agents.hook import Hook

_RUNNING = "repository-hooks"


def announce(hook: Hook) -> None:
    """Note that the repository's hooks run in this session."""
    if not (running := Memo(hook.session, "", _RUNNING)):
        with suppress(OSError):  # both hooks answer then
            running.set()


def gives_way(hook: Hook) -> bool:
    """Say whether a user's hook should leave this event to the repository's."""
    if Memo(hook.session, "", _RUNNING):
        return True
    name, moment, root = hook.client.name, hook.activity.moment, hook.workspace.host.root
    if not any(has_hooks(CLIENTS[each], root) for each in (name, *hook.client.also_runs)):
        return False
    if not hook.client.approval:  # then they always run
        return True
    # At a session's first event the two run together, so this one waits to see. A guard cannot.
    waited = Memo(hook.session, "", "waited")
    if moment != "start" and (waited or moment == "before_tool"):
        return False
    if moment != "end":
        waited.set()
        serving.owe_brief(hook)
    return True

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
    client, moment, root = hook.client, hook.activity.moment, hook.workspace.host.root
    # At a session's opening the two run together, so this one waits to see whether the other does.
    waited = Memo(hook.session, "", "waited")
    is_opening = moment == "start" or (moment == "prompt" and not (client.awaits_start or waited))
    names = (client.name, *client.also_runs)
    if not (is_opening and any(has_hooks(CLIENTS[name], root) for name in names)):
        return False
    if moment == "prompt":
        waited.set()
    serving.owe_brief(hook)
    return True

"""Listing and forgetting a clone's traps."""

from attrs import frozen

from hardwon.deriver.store.access import ask
from hardwon.deriver.store.trap_file import change_traps, current_traps
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input import bar
from hardwon.ledger.system import clock
from hardwon.ledger.system.errors import HardwonError


@frozen(kw_only=True)
class KnownTrap:
    """A usage error seen in `episodes` episodes. `scope` is `machine` or `repository`."""

    trigger: str
    fix: str | None
    episodes: int
    scope: str


def known_traps(workspace: Workspace) -> list[KnownTrap]:
    return [
        KnownTrap(trigger=t.trigger, fix=t.fix or None, episodes=len(t.sessions), scope=t.scope)
        for t in ask(workspace, lambda db: current_traps(workspace, db))
    ]


def forget_trap(workspace: Workspace, typed: str) -> None:
    trigger = " ".join(typed.strip().strip("`").removeprefix("command:").split())
    if not change_traps(workspace, lambda traps: traps.forget(trigger, clock.stamp()[:10])):
        bar.require_clean({"the trigger": trigger})
        raise HardwonError(
            f"no trap has the trigger {trigger[:80]!r}",
            "give it in quotes, as `hardwon knowledge traps` lists it",
        )

"""Keeping an agent from reviewing its own work by accident. The real gate is the pull request."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hardwon.deriver.episodes.current import open_here
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError


def require_reviewer(workspace: Workspace) -> None:
    """Refuse the caller if the environment shows an agent whose hooks opened an episode."""
    if workspace.is_personal:
        require_person(workspace, "review in the personal store")
    if workspace.settings.agents_may_review or not workspace.callers:
        return
    if any(map(_has_the_callers_episode, _with_where_it_came_from(workspace))):
        raise HardwonError(
            "review is for people: an agent may not run it here",
            "ask a person to run `hardwon knowledge review` in their own terminal; "
            "the team can allow it with the setting agents_may_review",
        )


def require_person(workspace: Workspace, what: str) -> None:
    """For what no setting can allow an agent."""
    if workspace.callers:
        raise HardwonError(
            f"{what} is for people: an agent may not run it",
            "ask a person to run this command in their own terminal",
        )


def _with_where_it_came_from(workspace: Workspace) -> Iterator[Workspace]:
    """An agent's episode is where its session began, which `-C` or `cd` may have left."""
    yield workspace
    for folder in filter(None, (".", os.environ.get("OLDPWD"))):
        with suppress(HardwonError, OSError):
            yield Workspace(folder)


def _has_the_callers_episode(workspace: Workspace) -> bool:
    agents = {start.get("agent") for _, start in open_here(workspace)}
    return any(
        caller.agent in agents or (caller.session and workspace.ledger.bound_to(caller.session))
        for caller in workspace.callers
    )

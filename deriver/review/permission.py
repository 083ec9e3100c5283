"""Keeping an agent from reviewing its own work by accident. The real gate is the pull request."""

from hardwon.deriver.episodes.current import open_here
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError


def require_reviewer(workspace: Workspace) -> None:
    """Refuse the caller if the environment shows an agent whose hooks opened an episode."""
    if workspace.settings.agents_may_review or not workspace.callers:
        return
    agents = {start.get("agent") for _, start in open_here(workspace)}
    if any(
        caller.agent in agents or (caller.session and workspace.ledger.bound_to(caller.session))
        for caller in workspace.callers
    ):
        raise HardwonError(
            "review is for people: an agent may not run it here",
            "ask a person to run `hardwon knowledge review` in their own terminal; "
            "the team can allow it with the setting agents_may_review",
        )

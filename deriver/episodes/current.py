"""Which episode a command means when it names none."""

from __future__ import annotations

import os

from hardwon.ledger.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog, Line

EPISODE_VARIABLE = "HARDWON_EPISODE"


def named_episode(episode: str | None) -> str:
    return (episode or os.environ.get(EPISODE_VARIABLE, "")).strip()


def possible_episodes(workspace: Workspace, episode: str | None = None) -> list[EpisodeLog]:
    """Every episode that the caller could mean. One that was named may have ended."""
    if named := named_episode(episode):
        return [workspace.ledger.existing(named)]

    bound, unidentified = [], set()
    for caller in workspace.callers:
        log = workspace.ledger.bound_to(caller.session) if caller.session else None
        if log and log.is_open():
            bound.append(log)
        elif log or not caller.session:  # an MCP server keeps the id that it was started with
            unidentified.add(caller.agent)
    if bound:
        # An agent that another started sees both ids, and its own episode is the younger.
        return [max(bound, key=lambda log: log.episode)]

    here = open_here(workspace)
    agents = [log for log, start in here if start.get("agent") in unidentified]
    return agents or [log for log, start in here if start.get("mode") not in ("agent", "single")]


def current_episode(workspace: Workspace, episode: str | None = None) -> EpisodeLog | None:
    """The episode meant, else the one that ended last here. Several is an error."""
    logs = possible_episodes(workspace, episode)
    if len(logs) > 1:
        raise HardwonError(
            f"{len(logs)} episodes are open here: {', '.join(log.episode for log in logs)}",
            f"say which, as in: --episode {logs[0].episode}",
        )
    return logs[0] if logs else workspace.ledger.latest()


def open_here(workspace: Workspace) -> list[tuple[EpisodeLog, Line]]:
    """This worktree's open episodes, newest first, each with its `session.started`."""
    worktree = workspace.repository.worktree_id()
    found = []
    for log in workspace.ledger.marked_open():
        try:
            start = log.start()
            if start.get("worktree_id", worktree) != worktree:
                continue
            if log.is_open():
                found.append((log, start))
        except HardwonError as error:
            workspace.reporter.warn(f"{error}; {error.hint}")
    return found

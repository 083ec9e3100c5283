"""Which episode a command means when it names none."""

from __future__ import annotations

import os

from hardwon.ledger.episodes import HELD_MODES
from hardwon.ledger.system import clock
from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog, Line

EPISODE_VARIABLE = "HARDWON_EPISODE"
_WITH_SUBAGENT_IDS = [name for name in CLIENTS if CLIENTS[name].subagents_have_sessions]


def named_episode(episode: str | None) -> str:
    return (episode or os.environ.get(EPISODE_VARIABLE, "")).strip()


def possible_episodes(workspace: Workspace, episode: str | None = None) -> list[EpisodeLog]:
    """Return every episode that the caller could mean. One that was named may have ended."""
    if named := named_episode(episode):
        return [workspace.ledger.existing(named)]

    bound, unidentified = [], set()
    for caller in workspace.callers:
        log = workspace.ledger.bound_to(caller.session) if caller.session else None
        if log and log.is_open():
            bound.append(log)
        # An MCP server keeps the id that it was started with, and no hook is told a subagent's.
        elif log or not caller.session or caller.agent in _WITH_SUBAGENT_IDS:
            unidentified.add(caller.agent)
    if bound:
        # An agent that another started sees both ids, and its own episode is the younger.
        return [max(bound, key=lambda log: log.episode)]

    # A log with no event is one that is being made, or whose maker was killed.
    here = [(log, start) for log, start in open_here(workspace) if start or any(log.newest_first())]
    agents = [log for log, start in here if start.get("agent") in unidentified]
    others = [(log, start) for log, start in here if start.get("mode") not in ("agent", "single")]
    living = [log for log, start in others if not is_abandoned(workspace, log, start)]
    return agents or living or [log for log, _ in others]


def current_episode(workspace: Workspace, episode: str | None = None) -> EpisodeLog | None:
    """Return the open episode, or else the one that ended last here. Raises if several are open."""
    logs = possible_episodes(workspace, episode)
    if len(logs) > 1:
        raise HardwonError(
            f"{len(logs)} episodes are open here: {', '.join(log.episode for log in logs)}",
            f"say which, as in: --episode {logs[0].episode}",
        )
    return logs[0] if logs else workspace.ledger.latest()


def open_here(workspace: Workspace) -> list[tuple[EpisodeLog, Line]]:
    """Return this worktree's open episodes, newest first, each with its `session.started`."""
    found = []
    for log in workspace.ledger.marked_open():
        try:
            start = log.start()
            if is_here(workspace, start) and log.is_open():
                found.append((log, start))
        except HardwonError as error:
            workspace.reporter.warn(f"{error}; {error.hint}")
    return found


def is_here(workspace: Workspace, start: Line) -> bool:
    """Return whether the episode began in this worktree, or lost its start to damage."""
    return start.get("worktree_id") in (None, workspace.repository.worktree_id())


def is_abandoned(workspace: Workspace, log: EpisodeLog, start: Line) -> bool:
    if start.get("mode") in HELD_MODES or not start:
        return not workspace.ledger.is_alive(log.episode)
    idle = clock.now() - clock.parse(next(log.newest_first())["at"])
    return idle.total_seconds() >= workspace.settings.idle_hours * 3600

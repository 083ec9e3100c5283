"""Starting and ending episodes, and ending those that nobody else will."""

from collections.abc import Sequence
from contextlib import suppress

from hardwon.deriver.episodes import tally
from hardwon.deriver.episodes.current import (
    is_abandoned,
    is_here,
    named_episode,
    open_here,
)
from hardwon.deriver.episodes.derivation import Derivation, derive_episode
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import library
from hardwon.ledger.events import Event, SessionEnded, SessionStarted
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.text import plural


def start_by_hand(workspace: Workspace, new: bool, label: str, origin: str | None) -> str:
    """Start an episode that stays open until ended. Unless `new`, reuse one that is open."""
    started = opening_event(workspace, "hand", label, origin).to_line()
    with workspace.ledger.lock("start"):
        recover(workspace)
        waiting = [log for log, start in open_here(workspace) if start.get("mode") == "hand"]
        log = waiting[0] if waiting and not new else workspace.ledger.begin([started])
    if log in waiting and (label or origin):
        workspace.reporter.warn("that episode was already open, and keeps its label and origin")
    if not new and named_episode(None) not in ("", log.episode):
        workspace.reporter.warn("HARDWON_EPISODE names another episode, and commands will use that")
    return log.episode


def start_held(workspace: Workspace, label: str, origin: str | None) -> str:
    """Start an episode that lives only as long as this process."""
    started = opening_event(workspace, "run", label, origin).to_line()
    with workspace.ledger.lock("start"):
        recover(workspace)
        return workspace.ledger.begin([started]).episode


def opening_event(
    workspace: Workspace, mode: str, label: str = "", origin: str | None = None
) -> SessionStarted:
    usual = "agent" if workspace.callers else "script" if mode == "run" else "person"
    return library.opening_event(
        workspace.repository, workspace.settings, mode, label, origin or usual
    )


def end(
    workspace: Workspace, log: EpisodeLog, reason: str = "", events: Sequence[Event] = ()
) -> Derivation:
    """Derive and close an episode. Pass `events` only if no one else can have added to them."""
    with log.lock:
        if not events:
            from hardwon.ledger.codec import read_events

            events = read_events(log)
        closing = [SessionEnded(reason=reason)] if log.is_open() else []
        if closing and not is_here(workspace, log.start()):
            workspace.reporter.warn(
                "that episode is another worktree's; its files are written here"
            )
        derivation = derive_episode(workspace, log, events, closing=closing)
        tally.note_end(workspace, log)
        workspace.ledger.mark_ended(log.episode)
        if closing:
            with suppress(OSError):  # a convenience, not worth failing an end that is done
                workspace.ledger.set_latest(log.episode)
    tally.share(workspace, log, derivation.written)
    return derivation


def recover(workspace: Workspace, *, only_notes: bool = False) -> None:
    """End this worktree's abandoned episodes. One that cannot be ended never stops a start."""
    for log, start in open_here(workspace):
        if only_notes and (start.get("mode") != "single" or start.get("label")):
            continue  # a session or an import may be long, and a note must be quick
        try:
            if is_abandoned(workspace, log, start):
                written = plural(end(workspace, log, "abandoned").written, "file")
                workspace.reporter.warn(f"ended abandoned episode {log.episode}: {written} written")
        except (HardwonError, OSError) as error:
            workspace.reporter.warn(f"could not end abandoned episode {log.episode}: {error}")

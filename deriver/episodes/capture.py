"""Writing checked notes into an episode. None is lost for want of one."""

import errno
import os
from contextlib import nullcontext, suppress
from typing import Any

from attrs import evolve, frozen

from hardwon.deriver.episodes.allowance import captures_today, spending
from hardwon.deriver.episodes.current import possible_episodes
from hardwon.deriver.episodes.notes import pin_commits, warn_of_missing_paths
from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.rules import apply_rule, note_digest
from hardwon.deriver.recall import likeness
from hardwon.deriver.store.access import ask_quickly
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import new_id
from hardwon.ledger.events import Event, LessonRecalled, Note, ObservationRecorded, Served
from hardwon.ledger.identity import record_id
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError, InDoubtError

_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)


@frozen(kw_only=True)
class Capture:
    """A note that is durable. `derived` says that its candidate is already in the work tree."""

    id: str
    episode: str
    digest: str
    about: str
    derived: bool
    captures_today: int
    similar: tuple[dict[str, str], ...] = ()
    """Records in like words: each one's id, status, about, statement and key."""
    similar_keys: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """Holds `similar` when finding those would have meant waiting for the index."""


def capture_one(workspace: Workspace, note: Note, episode: str | None) -> Capture:
    """Capture a note, and say what like it is already known."""
    known = _known_like(workspace, note)  # first, so that the note does not find itself
    return evolve(capture(workspace, [note], episode)[0], **known)


def capture(workspace: Workspace, notes: list[Note], episode: str | None) -> list[Capture]:
    notes = pin_commits(workspace, notes)
    try:
        episode, derived = _through_the_ledger(workspace, notes, episode)
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise
        episode, derived = _without_the_ledger(workspace, notes), True
    warn_of_missing_paths(workspace, (note.subject for note in notes))
    today = captures_today(workspace)
    return [
        Capture(
            id=record_id(episode, digest := note_digest(note)),
            episode=episode,
            digest=digest,
            about=note.subject,
            derived=derived,
            captures_today=today,
        )
        for note in notes
    ]


def _through_the_ledger(
    workspace: Workspace, notes: list[Note], episode: str | None
) -> tuple[str, bool]:
    """Return the episode that took the notes, and whether it was one of their own."""
    logs = possible_episodes(workspace, episode)
    if not notes:
        return "", False
    by_agent = logs[0].start().get("origin") == "agent" if len(logs) == 1 else workspace.callers
    with spending(workspace, len(notes)) if by_agent else nullcontext():
        if len(logs) == 1 and _append_if_open(workspace, logs[0], notes):
            return logs[0].episode, False
        own = _in_an_episode_of_their_own(workspace, notes, "agent" if by_agent else None)
    workspace.reporter.warn(f"{_why_not(logs)}, so this became an episode of its own")
    return own, True


def _without_the_ledger(workspace: Workspace, notes: list[Note]) -> str:
    """Write the candidates directly, for a sandbox in which .git is read-only."""
    from hardwon.deriver.episodes import boundaries, derivation
    from hardwon.deriver.model.derive import derive

    episode = new_id()
    events: list[Event] = [boundaries.opening_event(workspace, "single"), *notes]
    events += derivation.check_repository(workspace, events)
    derivation.publish(workspace, derive(episode, events))
    workspace.reporter.warn(
        ".git is read-only here, so the candidate was published directly, as an episode of its own"
    )
    return episode


def _known_like(workspace: Workspace, note: Note) -> dict[str, Any]:
    statement = apply_rule(note).statement
    found = ask_quickly(
        workspace,
        lambda db: (
            likeness.similar(db, statement, note.subject),
            likeness.keys_near(db, note.key or statement),
        ),
        otherwise=lambda: None,
    )
    if found is None:
        return {"skipped": ("similar",)}
    similar, named = found
    records = [record for record in similar if record.id != getattr(note, "replaces", "")]
    close = likeness.closest_keys(note.key or statement, named, workspace.settings.key_overlap)
    keys = dict.fromkeys([*(record.key for record in records), *(key for key, _ in close)])
    names = ("id", "status", "about", "statement", "key")
    return {
        "similar": tuple({name: getattr(each, name) for name in names} for each in records),
        "similar_keys": tuple(key for key in keys if key and key != note.key)[:3],
    }


def _append_if_open(workspace: Workspace, log: EpisodeLog, notes: list[Note]) -> bool:
    with log.lock:
        mode = log.start().get("mode")
        orphaned = mode == "run" and not workspace.ledger.is_alive(log.episode)
        # A single episode is derived from what its maker wrote, so an addition would be lost.
        if orphaned or mode == "single" or not log.is_open():
            return False
        _warn_of_late_checks(workspace, log, notes)
        log.append(note.to_line() for note in notes)
    return True


def _warn_of_late_checks(workspace: Workspace, log: EpisodeLog, notes: list[Note]) -> None:
    """Warn if a repeat proposes a check, which the addendum that it becomes cannot hold."""
    if not any(isinstance(note, ObservationRecorded) and note.proposed_check for note in notes):
        return
    from hardwon.ledger.codec import read_events

    first: dict[str, str] = {}
    for note in (*read_events(log), *notes):
        if isinstance(note, ObservationRecorded):
            kept = first.setdefault(digest := note_digest(note), note.proposed_check)
            if note.proposed_check not in ("", kept) and any(note is new for new in notes):
                workspace.reporter.warn(
                    f"this episode already has {digest[:8]}, and a repeat cannot propose a check; "
                    f"to set one, run: hardwon knowledge amend {digest[:8]} --verified-by CMD"
                )


def _in_an_episode_of_their_own(workspace: Workspace, notes: list[Note], origin: str | None) -> str:
    from hardwon.deriver.episodes import boundaries

    # Someone who never starts a session has no other way to finish a note that was killed.
    boundaries.recover(workspace, only_notes=True)
    events: list[Event] = [boundaries.opening_event(workspace, "single", origin=origin)]
    events += [*_served_today(workspace), *notes] if origin == "agent" else notes
    log = workspace.ledger.begin(event.to_line() for event in events)
    try:
        boundaries.end(workspace, log, events=events)
    except (HardwonError, OSError):
        _take_back(workspace, log)
        raise
    finally:
        workspace.ledger.release(log.episode)
    return log.episode


def _take_back(workspace: Workspace, log: EpisodeLog) -> None:
    """Remove a failed episode, so that a retry does not count as a recurrence."""
    try:
        with suppress(HardwonError, FileNotFoundError, NotADirectoryError):  # so none was written
            for name in os.listdir(folder := workspace.repository.path(CANDIDATES)):
                if log.episode in name:
                    files.remove(os.path.join(folder, name))
        workspace.ledger.discard(log)  # last, so that recovery can finish whatever stays
    except OSError as error:
        raise InDoubtError.caused_by(error) from error


def _served_today(workspace: Workspace) -> list[LessonRecalled]:
    """Return what an agent with no episode may have read today, so that an echo is recognised."""
    log = workspace.ledger.reads_today()
    lines = log.newest_first(LessonRecalled.name) if os.path.exists(log.path) else ()
    lessons = {lesson["id"]: Served(**lesson) for line in lines for lesson in line["lessons"]}
    return [LessonRecalled(lessons=tuple(lessons.values()), via="earlier")] if lessons else []


def _why_not(logs: list[EpisodeLog]) -> str:
    if len(logs) == 1:
        return f"episode {logs[0].episode} has ended"
    return f"{len(logs)} episodes are open and none was named" if logs else "no episode is open"

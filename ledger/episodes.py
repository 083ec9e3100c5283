"""The ledger's files: a log for each episode, and the markers that say which are open.

Markers keep an everyday command from reading past episodes. They hold nothing that the logs do
not, and are built again when their folder is missing.
"""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from itertools import groupby

from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.locks import Lock, is_held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hardwon.ledger.log import Line
    from hardwon.ledger.system.errors import Reporter
    from hardwon.ledger.system.repository import Repository

EPISODE_ID = r"[0-9]{8}-[0-9]{6}-[0-9a-f]{8}"
HELD_MODES = ("run", "single")
"""Episodes in these modes live only as long as one process does."""


def new_id() -> str:
    """Return a unique name for an episode or a file: the time, then random digits."""
    digits = re.sub(r"\D", "", clock.stamp())
    return f"{digits[:8]}-{digits[8:]}-{os.urandom(4).hex()}"


class LedgerFiles:
    """The logs, markers and locks of one clone. Hooks use them without the slower `Ledger`."""

    def __init__(self, repository: Repository, patience: float, reporter: Reporter) -> None:
        self.repository = repository
        self._patience = patience
        self._reporter = reporter
        self._logs = os.path.join(repository.shared_state, "ledger")
        self._markers = os.path.join(repository.shared_state, "open")
        self._latest = os.path.join(repository.local_state, "latest")
        self._holds: dict[str, Lock] = {}

    def lock(self, name: str) -> Lock:
        return Lock(os.path.join(self.repository.shared_state, "locks", name), self._patience)

    def log(self, episode: str) -> EpisodeLog:
        """Return the log of an episode, which need not exist yet."""
        path = os.path.join(self._logs, f"{episode[:4]}-{episode[4:6]}", f"{episode}.jsonl")
        # Episodes share 256 lock files, so never hold two episodes' locks at once.
        return EpisodeLog(episode, path, self.lock(episode[-2:]), self._reporter)

    def begin(self, lines: Iterable[Line]) -> EpisodeLog:
        """Create an episode with `lines`, whole or not at all. In a held mode, take its lock."""
        log = self.log(new_id())
        started, *rest = lines
        try:
            self.mark_open(log.episode)  # first: a log without a marker would never be recovered
            if started["mode"] in HELD_MODES:
                self._holds[log.episode] = Lock(self._marker(log.episode), self._patience)
                self._holds[log.episode].acquire()
            with log.lock:
                # An id tells the time only to the second.
                log.append([started | {"order": time.time_ns()}, *rest])
        except BaseException:
            self.release(log.episode)
            with suppress(OSError):  # the first error is the one that says what was kept
                self.discard(log)
            raise
        return log

    def reads_today(self) -> EpisodeLog:
        """Return the log of today's reads that were in no episode."""
        return self._daily("reads", _today())

    def reads(self) -> list[EpisodeLog]:
        return self._days("reads")

    def verdicts_today(self) -> EpisodeLog:
        """Return today's log of verdicts. It is apart so that a review begins no episode."""
        return self._daily("verdicts", _today())

    def verdicts(self) -> list[EpisodeLog]:
        """Return the logs of verdicts, newest first."""
        return self._days("verdicts")

    def _days(self, folder: str) -> list[EpisodeLog]:
        names = _names(os.path.join(self.repository.shared_state, folder), rf"{EPISODE_ID}\.jsonl")
        return [self._daily(folder, name.removesuffix(".jsonl")) for name in names]

    def _daily(self, folder: str, day: str) -> EpisodeLog:
        path = os.path.join(self.repository.shared_state, folder, f"{day}.jsonl")
        return EpisodeLog(day, path, self.lock(folder), self._reporter)

    def existing(self, episode: str) -> EpisodeLog:
        """Return the log of an episode that someone named."""
        hint = "see the ids with: hardwon session list (and check HARDWON_EPISODE)"
        if not re.fullmatch(EPISODE_ID, episode):
            raise InputError("an episode id looks like 20261225-111641-9f3a1c2e", hint)
        log = self.log(episode)
        if not os.path.exists(log.path):
            raise HardwonError(f"this repository has no episode {episode}", hint)
        return log

    def newest_first(self) -> Iterator[EpisodeLog]:
        for month in _names(self._logs, r"[0-9]{4}-[0-9]{2}"):
            for name in _names(os.path.join(self._logs, month), rf"{EPISODE_ID}\.jsonl"):
                yield self.log(name.removesuffix(".jsonl"))

    def oldest_first(self) -> Iterator[EpisodeLog]:
        """Yield every log. A day's logs of reads and of verdicts follow that day's episodes."""
        from heapq import merge

        daily = (reversed(self.reads()), reversed(self.verdicts()))
        yield from merge(self._episodes_in_order(), *daily, key=lambda log: log.episode[:8])

    def _episodes_in_order(self) -> Iterator[EpisodeLog]:
        for _, logs in groupby(reversed(list(self.newest_first())), lambda log: log.episode[:15]):
            yield from sorted(logs, key=lambda log: str(log.start().get("order", "")))

    def is_marked_open(self, episode: str) -> bool:
        self._rebuild_markers()
        return os.path.exists(self._marker(episode))

    def marked_open(self) -> list[EpisodeLog]:
        """Return the episodes marked open in any worktree.

        After a crash, one may in fact have ended.
        """
        self._rebuild_markers()
        logs = map(self.log, _names(self._markers, EPISODE_ID))
        return [log for log in logs if os.path.exists(log.path)]

    def stamp(self) -> int:
        """Return a number that changes whenever an episode begins, resumes or ends."""
        self._rebuild_markers()
        return os.stat(self._markers).st_mtime_ns if os.path.isdir(self._markers) else 0

    def mark_open(self, episode: str) -> None:
        self._rebuild_markers()
        files.make_folder(self._markers)
        open(self._marker(episode), "ab").close()
        files.sync_folder(self._markers)

    def is_alive(self, episode: str) -> bool:
        """Return whether the process that began a held episode still holds it."""
        return is_held(self._marker(episode))

    def release(self, episode: str) -> None:
        """Let go of a held episode. If it has not ended, it is then abandoned."""
        if hold := self._holds.pop(episode, None):
            hold.release()

    def mark_ended(self, episode: str) -> None:
        self.release(episode)  # first, since Windows deletes no file that is open
        with suppress(OSError):  # a marker that stays is passed over
            files.remove(self._marker(episode))

    def discard(self, log: EpisodeLog) -> None:
        """Take back a new episode of which nothing was acknowledged."""
        files.remove(log.path)
        self.mark_ended(log.episode)

    def latest(self) -> EpisodeLog | None:
        """Return the episode that ended last in this worktree."""
        return self._pointed_to(self._latest)

    def set_latest(self, episode: str) -> None:
        _point(self._latest, episode)

    def bound_to(self, session: str) -> EpisodeLog | None:
        """Return the episode, open or ended, of an agent's session in this worktree."""
        path = self._binding(session)
        if not os.path.isdir(os.path.dirname(path)):
            self._rebuild_bindings(os.path.dirname(path))
        return self._pointed_to(path)

    def bind(self, session: str, episode: str) -> None:
        _point(self._binding(session), episode)

    def _marker(self, episode: str) -> str:
        return os.path.join(self._markers, episode)

    def _binding(self, session: str) -> str:
        name = session.encode(errors="replace").hex()[-200:]
        return os.path.join(self.repository.local_state, "sessions", name)

    def _pointed_to(self, path: str) -> EpisodeLog | None:
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                return self.existing(file.read())
        except (FileNotFoundError, HardwonError):
            return None

    def _rebuild_markers(self) -> None:
        if os.path.isdir(self._markers) or not os.path.isdir(self._logs):
            return
        still_open = [log.episode for log in self.newest_first() if log.is_open()]
        files.make_folder(self._markers)
        for episode in still_open:
            open(self._marker(episode), "ab").close()

    def _rebuild_bindings(self, folder: str) -> None:
        if not os.path.isdir(self._logs):
            return
        worktree = self.repository.worktree_id()
        starts = [(log.episode, log.start()) for log in self.newest_first()]
        files.make_folder(folder)
        for episode, start in reversed(starts):
            if start.get("session") and start.get("worktree_id") == worktree:
                self.bind(str(start["session"]), episode)


def _today() -> str:
    return f"{new_id()[:8]}-000000-00000000"


def _names(folder: str, pattern: str) -> list[str]:
    return sorted(filter(re.compile(pattern).fullmatch, files.names_in(folder)), reverse=True)


def _point(path: str, episode: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    # Ids have one length, so writing over the old one never shows a reader an empty file.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        files.write_all(descriptor, episode.encode())
    finally:
        os.close(descriptor)

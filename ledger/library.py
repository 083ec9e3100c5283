"""The ledger as a library: open it, append events in an episode, and read them back.

Every command imports this module, so the slow imports wait inside the functions.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from hardwon.ledger.episodes import LedgerFiles
from hardwon.ledger.system import clients
from hardwon.ledger.system.errors import HardwonError, Reporter
from hardwon.ledger.system.public import public, storage_errors
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.settings import Settings

if TYPE_CHECKING:
    from hardwon.ledger.events import Event, SessionStarted
    from hardwon.ledger.log import EpisodeLog


@public
class Episode:
    """One stretch of work, to which events are appended."""

    def __init__(self, files: LedgerFiles, episode: str) -> None:
        self._files = files
        self.id = episode

    def __repr__(self) -> str:
        return f"Episode({self.id!r})"

    def append(self, event: Event) -> None:
        """Add an event of your own class. It is durable when this returns."""
        from hardwon.ledger.codec import checked_line

        line = checked_line(event)
        log = self._files.existing(self.id)
        with log.lock:
            if not self._files.is_marked_open(self.id):
                raise HardwonError(f"episode {self.id} has ended", "append within a new session")
            log.append([line])

    def events(self) -> list[dict[str, Any]]:
        """Return the episode's lines as they are stored, oldest first."""
        return [line for _, line in self._files.existing(self.id).numbered_lines()]

    def end(self) -> object:
        """Close the episode. It is safe to repeat."""
        from hardwon.ledger.events import SessionEnded

        log = self._files.existing(self.id)
        with log.lock:
            if log.is_open():
                log.append([SessionEnded().to_line()])
            self._files.mark_ended(self.id)
        return None


@public
class Ledger:
    """The events of one clone, which all its worktrees share."""

    def __init__(
        self, files: LedgerFiles, settings: Settings, events: Iterable[type[Event]] = ()
    ) -> None:
        from hardwon.ledger.codec import classes_by_name

        self._files = files
        self._settings = settings
        self._classes = classes_by_name(events)

    @classmethod
    def open(
        cls,
        folder: str | os.PathLike[str] = ".",
        *,
        events: Sequence[type[Event]] = (),
        reporter: Reporter | None = None,
    ) -> Ledger:
        """Open the ledger of the repository that holds `folder`. `events` are your classes."""
        repository = Repository.find(folder)
        settings = Settings.load(repository)
        files = LedgerFiles(repository, settings.lock_seconds, reporter or Reporter())
        return cls(files, settings, events)

    def session(
        self, *, label: str | None = "", origin: str | None = None
    ) -> AbstractContextManager[Episode]:
        """Hold a new episode for a `with` block, and end it however the block is left."""

        def start() -> Episode:
            # Commands put no notes in a `single` episode. Nothing here would derive them.
            usual = "agent" if clients.callers() else "script"
            started = opening_event(
                self._files.repository, self._settings, "single", label or "", origin or usual
            )
            return Episode(self._files, self._files.begin([started.to_line()]).episode)

        return held(self._files, start)

    def read(self, episode: str | None = None) -> Iterator[Event]:
        """Yield the events of one episode, or of all, oldest first, reading as it goes."""
        named = None if episode is None else self._files.existing(episode.strip())
        return self._events_in([named] if named else self._files.oldest_first())

    def _events_in(self, logs: Iterable[EpisodeLog]) -> Iterator[Event]:
        from hardwon.ledger.codec import events_in

        with storage_errors():
            for log in logs:
                yield from events_in(log, self._classes)


Held = TypeVar("Held", bound=Episode)


@contextmanager
def held(files: LedgerFiles, start: Callable[[], Held]) -> Iterator[Held]:
    """Start an episode whose lock shows that this process is alive, and always end it."""
    with storage_errors():
        episode = start()
    try:
        yield episode
    finally:
        try:
            episode.end()
        finally:
            files.release(episode.id)


def opening_event(
    repository: Repository, settings: Settings, mode: str, label: str, origin: str
) -> SessionStarted:
    from hardwon.ledger.events import SessionStarted
    from hardwon.ledger.input.fields import FieldChecker
    from hardwon.ledger.input.vocabulary import ORIGINS, choice

    checked = FieldChecker(repository, settings).clean({"label": label})
    return SessionStarted(
        origin=choice("origin", origin, ORIGINS),
        mode=mode,
        worktree=repository.root,
        worktree_id=repository.worktree_id(),
        label=checked.get("label", ""),
    )

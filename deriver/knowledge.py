"""The library's front door. Each method imports what it uses, to keep commands quick to start."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.deriver.episodes.current import current_episode
from hardwon.deriver.episodes.handle import Episode, Recorder, storage_errors
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.episodes.listing import EpisodeSummary
    from hardwon.deriver.groups import Group
    from hardwon.ledger.reporter import Reporter
    from hardwon.ledger.settings import Settings


class Knowledge(Recorder):
    """What one git worktree knows. What is recorded through it goes to the current episode."""

    @classmethod
    @storage_errors()
    def open(
        cls, folder: str | os.PathLike[str] = ".", *, reporter: Reporter | None = None
    ) -> Knowledge:
        """The knowledge of the repository that holds `folder`. Paths are read from that folder."""
        return cls(Workspace(folder, reporter))

    @property
    def root(self) -> Path:
        return Path(self._workspace.repository.root)

    @property
    def settings(self) -> Settings:
        return self._workspace.settings

    @contextmanager
    def session(self, *, label: str = "", origin: str | None = None) -> Iterator[Episode]:
        """An episode of its own for a `with` block, derived however the block is left."""
        from hardwon.deriver.episodes import boundaries

        with storage_errors():
            started, hold = boundaries.start_held(self._workspace, label=label, origin=origin)
        episode = Episode(self._workspace, started)
        try:
            yield episode
        finally:
            try:
                episode.end()
            finally:
                hold.release()

    @storage_errors()
    def start(self, *, new: bool = False, label: str = "", origin: str | None = None) -> Episode:
        """An episode that outlives this process. Unless `new`, the one already open here."""
        from hardwon.deriver.episodes import boundaries

        started = boundaries.start_by_hand(self._workspace, new=new, label=label, origin=origin)
        return Episode(self._workspace, started)

    @storage_errors()
    def episode(self, episode: str) -> Episode:
        """The episode with this id."""
        return Episode(self._workspace, self._workspace.ledger.existing(episode.strip()).episode)

    @storage_errors()
    def current_episode(self) -> Episode | None:
        """The episode that commands mean; with none open, the one that ended last here."""
        log = current_episode(self._workspace)
        return Episode(self._workspace, log.episode) if log else None

    @storage_errors()
    def episodes(self, *, limit: int | None = None) -> list[EpisodeSummary]:
        """The episodes of every worktree of this clone, newest first."""
        from hardwon.deriver.episodes.listing import list_episodes

        return list_episodes(self._workspace, limit)

    @storage_errors()
    def groups(
        self,
        *,
        about: str | None = None,
        route: str | None = None,
        kind: str | None = None,
        min_episodes: int = 1,
    ) -> list[Group]:
        """The subjects with a waiting or rejected record, most episodes first."""
        from hardwon.deriver.fold import fold
        from hardwon.deriver.groups import group
        from hardwon.deriver.records.folder import read_all
        from hardwon.deriver.selection import Selection

        selection = Selection.parse(self._workspace, about=about, route=route, kind=kind)
        groups = group(filter(selection.admits, fold(read_all(self._workspace))))
        return [found for found in groups if len(found.episodes) >= min_episodes]

"""The library's front door. Each method imports what it uses, to keep commands quick to start."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.deriver.curation.curator import Curator
from hardwon.deriver.episodes.current import current_episode
from hardwon.deriver.episodes.handle import Episode, Recorder
from hardwon.deriver.porter import Porter
from hardwon.deriver.recall.reader import Reader
from hardwon.deriver.review.reviewer import Reviewer
from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.verification.verifier import Verifier
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.episodes.listing import EpisodeSummary
    from hardwon.deriver.maintenance.overview import Overview
    from hardwon.deriver.maintenance.problems import Problem
    from hardwon.deriver.maintenance.purge import Purge
    from hardwon.deriver.model.record import Record, Step
    from hardwon.deriver.recall.groups import Groups
    from hardwon.deriver.store.access import Answer, Question
    from hardwon.ledger.system.reporter import Reporter
    from hardwon.ledger.system.settings import Settings


class Knowledge(Recorder, Reviewer, Reader, Verifier, Curator, Porter):
    """What one git worktree knows. What is recorded through it goes to the current episode.

    Each base class holds the methods of one topic, and lives beside the code that they call.
    """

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

    def session(
        self, *, label: str = "", origin: str | None = None
    ) -> AbstractContextManager[Episode]:
        """An episode of its own for a `with` block, derived however the block is left."""
        from hardwon.deriver.episodes.held import held_episode

        return held_episode(self._workspace, label, origin)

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
        limit: int | None = None,
    ) -> Groups:
        """The subjects with a waiting or rejected record, most episodes first."""
        from hardwon.deriver.recall.groups import find_groups
        from hardwon.deriver.store.selection import Selection

        select = Selection(about=about, route=route, kind=kind, min_episodes=min_episodes)
        return self._ask(lambda db: find_groups(self._workspace, db, select, limit))

    @storage_errors()
    def records(
        self,
        status: str = "lesson",
        *,
        about: str | None = None,
        route: str | None = None,
        kind: str | None = None,
    ) -> list[Record]:
        """The records with one status, or `all`, in the order of their ids."""
        from hardwon.deriver.recall.answers import flagged
        from hardwon.deriver.store.selection import Selection, find_records

        select = Selection(about=about, route=route, kind=kind)
        found = self._ask(lambda db: find_records(self._workspace, db, status, select))
        return flagged(self._workspace, found)

    @storage_errors()
    def show(self, ref: str, *, as_use: bool = False) -> tuple[Record, list[Step]]:
        """One record, and the verdicts on its claim, oldest first. `as_use` counts it as read."""
        from hardwon.deriver.recall.answers import show

        return show(self._workspace, ref, as_use)

    @storage_errors()
    def overview(self) -> Overview:
        """Every record and history, and what needs attention. It does not count as use."""
        from hardwon.deriver.maintenance.overview import overview

        return overview(self._workspace, self.usage())

    @storage_errors()
    def purge(self, ref: str, *, dry_run: bool = False) -> Purge:
        """Remove a leaked claim from the records, the verdicts, the ledger and the index."""
        from hardwon.deriver.maintenance.purge import purge

        return purge(self._workspace, ref, dry_run=dry_run)

    @storage_errors()
    def check(self) -> list[Problem]:
        """What is wrong with the tracked records."""
        from hardwon.deriver.maintenance.check import check

        return check(self._workspace)

    @storage_errors()
    def doctor(self) -> list[Problem]:
        """What is wrong with this clone, or has been forgotten in it."""
        from hardwon.deriver.maintenance.doctor import doctor

        return doctor(self._workspace)

    def _ask(self, question: Question[Answer]) -> Answer:
        from hardwon.deriver.store.access import ask

        return ask(self._workspace, question)

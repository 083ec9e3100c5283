"""Asking the index from a hook, which leaves long builds to other processes."""

from __future__ import annotations

import time

from hardwon.deriver.recall import flags, moves
from hardwon.deriver.store import anchors
from hardwon.deriver.store.access import ask_quickly
from hardwon.deriver.store.packing import read_cache
from hardwon.ledger.system import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
    from typing import TypeVar

    from hardwon.deriver.workspace import Workspace

    Answer = TypeVar("Answer")
    Other = TypeVar("Other")

_PATHS_LOOKED_AT = 200
_SECONDS_FOR_RENAMES = 1.0


class Finder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repository = workspace, workspace.repository
        self._wanted: set[str] = set()
        """The builds to start when the hook has answered."""
        self._has_waited = False

    def ask(
        self,
        question: Callable[[sqlite3.Connection], Answer],
        otherwise: Callable[[], Other],
        most: int | None = None,
    ) -> Answer | Other:
        """Ask the index, or call `otherwise` if more than `most` files must be read first."""
        if "index" in self._wanted:
            return otherwise()

        def answer(db: sqlite3.Connection) -> Answer:
            found = question(db)
            self._wanted.discard("index")
            return found

        self._wanted.add("index")  # it stays so if the deadline cuts an update short
        return ask_quickly(self._workspace, answer, otherwise, most)

    def follow_renames(self, db: sqlite3.Connection) -> bool:
        """Scan for renames if a lesson's file is gone. Return False if they are still unknown."""
        if moves.are_current(self._repository):
            return True
        patterns = anchors.patterns(db, _PATHS_LOOKED_AT)
        if any(map(self.is_gone, patterns)):
            self.scan_renames()
            return moves.are_current(self._repository)
        if len(patterns) >= _PATHS_LOOKED_AT:
            self._wanted.add("renames")
        return True

    def scan_renames(self, *, even_if_running: bool = False) -> bool:
        """Start a scan of new commits, and give it a second, once. Return whether it waited."""
        if self._has_waited or moves.are_current(self._repository):
            return False
        from hardwon.deriver.agents.background import Build

        self._has_waited = True
        build = Build(self._repository, "renames")
        process = build.start()
        end = time.monotonic() + _SECONDS_FOR_RENAMES
        while time.monotonic() < end and (
            process.poll() is None if process else even_if_running and build.is_running()
        ):
            time.sleep(0.005)
        return True

    def refresh_marks(self, *, only_if_any: bool = False) -> None:
        """Have the lessons compared with the code again, if either has changed since."""
        last, stamp = (
            read_cache(flags.marks_path(self._repository)),
            flags.drift_stamp(self._repository),
        )
        if stamp != last.get("stamp", "") and (last.get("gone") or not only_if_any):
            self._wanted.add("doubts")

    def start_builds(self) -> None:
        for name in sorted(self._wanted):
            from hardwon.deriver.agents.background import Build

            Build(self._repository, name).start()

    def is_gone(self, pattern: str) -> bool:
        path = pattern if globs.may_be_literal(pattern) else globs.fixed_part(pattern)
        return not self._repository.exists(path)

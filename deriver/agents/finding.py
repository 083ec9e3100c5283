"""Looking lessons up for a hook, which leaves long builds to other processes."""

from __future__ import annotations

import time

from hardwon.deriver.recall import query
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.task import Choice, Task, choose, choose_for_command
from hardwon.deriver.store import anchors
from hardwon.deriver.store.access import NotReadyError, ask_quickly
from hardwon.deriver.store.quick import digest_at, record_at
from hardwon.ledger.system import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Collection, Sequence
    from typing import TypeVar

    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Run
    from hardwon.deriver.recall.brief import Briefing
    from hardwon.deriver.workspace import Workspace

    Answer = TypeVar("Answer")

_FILES_AT_START = 2000
_PATHS_LOOKED_AT = 200
_SECONDS_FOR_RENAMES = 1.0


class Finder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._wanted: set[str] = set()
        """The builds that are called for."""
        self.is_complete = True
        """False if a lesson's file is gone, and it is not yet known where to."""

    def brief(self, budget: int) -> Briefing:
        from hardwon.deriver.recall.brief import brief

        return self.ask(lambda db: brief(self._workspace, db, budget), _FILES_AT_START)

    def task(self, prompt: str) -> Task:
        from hardwon.deriver.recall.prompts import matched

        def task(db: sqlite3.Connection) -> Task:
            scores, sure = matched(db, self._workspace, prompt)
            digests = {number: digest_at(db, number) for number in scores}
            rounded = {digests[number]: round(score, 3) for number, score in scores.items()}
            return Task(rounded, [digests[number] for number in sure])

        return self.ask(task)

    def lessons(
        self, files: Sequence[str], error: str, task: Task, shown: Collection[str]
    ) -> Choice:
        def choice(db: sqlite3.Connection) -> Choice:
            return choose(self._workspace, db, files, error, task, shown)

        found = self.ask(lambda db: self._following_renames(db, choice))
        missing = any("missing" in lesson.flags for lesson in found.lessons)
        if missing and self._workspace.used_old_renames and self.is_complete:
            self._wait_for_renames(even_if_running=False)  # a path in its words may have moved
            return self.ask(choice)
        return found

    def lessons_on_command(self, runs: list[Run], shown: Callable[[], set[str]]) -> Choice:
        return self.ask(lambda db: choose_for_command(self._workspace, db, runs, shown))

    def guards(self, files: Sequence[str]) -> list[Record]:
        """Unlike the others, it never raises NotReadyError."""

        def guards(db: sqlite3.Connection) -> list[Record]:
            flagger = Flagger(self._workspace)
            ties = query.file_ties(self._workspace, db, files, flagger, anchors.GUARDS)
            return [flagger.flagged(record_at(db, n)) for n in sorted(set().union(*ties.values()))]

        return self._ask_of_guards(lambda db: self._following_renames(db, guards, anchors.GUARDS))

    def guards_on_command(self, runs: list[Run]) -> list[Record]:
        """Nor does this one."""
        from hardwon.deriver.store.commands import tied_to_runs

        def guards(db: sqlite3.Connection) -> list[Record]:
            flagger, tied = Flagger(self._workspace), tied_to_runs(db, runs, anchors.GUARDS)
            return [flagger.flagged(record_at(db, number)) for number in sorted(tied)]

        return self._ask_of_guards(guards)

    def hand_over(self) -> None:
        for name in sorted(self._wanted):
            from hardwon.deriver.agents.background import Build

            Build(self._workspace.repository, name).start()

    def ask(
        self, question: Callable[[sqlite3.Connection], Answer], most: int | None = None
    ) -> Answer:
        if "index" in self._wanted:
            raise NotReadyError
        self._wanted.add("index")  # it stays so if the deadline cuts an update short
        answer = ask_quickly(self._workspace, question, most)
        self._wanted.remove("index")
        return answer

    def _ask_of_guards(self, question: Callable[[sqlite3.Connection], Answer]) -> Answer:
        try:
            return self.ask(question)
        except NotReadyError:
            from hardwon.deriver.store.guards import index_of_guards

            with index_of_guards(self._workspace) as db:
                return question(db)

    def _following_renames(
        self,
        db: sqlite3.Connection,
        question: Callable[[sqlite3.Connection], Answer],
        shelf: str = "",
    ) -> Answer:
        """Renames since the last scan can change an answer only if some lesson's path is gone."""
        workspace = self._workspace
        workspace.used_old_renames = False
        answer = question(db)
        if not workspace.used_old_renames or not self.is_complete:
            return answer
        patterns = anchors.patterns(db, shelf, _PATHS_LOOKED_AT)
        if not any(map(self._is_gone, patterns)):
            if len(patterns) >= _PATHS_LOOKED_AT:
                self._wanted.add("renames")
            return answer
        self._wait_for_renames(even_if_running=bool(shelf))
        workspace.used_old_renames = False
        answer = question(db)
        self.is_complete = not workspace.used_old_renames
        return answer

    def _is_gone(self, pattern: str) -> bool:
        path = pattern if globs.may_be_literal(pattern) else globs.fixed_part(pattern)
        return not self._workspace.repository.exists(path)

    def _wait_for_renames(self, *, even_if_running: bool) -> None:
        from hardwon.deriver.agents.background import Build

        build = Build(self._workspace.repository, "renames")
        process = build.start()
        end = time.monotonic() + _SECONDS_FOR_RENAMES
        while time.monotonic() < end and (
            process.poll() is None if process else even_if_running and build.is_running()
        ):
            time.sleep(0.005)

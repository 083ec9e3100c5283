"""Lessons that CI or a hook enforced, and no longer does. Only git's history remembers that."""

from collections.abc import Iterator
from functools import cache

from hardwon.deriver.recall.enforcement import Enforcers, enforcing_folders
from hardwon.deriver.review.verdict_files import PlannedTarget
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.git import Git

LAPSED = "no CI or hook file runs its check any more"
"""The reason on the verdict that records a lapse, by which it is told only once."""

_MOST_COMMITS = 50


class Lapses:
    def __init__(self, workspace: Workspace) -> None:
        self._git = Git(workspace.repository.root)
        self._folders = enforcing_folders(workspace)
        self._enforcers_at = cache(lambda commit: Enforcers(workspace, commit))
        self._commits = cache(lambda *since: list(self._commits_since(*since)))

    def was_enforced(self, lesson: PlannedTarget) -> bool:
        """At any commit since the last result of its check was recorded."""
        command = str(lesson.record.verified_by)
        results = [step for step in lesson.steps if step.result and step.command == command]
        if not results or "failing" in lesson.record.flags:
            return False
        last = max(reversed(results), key=lambda step: step.at)
        commits = self._commits(last.commit, last.at, last.reason == LAPSED)
        return any(self._enforcers_at(commit).running(command) for commit in commits)

    def _commits_since(self, commit: str, time: str, is_told: bool) -> Iterator[str]:
        # A squash or a rebase leaves only the time of the commit that was tested.
        if start := (commit and self._git.merge_base(commit)) or self._git.commit_before(time):
            yield from self._git.commits_touching(self._folders, start, _MOST_COMMITS)
            if not is_told:
                yield start

"""Running lessons' checks, and recording what is news."""

import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache

from attrs import evolve, frozen

from hardwon.deriver.model.ladder import consequence, height
from hardwon.deriver.model.record import Record
from hardwon.deriver.recall.answers import flagged
from hardwon.deriver.recall.enforcement import Enforcers, enforcing_folders
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.review import picking
from hardwon.deriver.review.verbs import retiring
from hardwon.deriver.review.verdict_files import (
    PlannedTarget,
    as_target,
    blank,
    record_verdict,
    signed,
)
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.passes import note_passes
from hardwon.deriver.verification.drift import baselines
from hardwon.deriver.verification.running import Shell
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock
from hardwon.ledger.system.git import Git

_LAPSED = "no CI or hook file runs its check any more"
"""The reason on the verdict that records a lapse, by which it is told only once."""

_MOST_COMMITS = 50


@frozen(kw_only=True)
class Verification:
    """One lesson's check.

    `outcome` is promote, refresh, demote, retire or inconclusive where it ran, and would-run or
    skipped where it did not. `recorded` says that a verdict holds it.
    """

    id: str
    statement: str
    command: str | None
    outcome: str
    before: str
    after: str
    note: str = ""
    flags: tuple[str, ...] = ()
    recorded: bool = False


def verify(
    workspace: Workspace, refs: Sequence[str], shell: Shell | None, *, changed: bool, record: bool
) -> list[Verification]:
    """Run the lessons' checks in `shell`. With no shell, only say what would run."""
    planned = _lessons(workspace, refs, changed)
    runnable = [each for each in planned if _may_run(each.record)]
    reports = {each.record.id: _unrun(each.record) for each in planned}
    if shell is None or not runnable:
        return list(reports.values())

    root = workspace.repository.root
    commit = Git(root).head()
    commands = dict.fromkeys(str(each.record.verified_by) for each in runnable)
    results = {command: shell.run(command, root) for command in commands}
    flagger, lapses = Flagger(workspace), _Lapses(workspace)
    by_agent = signed(workspace, blank("verify")).origin == "agent"
    checked = []
    for each in runnable:
        command = str(each.record.verified_by)
        failed_before = any(
            (step.result, step.commit, step.command) == ("failed", commit, command)
            for step in each.steps
        )
        outcome, after, note = consequence(
            each.record.rung,
            results[command],
            failed_here_before=failed_before,
            may_retire=not (by_agent or each.record.guard or each.record.pinned),
        )
        report = evolve(reports[each.record.id], outcome=outcome, after=after, note=note)
        if (outcome, after) == ("refresh", "gated"):
            if flagger.enforcer(command):
                report = evolve(report, outcome="promote", after="enforced")
            elif lapses.was_enforced(each):
                report = evolve(report, outcome="demote", before="enforced", note=_LAPSED)
        reports[each.record.id] = report
        # `enforced` is laid over the fold by the work tree, so the most that is stored is `gated`.
        rung = min(after, "gated", key=height)
        checked.append((evolve(each, rung=rung, result=results[command]), report))
    for id_ in _record(workspace, checked, commit, changed) if record else ():
        reports[id_] = evolve(reports[id_], recorded=True)
    return list(reports.values())


def _lessons(workspace: Workspace, refs: Sequence[str], changed: bool) -> list[PlannedTarget]:
    def find(db: sqlite3.Connection) -> list[PlannedTarget]:
        found = picking.claims(db, refs) if refs else lookup.records(db, "lesson")
        records = flagged(workspace, found)
        if changed:
            records = _with_changed_files(workspace, records)
        # What is due goes by the recorded day, and not by the one that this clone shows.
        recorded = {r.id: r.verified_on for r in found}
        return [
            as_target(db, evolve(r, verified_on=recorded[r.id]))
            for r in records
            if refs or changed or r.verified_by or "stale" in r.flags
        ]

    return access.ask(workspace, find)


def _with_changed_files(workspace: Workspace, lessons: list[Record]) -> list[Record]:
    """Keep the lessons whose file differs from when they were last checked, or may do so."""
    commits, since = baselines(workspace, lessons), cache(workspace.repository.git.changed)

    def has_changed(lesson: Record) -> bool:
        commit = commits.get(lesson.id, "HEAD")
        return lesson.is_file and (not commit or lesson.about in (since(commit) or ()))

    return [r for r in lessons if r.moved_to or r.gone or "missing" in r.flags or has_changed(r)]


def _may_run(record: Record) -> bool:
    return record.status == "lesson" and bool(record.verified_by)


def _unrun(record: Record) -> Verification:
    runnable = _may_run(record)
    why_not = "it has no command" if record.status == "lesson" else "only a lesson's command runs"
    return Verification(
        id=record.id,
        statement=record.statement,
        command=record.verified_by,
        outcome="would-run" if runnable else "skipped",
        before=record.rung,
        after=record.rung,
        note="" if runnable else why_not,
        flags=record.flags,
    )


def _record(
    workspace: Workspace,
    checked: list[tuple[PlannedTarget, Verification]],
    commit: str,
    changed: bool,
) -> list[str]:
    """Write the results that are news, and give their lessons' ids."""

    def is_news(each: PlannedTarget, report: Verification) -> bool:
        if report.after != report.before or report.outcome == "retire":
            return True
        if each.result != "passed":
            # A failure that costs no rung must still undo a pass that came between.
            return each.result == "failed" and "failing" not in each.record.flags
        due = clock.days_since(each.record.verified_on) >= workspace.settings.refresh_days
        return due or changed or bool({"changed", "failing"} & set(each.record.flags))

    news = {each.record.id for each, report in checked if is_news(each, report)}
    # Every pass goes in a file that is written anyway, so that all fall due again together.
    planned = [
        each for each, _ in checked if each.record.id in news or (news and each.result == "passed")
    ]
    if ended := [each.record for each, report in checked if report.outcome == "retire"]:
        retirements = access.ask(workspace, lambda db: [retiring(db, record) for record in ended])
        draft = evolve(blank("retire"), reason="its check failed on the lowest rung")
        record_verdict(workspace, draft, retirements)
    lapsed = {report.id for _, report in checked if report.note == _LAPSED}
    for reason in ("", _LAPSED):
        some = [each for each in planned if (each.record.id in lapsed) == bool(reason)]
        record_verdict(workspace, evolve(blank("verify"), commit=commit, reason=reason), some)
    if passed := [each.record for each, _ in checked if each.result == "passed"]:
        note_passes(workspace, passed, clock.stamp()[:10])
    return [each.record.id for each in planned]


class _Lapses:
    """Finds in git's history the lessons that CI or a hook enforced, and no longer does."""

    def __init__(self, workspace: Workspace) -> None:
        self._git = workspace.repository.git
        self._folders = enforcing_folders(workspace)
        self._enforcers_at = cache(lambda commit: Enforcers(workspace, commit))
        self._commits = cache(lambda *since: list(self._commits_since(*since)))

    def was_enforced(self, lesson: PlannedTarget) -> bool:
        """Return whether CI or a hook ran the check at any commit since its last result."""
        command = str(lesson.record.verified_by)
        results = [step for step in lesson.steps if step.result and step.command == command]
        if not results or "failing" in lesson.record.flags:
            return False
        last = max(reversed(results), key=lambda step: step.at)
        commits = self._commits(last.commit, last.at, last.reason == _LAPSED)
        return any(self._enforcers_at(commit).running(command) for commit in commits)

    def _commits_since(self, commit: str, time: str, is_told: bool) -> Iterator[str]:
        # A squash or a rebase leaves only the time of the commit that was tested.
        if start := (commit and self._git.merge_base(commit)) or self._git.commit_before(time):
            yield from self._git.commits_touching(self._folders, start, _MOST_COMMITS)
            if not is_told:
                yield start

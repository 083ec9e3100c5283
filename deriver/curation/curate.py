"""A run of curation: count, propose, carry out what is approved, and leave a report."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from attrs import evolve

from hardwon.deriver.curation.proposals import Approval, Approver, Item, propose, workable
from hardwon.deriver.curation.reports import Applied, Curation, save_report, start_report
from hardwon.deriver.curation.usage import ADOPTED, count, lesson_items, memory_items
from hardwon.deriver.episodes.handle import held_episode
from hardwon.deriver.exchange.claude import memory
from hardwon.deriver.exchange.instructions import elevation
from hardwon.deriver.model.record import Record, paths_of
from hardwon.deriver.review import picking, verbs
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.review.promotion import promote
from hardwon.deriver.review.verdict_files import Review
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import InputError, RefusedError
from hardwon.ledger.system.text import plural

Steps = Iterator[tuple[Sequence[str], list[str]]]
"""Each finished step's changed paths, and the `knowledge` command that undoes it."""


def curate(
    workspace: Workspace,
    *,
    lessons: bool,
    memories: bool,
    nominate: Sequence[str],
    approve: Approver | None,
    report: Path | None,
) -> Curation:
    of_lessons, of_memories = count(workspace)  # before any record is read
    if lessons:
        access.ask(workspace, lookup.require_all_read)
    by_store = [
        lesson_items(workspace, of_lessons) if lessons else [],
        list(memory_items(workspace, of_memories)) if memories else [],
    ]
    everything = [item for items in by_store for item in items]
    nominated = [_nominee(workspace, everything, ref) for ref in nominate]
    curation = Curation(
        proposals=tuple(
            p for items in by_store for p in propose(items, workspace.settings, nominated)
        ),
        observed_days=max((len(item.days) for item in everything), default=0),
    )
    chosen = start_report(workspace, curation, report) if report else None
    approved = approve(curation.proposals) if approve else None
    applied: list[Applied] = []
    try:
        if approved is not None:
            require_reviewer(workspace)
            for approval in workable(approved, workspace.reporter):
                applied += _carry_out(workspace, approval)
    except BaseException:
        for step in applied:  # no answer will say so
            workspace.reporter.warn(f"{step.verdict} was applied; undo with: {step.undo}")
        raise
    finally:
        paths = dict.fromkeys(path for step in applied for path in step.paths)
        curation = evolve(curation, applied=tuple(applied), paths=tuple(paths))
        curation = evolve(curation, report=save_report(workspace, curation, chosen))
    return curation


def _nominee(workspace: Workspace, items: Sequence[Item], ref: str) -> str:
    by_id = {item.id: item for item in items}
    item = by_id.get(ref) or by_id.get(f"{ref}.md")
    if item is None or item.store == "lessons":
        record = access.ask(workspace, lambda db: lookup.with_history(db, ref))[0]
        picking.require_status(record, "nominate", ["lesson"])
        item = by_id.get(record.id)
    if item is None:
        raise InputError(f"{ref} is a lesson, and those are left out", "drop --memories-only")
    if item.elevated:
        workspace.reporter.warn(f"{ref} is elevated already")
    elif not item.may_elevate:
        workspace.reporter.warn(f"{ref} describes the user, and is never elevated")
    return item.id


def _carry_out(workspace: Workspace, approval: Approval) -> Iterator[Applied]:
    """Apply one approved proposal, and yield each step with the command that undoes it."""
    proposal = approval.proposal
    for paths, undo in _WAYS[proposal.store, proposal.verdict](_Applier(workspace, approval)):
        yield Applied(
            verdict=proposal.verdict,
            records=proposal.records,
            paths=tuple(paths),
            undo=shlex.join(["hardwon", "knowledge", *undo]),
        )


class _Applier:
    def __init__(self, workspace: Workspace, approval: Approval) -> None:
        self._workspace = workspace
        self._approval = approval
        self._first, *self._others = approval.proposal.records
        self._statement = approval.proposal.statements[0]
        self._reason = f"curation: {approval.proposal.why}"
        self._text = approval.text or approval.proposal.text or ""

    def merge_lessons(self) -> Steps:
        if self._approval.text:  # first, as the capture bar may refuse it
            summary = self._record(self._first).summary
            review = self._amend(self._first, statement=self._text)
            before = [f"--statement={self._statement}", *[f"--summary={summary}"] * bool(summary)]
            yield review.paths, ["amend", self._first, *before]
        yield from self._widen()
        review = verbs.merge(self._workspace, self._others, self._first, self._reason, ())
        yield review.paths, ["restore", *self._others]

    def compact_lesson(self) -> Steps:
        before = self._record(self._first).summary or ""
        review = self._amend(self._first, summary=self._text)
        yield review.paths, ["amend", self._first, f"--summary={before}"]

    def archive_lesson(self) -> Steps:
        review = verbs.archive(self._workspace, [self._first], self._reason, ())
        yield review.paths, ["restore", self._first]

    def elevate_lesson(self) -> Steps:
        return self._elevate(self._first)

    def merge_memories(self) -> Steps:
        paths = memory.merge(self._workspace, self._first, self._others, self._text)
        yield paths, ["restore-memory", self._first]

    def compact_memory(self) -> Steps:
        paths = memory.compact(self._workspace, self._first, self._text)
        yield paths, ["restore-memory", self._first]

    def archive_memory(self) -> Steps:
        yield memory.archive(self._workspace, self._first), ["restore-memory", self._first]

    def elevate_memory(self) -> Steps:
        with held_episode(self._workspace, "curation", "person") as episode:
            root = self._workspace.repository.root
            adopted = episode.observe(kind=ADOPTED["kind"], subject=root, statement=self._statement)
        review = promote(self._workspace, [adopted.id], reason=self._reason)
        for refusal in review.refused:
            raise RefusedError(refusal.class_, refusal.message, refusal.hint)
        paths = [self._record(adopted.id).path, *review.paths]
        yield paths, ["reject", adopted.digest, "--reason", "undone"]
        yield from self._elevate(adopted.digest)

    def _elevate(self, ref: str) -> Steps:
        path = elevation.elevate(self._workspace, ref, personal=self._approval.personal)
        yield [path], ["elevate", self._record(ref).id, "--remove"]

    def _widen(self) -> Steps:
        """Give the kept lesson the others' paths, since a merge alone would not carry them all."""
        kept = self._record(self._first)
        others = [found for found in map(self._record, self._others) if found.status == "lesson"]
        if not paths_of(kept):
            return  # it is repository-wide, and paths would narrow it
        for wide in (other for other in others if not paths_of(other)):
            self._workspace.reporter.warn(
                f"{wide.digest[:8]} was repository-wide, and leaves the brief: "
                f"{kept.digest[:8]} is served for its files only"
            )
        theirs = {path for other in others for path in paths_of(other)}
        if not (gained := sorted(theirs - set(paths_of(kept)))):
            return
        root = self._workspace.repository.root  # or they would be read from the current folder
        paths = [f"{root}/{path}" for path in (*kept.applies_to, *gained)]
        most = self._workspace.settings.references
        if left_out := paths[most:]:
            self._workspace.reporter.warn(
                f"{kept.digest[:8]} cannot take {plural(len(left_out), 'more path')}; "
                "amend its --applies-to with a glob that covers them"
            )
        review = self._amend(kept.id, applies_to=paths[:most])
        before = (f"--applies-to={path}" for path in kept.applies_to or [""])
        yield review.paths, ["amend", kept.id, *before]

    def _amend(self, ref: str, **typed: object) -> Review:
        return verbs.amend(self._workspace, ref, typed, self._reason, ())

    def _record(self, ref: str) -> Record:
        return access.ask(self._workspace, lambda db: lookup.with_history(db, ref))[0]


_WAYS: dict[tuple[str, str], Callable[[_Applier], Steps]] = {
    ("lessons", "merge"): _Applier.merge_lessons,
    ("lessons", "compact"): _Applier.compact_lesson,
    ("lessons", "archive"): _Applier.archive_lesson,
    ("lessons", "elevate"): _Applier.elevate_lesson,
    ("memories", "merge"): _Applier.merge_memories,
    ("memories", "compact"): _Applier.compact_memory,
    ("memories", "archive"): _Applier.archive_memory,
    ("memories", "elevate"): _Applier.elevate_memory,
}

"""A run of curation: count, propose, carry out what is approved, and leave a report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from hardwon.deriver.curation import tally
from hardwon.deriver.curation.items import lesson_items, memory_items
from hardwon.deriver.curation.proposals import Item, Proposal, propose
from hardwon.deriver.curation.reports import Applied, Curation, save_report
from hardwon.deriver.curation.steps import Applier, Approval
from hardwon.deriver.review import picking
from hardwon.deriver.review.permission import require_reviewer
from hardwon.ledger.errors import InputError

if TYPE_CHECKING:
    from hardwon.deriver.knowledge import Knowledge
    from hardwon.deriver.workspace import Workspace

Approver = Callable[[Sequence[Proposal]], Iterable[Approval] | None]


def curate(
    knowledge: Knowledge,
    workspace: Workspace,
    stores: Sequence[str],
    nominate: Sequence[str],
    approve: Approver | None,
) -> Curation:
    counted = tally.count(workspace)  # before any record is read
    readers = {"lessons": lesson_items, "memories": memory_items}
    by_store = [list(readers[store](workspace, counted)) for store in stores]
    everything = [item for items in by_store for item in items]
    nominated = [_nominee(knowledge, workspace, everything, ref) for ref in nominate]
    curation = Curation(
        proposals=tuple(
            p for items in by_store for p in propose(items, workspace.settings, nominated)
        ),
        observed_days=max((len(item.days) for item in everything), default=0),
    )
    approved = approve(curation.proposals) if approve else None
    applied: list[Applied] = []
    shared: list[str] = []
    try:
        if approved is not None:
            require_reviewer(workspace)
            for approval in _compatible(workspace, approved):
                applied += Applier(knowledge, workspace, _applicable(approval)).apply()
            shared = tally.share(workspace, counted)
    finally:
        # After a failure too, so that the way to undo what was done is not lost.
        paths = dict.fromkeys([*(path for step in applied for path in step.paths), *shared])
        curation = evolve(curation, applied=tuple(applied), paths=tuple(paths))
        curation = evolve(curation, report=save_report(workspace, curation))
    return curation


def _compatible(workspace: Workspace, approved: Iterable[Approval]) -> Iterator[Approval]:
    """Once a record is merged, archived or elevated, the other proposals for it are out of date."""
    settled: set[str] = set()
    for approval in approved:
        proposal = approval.proposal
        if shared := settled.intersection(proposal.records):
            workspace.reporter.warn(
                f"{proposal.verdict} was passed over for {min(shared)}, which this run has changed"
            )
            continue
        if proposal.verdict != "compact":
            settled.update(proposal.records)
        yield approval


def _applicable(approval: Approval) -> Approval:
    if approval.proposal.verdict == "harden":
        raise InputError(
            "hardening is work for a person: the lesson needs a check",
            "run: hardwon knowledge amend REF --verified-by CMD, then: gate REF --break CMD",
        )
    return approval


def _nominee(knowledge: Knowledge, workspace: Workspace, items: Sequence[Item], ref: str) -> str:
    by_id = {item.id: item for item in items}
    item = by_id.get(ref) or by_id.get(f"{ref}.md")
    if item is None or item.store == "lessons":
        record, _ = knowledge.show(ref)
        picking.require_status(record, "nominate", ["lesson"])
        item = by_id.get(record.id)
    if item is None:
        raise InputError(f"{ref} is a lesson, and those are left out", "drop --memories-only")
    if item.elevated:
        workspace.reporter.warn(f"{ref} is elevated already")
    elif not item.may_elevate:
        workspace.reporter.warn(f"{ref} describes the user, and is never elevated")
    return item.id

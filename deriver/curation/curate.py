"""A run of curation: count, propose, carry out what is approved, and leave a report."""

from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from hardwon.deriver.curation import steps, tally
from hardwon.deriver.curation.approvals import Approver, workable
from hardwon.deriver.curation.items import lesson_items, memory_items
from hardwon.deriver.curation.proposals import Item, propose
from hardwon.deriver.curation.reports import Applied, Curation, save_report, start_report
from hardwon.deriver.review import picking
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import InputError


def curate(
    workspace: Workspace,
    *,
    lessons: bool,
    memories: bool,
    nominate: Sequence[str],
    approve: Approver | None,
    report: Path | None,
) -> Curation:
    counted = tally.count(workspace)  # before any record is read
    if lessons:
        access.ask(workspace, lookup.require_all_read)
    by_store = [
        lesson_items(workspace, counted) if lessons else [],
        list(memory_items(workspace, counted)) if memories else [],
    ]
    everything = [item for items in by_store for item in items]
    refs = [nominate] if isinstance(nominate, str) else nominate
    nominated = [_nominee(workspace, everything, ref) for ref in refs]
    curation = Curation(
        proposals=tuple(
            p for items in by_store for p in propose(items, workspace.settings, nominated)
        ),
        observed_days=max((len(item.days) for item in everything), default=0),
    )
    chosen = start_report(workspace, curation, report) if report else None
    approved = approve(curation.proposals) if approve else None
    applied: list[Applied] = []
    shared: list[str] = []
    try:
        if approved is not None:
            require_reviewer(workspace)
            for approval in workable(approved, workspace.reporter):
                applied += steps.carry_out(workspace, approval)
            shared = tally.share(workspace, counted)
    except BaseException:
        for step in applied:  # no answer will say so
            workspace.reporter.warn(f"{step.verdict} was applied; undo with: {step.undo}")
        raise
    finally:
        paths = dict.fromkeys([*(path for step in applied for path in step.paths), *shared])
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

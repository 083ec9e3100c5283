"""Evidence and feedback, which anyone may add and which only accumulate."""

from collections.abc import Sequence
from contextlib import nullcontext

from attrs import evolve, frozen

from hardwon.deriver.episodes.allowance import spending
from hardwon.deriver.episodes.served import note_served
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.ladder import FEEDBACK_STEPS
from hardwon.deriver.model.record import Record
from hardwon.deriver.recall.answers import flagged
from hardwon.deriver.review import picking
from hardwon.deriver.review.verdict_files import (
    PlannedTarget,
    Review,
    as_target,
    blank,
    record_verdict,
    signed,
    with_grounds,
)
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.vocabulary import RECEIPTS, choice
from hardwon.ledger.system.errors import InputError


@frozen(kw_only=True)
class Shift:
    """The confidence `before` and `after`. `recorded` is false where it had been said already."""

    id: str
    before: float
    after: float
    standing_before: str
    rung_before: str
    recorded: bool
    record: Record


def add_evidence(
    workspace: Workspace,
    ref: str,
    references: Sequence[str],
    reason: str | None,
    allow: Sequence[str],
) -> Shift:
    draft = with_grounds(workspace, "evidence", reason, allow, references)
    if not draft.evidence:
        raise InputError("no evidence was given", "name a receipt, such as test:tests/test_a.py")
    target = flagged_target(workspace, ref)
    record = target.record
    counted = set(draft.evidence) - set(draft.unresolved)
    new = counted - (set(record.evidence) - set(record.unresolved))
    # Checks took it below `observed`; a receipt that is newer than they are lifts it back.
    fallen = record.rung == "asserted" and "failing" in record.flags and not workspace.callers
    if fallen and any(reference.partition(":")[0] in RECEIPTS for reference in new):
        target = evolve(target, rung="observed")
    # A person may stand behind what an agent gave.
    seconded = not workspace.callers and not any(
        step.origin != "agent" and counted <= set(step.evidence) for step in target.steps
    )
    is_news = new or set(draft.evidence) - set(record.evidence) or (counted and seconded)
    return _shift(workspace, target, draft if is_news else None)


def add_feedback(
    workspace: Workspace, ref: str, feedback: str, reason: str | None, allow: Sequence[str]
) -> Shift:
    draft = with_grounds(workspace, "feedback", reason, allow)
    draft = evolve(draft, feedback=choice("feedback", feedback, FEEDBACK_STEPS))
    target = flagged_target(workspace, ref)
    vote = signed(workspace, draft).vote
    repeated = any(step.vote == vote for step in target.steps)
    if draft.feedback == "helpful" and not repeated:
        note_served(workspace, [target.record], "feedback")
    return _shift(workspace, target, None if repeated else draft)


def note_holding(workspace: Workspace, refs: Sequence[str]) -> Review:
    """Record that lessons were read against the code as it is now, and hold."""
    if not refs:
        raise InputError("no lessons were named", "give the id of each one that you checked")
    planned = access.ask(workspace, lambda db: [as_target(db, r) for r in picking.claims(db, refs)])
    for each in planned:
        picking.require_status(each.record, "recheck", ["lesson"])
    draft = evolve(blank("verify"), holds=True, reason="read against the code, and it holds")
    with spending(workspace, 1) if workspace.callers else nullcontext():
        return record_verdict(workspace, draft, planned)


def flagged_target(workspace: Workspace, ref: str) -> PlannedTarget:
    target = access.ask(workspace, lambda db: as_target(db, lookup.claim_head(db, ref)))
    return evolve(target, record=flagged(workspace, [target.record])[0])


def _shift(workspace: Workspace, target: PlannedTarget, draft: Verdict | None) -> Shift:
    before = after = target.record
    if draft is not None:
        with spending(workspace, 1) if workspace.callers else nullcontext():
            [after] = flagged(workspace, record_verdict(workspace, draft, [target]).records)
    return Shift(
        id=after.id,
        before=before.confidence,
        after=after.confidence,
        standing_before=before.standing,
        rung_before=before.rung,
        recorded=draft is not None,
        record=after,
    )

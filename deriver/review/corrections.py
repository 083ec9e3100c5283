"""What promoting a correction does to the lesson that it replaces."""

import sqlite3
from collections.abc import Sequence
from functools import partial

from attrs import evolve

from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.record import IN_FORCE, REVIEWABLE, Record
from hardwon.deriver.review import showing, verbs
from hardwon.deriver.review.amendments import amended
from hardwon.deriver.review.carrying import inheritance
from hardwon.deriver.review.shown_hashes import replaces_as_shown
from hardwon.deriver.review.verdict_files import PlannedTarget, Review
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace


def corrected_by(
    workspace: Workspace, planned: list[PlannedTarget], draft: Verdict
) -> dict[str, Record]:
    """Return the lessons that a promotion retires, each by the id of its correction.

    Raises before anything is written if a correction cannot take a guard, a check or a pin.
    """
    corrected: dict[str, Record] = {}
    for each in planned:
        new = each.record
        if not (new.replaces and new.status == "candidate"):
            continue
        old = access.ask(workspace, partial(showing.replaced, record=new))
        is_due = old and old.status in REVIEWABLE and old not in corrected.values()
        if old and is_due and replaces_as_shown(workspace, new, each.paths):
            heir = evolve(amended(new, draft.set), status="lesson")
            inheritance("retire", [old], heir, workspace.settings.references)
            corrected[new.id] = old
    return corrected


def retire(
    workspace: Workspace, review: Review, corrected: dict[str, Record], draft: Verdict
) -> Review:
    if review.dry_run or not corrected:
        return evolve(review, retired=tuple(corrected.values()))
    for new, old in corrected.items():
        done = verbs.retire(workspace, [old.id], new, draft.reason or "corrected", draft.allowed)
        retired, paths = review.retired + done.records, review.paths + done.paths
        review = evolve(review, retired=retired, paths=paths)
    ids = [record.id for record in review.records]  # which may have taken over a guard by now
    return evolve(review, records=tuple(access.ask(workspace, partial(lookup.by_ids, ids=ids))))


def mention_unreplaced(
    workspace: Workspace, records: Sequence[Record], corrected: dict[str, Record]
) -> None:
    """Warn of corrections that retired nothing, such as a repeat that the reviewer did not see."""

    def left(db: sqlite3.Connection) -> set[tuple[str, str]]:
        claims = (record.digest for record in records if record.id not in corrected)
        repeats = (each for digest in claims for each in lookup.of_claim(db, digest))
        pairs = ((showing.replaced(db, each), each) for each in repeats)
        return {(old.digest, new.digest) for old, new in pairs if old and old.status in IN_FORCE}

    for old, new in sorted(access.ask(workspace, left)):
        workspace.reporter.warn(
            f"{new[:8]} was proposed in place of {old[:8]}, which still stands; to replace it: "
            f"hardwon knowledge retire {old[:8]} --by {new[:8]} --reason WHY"
        )

"""Promotion, the only verb that puts a record to all five classes of the capture bar."""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import partial

from attrs import evolve

from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.record import IN_FORCE, REVIEWABLE, Record, adoptable, how_to_adopt
from hardwon.deriver.review import amendments, picking, showing, verbs
from hardwon.deriver.review.amendments import amended
from hardwon.deriver.review.carrying import inheritance, warn_of_idle_guards
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.review.screening import Screener
from hardwon.deriver.review.shown_hashes import replaces_as_shown
from hardwon.deriver.review.verdict_files import (
    PlannedTarget,
    Refusal,
    Review,
    as_target,
    record_verdict,
    with_grounds,
)
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.selection import Selection
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.errors import BAR_CLASSES, InputError
from hardwon.ledger.system.text import plural

_REPEATS_NAMED = 25
_CHECKS_NAMED = 5


def promote(
    workspace: Workspace,
    refs: Sequence[str],
    *,
    select: Selection | None = None,
    reason: str | None = None,
    evidence: Sequence[str] = (),
    fields: Mapping[str, bool | str | None] | None = None,
    shown_check: str | None = None,
    allow: Sequence[str] = (),
    dry_run: bool = False,
) -> Review:
    require_reviewer(workspace)
    picking.require_one_way(refs, select)
    draft = with_grounds(workspace, "promote", reason, allow, evidence)
    if not dry_run and not (draft.reason or draft.evidence):
        raise InputError(
            "a promotion needs its grounds", "add --reason WHY or --evidence TYPE:VALUE"
        )
    if fields and any(value is not None for value in fields.values()):
        draft = evolve(draft, set=amendments.changes(workspace, fields, allow))

    def gather(db: sqlite3.Connection) -> tuple[list[PlannedTarget], list[tuple[str, str]]]:
        if select:
            records = picking.selected_as_seen(workspace, db, select)
        else:
            records = picking.as_seen(workspace, db, refs)
        targets = [as_target(db, record) for record in records]
        return targets, lookup.lesson_statements(db)

    planned, lessons = access.ask(workspace, gather)
    done = [each for each in planned if each.record.status == "lesson"]
    due = [each for each in planned if each.record.status != "lesson"]
    screener = Screener(workspace, lessons, [p.record.statement for p in due], draft.allowed)
    admitted, refused, skipped = _screen(workspace, screener, due, one_per_key=bool(select))
    # A lesson is promoted again only to add what is new to it, or to keep it against feedback.
    admitted += [each for each in done if draft.set or evidence or each.record.wrong_votes]
    done = [each for each in done if not (draft.set or evidence or each.record.wrong_votes)]
    if shown_check and len(refs) == 1 and [adoptable(p.record) for p in admitted] == [shown_check]:
        draft = evolve(draft, set={**draft.set, "verified_by": shown_check})
    corrected = _corrected_by(workspace, [*admitted, *done], draft)
    tried = amendments.backtests(workspace, [each.record for each in admitted], draft.set)
    review = record_verdict(workspace, draft, admitted, dry_run)
    review = _retire_corrected(workspace, review, corrected, draft)
    _mention_unreplaced(workspace, [each.record for each in (*admitted, *done)], corrected)
    if "verified_by" not in draft.set:
        _mention_unadopted(workspace, [each.record for each in (*admitted, *done)])
    if not dry_run:
        _mention_additions(workspace, review, admitted)
        warn_of_idle_guards(workspace, review.records)
    unchanged = tuple(each.record for each in done)
    return evolve(review, unchanged=unchanged, refused=refused, skipped=skipped, backtests=tried)


def _mention_additions(workspace: Workspace, review: Review, planned: list[PlannedTarget]) -> None:
    """Warn if the repeats of a promoted record left additions that wait for review."""
    has_addenda = any(len(each.paths) > 1 for each in planned)
    if repeated := {record.id for record in review.records if record.frequency > 1 or has_addenda}:
        waiting = [a for a in access.ask(workspace, lookup.additions) if a.lesson in repeated]
        if waiting:
            workspace.reporter.warn(
                f"repeats left {plural(len(waiting), 'addition')}, not served until accepted; "
                f"see: hardwon knowledge show {digest_of(waiting[0].lesson)[:8]}"
            )


def _screen(
    workspace: Workspace, screener: Screener, planned: list[PlannedTarget], *, one_per_key: bool
) -> tuple[list[PlannedTarget], tuple[Refusal, ...], tuple[str, ...]]:
    """Return the admitted, the refused and the skipped classes, as if promoted one by one."""
    admitted, refused, skipped = [], [], set()
    keys: set[str] = set()
    alike: list[tuple[str, str]] = []
    for each in workspace.reporter.track(planned, "Screening"):
        record = each.record
        if one_per_key and record.key in keys:
            continue  # it becomes a sighting of the one before it
        texts = {"statement": record.statement, "subject": record.about, "detail": record.detail}
        texts |= {"proposed check": record.proposed_check or "", "replaces": record.replaces or ""}
        screening = screener.screen(texts | {"evidence": record.evidence}, record.id, record)
        skipped.update(screening.skipped)
        if found := screening.refusal:
            refused.append(
                Refusal(
                    id=record.id,
                    class_=found.class_,
                    code=BAR_CLASSES[found.class_],
                    message=found.message,
                    hint=found.hint,
                )
            )
        else:
            admitted.append(each)
            excused = record.source and not screening.into
            if excused and (twin := screener.duplicates.find(record.statement)):
                alike.append((record.digest, digest_of(twin[0])))
            keys.update(filter(None, [record.key]))
            screener.duplicates.admit(record.id, record.statement, but=record.replaces)
    _mention_near_repeats(workspace, alike)
    return admitted, tuple(refused), tuple(sorted(skipped))


def _mention_near_repeats(workspace: Workspace, alike: list[tuple[str, str]]) -> None:
    if alike:
        some = f"the first {_REPEATS_NAMED}" if len(alike) > _REPEATS_NAMED else "them"
        workspace.reporter.warn(
            f"the import holds {plural(len(alike), 'near repeat')} of its own lessons; "
            f"to merge {some}, run:"
        )
    for repeat, first in alike[:_REPEATS_NAMED]:
        workspace.reporter.warn(f"  hardwon knowledge merge {repeat[:8]} --into {first[:8]}")


def _mention_unadopted(workspace: Workspace, records: Sequence[Record]) -> None:
    left = [record for record in records if record.proposed_check and not record.verified_by]
    if left and not workspace.callers:
        workspace.reporter.warn(
            f"{plural(len(left), 'proposed check')} not adopted; "
            "if `verify --run` and CI should run that code:"
        )
        for record in left[:_CHECKS_NAMED]:
            workspace.reporter.warn(f"  {how_to_adopt(record)}")
        if len(left) > _CHECKS_NAMED:
            workspace.reporter.warn(f"  +{len(left) - _CHECKS_NAMED} more, which `show REF` gives")


def _corrected_by(
    workspace: Workspace, planned: list[PlannedTarget], draft: Verdict
) -> dict[str, Record]:
    """Return the lessons that a promotion retires, each by the id of its correction.

    Raises before anything is written if a correction cannot take a guard, a check or a pin.
    """
    corrected: dict[str, Record] = {}
    for each in planned:
        new = each.record
        old = access.ask(workspace, partial(_to_replace, new=new)) if new.replaces else None
        is_due = old and old.status in REVIEWABLE and old not in corrected.values()
        if old and is_due and replaces_as_shown(workspace, new, each.paths):
            heir = evolve(amended(new, draft.set), status="lesson")
            inheritance("retire", [old], heir, workspace.settings.references)
            corrected[new.id] = old
    return corrected


def _to_replace(db: sqlite3.Connection, new: Record) -> Record | None:
    """Return what a correction replaces. Promoting it again finishes a run that was cut short."""
    old = showing.replaced(db, new)
    if old and new.status == "lesson":  # unless the old one was retired, and has been restored
        return None if any(s.verb == "retire" for s in lookup.history(db, old.digest)) else old
    return old if new.status == "candidate" else None


def _retire_corrected(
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


def _mention_unreplaced(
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

"""The verbs that change a status, other than promotion, and `amend`."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath

from attrs import evolve

from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.record import (
    AMENDABLE,
    IN_FORCE,
    REVIEWABLE,
    Record,
    Step,
    attribute,
    paths_of,
)
from hardwon.deriver.review import amendments, picking, shown_hashes
from hardwon.deriver.review.carrying import has_a_duty, inheritance, warn_of_idle_guards
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.review.verdict_files import (
    PlannedTarget,
    Review,
    as_target,
    blank,
    record_verdict,
    with_grounds,
)
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.record_files import read
from hardwon.deriver.store.selection import Selection
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input import bar
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.text import plural

Plan = Callable[[sqlite3.Connection, Record], PlannedTarget | None]


def reject(
    workspace: Workspace,
    refs: Sequence[str],
    reason: str,
    allow: Sequence[str],
    *,
    mute: bool,
    select: Selection | None,
    dry_run: bool,
) -> Review:
    draft = with_grounds(workspace, "reject", reason, allow, needs_reason=not dry_run)
    picking.require_one_way(refs, select)

    def pick(db: sqlite3.Connection) -> list[Record]:
        if select:
            return picking.waiting(workspace, db, select)
        return list({r.id: r for ref in refs for r in _to_reject(lookup.named(db, ref))}.values())

    def plan(db: sqlite3.Connection, record: Record) -> PlannedTarget | None:
        if record.status == "rejected" and not mute:
            return None
        return as_target(db, record)

    return _apply(workspace, evolve(draft, mute=bool(mute)), pick, plan, dry_run)


def merge(
    workspace: Workspace, refs: Sequence[str], into: str, reason: str | None, allow: Sequence[str]
) -> Review:
    draft = with_grounds(workspace, "merge", reason, allow)
    end = access.ask(workspace, lambda db: lookup.claim_head(db, into))
    picking.require_status(end, "merge into", (*REVIEWABLE, "merged"))

    def plan(db: sqlite3.Connection, record: Record) -> PlannedTarget | None:
        if record.digest == end.digest or record.id == end.counts_toward:
            raise InputError(
                f"{record.id} cannot be merged into itself", "name another with --into"
            )
        if (record.status, end.status) == ("lesson", "candidate"):
            workspace.warn_once(f"{end.digest[:8]} is not served until it is promoted")
        settled = record.status == "merged" and record.counts_toward in (end.id, end.counts_toward)
        return None if settled else as_target(db, record)

    _require_named(refs)
    pick = partial(picking.as_seen, workspace, refs=refs)
    return _apply(workspace, evolve(draft, into=end.id), pick, plan, heir=end)


def retire(
    workspace: Workspace,
    refs: Sequence[str],
    by: str | None,
    reason: str | None,
    allow: Sequence[str],
) -> Review:
    draft = with_grounds(workspace, "retire", reason, allow, needs_reason=True)
    successor = access.ask(workspace, lambda db: lookup.claim_head(db, by)) if by else None

    def plan(db: sqlite3.Connection, record: Record) -> PlannedTarget | None:
        if successor and successor.digest == record.digest:
            raise InputError(f"{record.id} cannot replace itself", "name another with --by")
        if record.status == "retired" and not successor:
            return None
        picking.require_status(record, "retire", (*REVIEWABLE, "retired"))
        return retiring(db, record)

    draft = evolve(draft, by=successor.id if successor else "")
    return _apply(workspace, draft, _claims(refs), plan, heir=successor)


def retiring(db: sqlite3.Connection, record: Record) -> PlannedTarget:
    saw = tuple(other.id for other in lookup.counting_toward(db, record) if other.id != record.id)
    return evolve(as_target(db, record), saw=saw)


def archive(
    workspace: Workspace,
    refs: Sequence[str],
    reason: str | None,
    allow: Sequence[str],
    *,
    select: Selection | None = None,
    dry_run: bool = False,
) -> Review:
    draft = with_grounds(workspace, "archive", reason, allow)
    picking.require_one_way(refs, select)

    def pick(db: sqlite3.Connection) -> list[Record]:
        return picking.lessons(workspace, db, select) if select else picking.claims(db, refs)

    def plan(db: sqlite3.Connection, record: Record) -> PlannedTarget | None:
        picking.require_status(record, "archive", REVIEWABLE)
        return None if record.status == "archived" else as_target(db, record)

    return _apply(workspace, draft, pick, plan, dry_run)


def restore(
    workspace: Workspace, refs: Sequence[str], reason: str | None, allow: Sequence[str]
) -> Review:
    def pick(db: sqlite3.Connection) -> list[Record]:
        picked: dict[str, Record] = {}
        for ref in refs:
            named = lookup.named(db, ref)
            decided = [r for r in named if r.status not in ("candidate", "sighting")]
            picked |= {record.id: record for record in decided or [lookup.claim_head(db, ref)]}
        return list(picked.values())

    return _apply(workspace, with_grounds(workspace, "restore", reason, allow), pick, _restoring)


def amend(
    workspace: Workspace,
    ref: str,
    typed: Mapping[str, object],
    reason: str | None,
    allow: Sequence[str],
    *,
    accept: bool = False,
    drop: bool = False,
    dry_run: bool = False,
) -> Review:
    draft = with_grounds(workspace, "amend", reason, allow)
    if accept or drop:
        if (accept and drop) or any(value is not None for value in typed.values()):
            raise InputError(
                "additions are either accepted or dropped, in an amendment of their own",
                "run amend with --accept-additions or --drop-additions alone, then amend the rest",
            )
        return _settle_additions(workspace, ref, accept, draft, dry_run)
    changes = amendments.changes(workspace, typed, allow)

    def plan(db: sqlite3.Connection, record: Record) -> PlannedTarget | None:
        now = {name: getattr(record, attribute(name)) for name in changes}
        same = all((now[name] or None) == (value or None) for name, value in changes.items())
        return None if same and not set(changes) & set(record.contested) else as_target(db, record)

    require_reviewer(workspace)
    tried = amendments.backtests(workspace, access.ask(workspace, _claims([ref])), changes)
    review = _apply(workspace, evolve(draft, set=changes), _claims([ref]), plan, dry_run)
    if changes.keys() & {"guard", "about", "applies_to"} and not dry_run:
        warn_of_idle_guards(workspace, (*review.records, *review.unchanged))
    return evolve(review, backtests=tried)


def _settle_additions(
    workspace: Workspace, ref: str, accept: bool, draft: Verdict, dry_run: bool
) -> Review:
    """Accept or drop additions. No field is set, so two branches can both do it safely."""

    def plan(db: sqlite3.Connection, record: Record) -> PlannedTarget | None:
        picking.require_status(record, "settle the additions of", IN_FORCE)
        lookup.require_all_read(db)  # or an addition would be left waiting, with success reported
        if not (waiting := lookup.additions(db, record.digest)):
            return None
        short = record.digest[:8]
        seen = shown_hashes.seen_among(workspace, record.digest, waiting)
        if accept and not seen:
            raise HardwonError(
                f"you have not been shown the additions that wait on {short}, so none was accepted",
                f"read them first: hardwon knowledge show {short}",
            )
        additions = seen or waiting
        if unseen := len(waiting) - len(additions):
            workspace.warn_once(
                f"left waiting: {plural(unseen, 'addition')} that you have not been shown; "
                f"see: hardwon knowledge show {short}"
            )
        for addition in additions if accept else ():
            texts = {"detail": addition.detail, "applies_to": addition.applies_to}
            bar.require_clean(
                texts, allow=[*draft.allowed, *lookup.by_ids(db, [addition.record])[0].allowed]
            )
        if accept and not paths_of(record) and any(each.applies_to for each in additions):
            workspace.warn_once(
                f"{short} now has a scope, so it leaves the brief; to keep it repository-wide: "
                f'hardwon knowledge amend {short} --applies-to ""'
            )
        planned = as_target(db, record)
        hashes = {PurePosixPath(addition.path).stem: addition.hashes for addition in additions}
        return evolve(planned, covers=hashes) if accept else evolve(planned, drops=hashes)

    return _apply(workspace, draft, _claims([ref]), plan, dry_run)


def settle(workspace: Workspace, ref: str, verdict: str) -> Review:
    """Settle a contest by repeating one side's verdict, which now overrides the other."""
    require_reviewer(workspace)

    def plan(db: sqlite3.Connection) -> tuple[Step, PlannedTarget]:
        record, steps = lookup.with_history(db, ref)
        side = next((step for step in steps if step.verdict == verdict), None)
        if side is None:
            raise HardwonError("that verdict is not on this claim", "see: hardwon knowledge show")
        status = side.set.get("status")
        named = lookup.by_ids(db, [side.record])[:1] or [record]
        planned = (
            retiring(db, record) if status in ("retired", "candidate") else as_target(db, named[0])
        )
        return side, evolve(planned, status=str(status) if side.verb == "restore" else "")

    side, planned = access.ask(workspace, plan)
    changes = {name: value for name, value in side.set.items() if name in AMENDABLE}
    draft = evolve(blank(side.verb), reason=side.reason, set=changes)
    if isinstance(written := read(workspace, side.path), Verdict):
        draft = evolve(draft, mute=written.mute, allowed=written.allowed)
    if other := side.into:
        draft = evolve(draft, into=other) if side.verb == "merge" else evolve(draft, by=other)
    return record_verdict(workspace, draft, [planned])


def _apply(
    workspace: Workspace,
    draft: Verdict,
    pick: Callable[[sqlite3.Connection], list[Record]],
    plan: Plan,
    dry_run: bool = False,
    heir: Record | None = None,
) -> Review:
    """Plan for every record before writing for any. A plan of None means that it is already so."""
    require_reviewer(workspace)
    plans = access.ask(workspace, lambda db: [(record, plan(db, record)) for record in pick(db)])
    planned = [target for _, target in plans if target]
    # First, so that a kill between the two leaves a guard twice, and never none.
    carried = _carry_over(workspace, draft.verb, [p.record for p in planned], heir) if heir else ()
    review = record_verdict(workspace, draft, planned, dry_run)
    unchanged = tuple(record for record, target in plans if not target)
    return evolve(review, paths=(*carried, *review.paths), unchanged=unchanged)


def _carry_over(
    workspace: Workspace, verb: str, ending: list[Record], heir: Record
) -> tuple[str, ...]:
    """Give the guards, checks and pins of `ending` to the record that takes their place."""
    if not any(map(has_a_duty, ending)):
        return ()
    end = heir.counts_toward or heir.id
    target = access.ask(workspace, lambda db: as_target(db, lookup.claim_head(db, end)))
    changes = inheritance(verb, ending, target.record, workspace.settings.references)
    if verb == "merge" and not any("applies_to" in step.set for step in target.steps):
        # The merge brings the paths itself. Set on two branches, they would contest the lesson.
        changes.pop("applies_to", None)
    if not changes:
        return ()
    givers = ", ".join(record.digest[:8] for record in ending if has_a_duty(record))
    draft = evolve(blank("amend"), set=changes, reason=f"from {givers}")
    review = record_verdict(workspace, draft, [target])
    duties = {"verified_by": "check", "pinned": "pin"}
    duties |= dict.fromkeys(("when_added", "unless_near"), "pattern")
    taken = " and ".join(dict.fromkeys(duties.get(name, "guard") for name in changes))
    workspace.reporter.warn(f"{target.record.digest[:8]} takes over the {taken} of {givers}")
    return review.paths


def _claims(refs: Sequence[str]) -> Callable[[sqlite3.Connection], list[Record]]:
    _require_named(refs)
    return lambda db: picking.claims(db, refs)


def _require_named(refs: Sequence[str]) -> None:
    if not refs:
        raise InputError("no records were named", "give an id, or the start of a digest")


def _to_reject(named: list[Record]) -> list[Record]:
    """Return the named records that wait. If none does, return all, which ends a lesson."""
    if waiting := picking.waiting_among(named):
        return waiting
    picking.require_status(named[0], "reject", (*REVIEWABLE, "rejected", "merged"))
    return named


def _restoring(db: sqlite3.Connection, record: Record) -> PlannedTarget | None:
    planned = as_target(db, record)
    steps = [step for step in planned.steps if "status" in step.set]
    if record.status == "contested" and "status" not in record.contested:
        raise HardwonError(
            f"{record.id} is contested on its {record.contested[0]}, not its status",
            f"choose a value with: hardwon knowledge amend {record.id}",
        )
    if record.status == "withheld":
        picking.require_status(record, "restore", ())
    if record.status in ("candidate", "sighting") or (
        record.status == "lesson" and steps[-1].verb == "restore"
    ):
        return None
    # Where it was before it was put away. A lesson or a rejected record goes back to the queue.
    # So does what was retired, seen again and then merged or archived: it was no lesson by then.
    since_retired = record.status in ("merged", "archived")
    before = [
        step.set["status"]
        for step in steps
        if step.verb in ("promote", "restore")
        or (step.verb, step.record) == ("reject", record.id)
        or (step.verb == "retire" and since_retired)
    ]
    if record.status not in ("lesson", "rejected") and before[-1:] == ["lesson"]:
        return evolve(planned, status="lesson")
    if record.status == "rejected":
        return evolve(planned, status="candidate")
    return evolve(retiring(db, record), status="candidate")

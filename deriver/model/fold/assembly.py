"""Putting a record and its history together from its files, sightings and verdicts."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeVar

import attrs

from hardwon.deriver.model.documents.candidate import (
    PROVENANCE,
    Candidate,
    Part,
    Provenance,
    name_of,
    replaced_by,
    value_of,
)
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold.claims import Claim, Member, VerdictStep, overridden_by, standing
from hardwon.deriver.model.fold.content import Content, as_recorded, first, union
from hardwon.deriver.model.fold.coverage import Coverage
from hardwon.deriver.model.fold.statuses import Status
from hardwon.deriver.model.fold.trust import Grounds, Thresholds, weigh
from hardwon.deriver.model.record import (
    ADDABLE,
    ADDITIONS,
    HASHED,
    RECORDED,
    Record,
    Step,
    attribute,
    paths_of,
)
from hardwon.ledger.identity import digest_of, episode_of
from hardwon.ledger.input.routes import route
from hardwon.ledger.input.vocabulary import CLASS_OF_KIND

SomePart = TypeVar("SomePart", bound=Part)

_NONE_IF_EMPTY = [each.name for each in attrs.fields(Record) if each.default is None]


def assemble(
    members: list[Member],
    state: Status,
    reviewed: tuple[Coverage, Content] | None,
    subjects: list[str],
    waiting: int,
    thresholds: Thresholds,
) -> Record:
    """Return the record of `members[0]`. The other members count toward it.

    `waiting` records share its claim or key. `subjects` are those of the claims merged into it.
    """
    claim, filed = members[0]
    own, outcome = claim.parts_of(filed.id), claim.outcome
    parts = [part for each, record in members for part in each.parts_of(record.id)]
    stands_for_claim = state.status not in ("sighting", "rejected")
    claims = dict.fromkeys(claim for claim, _ in members) if stands_for_claim else {}
    steps = [step for each in claims for step in each.steps]

    sightings = [record for _, record in members]
    if reviewed:
        coverage, content = reviewed
        parts = [_only(each.part, each.fields, coverage) for each in coverage.kept]
        worded = _promoted_record(filed, coverage)
        filed = _without_edited_provenance(filed, coverage)
        sightings = [_without_edited_provenance(record, coverage) for record in sightings]
        subjects = subjects + [
            p.about for p in coverage.holding("about") if isinstance(p, Candidate)
        ]
    else:
        content, worded = as_recorded(own, parts[len(own) :], outcome), filed
    counted = {item for part in parts for item in part.provenance.derived_from}
    for step in steps:
        counted.update(set(step.verdict.evidence) - set(step.verdict.unresolved))
    evidence = union([part.evidence for part in parts] + [step.verdict.evidence for step in steps])
    cited = _reviewed_evidence(reviewed[0], steps) if reviewed else evidence
    vouched = cited if reviewed else _evidence_of_people(parts, steps)
    fields = {attribute(name): getattr(worded, attribute(name)) for name in RECORDED}
    fields |= {name: getattr(content, name) for name in ADDABLE}
    fields |= {attribute(name): outcome.fields[name] for name in outcome.fields.keys() - ADDABLE}
    fields["evidence"] = evidence
    fields["key"] = worded.key or first(part.key for part in parts)
    fields["tags"] = union(part.tags for part in parts if isinstance(part, Candidate))
    fields |= {name: None for name in _NONE_IF_EMPTY if fields.get(name) == ""}
    grounds = Grounds(
        claim, sightings, parts, steps, fields.get("verified_by") or "", content.severity
    )
    fields |= weigh(grounds, thresholds)
    fields["flags"] += ("muted",) * state.muted
    confirming = [step for step in claim.steps if step.verdict.confirms(step.target)]
    checked = _last_checked(claim, is_imported=bool(fields["source"]))
    promotions = (step.verdict.at for step in claim.steps if step.status == "lesson")
    record = Record(
        id=filed.id,
        digest=claim.digest,
        status=state.status,
        kind=filed.kind,
        also_about=tuple(sorted({*subjects, *outcome.other_subjects} - {fields["about"]})),
        cites=tuple(item[5:] for item in cited if item.startswith("file:")),
        episode=episode_of(filed.id),
        date=filed.date,
        path=filed.path,
        origin=worded.origin,
        unresolved=tuple(item for item in evidence if item not in counted),
        hearsay=tuple(item for item in evidence if item not in vouched),
        allowed=union([part.allowed for part in own] + [step.verdict.allowed for step in steps]),
        frequency=len(members) + (waiting - 1 if state.status == "candidate" else 0),
        episodes=tuple(sorted({episode_of(record.id) for _, record in members})),
        counts_toward=state.head,
        replaces=replaced_by(own),
        wrong_votes=_open_wrong_votes(claim) if state.status == "lesson" else 0,
        superseded_by=first(step.verdict.by for step in outcome.named.get(filed.id, ())) or None,
        promoted=max(promotions, default=None) if stands_for_claim else None,
        contested=tuple(outcome.contested) if state.status in ("contested", "lesson") else (),
        contents=tuple(sorted({step.target.content for step in confirming} - {""})),
        is_file=any(step.target.is_file or step.target.content for step in confirming),
        checked_by=checked.id if checked else None,
        checked_commit=checked.commit if checked and checked.commit and not checked.dirty else None,
        confirmed_on=max((step.verdict.at[:10] for step in confirming), default=None),
        **fields,
    )
    # Without its paths it would be served everywhere.
    lost_scope = reviewed and reviewed[0].misses_paths and "applies_to" not in outcome.fields
    if record.status == "lesson" and (claim.in_doubt or (lost_scope and not paths_of(record))):
        return attrs.evolve(record, status="withheld")
    return record


def _last_checked(claim: Claim, *, is_imported: bool) -> Verdict | None:
    """Return the last verdict that held the claim against the code. Imports are promoted unread."""
    for step in reversed(_oldest_first(claim.steps)):
        is_unread = is_imported and step.verdict.verb in ("promote", "restore")
        if step.verdict.holds or (step.verdict.confirms(step.target) and not is_unread):
            return step.verdict
    return None


def _open_wrong_votes(claim: Claim) -> int:
    answered = overridden_by(claim.steps)
    verdicts = (step.verdict for step in claim.steps if step.verdict.id not in answered)
    return len({verdict.vote for verdict in verdicts if verdict.feedback == "wrong"})


def _only(part: SomePart, fields: frozenset[str], coverage: Coverage) -> SomePart:
    """Return `part` with only `fields` filled, and only the receipts that were reviewed."""
    unseen = (HASHED[name] for name in HASHED.keys() - fields if not HASHED[name].required)
    changes: dict[str, Any] = {f.name: f.type() for f in unseen if getattr(part, f.name, None)}
    evidence = part.evidence if "evidence" in fields else ()
    session, *resolved = part.provenance.derived_from or ("",)
    if unreviewed := set(resolved).difference(evidence):
        changes["provenance"] = Provenance((session, *sorted(set(resolved) - unreviewed)))
    if isinstance(part, Candidate) and "class" not in fields:
        # Only a file that a promotion or a merge saw whole can seed a confidence.
        changes |= {"class_": CLASS_OF_KIND.get(part.kind, "lesson"), "confidence": None}
    return _without_edited_provenance(attrs.evolve(part, **changes) if changes else part, coverage)


def _without_edited_provenance(part: SomePart, coverage: Coverage) -> SomePart:
    """If the provenance was edited, give each of its values the least trusted setting."""
    if not coverage.edited or PROVENANCE not in coverage.edited.get(name_of(part), ()):
        return part
    least: dict[str, Any] = {"provenance": Provenance(()), "origin": "agent"}
    if isinstance(part, Candidate):
        day = f"{part.id[:4]}-{part.id[4:6]}-{part.id[6:8]}"  # its episode's
        least |= {"confidence": None, "route": route(part.about), "date": min(day, part.date)}
    return attrs.evolve(part, **least)


def _promoted_record(filed: Candidate, coverage: Coverage) -> Candidate:
    """Return the record that was promoted, which need not be the one with the lowest id."""
    promoted = (each.part for each in coverage.promoted)
    record = next((part for part in promoted if isinstance(part, Candidate)), None)
    if record is None:
        return _only(filed, frozenset(), coverage)
    seen = [each for each in coverage.kept if name_of(each.part) == record.id]
    # The last to cover the class has it as it was reviewed, or as an accepted edit left it.
    class_ = [each.part for each in seen if "class" in each.fields][-1:] or [record]
    record = attrs.evolve(record, class_=str(value_of(class_[0], "class")))
    return _only(record, frozenset().union(*(each.fields for each in seen)), coverage)


def _reviewed_evidence(coverage: Coverage, steps: list[VerdictStep]) -> tuple[str, ...]:
    """Return the evidence that was reviewed or that a person gave. An agent's needs review."""
    verdicts = (step.verdict for step in steps if step.target.digest in coverage.claims)
    return union(
        [part.evidence for part in coverage.holding("evidence")]
        + [each.evidence for each in verdicts if each.origin != "agent" or each.verb == "promote"]
    )


def _evidence_of_people(parts: list[Part], steps: list[VerdictStep]) -> tuple[str, ...]:
    return union(
        [part.evidence for part in parts if part.origin != "agent"]
        + [step.verdict.evidence for step in steps if step.verdict.origin != "agent"]
    )


def history_of(claim: Claim) -> list[Step]:
    stands = _steps_in_force(claim)
    return [
        Step(
            verdict=step.verdict.id,
            verb=step.verdict.verb,
            record=step.target.id,
            author=step.verdict.author,
            origin=step.verdict.origin,
            at=step.verdict.at,
            episode=step.verdict.episode,
            reason=step.verdict.reason,
            evidence=step.verdict.evidence,
            set=_registers(step) | step.verdict.set,
            vote=step.verdict.vote if step.verdict.feedback else (),
            command=step.target.command or None,
            result=step.target.result or None,
            commit=step.verdict.commit,
            into=step.verdict.into or step.verdict.by or None,
            disputed=step in claim.outcome.sides,
            path=step.verdict.path,
            stands=step in stands,
        )
        for step in _oldest_first(claim.steps)
    ]


def loose_ends(claim: Claim, claims: dict[str, Claim]) -> Iterator[tuple[str, str]]:
    """Yield each file that names something absent, as after a revert, with a message."""
    records = {record.id for record in claim.records}
    verdicts = {step.verdict.id for step in claim.steps}
    for addendum in claim.addenda:
        if addendum.adds_to not in records:
            yield addendum.path, f"its candidate {addendum.adds_to} is missing"
    for step in claim.steps:
        if step.target.id not in records:
            yield step.verdict.path, f"its target {step.target.id} is missing"
        for earlier in step.target.after:
            if earlier not in verdicts:
                yield step.verdict.path, f"the verdict {earlier}, which it follows, is missing"
        if other := step.verdict.into or step.verdict.by:
            end = claims.get(digest_of(other))
            if not end or not end.records:
                yield step.verdict.path, f"the record {other}, which it points to, is missing"


def _steps_in_force(claim: Claim) -> set[VerdictStep]:
    """Return the steps that stand on some register. Each check's results are weighed apart."""
    rivals = defaultdict(list)
    for step in claim.steps:
        for register in step.verdict.registers(step.target):
            rivals[register, step.target.command].append(step)
    return {step for steps in rivals.values() for step in standing(steps)}


def _registers(step: VerdictStep) -> dict[str, str]:
    values = {"status": step.status, "rung": step.target.rung}
    if step.verdict.verb == "amend" and (step.target.covers or step.target.drops):
        values[ADDITIONS] = "accepted" if step.target.covers else "dropped"
    return {name: value for name, value in values.items() if value}


def _oldest_first(steps: list[VerdictStep]) -> list[VerdictStep]:
    """Sort steps by time, but put none before a verdict that it saw, whatever the clocks said."""
    times: dict[str, str] = {}
    for step in steps:
        seen = [times[earlier] for earlier in step.target.after if earlier in times]
        times[step.verdict.id] = max([step.verdict.at, *seen])
    return sorted(steps, key=lambda step: times[step.verdict.id])

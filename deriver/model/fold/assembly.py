"""Putting a record together from its files, its sightings and its claim's verdicts."""

import attrs

from hardwon.deriver.model.documents.candidate import Candidate
from hardwon.deriver.model.documents.hashes import name_of
from hardwon.deriver.model.fold.claims import Member, VerdictStep
from hardwon.deriver.model.fold.content import Content, as_recorded, first, union
from hardwon.deriver.model.fold.coverage import Coverage
from hardwon.deriver.model.fold.statuses import Status
from hardwon.deriver.model.fold.trust import Grounds, Thresholds, weigh
from hardwon.deriver.model.record import ADDABLE, HASHED, RECORDED, Record, attribute
from hardwon.ledger.identity import episode_of

_NONE_IF_EMPTY = [each.name for each in attrs.fields(Record) if each.default is None]


def assemble(
    members: list[Member],
    state: Status,
    reviewed: tuple[Coverage, Content] | None,
    subjects: list[str],
    waiting: int,
    thresholds: Thresholds,
) -> Record:
    """The record of `members[0]`; the others count toward it.

    `waiting` records share its claim or key. `subjects` are those of the claims merged into it.
    """
    claim, born = members[0]
    own, outcome = claim.parts_of(born.id), claim.outcome
    parts = [part for each, record in members for part in each.parts_of(record.id)]
    stands_for_claim = state.status not in ("sighting", "rejected")
    claims = dict.fromkeys(claim for claim, _ in members) if stands_for_claim else {}
    steps = [step for each in claims for step in each.steps]

    counted = {item for part in parts for item in part.provenance.derived_from}
    for step in steps:
        counted.update(set(step.verdict.evidence) - set(step.verdict.unresolved))
    evidence = union([part.evidence for part in parts] + [step.verdict.evidence for step in steps])
    sightings = [record for _, record in members]
    labelled, keyed = sightings, parts
    if reviewed:
        coverage, content = reviewed
        parts_seen = (each.part for each in coverage.kept if "tags" in each.fields)
        labelled = [part for part in parts_seen if isinstance(part, Candidate)]
        keyed = [part for part in parts if "key" not in coverage.edited.get(name_of(part), ())]
        worded, cited = _promoted_record(born, coverage), _reviewed_evidence(coverage, steps)
        subjects = subjects + _accepted_subjects(coverage)
    else:
        content, worded, cited = as_recorded(own, parts[len(own) :], outcome), born, evidence
    fields = {attribute(name): getattr(worded, attribute(name)) for name in RECORDED}
    fields |= {name: getattr(content, name) for name in ADDABLE}
    fields |= {attribute(name): outcome.fields[name] for name in outcome.fields.keys() - ADDABLE}
    fields["evidence"] = evidence
    fields["key"] = worded.key or first(part.key for part in keyed)
    fields["tags"] = union(record.tags for record in labelled)
    fields |= {name: None for name in _NONE_IF_EMPTY if fields.get(name) == ""}
    grounds = Grounds(
        claim, sightings, parts, steps, fields.get("verified_by") or "", content.severity
    )
    fields |= weigh(grounds, thresholds)
    fields["flags"] += ("muted",) * state.muted
    confirming = [step for step in claim.steps if step.verdict.confirms(step.target)]
    promotions = (step.verdict.at for step in claim.steps if step.status == "lesson")
    return Record(
        id=born.id,
        digest=claim.digest,
        status=state.status,
        kind=born.kind,
        also_about=tuple(sorted(set(subjects) - {fields["about"]})),
        cites=tuple(item[5:] for item in cited if item.startswith("file:")),
        episode=episode_of(born.id),
        date=born.date,
        path=born.path,
        origin=born.origin,
        unresolved=tuple(item for item in evidence if item not in counted),
        allowed=union([part.allowed for part in own] + [step.verdict.allowed for step in steps]),
        frequency=len(members) + (waiting - 1 if state.status == "candidate" else 0),
        episodes=tuple(sorted({episode_of(record.id) for _, record in members})),
        counts_toward=state.head,
        superseded_by=first(step.verdict.by for step in outcome.named.get(born.id, ())) or None,
        promoted=max(promotions, default=None) if stands_for_claim else None,
        contested=tuple(outcome.contested) if state.status == "contested" else (),
        contents=tuple(sorted({step.target.content for step in confirming} - {""})),
        confirmed_on=max((step.verdict.at[:10] for step in confirming), default=None),
        **fields,
    )


def _promoted_record(born: Candidate, coverage: Coverage) -> Candidate:
    """A repeat from an episode that began earlier has the lower id, but is not what was seen."""
    promoted = (each.part for each in coverage.promoted)
    record = next((part for part in promoted if isinstance(part, Candidate)), born)
    edited = (HASHED[name] for name in coverage.edited.get(record.id, ()))
    return attrs.evolve(record, **{each.name: each.type() for each in edited if not each.required})


def _reviewed_evidence(coverage: Coverage, steps: list[VerdictStep]) -> tuple[str, ...]:
    """Anyone may add evidence, so an agent's counts only with a review of its own."""
    verdicts = (step.verdict for step in steps if step.target.digest in coverage.claims)
    return union(
        [each.part.evidence for each in coverage.kept if "evidence" in each.fields]
        + [each.evidence for each in verdicts if each.origin != "agent" or each.verb == "promote"]
    )


def _accepted_subjects(coverage: Coverage) -> list[str]:
    parts = (each.part for each in coverage.kept if "about" in each.fields)
    return [part.about for part in parts if isinstance(part, Candidate)]

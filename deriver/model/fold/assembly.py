"""Putting a record together from its files, its sightings and its claim's verdicts."""

from typing import Any

from attrs import evolve

from hardwon.deriver.model.documents.candidate import Candidate
from hardwon.deriver.model.documents.hashes import ADDABLE, name_of
from hardwon.deriver.model.fold.claims import Act, Member
from hardwon.deriver.model.fold.content import Content, as_recorded, first, union
from hardwon.deriver.model.fold.coverage import Coverage
from hardwon.deriver.model.fold.places import Place
from hardwon.deriver.model.fold.registers import Ruling, status_after
from hardwon.deriver.model.fold.trust import Grounds, Thresholds, weigh
from hardwon.deriver.model.record import Record
from hardwon.ledger.identity import episode_of

_NEVER_EMPTY = ("statement", "about", "route", "class", "guard")


def assemble(
    members: list[Member],
    ruling: Ruling,
    place: Place,
    reviewed: tuple[Coverage, Content] | None,
    subjects: list[str],
    waiting: int,
    thresholds: Thresholds,
) -> Record:
    """The record of `members[0]`; the others count toward it. `waiting` records share its claim.

    `subjects` are those of the claims that were merged into it.
    """
    claim, born = members[0]
    own = claim.parts_of(born.id)
    parts = [part for each, record in members for part in each.parts_of(record.id)]
    stands_for_claim = place.status not in ("sighting", "rejected")
    claims = dict.fromkeys(claim for claim, _ in members) if stands_for_claim else {}
    acts = [act for each in claims for act in each.acts]

    counted = {item for part in parts for item in part.provenance.derived_from}
    for act in acts:
        counted.update(set(act.verdict.evidence) - set(act.verdict.unresolved))
    evidence = union([part.evidence for part in parts] + [act.verdict.evidence for act in acts])
    labelled, keyed = [record for _, record in members], parts
    if reviewed:
        coverage, content = reviewed
        parts_seen = (each.part for each in coverage.kept if "tags" in each.fields)
        labelled = [part for part in parts_seen if isinstance(part, Candidate)]
        keyed = [part for part in parts if "key" not in coverage.edited.get(name_of(part), ())]
        worded, cited = _promoted_record(born, coverage), _reviewed_evidence(coverage, acts)
        subjects = subjects + _accepted_subjects(coverage)
    else:
        content, worded, cited = as_recorded(own, parts[len(own) :], ruling), born, evidence
    fields: dict[str, Any] = {
        "class_": worded.class_,
        "about": worded.about,
        "route": worded.route,
        "statement": worded.statement,
    }
    for name in ruling.fields.keys() - ADDABLE:
        value = ruling.fields[name]
        fields["class_" if name == "class" else name] = (
            value if name in _NEVER_EMPTY else value or None
        )
    sightings = [record for _, record in members]
    grounds = Grounds(
        claim, sightings, parts, acts, fields.get("verified_by") or "", content.severity
    )
    fields |= weigh(grounds, thresholds)
    fields["flags"] += ("muted",) * place.muted
    confirming = [act for act in claim.acts if act.verdict.confirms(act.target)]
    return Record(
        id=born.id,
        digest=claim.digest,
        status=place.status,
        kind=born.kind,
        detail=content.detail,
        applies_to=content.applies_to,
        severity=content.severity or None,
        also_about=tuple(sorted(set(subjects) - {fields["about"]})),
        cites=tuple(item[5:] for item in cited if item.startswith("file:")),
        episode=episode_of(born.id),
        date=born.date,
        path=born.path,
        origin=born.origin,
        source=worded.source,
        evidence=evidence,
        unresolved=tuple(item for item in evidence if item not in counted),
        key=worded.key or first(part.key for part in keyed) or None,
        tags=union(record.tags for record in labelled),
        allowed=union([part.allowed for part in own] + [act.verdict.allowed for act in acts]),
        frequency=len(members) + (waiting - 1 if place.status == "candidate" else 0),
        episodes=tuple(sorted({episode_of(record.id) for _, record in members})),
        counts_toward=place.head,
        superseded_by=first(act.verdict.by for act in ruling.named.get(born.id, ())) or None,
        promoted=_promoted(claim.acts) if stands_for_claim else None,
        contested=tuple(ruling.contested) if place.status == "contested" else (),
        contents=tuple(sorted({act.target.content for act in confirming} - {""})),
        confirmed_on=max((act.verdict.at[:10] for act in confirming), default=None),
        **fields,
    )


def _promoted_record(born: Candidate, coverage: Coverage) -> Candidate:
    """A repeat from an episode that began earlier has the lower id, but is not what was seen."""
    promoted = (each.part for each in coverage.promoted)
    record = next((part for part in promoted if isinstance(part, Candidate)), born)
    edited = coverage.edited.get(record.id, ())
    empty: dict[str, Any] = {"key": "", "source": {}}
    return evolve(record, **{name: empty[name] for name in edited if name in empty})


def _reviewed_evidence(coverage: Coverage, acts: list[Act]) -> tuple[str, ...]:
    """Anyone may add evidence, so an agent's counts only with a review of its own."""
    verdicts = (act.verdict for act in acts if act.target.digest in coverage.claims)
    return union(
        [each.part.evidence for each in coverage.kept if "evidence" in each.fields]
        + [said.evidence for said in verdicts if said.origin != "agent" or said.verb == "promote"]
    )


def _accepted_subjects(coverage: Coverage) -> list[str]:
    parts = (each.part for each in coverage.kept if "about" in each.fields)
    return [part.about for part in parts if isinstance(part, Candidate)]


def _promoted(acts: list[Act]) -> str | None:
    """When it last became a lesson."""
    return max((act.verdict.at for act in acts if status_after(act) == "lesson"), default=None)

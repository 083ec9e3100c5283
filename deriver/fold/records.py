"""Putting a record together from its files, its sightings and its claim's verdicts."""

from collections.abc import Iterable
from typing import Any

from hardwon.deriver.fold.claims import Act, Claim
from hardwon.deriver.fold.places import Place
from hardwon.deriver.fold.registers import Ruling, status_after
from hardwon.deriver.fold.trust import Grounds, Thresholds, weigh
from hardwon.deriver.record import Record
from hardwon.deriver.records.candidate import Addendum, Candidate
from hardwon.ledger.identity import episode_of

Member = tuple[Claim, Candidate]
Part = Candidate | Addendum

_NEVER_EMPTY = ("statement", "about", "route", "class", "detail", "applies_to", "guard")


def assemble(
    members: list[Member], ruling: Ruling, place: Place, waiting: int, thresholds: Thresholds
) -> Record:
    """The record of `members[0]`; the others count toward it. `waiting` records share its claim."""
    claim, born = members[0]
    own = _parts(claim, born)
    parts = [part for member in members for part in _parts(*member)]
    stands_for_claim = place.status not in ("sighting", "rejected")
    claims = dict.fromkeys(claim for claim, _ in members) if stands_for_claim else {}
    acts = [act for each in claims for act in each.acts]

    counted = {item for part in parts for item in part.provenance.derived_from}
    for act in acts:
        counted.update(set(act.verdict.evidence) - set(act.verdict.unresolved))
    evidence = _union([part.evidence for part in parts] + [act.verdict.evidence for act in acts])
    fields: dict[str, Any] = {
        "class_": born.class_,
        "about": born.about,
        "route": born.route,
        "statement": born.statement,
        "detail": "\n\n".join(dict.fromkeys(part.detail for part in own if part.detail))
        or _first(part.detail for part in parts)
        or "",
        "severity": _first(part.severity for part in parts),
        "applies_to": _union(part.applies_to for part in parts),
    }
    for name, value in ruling.fields.items():
        fields["class_" if name == "class" else name] = (
            value if name in _NEVER_EMPTY else value or None
        )
    sightings = [record for _, record in members]
    command, severity = fields.get("verified_by") or "", fields["severity"] or ""
    fields |= weigh(Grounds(claim, sightings, parts, acts, command, severity), thresholds)
    fields["flags"] += ("muted",) * place.muted
    confirming = [act for act in claim.acts if act.verdict.confirms(act.target)]
    return Record(
        id=born.id,
        digest=claim.digest,
        status=place.status,
        kind=born.kind,
        episode=episode_of(born.id),
        date=born.date,
        path=born.path,
        origin=born.origin,
        source=born.source,
        evidence=evidence,
        unresolved=tuple(item for item in evidence if item not in counted),
        key=_first(part.key for part in parts),
        tags=_union(record.tags for _, record in members),
        allowed=_union([part.allowed for part in own] + [act.verdict.allowed for act in acts]),
        frequency=len(members) + (waiting - 1 if place.status == "candidate" else 0),
        episodes=tuple(sorted({episode_of(record.id) for _, record in members})),
        counts_toward=place.head,
        superseded_by=_first(act.verdict.by for act in ruling.named.get(born.id, ())),
        promoted=_promoted(claim.acts) if stands_for_claim else None,
        contested=tuple(ruling.contested) if place.status == "contested" else (),
        contents=tuple(sorted({act.target.content for act in confirming} - {""})),
        confirmed_on=max((act.verdict.at[:10] for act in confirming), default=None),
        **fields,
    )


def _parts(claim: Claim, record: Candidate) -> list[Part]:
    return [record, *(addendum for addendum in claim.addenda if addendum.adds_to == record.id)]


def _promoted(acts: list[Act]) -> str | None:
    """When it last became a lesson."""
    return max((act.verdict.at for act in acts if status_after(act) == "lesson"), default=None)


def _first(values: Iterable[str]) -> str | None:
    return next(filter(None, values), None)


def _union(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))

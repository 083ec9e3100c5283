"""Which values of which files a claim's verdicts covered. A lesson is made of those alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from hardwon.deriver.model.documents.candidate import Candidate
from hardwon.deriver.model.documents.hashes import HASHED, Part, hash_of, name_of, value_of
from hardwon.deriver.model.fold.claims import Act, Claim, overridden_by
from hardwon.deriver.model.fold.registers import status_after
from hardwon.ledger.identity import digest_of


@frozen
class Covered:
    """The `fields` of `part` that still hold what the author of `act` saw."""

    part: Part
    fields: frozenset[str]
    act: Act


@frozen
class Coverage:
    promoted: list[Covered]
    """The records that were promoted."""
    fallback: list[Covered]
    """Further records that an earlier release promoted. Their detail only fills a gap."""
    merged: list[Covered]
    """What was reviewed of the claims that were merged into it."""
    accepted: list[Covered]
    """Additions, each after those that its reviewer saw."""
    dropped: list[Covered]
    edited: dict[str, list[str]]
    """By a part's name, the fields that no longer hold what any reviewer accepted."""
    claims: frozenset[str]
    """The digests of the lesson, and of what was merged into it."""

    @property
    def kept(self) -> list[Covered]:
        return [*self.promoted, *self.fallback, *self.merged, *self.accepted]

    @property
    def lacks_hashes(self) -> bool:
        return any(not covered.act.target.covers for covered in self.kept)


def coverage_of(
    claim: Claim, merged: Sequence[Claim], claims: Mapping[str, Claim]
) -> Coverage | None:
    """None if `claim` was never a lesson. `merged` is the claims that were merged into it."""
    own = _covering(claim, ("lesson",))
    if not any(map(status_after, own)):
        return None
    return _coverage(claim, own, merged, claims)


def brought_by(merged: Claim, claims: Mapping[str, Claim]) -> Coverage:
    """What a merged claim's own verdicts covered, the merge among them."""
    return _coverage(merged, _covering(merged, ("lesson", "merged")), (), claims)


def _coverage(
    claim: Claim, own: list[Act], merged: Sequence[Claim], claims: Mapping[str, Claim]
) -> Coverage:
    theirs = [act for other in merged for act in _covering(other, ("lesson", "merged"))]
    promotions = [act for act in own if status_after(act)]
    # Without hashes, as in the release that wrote them, the first record's detail hides the rest.
    first = min((act.target.id for act in promotions if not act.target.covers), default="")
    hidden = [act for act in promotions if not act.target.covers and act.target.id != first]

    def in_order(acts: list[Act]) -> list[Covered]:
        found = (covered for act in acts for covered in _covered(act, act.target.covers, claims))
        return sorted(found, key=lambda covered: _position(covered.part))

    return Coverage(
        promoted=in_order([act for act in promotions if act not in hidden]),
        fallback=in_order(hidden),
        merged=in_order(theirs),
        accepted=[covered for act in own if not status_after(act) for covered in in_order([act])],
        dropped=[
            covered
            for each in (claim, *merged)
            for act in each.acts
            if act.target.drops
            for covered in _covered(act, act.target.drops, claims)
        ],
        edited=_edited([*own, *theirs], claims),
        claims=frozenset(each.digest for each in (claim, *merged)),
    )


def _covering(claim: Claim, statuses: tuple[str, ...]) -> list[Act]:
    """Promoting a waiting record starts afresh: what it overrides was rejected or retired."""
    acts = [
        act
        for act in claim.acts
        if status_after(act) in statuses or (act.verdict.verb == "amend" and act.target.covers)
    ]
    afresh = (act for act in acts if status_after(act) and any(act.target.covers.values()))
    overridden = overridden_by(afresh)
    return [act for act in acts if act.verdict.id not in overridden] or acts


def _covered(
    act: Act, hashes: Mapping[str, Mapping[str, str]], claims: Mapping[str, Claim]
) -> Iterator[Covered]:
    if not hashes:  # an earlier release wrote it
        parts = claims[act.target.digest].parts_of(act.target.id)
        yield from (Covered(part, frozenset(HASHED), act) for part in parts)
    for name, seen in hashes.items():
        if seen and (part := _part(name, claims)):
            same = (field for field in HASHED if seen.get(field) == hash_of(part, field))
            # A subject is in the file's name, so it cannot have changed.
            yield Covered(part, frozenset(same) | (seen.keys() & {"about"}), act)


def _edited(acts: list[Act], claims: Mapping[str, Claim]) -> dict[str, list[str]]:
    seen: dict[str, dict[str, set[str | None]]] = defaultdict(lambda: defaultdict(set))
    for act in acts:
        for name, hashes in act.target.covers.items():
            # A promotion or a merge saw a whole file, so a field with no hash was empty.
            for field in HASHED if hashes and status_after(act) else hashes.keys() & HASHED:
                seen[name][field].add(hashes.get(field))
    edited = {}
    for name, fields in sorted(seen.items()):
        if part := _part(name, claims):
            edited[name] = [f for f in HASHED if f in fields and not _is_among(part, f, fields[f])]
    return {name: fields for name, fields in edited.items() if fields}


def _is_among(part: Part, field: str, hashes: set[str | None]) -> bool:
    return (None in hashes and not value_of(part, field)) or hash_of(part, field) in hashes


def _part(name: str, claims: Mapping[str, Claim]) -> Part | None:
    record = name.partition(".")[0]
    claim = claims.get(digest_of(record))
    parts = claim.parts_of(record) if claim else ()
    return next((part for part in parts if name_of(part) == name), None)


def _position(part: Part) -> tuple[str, str, str]:
    return (part.id, "", "") if isinstance(part, Candidate) else (part.adds_to, part.at, part.path)

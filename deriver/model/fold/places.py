"""Each record's status, and the record that it counts toward."""

from attrs import frozen

from hardwon.deriver.model.documents.candidate import Candidate
from hardwon.deriver.model.fold.claims import Claim
from hardwon.deriver.model.fold.registers import Ruling
from hardwon.ledger.identity import digest_of

_KEEPS_ITS_KEY = ("lesson", "archived", "contested")


@frozen
class Place:
    status: str
    head: str | None = None
    muted: bool = False


_WAITING = Place("candidate")


def place(
    claims: dict[str, Claim], rulings: dict[str, Ruling], ends: dict[str, str]
) -> dict[str, Place]:
    """Every record's place, by id."""
    present = [claim for claim in claims.values() if claim.records]
    places: dict[str, Place] = {}
    for claim in present:
        places |= _by_own_verdicts(claim, rulings[claim.digest])
    retired_with = _retired_with(present, rulings, places)
    for claim in present:
        if end := ends.get(claim.digest):
            target = _standing_for(end, claims[digest_of(end)], places, retired_with)
            places |= _merged(claim, rulings[claim.digest], target, places, retired_with)
    owners = _key_owners(present, places)
    for claim in present:
        for record in claim.records:
            if places[record.id] is _WAITING:
                keyed = (owners[key] for key in _keys_of(claim, record) if key in owners)
                if head := retired_with.get(record.id) or next(keyed, None):
                    places[record.id] = Place("sighting", head)
    # The end of a merge may just have become a sighting itself.
    for id_, found in places.items():
        if found.head and (further := places[found.head].head):
            places[id_] = Place(found.status, further)
    return places


def _keys_of(claim: Claim, record: Candidate) -> list[str]:
    return [part.key for part in claim.parts_of(record.id) if part.key]


def _by_own_verdicts(claim: Claim, ruling: Ruling) -> dict[str, Place]:
    ids = [record.id for record in claim.records]
    if ruling.status:
        return dict.fromkeys(ids, Place("sighting", ids[0])) | {ids[0]: Place(ruling.status)}
    retired = [record for record in ids if ruling.status_of(record) == "retired"]
    muted = ruling.muted
    places = {}
    for record in ids:
        status = ruling.status_of(record)
        if status == "retired" and record != retired[0]:
            places[record] = Place("sighting", retired[0])
        elif status in ("retired", "rejected"):
            places[record] = Place(status)
        else:
            places[record] = Place("rejected", muted=True) if muted and not status else _WAITING
    return places


def _retired_with(
    claims: list[Claim], rulings: dict[str, Ruling], places: dict[str, Place]
) -> dict[str, str]:
    """The records that a retirement saw, of other claims too, each with the retired record."""
    heads: dict[str, str] = {}
    for claim in claims:
        ruling = rulings[claim.digest]
        for record in claim.records:
            if places[record.id].status == "retired":
                seen = (other for other in ruling.named if ruling.status_of(other) == "retired")
                heads |= dict.fromkeys(seen, record.id)
    return heads


def _standing_for(
    end: str, claim: Claim, places: dict[str, Place], retired_with: dict[str, str]
) -> str:
    """The record that a merge into `end`, a record of `claim`, counts toward."""
    if end not in places:
        end = next(record.id for record in claim.records if places[record.id].status != "rejected")
    return retired_with.get(end, end) if places[end] is _WAITING else places[end].head or end


def _merged(
    claim: Claim, ruling: Ruling, head: str, places: dict[str, Place], retired_with: dict[str, str]
) -> dict[str, Place]:
    first, *others = (record.id for record in claim.records)
    merged = {first: Place("merged", head)}
    for record in others:
        # As with the retired claim itself, a later sighting is news.
        news = places[head].status == "retired" and record not in retired_with
        named = any(act.target.id == record for act in ruling.whole)
        merged[record] = _WAITING if news and not named else Place("sighting", head)
    return merged


def _key_owners(claims: list[Claim], places: dict[str, Place]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for claim in claims:
        for record in claim.records:
            head = places[record.id].head or record.id
            if places[head].status in _KEEPS_ITS_KEY:
                for key in _keys_of(claim, record):
                    owners[key] = min(head, owners.get(key, head))
    return owners

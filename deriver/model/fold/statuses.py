"""Each record's status, and the record that it counts toward."""

from attrs import frozen

from hardwon.deriver.model.documents.candidate import Candidate, replaced_by
from hardwon.deriver.model.fold.claims import Claim
from hardwon.deriver.model.fold.coverage import brought_by
from hardwon.ledger.identity import digest_of

_KEEPS_ITS_KEY = ("lesson", "archived", "contested")


@frozen
class Status:
    status: str
    head: str | None = None
    muted: bool = False


_WAITING = Status("candidate")


def statuses_of(claims: dict[str, Claim], ends: dict[str, str]) -> dict[str, Status]:
    """Return every record's status, by id."""
    present = [claim for claim in claims.values() if claim.records]
    statuses: dict[str, Status] = {}
    for claim in present:
        statuses |= _by_own_verdicts(claim)
    retired_with = _retired_with(present, statuses)
    for claim in present:
        if end := ends.get(claim.digest):
            target = _standing_for(end, claims[digest_of(end)], statuses, retired_with)
            statuses |= _merged(claim, target, statuses, retired_with)
    owners = _key_owners(claims, statuses)
    for claim in present:
        for record in claim.records:
            if statuses[record.id] is _WAITING:
                # A correction may well keep the key of the lesson that it corrects.
                keys = [] if replaced_by(claim.parts_of(record.id)) else _keys_of(claim, record)
                keyed = (owners[key] for key in keys if key in owners)
                if head := retired_with.get(record.id) or next(keyed, None):
                    statuses[record.id] = Status("sighting", head)
    # The end of a merge may just have become a sighting itself.
    for id_, found in statuses.items():
        if found.head and (further := statuses[found.head].head):
            statuses[id_] = Status(found.status, further)
    return statuses


def _keys_of(claim: Claim, record: Candidate) -> list[str]:
    return [part.key for part in claim.parts_of(record.id) if part.key]


def _by_own_verdicts(claim: Claim) -> dict[str, Status]:
    ids, outcome = [record.id for record in claim.records], claim.outcome
    if outcome.status:
        return dict.fromkeys(ids, Status("sighting", ids[0])) | {ids[0]: Status(outcome.status)}
    retired = [record for record in ids if outcome.status_of(record) == "retired"]
    muted = outcome.muted
    statuses = {}
    for record in ids:
        status = outcome.status_of(record)
        if status == "retired" and record != retired[0]:
            statuses[record] = Status("sighting", retired[0])
        elif status in ("retired", "rejected"):
            statuses[record] = Status(status)
        else:
            statuses[record] = Status("rejected", muted=True) if muted and not status else _WAITING
    return statuses


def _retired_with(claims: list[Claim], statuses: dict[str, Status]) -> dict[str, str]:
    """Map each record that a retirement saw, of any claim, to the record that was retired."""
    heads: dict[str, str] = {}
    for claim in claims:
        outcome = claim.outcome
        for record in claim.records:
            if statuses[record.id].status == "retired":
                seen = (other for other in outcome.named if outcome.status_of(other) == "retired")
                heads |= dict.fromkeys(seen, record.id)
    return heads


def _standing_for(
    end: str, claim: Claim, statuses: dict[str, Status], retired_with: dict[str, str]
) -> str:
    """Return the record that a merge into `end`, a record of `claim`, counts toward."""
    if end not in statuses:
        end = next(
            record.id for record in claim.records if statuses[record.id].status != "rejected"
        )
    return retired_with.get(end, end) if statuses[end] is _WAITING else statuses[end].head or end


def _merged(
    claim: Claim, head: str, statuses: dict[str, Status], retired_with: dict[str, str]
) -> dict[str, Status]:
    first, *others = (record.id for record in claim.records)
    merged = {first: Status("merged", head)}
    for record in others:
        # As with the retired claim itself, a later sighting is news.
        news = statuses[head].status == "retired" and record not in retired_with
        named = any(step.target.id == record for step in claim.outcome.whole)
        merged[record] = _WAITING if news and not named else Status("sighting", head)
    return merged


def _key_owners(claims: dict[str, Claim], statuses: dict[str, Status]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for claim in claims.values():
        keys = {key for record in claim.records for key in _keys_of(claim, record)}
        if not keys:
            continue
        head = statuses[claim.records[0].id].head or claim.records[0].id
        if statuses[head].status not in _KEEPS_ITS_KEY:
            continue
        if any(step.status in ("lesson", "merged") for step in claim.steps):
            keys &= {part.key for part in brought_by(claim, claims).holding("key")}
        for key in keys:
            owners[key] = min(head, owners.get(key, head))
    return owners

"""The fold: a pure function from a set of files to the state of each record."""

from collections import defaultdict
from collections.abc import Iterable

from hardwon.deriver.record import Record
from hardwon.deriver.records.candidate import Addendum, Candidate
from hardwon.ledger.identity import digest_of, episode_of


def fold(documents: Iterable[Candidate | Addendum]) -> list[Record]:
    candidates = []
    addenda = defaultdict(list)
    for document in sorted(documents, key=lambda document: (document.at, document.path)):
        if isinstance(document, Candidate):
            candidates.append(document)
        else:
            addenda[document.adds_to].append(document)
    return [_record(candidate, addenda[candidate.id]) for candidate in candidates]


def _record(candidate: Candidate, addenda: list[Addendum]) -> Record:
    parts: list[Candidate | Addendum] = [candidate, *addenda]
    evidence = tuple(dict.fromkeys(item for part in parts for item in part.evidence))
    counted = {item for part in parts for item in part.provenance.derived_from}
    return Record(
        id=candidate.id,
        digest=digest_of(candidate.id),
        status="candidate",
        kind=candidate.kind,
        class_=candidate.class_,
        about=candidate.about,
        route=candidate.route,
        statement=candidate.statement,
        detail="\n\n".join(dict.fromkeys(part.detail for part in parts if part.detail)),
        episode=episode_of(candidate.id),
        date=candidate.date,
        evidence=evidence,
        path=candidate.path,
        origin=candidate.origin,
        unresolved=tuple(item for item in evidence if item not in counted),
        severity=next((part.severity for part in parts if part.severity), None),
        applies_to=tuple(dict.fromkeys(glob for part in parts for glob in part.applies_to)),
        key=next((part.key for part in parts if part.key), None),
        source=candidate.source,
    )

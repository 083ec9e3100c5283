"""The files, sorted by the claim that they speak of."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import Factory, define, frozen

from hardwon.deriver.model.documents.candidate import Addendum, Candidate
from hardwon.deriver.model.documents.verdict import Target, Verdict
from hardwon.ledger.identity import digest_of

Document = Candidate | Addendum | Verdict


@frozen(eq=False)
class Act:
    """A verdict, as it bears on one of its targets."""

    verdict: Verdict
    target: Target


Filed = Candidate | Addendum | Act
"""What speaks of exactly one claim."""


@define(eq=False)
class Claim:
    """`records` is in the order of ids, and `acts` has each verdict after those that it saw."""

    digest: str
    records: list[Candidate] = Factory(list)
    addenda: list[Addendum] = Factory(list)
    acts: list[Act] = Factory(list)
    parts: dict[str, list[Candidate | Addendum]] = Factory(dict)
    """By id, each record with its addenda."""

    def on(self, register: str) -> list[Act]:
        return [act for act in self.acts if register in act.verdict.registers(act.target)]

    def parts_of(self, record: str) -> list[Candidate | Addendum]:
        return self.parts.get(record, [])


Member = tuple[Claim, Candidate]
"""A record that counts toward another, or that other itself."""


def unbundled(documents: Iterable[Document | Act]) -> Iterator[Filed]:
    """Each verdict as its acts, and the rest as they are."""
    for document in documents:
        if isinstance(document, Verdict):
            yield from (Act(document, target) for target in document.targets)
        else:
            yield document


def claim_of(file: Filed) -> str:
    if isinstance(file, Act):
        return file.target.digest
    return digest_of(file.id if isinstance(file, Candidate) else file.adds_to)


def gather(documents: Iterable[Document | Act]) -> dict[str, Claim]:
    """The claims by digest. Nothing in the answer depends on the order of `documents`."""
    files: dict[str, list[Filed]] = defaultdict(list)
    for file in unbundled(documents):
        files[claim_of(file)].append(file)
    return {digest: _claim(digest, files[digest]) for digest in sorted(files)}


def standing(acts: list[Act]) -> list[Act]:
    """The acts that no other has overridden. Clocks play no part."""
    overridden = overridden_by(acts)
    # Only edited files can override each other in a circle; then none of them does.
    return [act for act in acts if act.verdict.id not in overridden] or acts


def overridden_by(acts: Iterable[Act]) -> set[str]:
    return {earlier for act in acts for earlier in act.target.after}


def _claim(digest: str, files: list[Filed]) -> Claim:
    claim = Claim(digest)
    for file in files:
        if isinstance(file, Candidate):
            claim.records.append(file)
        elif isinstance(file, Addendum):
            claim.addenda.append(file)
        else:
            claim.acts.append(file)
    claim.records.sort(key=lambda record: record.id)
    claim.addenda.sort(key=lambda addendum: (addendum.at, addendum.path))
    claim.acts.sort(key=lambda act: (len(act.target.after), act.verdict.id, act.target.id))
    claim.parts = {record.id: [record] for record in claim.records}
    for addendum in claim.addenda:
        claim.parts_of(addendum.adds_to).append(addendum)
    return claim

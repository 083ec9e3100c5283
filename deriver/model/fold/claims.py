"""The files, sorted by the claim that they speak of, and cut into groups that fold apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import chain, groupby

from attrs import Factory, define, frozen

from hardwon.deriver.model.documents.candidate import Addendum, Candidate
from hardwon.deriver.model.documents.verdict import UNREADABLE, Target, Value, Verdict
from hardwon.ledger.identity import digest_of

Document = Candidate | Addendum | Verdict

_LEADS_TO = {
    "promote": "lesson",
    "merge": "merged",
    "archive": "archived",
    "reject": "rejected",
    "retire": "retired",
}
PARTITION_SIZE = 1000


@frozen(eq=False)
class VerdictStep:
    """A verdict, as it bears on one of its targets."""

    verdict: Verdict
    target: Target

    @property
    def status(self) -> str:
        """The status that it leads to, if any."""
        return _LEADS_TO.get(self.verdict.verb) or self.target.status


ClaimEntry = Candidate | Addendum | VerdictStep
"""What speaks of exactly one claim."""


@define
class VerdictOutcome:
    """`whole` is the standing steps on the whole claim, and `named` those on each record."""

    whole: list[VerdictStep] = Factory(list)
    named: dict[str, list[VerdictStep]] = Factory(dict)
    fields: dict[str, Value] = Factory(dict)
    contested: list[str] = Factory(list)
    sides: list[VerdictStep] = Factory(list)
    other_subjects: list[str] = Factory(list)
    """While its subject is contested, those that `fields` has no room for."""

    @property
    def status(self) -> str | None:
        """The whole claim's, if it has one. A lesson outlasts a contest over a lesser field."""
        status = self.whole[0].status if self.whole else None
        stops = status != "lesson" or {"status", "statement"}.intersection(self.contested)
        return "contested" if self.contested and stops else status

    def status_of(self, record: str) -> str | None:
        """Return the status that the verdicts which name this record give it."""
        return self.named[record][0].status if record in self.named else None

    @property
    def muted(self) -> bool:
        """Whether the records that no verdict names are rejected too."""
        return any(step.verdict.mute for steps in self.named.values() for step in steps)

    def contest(self, register: str, sides: list[VerdictStep]) -> None:
        self.contested.append(register)
        self.sides += sides


@define(eq=False)
class Claim:
    """`records` is in the order of ids, and `steps` has each verdict after those that it saw."""

    digest: str
    records: list[Candidate] = Factory(list)
    addenda: list[Addendum] = Factory(list)
    steps: list[VerdictStep] = Factory(list)
    parts: dict[str, list[Candidate | Addendum]] = Factory(dict)
    """By id, each record with its addenda."""
    outcome: VerdictOutcome = Factory(VerdictOutcome)
    in_doubt: bool = False
    """Whether a verdict that cannot be read names it."""

    def on(self, register: str) -> list[VerdictStep]:
        return [step for step in self.steps if register in step.verdict.registers(step.target)]

    def parts_of(self, record: str) -> list[Candidate | Addendum]:
        return self.parts.get(record, [])


Member = tuple[Claim, Candidate]
"""A record that counts toward another, or that other itself."""


def unbundled(documents: Iterable[Document | VerdictStep]) -> Iterator[ClaimEntry]:
    """Yield each verdict as one step for each target, and other documents as they are."""
    for document in documents:
        if isinstance(document, Verdict):
            yield from (VerdictStep(document, target) for target in document.targets)
        else:
            yield document


def claim_of(file: ClaimEntry) -> str:
    if isinstance(file, VerdictStep):
        return file.target.digest
    return digest_of(file.id if isinstance(file, Candidate) else file.adds_to)


def gather(documents: Iterable[Document | VerdictStep]) -> dict[str, Claim]:
    """Return the claims by digest. The order of `documents` makes no difference."""
    files: dict[str, list[ClaimEntry]] = defaultdict(list)
    for file in unbundled(documents):
        files[claim_of(file)].append(file)
    return {digest: _claim(digest, files[digest]) for digest in sorted(files)}


def standing(steps: list[VerdictStep]) -> list[VerdictStep]:
    """Return the steps that no other has overridden. Clocks play no part."""
    overridden = overridden_by(steps)
    # Only edited files can override each other in a circle; then none of them does.
    return [step for step in steps if step.verdict.id not in overridden] or steps


def overridden_by(steps: Iterable[VerdictStep]) -> set[str]:
    return {earlier for step in steps for earlier in step.target.after}


def _claim(digest: str, files: list[ClaimEntry]) -> Claim:
    claim = Claim(digest)
    for file in files:
        if isinstance(file, Candidate):
            claim.records.append(file)
        elif isinstance(file, Addendum):
            claim.addenda.append(file)
        elif file.verdict.verb == UNREADABLE:
            claim.in_doubt = True
        else:
            claim.steps.append(file)
    claim.records.sort(key=lambda record: record.id)
    claim.addenda.sort(key=lambda addendum: (addendum.at, addendum.path))
    if len(claim.steps) > 1:
        depths = _depths(claim.steps)
        claim.steps.sort(key=lambda s: (depths.get(s.verdict.id, 0), s.verdict.id, s.target.id))
    claim.parts = {record.id: [record] for record in claim.records}
    for addendum in claim.addenda:
        claim.parts_of(addendum.adds_to).append(addendum)
    return claim


def _depths(steps: list[VerdictStep]) -> dict[str, int]:
    """Return, for each verdict, the length of the longest chain of those that it overrides."""
    after: dict[str, set[str]] = defaultdict(set)
    for step in steps:
        after[step.verdict.id].update(step.target.after)
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(after).static_order():
            depths[name] = 1 + max((depths[each] for each in after.get(name, ())), default=0)
    except CycleError:  # only edited files can form one
        return {}
    return depths


def ties(file: ClaimEntry) -> set[str]:
    """Return the keys and the other claims' digests that must be folded with this file."""
    if not isinstance(file, VerdictStep):
        return {f"key:{file.key}"} if file.key else set()
    covered = (name.partition(".")[0] for name in file.target.covers)
    others = filter(None, (file.verdict.into, file.verdict.by, *file.target.saw, *covered))
    return set(map(digest_of, others)) - {file.target.digest}


def partitions(files: Iterable[ClaimEntry]) -> Iterator[list[ClaimEntry]]:
    """Cut `files` into groups that can be folded apart. Claims with ties go in the last group.

    `files` must have the verdicts first, and then each claim's files together.
    """
    steps_on: dict[str, list[ClaimEntry]] = defaultdict(list)
    pointed_to: set[str] = set()
    partition: list[ClaimEntry] = []
    tied: list[ClaimEntry] = []
    by_claim = groupby(files, lambda file: "" if isinstance(file, VerdictStep) else claim_of(file))
    for digest, together in by_claim:
        if not digest:
            for step in together:
                steps_on[claim_of(step)].append(step)
                pointed_to |= ties(step)
            continue
        claim = [*together, *steps_on.pop(digest, ())]
        (tied if digest in pointed_to or any(map(ties, claim)) else partition).extend(claim)
        if len(partition) >= PARTITION_SIZE:
            yield partition
            partition = []
    yield [*partition, *tied, *chain.from_iterable(steps_on.values())]

"""Cutting the files into groups that fold apart, so that a large store is never held at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from hardwon.deriver.model.fold.claims import ClaimEntry, VerdictStep, claim_of
from hardwon.ledger.identity import digest_of

PARTITION_SIZE = 1000


def ties(file: ClaimEntry) -> set[str]:
    """What shares the fate of the file's claim: other claims, by digest, and keys."""
    if not isinstance(file, VerdictStep):
        return {f"key:{file.key}"} if file.key else set()
    covered = (name.partition(".")[0] for name in file.target.covers)
    others = filter(None, (file.verdict.into, file.verdict.by, *file.target.saw, *covered))
    return set(map(digest_of, others)) - {file.target.digest}


def partitions(files: Iterable[ClaimEntry]) -> Iterator[list[ClaimEntry]]:
    """`files` has the verdicts first, then each claim's together. Tied claims come last."""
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

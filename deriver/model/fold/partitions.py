"""Cutting the files into lots that fold apart, so that a large store is never held all at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from hardwon.deriver.model.fold.claims import Act, Filed, claim_of
from hardwon.ledger.identity import digest_of

LOT_SIZE = 1000


def ties(file: Filed) -> set[str]:
    """What shares the fate of the file's claim: other claims, by digest, and keys."""
    if not isinstance(file, Act):
        return {f"key:{file.key}"} if file.key else set()
    covered = (name.partition(".")[0] for name in file.target.covers)
    others = filter(None, (file.verdict.into, file.verdict.by, *file.target.saw, *covered))
    return set(map(digest_of, others)) - {file.target.digest}


def lots(files: Iterable[Filed]) -> Iterator[list[Filed]]:
    """`files` has the acts first, then each claim's together. Tied claims wait for the last lot."""
    acts_on: dict[str, list[Filed]] = defaultdict(list)
    pointed_to: set[str] = set()
    lot: list[Filed] = []
    tied: list[Filed] = []
    for digest, together in groupby(files, lambda f: "" if isinstance(f, Act) else claim_of(f)):
        if not digest:
            for act in together:
                acts_on[claim_of(act)].append(act)
                pointed_to |= ties(act)
            continue
        claim = [*together, *acts_on.pop(digest, ())]
        (tied if digest in pointed_to or any(map(ties, claim)) else lot).extend(claim)
        if len(lot) >= LOT_SIZE:
            yield lot
            lot = []
    yield [*lot, *tied, *chain.from_iterable(acts_on.values())]

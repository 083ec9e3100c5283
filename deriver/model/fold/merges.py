"""Following merges to their ends."""

from hardwon.deriver.model.fold.claims import Claim, VerdictStep
from hardwon.deriver.model.fold.registers import outcome_of
from hardwon.ledger.identity import digest_of


def settle(claims: dict[str, Claim]) -> dict[str, str]:
    """Give each claim its outcome. Returns, for each merged one, the id at the end of its chain."""
    for claim in claims.values():
        if claim.steps:
            claim.outcome = outcome_of(claim)
    _void_dead_ends(claims)
    ends: dict[str, str] = {}
    for digest in claims:
        _follow(digest, claims, ends)
    return ends


def _void_dead_ends(claims: dict[str, Claim]) -> None:
    """A void merge counts as never written, which may uncover an earlier verdict; so repeat."""
    void: set[VerdictStep] = set()
    merging = [
        digest
        for digest, claim in claims.items()
        if any(step.verdict.verb == "merge" for step in claim.steps)
    ]
    while dead := [
        (digest, step)
        for digest in merging
        for step in claims[digest].outcome.whole
        if step.verdict.verb == "merge" and _is_dead_end(step.verdict.into, claims)
    ]:
        void.update(step for _, step in dead)
        for digest, _ in dead:
            claims[digest].outcome = outcome_of(claims[digest], void)


def _is_dead_end(record: str, claims: dict[str, Claim]) -> bool:
    digest = digest_of(record)
    if digest not in claims or not claims[digest].records:
        return True
    outcome = claims[digest].outcome
    if outcome.status:
        return False
    unnamed = "rejected" if outcome.muted else "candidate"
    left = {each.id: outcome.status_of(each.id) or unnamed for each in claims[digest].records}
    if left.get(record, outcome.status_of(record)) == "rejected":
        return True
    # If the record itself is absent, another of its claim may take its place.
    return set(left.values()) == {"rejected"}


def _follow(digest: str, claims: dict[str, Claim], ends: dict[str, str]) -> None:
    chain: dict[str, None] = {}
    while claims[digest].outcome.status == "merged" and digest not in ends and digest not in chain:
        chain[digest] = None
        digest = digest_of(claims[digest].outcome.whole[0].verdict.into)
    walked = list(chain)
    if digest in chain:
        circle = walked[walked.index(digest) :]
        walked = walked[: walked.index(digest)]
        for member in circle:
            claims[member].outcome.contest("status", claims[member].outcome.whole)
    if walked:
        named = min(step.verdict.into for step in claims[walked[-1]].outcome.whole)
        ends.update(dict.fromkeys(walked, ends.get(digest, named)))

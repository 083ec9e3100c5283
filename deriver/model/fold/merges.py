"""Following merges to their ends."""

from hardwon.deriver.model.fold.claims import Claim, VerdictStep
from hardwon.deriver.model.fold.registers import VerdictOutcome, outcome_of
from hardwon.ledger.identity import digest_of


def settle(claims: dict[str, Claim]) -> tuple[dict[str, VerdictOutcome], dict[str, str]]:
    """Each claim's outcome, and for each merged claim the id at the end of its chain."""
    outcomes = {digest: outcome_of(claim) for digest, claim in claims.items()}
    _void_dead_ends(claims, outcomes)
    ends: dict[str, str] = {}
    for digest in outcomes:
        _follow(digest, outcomes, ends)
    return outcomes, ends


def _void_dead_ends(claims: dict[str, Claim], outcomes: dict[str, VerdictOutcome]) -> None:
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
        for step in outcomes[digest].whole
        if step.verdict.verb == "merge" and _is_dead_end(step.verdict.into, claims, outcomes)
    ]:
        void.update(step for _, step in dead)
        for digest, _ in dead:
            outcomes[digest] = outcome_of(claims[digest], void)


def _is_dead_end(
    record: str, claims: dict[str, Claim], outcomes: dict[str, VerdictOutcome]
) -> bool:
    digest = digest_of(record)
    if digest not in claims or not claims[digest].records:
        return True
    outcome = outcomes[digest]
    if outcome.status:
        return False
    unnamed = "rejected" if outcome.muted else "candidate"
    left = {each.id: outcome.status_of(each.id) or unnamed for each in claims[digest].records}
    if left.get(record, outcome.status_of(record)) == "rejected":
        return True
    # If the record itself is absent, another of its claim may take its place.
    return set(left.values()) == {"rejected"}


def _follow(digest: str, outcomes: dict[str, VerdictOutcome], ends: dict[str, str]) -> None:
    chain: dict[str, None] = {}
    while outcomes[digest].status == "merged" and digest not in ends and digest not in chain:
        chain[digest] = None
        digest = digest_of(outcomes[digest].whole[0].verdict.into)
    walked = list(chain)
    if digest in chain:
        circle = walked[walked.index(digest) :]
        walked = walked[: walked.index(digest)]
        for member in circle:
            outcomes[member].contest("status", outcomes[member].whole)
    if walked:
        named = min(step.verdict.into for step in outcomes[walked[-1]].whole)
        ends.update(dict.fromkeys(walked, ends.get(digest, named)))

"""Following merges to their ends."""

from hardwon.deriver.model.fold.claims import Act, Claim
from hardwon.deriver.model.fold.registers import Ruling, rule
from hardwon.ledger.identity import digest_of


def settle(claims: dict[str, Claim]) -> tuple[dict[str, Ruling], dict[str, str]]:
    """Each claim's ruling, and for each merged claim the id at the end of its chain."""
    rulings = {digest: rule(claim) for digest, claim in claims.items()}
    _void_dead_ends(claims, rulings)
    ends: dict[str, str] = {}
    for digest in rulings:
        _follow(digest, rulings, ends)
    return rulings, ends


def _void_dead_ends(claims: dict[str, Claim], rulings: dict[str, Ruling]) -> None:
    """A void merge counts as never written, which may uncover an earlier verdict; so repeat."""
    void: set[Act] = set()
    merging = [
        digest
        for digest, claim in claims.items()
        if any(act.verdict.verb == "merge" for act in claim.acts)
    ]
    while dead := [
        (digest, act)
        for digest in merging
        for act in rulings[digest].whole
        if act.verdict.verb == "merge" and _is_dead_end(act.verdict.into, claims, rulings)
    ]:
        void.update(act for _, act in dead)
        for digest, _ in dead:
            rulings[digest] = rule(claims[digest], void)


def _is_dead_end(record: str, claims: dict[str, Claim], rulings: dict[str, Ruling]) -> bool:
    digest = digest_of(record)
    if digest not in claims or not claims[digest].records:
        return True
    ruling = rulings[digest]
    if ruling.status:
        return False
    unnamed = "rejected" if ruling.muted else "candidate"
    left = {each.id: ruling.status_of(each.id) or unnamed for each in claims[digest].records}
    if left.get(record, ruling.status_of(record)) == "rejected":
        return True
    # If the record itself is absent, another of its claim may take its place.
    return set(left.values()) == {"rejected"}


def _follow(digest: str, rulings: dict[str, Ruling], ends: dict[str, str]) -> None:
    chain: dict[str, None] = {}
    while rulings[digest].status == "merged" and digest not in ends and digest not in chain:
        chain[digest] = None
        digest = digest_of(rulings[digest].whole[0].verdict.into)
    walked = list(chain)
    if digest in chain:
        circle = walked[walked.index(digest) :]
        walked = walked[: walked.index(digest)]
        for member in circle:
            rulings[member].contest("status", rulings[member].whole)
    if walked:
        named = min(act.verdict.into for act in rulings[walked[-1]].whole)
        ends.update(dict.fromkeys(walked, ends.get(digest, named)))

"""What the verdicts on one claim come to: its status, its amended fields, and where it is merged.

A status verdict covers either the whole claim, with its future records (promote, merge, archive),
or only the records that it names (reject, retire). One of the second sort overrides another of its
sort just for those records: rejecting a fresh sighting must not undo an old retirement.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from hardwon.deriver.model.fold.claims import (
    Claim,
    VerdictOutcome,
    VerdictStep,
    overridden_by,
    standing,
)
from hardwon.deriver.model.record import AMENDABLE
from hardwon.ledger.identity import digest_of, fingerprint
from hardwon.ledger.input.routes import route

_WHOLE_CLAIM = ("lesson", "merged", "archived")


def settle(claims: dict[str, Claim]) -> dict[str, str]:
    """Give each claim its outcome. Returns, for each merged one, the id at the end of its chain."""
    for claim in claims.values():
        if claim.steps:
            claim.outcome = _outcome_of(claim)
    _void_dead_ends(claims)
    ends: dict[str, str] = {}
    for digest in claims:
        _follow(digest, claims, ends)
    return ends


def _void_dead_ends(claims: dict[str, Claim]) -> None:
    """Ignore merges into absent or rejected records, until no such merge is uncovered."""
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
            claims[digest].outcome = _outcome_of(claims[digest], void)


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


def _outcome_of(claim: Claim, void: Collection[VerdictStep] = ()) -> VerdictOutcome:
    outcome = VerdictOutcome()
    _settle_status(outcome, [step for step in claim.on("status") if step not in void])
    for name in sorted({name for step in claim.steps for name in step.verdict.set}):
        sides = standing(claim.on(name))
        if name == "summary":
            sides = [step for step in sides if _is_up_to_date(step, claim)]
        if len({step.verdict.set[name] for step in sides}) == 1:
            outcome.fields[name] = sides[0].verdict.set[name]
        elif sides and name != "route":  # it follows the subject, which is then contested itself
            outcome.contest(name, sides)
            _fill_until_settled(outcome, name, sides)
    if outcome.contested and not any(step.status in ("lesson", "merged") for step in outcome.whole):
        for name in ("guard", "when_added"):  # it is in force on no side
            outcome.fields.pop(name, None)
    return outcome


def _fill_until_settled(outcome: VerdictOutcome, name: str, sides: list[VerdictStep]) -> None:
    """Withhold a contested field, except that every side's guard, scope and pattern stand."""
    values: list[Any] = sorted({step.verdict.set[name] for step in sides})
    if name == "guard":
        outcome.fields[name] = True
    elif name == "applies_to":
        outcome.fields[name] = tuple(sorted({path for paths in values for path in paths}))
    elif name == "when_added":
        outcome.fields[name] = _either(values)
    elif name == "about":
        outcome.fields[name], *outcome.other_subjects = values
        outcome.fields["route"] = route(values[0])
    elif not AMENDABLE[name].required:
        outcome.fields[name] = AMENDABLE[name].type()


def _either(patterns: list[str]) -> str:
    """Join patterns. If one is cleared or they do not join, a guard is on its whole scope."""
    joined = "|".join(f"(?:{pattern})" for pattern in patterns)
    try:
        return re.compile(joined).pattern if all(patterns) else ""
    except re.error:
        return ""


def _is_up_to_date(summary: VerdictStep, claim: Claim) -> bool:
    """Return whether a step's summary was written for the statement that the claim has now."""
    rewordings = standing(claim.on("statement"))
    if summary.target.summarises:
        statements = [str(step.verdict.set["statement"]) for step in rewordings]
        statements = statements or [record.statement for record in claim.records]
        return summary.target.summarises in map(fingerprint, statements)
    # Without that hash, only the clocks can tell. A tie drops the summary.
    return all(step is summary or step.verdict.at < summary.verdict.at for step in rewordings)


def _settle_status(outcome: VerdictOutcome, steps: list[VerdictStep]) -> None:
    whole = [step for step in steps if step.status in _WHOLE_CLAIM]
    overridden = overridden_by(steps)
    outcome.whole = [step for step in whole if step.verdict.id not in overridden]

    lifted = overridden_by(whole)
    by_record = defaultdict(list)
    for step in steps:
        if step.status not in _WHOLE_CLAIM and step.verdict.id not in lifted:
            for record in dict.fromkeys((step.target.id, *step.target.saw)):
                by_record[record].append(step)
    for record, covering in by_record.items():
        # Sorted, so that no clock chooses between two successors.
        outcome.named[record] = sorted(standing(covering), key=lambda step: step.verdict.by)

    # Whatever stands on both levels was written without sight of the other.
    named = list(dict.fromkeys(step for sides in outcome.named.values() for step in sides))
    if (outcome.whole and named) or any(map(_disagree, [outcome.whole, *outcome.named.values()])):
        outcome.contest("status", outcome.whole + named)


def _disagree(steps: list[VerdictStep]) -> bool:
    return len({(step.status, digest_of(step.verdict.into)) for step in steps}) > 1

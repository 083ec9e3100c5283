"""A claim's verdicts as people read them, and what they point to that is not there."""

from collections import defaultdict
from collections.abc import Iterator

from hardwon.deriver.model.fold.claims import Claim, VerdictStep, standing
from hardwon.deriver.model.record import ADDITIONS, Step
from hardwon.ledger.identity import digest_of


def of_claim(claim: Claim) -> list[Step]:
    stands = _standing(claim)
    return [
        Step(
            verdict=step.verdict.id,
            verb=step.verdict.verb,
            record=step.target.id,
            author=step.verdict.author,
            origin=step.verdict.origin,
            at=step.verdict.at,
            episode=step.verdict.episode,
            reason=step.verdict.reason,
            evidence=step.verdict.evidence,
            set=_registers(step) | step.verdict.set,
            vote=step.verdict.vote if step.verdict.feedback else (),
            command=step.target.command or None,
            result=step.target.result or None,
            commit=step.verdict.commit,
            into=step.verdict.into or step.verdict.by or None,
            disputed=step in claim.outcome.sides,
            path=step.verdict.path,
            stands=step in stands,
        )
        for step in _oldest_first(claim.steps)
    ]


def loose_ends(claim: Claim, claims: dict[str, Claim]) -> Iterator[tuple[str, str]]:
    """A file, and what it names that is absent, as after a cherry-pick or a revert."""
    records = {record.id for record in claim.records}
    verdicts = {step.verdict.id for step in claim.steps}
    for addendum in claim.addenda:
        if addendum.adds_to not in records:
            yield addendum.path, f"its candidate {addendum.adds_to} is missing"
    for step in claim.steps:
        if step.target.id not in records:
            yield step.verdict.path, f"its target {step.target.id} is missing"
        for earlier in step.target.after:
            if earlier not in verdicts:
                yield step.verdict.path, f"the verdict {earlier}, which it follows, is missing"
        if other := step.verdict.into or step.verdict.by:
            end = claims.get(digest_of(other))
            if not end or not end.records:
                yield step.verdict.path, f"the record {other}, which it points to, is missing"


def _standing(claim: Claim) -> set[VerdictStep]:
    """The steps that stand on some register. The results of each check are weighed apart."""
    rivals = defaultdict(list)
    for step in claim.steps:
        for register in step.verdict.registers(step.target):
            rivals[register, step.target.command].append(step)
    return {step for steps in rivals.values() for step in standing(steps)}


def _registers(step: VerdictStep) -> dict[str, str]:
    values = {"status": step.status, "rung": step.target.rung}
    if step.verdict.verb == "amend" and (step.target.covers or step.target.drops):
        values[ADDITIONS] = "accepted" if step.target.covers else "dropped"
    return {name: value for name, value in values.items() if value}


def _oldest_first(steps: list[VerdictStep]) -> list[VerdictStep]:
    """By their times, but never before a verdict that they saw, whatever the clocks said."""
    times: dict[str, str] = {}
    for step in steps:
        seen = [times[earlier] for earlier in step.target.after if earlier in times]
        times[step.verdict.id] = max([step.verdict.at, *seen])
    return sorted(steps, key=lambda step: times[step.verdict.id])

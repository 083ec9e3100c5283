"""A claim's verdicts as people read them, and what they point to that is not there."""

from collections.abc import Iterator

from hardwon.deriver.model.fold.claims import Act, Claim
from hardwon.deriver.model.fold.registers import Ruling, status_after
from hardwon.deriver.model.record import ADDITIONS, Step
from hardwon.ledger.identity import digest_of


def steps(claim: Claim, ruling: Ruling) -> list[Step]:
    return [
        Step(
            verdict=act.verdict.id,
            verb=act.verdict.verb,
            record=act.target.id,
            author=act.verdict.author,
            origin=act.verdict.origin,
            at=act.verdict.at,
            episode=act.verdict.episode,
            reason=act.verdict.reason,
            evidence=act.verdict.evidence,
            set=_registers(act) | act.verdict.set,
            vote=act.verdict.vote if act.verdict.feedback else (),
            command=act.target.command or None,
            result=act.target.result or None,
            commit=act.verdict.commit,
            into=act.verdict.into or act.verdict.by or None,
            disputed=act in ruling.sides,
            path=act.verdict.path,
        )
        for act in _oldest_first(claim.acts)
    ]


def loose_ends(claim: Claim, claims: dict[str, Claim]) -> Iterator[tuple[str, str]]:
    """A file, and what it names that is absent, as after a cherry-pick or a revert."""
    records = {record.id for record in claim.records}
    verdicts = {act.verdict.id for act in claim.acts}
    for addendum in claim.addenda:
        if addendum.adds_to not in records:
            yield addendum.path, f"its candidate {addendum.adds_to} is missing"
    for act in claim.acts:
        if act.target.id not in records:
            yield act.verdict.path, f"its target {act.target.id} is missing"
        for earlier in act.target.after:
            if earlier not in verdicts:
                yield act.verdict.path, f"the verdict {earlier}, which it follows, is missing"
        if other := act.verdict.into or act.verdict.by:
            end = claims.get(digest_of(other))
            if not end or not end.records:
                yield act.verdict.path, f"the record {other}, which it points to, is missing"


def _registers(act: Act) -> dict[str, str]:
    values = {"status": status_after(act), "rung": act.target.rung}
    if act.verdict.verb == "amend" and (act.target.covers or act.target.drops):
        values[ADDITIONS] = "accepted" if act.target.covers else "dropped"
    return {name: value for name, value in values.items() if value}


def _oldest_first(acts: list[Act]) -> list[Act]:
    """By their times, but never before a verdict that they saw, whatever the clocks said."""
    times: dict[str, str] = {}
    for act in acts:
        seen = [times[earlier] for earlier in act.target.after if earlier in times]
        times[act.verdict.id] = max([act.verdict.at, *seen])
    return sorted(acts, key=lambda act: times[act.verdict.id])

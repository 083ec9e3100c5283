"""What the verdicts on one claim come to: its status, and its amended fields.

A status verdict covers either the whole claim, with its future records (promote, merge, archive),
or only the records that it names (reject, retire). One of the second sort overrides another of its
sort just for those records: rejecting a fresh sighting must not undo an old retirement.
"""

from collections import defaultdict
from collections.abc import Collection

from attrs import Factory, define

from hardwon.deriver.model.documents.verdict import Value
from hardwon.deriver.model.fold.claims import Claim, VerdictStep, overridden_by, standing
from hardwon.ledger.identity import digest_of

_LEADS_TO = {
    "promote": "lesson",
    "merge": "merged",
    "archive": "archived",
    "reject": "rejected",
    "retire": "retired",
}
_WHOLE_CLAIM = ("lesson", "merged", "archived")


@define
class VerdictOutcome:
    """`whole` is the standing steps on the whole claim, and `named` those on each record."""

    whole: list[VerdictStep] = Factory(list)
    named: dict[str, list[VerdictStep]] = Factory(dict)
    fields: dict[str, Value] = Factory(dict)
    contested: list[str] = Factory(list)
    sides: list[VerdictStep] = Factory(list)

    @property
    def status(self) -> str | None:
        """The whole claim's, if it has one."""
        if self.contested:
            return "contested"
        return status_after(self.whole[0]) if self.whole else None

    def status_of(self, record: str) -> str | None:
        """What the verdicts that name this record make of it."""
        return status_after(self.named[record][0]) if record in self.named else None

    @property
    def muted(self) -> bool:
        """Whether the records that no verdict names are rejected too."""
        return any(step.verdict.mute for steps in self.named.values() for step in steps)

    def contest(self, register: str, sides: list[VerdictStep]) -> None:
        self.contested.append(register)
        self.sides += sides


def status_after(step: VerdictStep) -> str:
    return _LEADS_TO.get(step.verdict.verb) or step.target.status


def outcome_of(claim: Claim, void: Collection[VerdictStep] = ()) -> VerdictOutcome:
    outcome = VerdictOutcome()
    if not claim.steps:
        return outcome
    _settle_status(outcome, [step for step in claim.on("status") if step not in void])
    for name in sorted({name for step in claim.steps for name in step.verdict.set}):
        sides = standing(claim.on(name))
        if len({step.verdict.set[name] for step in sides}) == 1:
            outcome.fields[name] = sides[0].verdict.set[name]
        elif name != "route":  # it follows the subject, which is then contested itself
            outcome.contest(name, sides)
    return outcome


def _settle_status(outcome: VerdictOutcome, steps: list[VerdictStep]) -> None:
    whole = [step for step in steps if status_after(step) in _WHOLE_CLAIM]
    overridden = overridden_by(steps)
    outcome.whole = [step for step in whole if step.verdict.id not in overridden]

    lifted = overridden_by(whole)
    by_record = defaultdict(list)
    for step in steps:
        if status_after(step) not in _WHOLE_CLAIM and step.verdict.id not in lifted:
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
    return len({(status_after(step), digest_of(step.verdict.into)) for step in steps}) > 1

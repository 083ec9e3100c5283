"""What the verdicts on one claim come to: its status, and its amended fields.

A status verdict covers either the whole claim, with its future records (promote, merge, archive),
or only the records that it names (reject, retire). One of the second sort overrides another of its
sort just for those records: rejecting a fresh sighting must not undo an old retirement.
"""

from collections import defaultdict
from collections.abc import Collection

from attrs import Factory, define

from hardwon.deriver.model.documents.verdict import Value
from hardwon.deriver.model.fold.claims import Act, Claim, overridden_by, standing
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
class Ruling:
    """`whole` is the standing acts on the whole claim, and `named` those on each record."""

    whole: list[Act] = Factory(list)
    named: dict[str, list[Act]] = Factory(dict)
    fields: dict[str, Value] = Factory(dict)
    contested: list[str] = Factory(list)
    sides: list[Act] = Factory(list)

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
        return any(act.verdict.mute for acts in self.named.values() for act in acts)

    def contest(self, register: str, sides: list[Act]) -> None:
        self.contested.append(register)
        self.sides += sides


def status_after(act: Act) -> str:
    return _LEADS_TO.get(act.verdict.verb) or act.target.status


def rule(claim: Claim, void: Collection[Act] = ()) -> Ruling:
    ruling = Ruling()
    if not claim.acts:
        return ruling
    _rule_status(ruling, [act for act in claim.on("status") if act not in void])
    for name in sorted({name for act in claim.acts for name in act.verdict.set}):
        sides = standing(claim.on(name))
        if len({act.verdict.set[name] for act in sides}) == 1:
            ruling.fields[name] = sides[0].verdict.set[name]
        elif name != "route":  # it follows the subject, which is then contested itself
            ruling.contest(name, sides)
    return ruling


def _rule_status(ruling: Ruling, acts: list[Act]) -> None:
    whole = [act for act in acts if status_after(act) in _WHOLE_CLAIM]
    overridden = overridden_by(acts)
    ruling.whole = [act for act in whole if act.verdict.id not in overridden]

    lifted = overridden_by(whole)
    by_record = defaultdict(list)
    for act in acts:
        if status_after(act) not in _WHOLE_CLAIM and act.verdict.id not in lifted:
            for record in dict.fromkeys((act.target.id, *act.target.saw)):
                by_record[record].append(act)
    for record, covering in by_record.items():
        # Sorted, so that no clock chooses between two successors.
        ruling.named[record] = sorted(standing(covering), key=lambda act: act.verdict.by)

    # Whatever stands on both levels was written without sight of the other.
    named = list(dict.fromkeys(act for sides in ruling.named.values() for act in sides))
    if (ruling.whole and named) or any(map(_disagree, [ruling.whole, *ruling.named.values()])):
        ruling.contest("status", ruling.whole + named)


def _disagree(acts: list[Act]) -> bool:
    return len({(status_after(act), digest_of(act.verdict.into)) for act in acts}) > 1

"""The fold: a pure function from a set of files to the state of every record.

`claims` sorts the files, `registers` and `merges` weigh the verdicts, `places` gives each record a
status, `trust` says how sure it is, and `records` puts the answers together. `lots` says
which files can be folded apart from the rest.
"""

from collections import defaultdict
from collections.abc import Iterable

from attrs import Factory, define

from hardwon.deriver.fold import history
from hardwon.deriver.fold.claims import Act, Document, gather
from hardwon.deriver.fold.merges import settle
from hardwon.deriver.fold.places import place
from hardwon.deriver.fold.records import Member, assemble
from hardwon.deriver.fold.trust import Thresholds
from hardwon.deriver.record import Record, Step

_USUAL = Thresholds()


@define
class State:
    """`histories` is by digest. A loose end is a digest, a file, and what that file lacks."""

    records: list[Record] = Factory(list)
    histories: dict[str, list[Step]] = Factory(dict)
    loose_ends: list[tuple[str, str, str]] = Factory(list)


def fold(documents: Iterable[Document | Act], thresholds: Thresholds = _USUAL) -> State:
    claims = gather(documents)
    rulings, ends = settle(claims)
    places = place(claims, rulings, ends)

    followers: dict[str, list[Member]] = defaultdict(list)
    for claim in claims.values():
        for record in claim.records:
            if head := places[record.id].head:
                followers[head].append((claim, record))

    state = State()
    for digest, claim in claims.items():
        waiting = sum(places[record.id].status == "candidate" for record in claim.records)
        for record in claim.records:
            others = sorted(followers.get(record.id, ()), key=lambda member: member[1].id)
            members = [(claim, record), *others]
            state.records.append(
                assemble(members, rulings[digest], places[record.id], waiting, thresholds)
            )
        if claim.acts or claim.addenda:
            state.histories[digest] = history.steps(claim, rulings[digest])
            state.loose_ends += [(digest, *end) for end in history.loose_ends(claim, claims)]
    return state

"""What the lessons did for the team: in all, by lesson and by month."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import field, frozen

from hardwon.deriver.episodes.tally import Outcome
from hardwon.deriver.model.record import IN_FORCE, REVIEWED, Record
from hardwon.ledger.identity import digest_of

_COUNTED_AS = {"briefed": "given", "served": "given", "opened": "opened", "held": "held"}
_FEWEST_OVERRIDES = 2


@frozen(kw_only=True)
class Counts:
    """`given` and `opened` count a lesson once for each episode and day."""

    given: int = 0
    opened: int = 0
    held: int = 0
    changed_course: int = 0
    """The holds after which the same call never went through."""
    recurred: int = 0
    """The episodes that recorded a lesson again after they were given it."""


@frozen(kw_only=True)
class Outcomes(Counts):
    by_lesson: dict[str, Counts] = field(factory=dict)
    by_month: dict[str, Counts] = field(factory=dict)
    always_overridden: tuple[str, ...] = ()
    """The digests of the guards that held more than once, and never changed a course."""


def summarise(outcomes: Iterable[Outcome], records: Sequence[Record]) -> Outcomes:
    total = Counter[str]()
    by_lesson: dict[str, Counter[str]] = defaultdict(Counter)
    by_month: dict[str, Counter[str]] = defaultdict(Counter)
    for each in set(_counted(set(outcomes), records)):
        for counts in (total, by_lesson[each.name], by_month[each.day[:7]]):
            counts[each.kind] += 1
    guards = (record.digest for record in records if record.guard and record.status in IN_FORCE)
    often = (digest for digest in guards if by_lesson[digest]["held"] >= _FEWEST_OVERRIDES)
    return Outcomes(
        **total,
        always_overridden=tuple(each for each in often if not by_lesson[each]["changed_course"]),
        by_lesson={digest: Counts(**each) for digest, each in sorted(by_lesson.items()) if each},
        by_month={month: Counts(**each) for month, each in sorted(by_month.items())},
    )


def _counted(outcomes: set[Outcome], records: Sequence[Record]) -> Iterator[Outcome]:
    """Yield each outcome under the name of its count, and of the lesson that it counts toward."""
    heads = {record.digest: digest_of(record.counts_toward or record.id) for record in records}
    released = {each.occasion for each in outcomes if each.kind == "released"}
    for each in outcomes:
        if each.kind in _COUNTED_AS and each.name in heads:
            yield each._replace(kind=_COUNTED_AS[each.kind], name=heads[each.name])
            if each.kind == "held" and each.occasion not in released:
                yield each._replace(kind="changed_course", name=heads[each.name])
    for record in records:
        for episode in record.recurred_in if record.status in REVIEWED else ():
            yield Outcome("recurred", record.digest, episode, f"{episode[:4]}-{episode[4:6]}")

"""How much each lesson and memory has been used, and what the lessons did for the team."""

import sqlite3
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from attrs import field, frozen

from hardwon.deriver.curation.proposals import Item
from hardwon.deriver.episodes import tally
from hardwon.deriver.episodes.tally import Outcome, Tally
from hardwon.deriver.exchange.claude.memory import memories
from hardwon.deriver.exchange.claude.memory_format import summary_of
from hardwon.deriver.exchange.claude.transcripts import harvest
from hardwon.deriver.exchange.instructions.elevation import elevated
from hardwon.deriver.model.record import IN_FORCE, REVIEWED, Record
from hardwon.deriver.recall import framing
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import claim_digest, digest_of, fingerprint
from hardwon.ledger.input.private import without_private
from hardwon.ledger.system import clock

_USE = ("opened", "held", "uses")
ADOPTED = {"kind": "repetition", "subject": "."}
"""A memory that is elevated first becomes a lesson of this kind, so that it is tracked."""

_AUTHORING = ("promote", "amend")
_COUNTED_AS = {"briefed": "given", "served": "given", "opened": "opened", "held": "held"}
_FEWEST_OVERRIDES = 2


def count(workspace: Workspace) -> tuple[Tally, Tally]:
    """Return the tallies of the lessons, and of the memories, which only transcripts show."""
    logs = tally.logs_of(workspace)
    team, own = tally.of_the_team(workspace), tally.of_logs(workspace, logs)
    transcripts = harvest(workspace)
    today = clock.stamp()[:10]
    days = {day for day in team.days | own.days | transcripts.days if day <= today}
    of_lessons = Tally(days, team.outcomes | own.outcomes)
    of_memories = Tally(set(transcripts.days))
    episodes = {log.start().get("session"): log.episode for log in logs}
    for read in transcripts.reads:
        occasion = episodes.get(read.session) or fingerprint(read.session)
        counted = of_lessons if read.kind == "lesson" else of_memories
        counted.outcomes.add(Outcome("opened", read.name, occasion, read.day))
    return of_lessons, of_memories


@frozen(kw_only=True)
class Usage:
    """A lesson's use since its promotion. Zero means no evidence, not that it is useless."""

    uses: int
    served: int = 0
    """How often it was given outside the brief, which is no sign of use."""
    last_used: str | None
    observed_days: int


def usage(workspace: Workspace, counted: Tally) -> dict[str, Usage]:
    return {
        digest_of(item.id): Usage(
            uses=len(item.uses),
            served=item.times_served,
            last_used=max((day for _, day in item.uses), default=None),
            observed_days=len(item.days),
        )
        for item in lesson_items(workspace, counted)
        if item.served
    }


def lesson_items(workspace: Workspace, counted: Tally) -> list[Item]:
    """Return the lessons, and each waiting claim, which can only be merged."""
    lifted = elevated(workspace)
    days = sorted(counted.days)
    days_after = cache(lambda day: days[bisect_right(days, day) :])
    used, served = _by_name(counted, *_USE), _by_name(counted, "served")

    def item(db: sqlite3.Connection, record: Record) -> Item:
        since = (record.promoted or "9999")[:10]
        names, steps = lookup.digests_counting_toward(db, record), lookup.history(db, record.digest)
        helped = {(step.vote[-1], step.at[:10]) for step in steps if "helpful" in step.vote[:1]}
        authors = {record.episode, *(step.episode for step in steps if step.verb in _AUTHORING)}

        def later(found: set[tuple[str, str]]) -> list[tuple[str, str]]:
            return sorted(use for use in found if use[0] not in authors and use[1] >= since)

        return Item(
            id=record.id,
            store="lessons",
            text=record.statement,
            detail=record.detail,
            summary=record.summary or record.statement,
            line_chars=len(framing.line(record)),
            days=days_after(since),
            uses=later(helped.union(*(used[name] for name in names))),
            times_served=len(later({use for name in names for use in served[name]})),
            served=record.status == "lesson",
            checked=record.rung == "gated",
            has_command=bool(record.verified_by),
            stands_by=record.guard or record.pinned or bool(record.when_added),
            elevated=record.digest in lifted,
            recurred=record.recurred,
            merit=record.confidence * record.frequency,
        )

    def items(db: sqlite3.Connection) -> list[Item]:
        records = lookup.records(db, "lesson", "candidate")
        claims = {record.digest: record for record in reversed(records)}
        return [item(db, record) for record in sorted(claims.values(), key=lambda r: r.id)]

    return access.ask(workspace, items)


def memory_items(workspace: Workspace, counted: Tally) -> Iterator[Item]:
    lifted = elevated(workspace)
    by_name = _by_name(counted, *_USE)
    for memory in memories(workspace):
        yield Item(
            id=memory.name,
            store="memories",
            text=memory.text,
            detail=memory.detail,
            summary=without_private(summary_of(memory.index_line)),
            line_chars=len(memory.index_line),
            days=sorted(day for day in counted.days if day > memory.since),
            uses=sorted(by_name[memory.name]),
            elevated=claim_digest(ADOPTED["kind"], ADOPTED["subject"], memory.text) in lifted,
            may_elevate=not memory.personal,
            merit=len(by_name[memory.name]),
        )


def _by_name(counted: Tally, *kinds: str) -> dict[str, set[tuple[str, str]]]:
    by_name = defaultdict(set)
    for each in counted.outcomes:
        if each.kind in kinds:
            episode = "-".join(each.occasion.split("-")[:3])  # without a hold's number
            by_name[each.name].add((episode, each.day))
    return by_name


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

"""Laying the tally over the lessons and the memories."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from attrs import frozen

from hardwon.deriver.curation.proposals import Item
from hardwon.deriver.curation.tally import Tally, Use, count
from hardwon.deriver.exchange.claude.memory import memories
from hardwon.deriver.exchange.claude.memory_format import summary_of
from hardwon.deriver.exchange.instructions.elevation import elevated
from hardwon.deriver.model.record import Record
from hardwon.deriver.recall.framing import index_line
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import claim_digest, digest_of
from hardwon.ledger.input.private import without_private

ADOPTED = {"kind": "repetition", "subject": "."}
"""A memory that is elevated first becomes a lesson of this kind, so that it is tracked."""

_AUTHORING = ("promote", "amend")


@frozen(kw_only=True)
class Usage:
    """A lesson's use since its promotion. Zero means no evidence, not that it is useless."""

    uses: int
    last_used: str | None
    observed_days: int


def usage(workspace: Workspace) -> dict[str, Usage]:
    return {
        digest_of(item.id): Usage(
            uses=len(item.uses),
            last_used=max((day for _, day in item.uses), default=None),
            observed_days=len(item.days),
        )
        for item in lesson_items(workspace, count(workspace))
        if item.served
    }


def lesson_items(workspace: Workspace, tally: Tally) -> list[Item]:
    """Return the lessons, and each waiting claim, which can only be merged."""
    lifted = elevated(workspace)
    days = sorted(tally.days)
    days_after = cache(lambda day: days[bisect_right(days, day) :])
    by_name = _by_name(tally.uses)

    def item(db: sqlite3.Connection, record: Record) -> Item:
        since = (record.promoted or "9999")[:10]
        uses = {use for name in lookup.digests_counting_toward(db, record) for use in by_name[name]}
        steps = lookup.history(db, record.digest) if uses else []
        authors = {record.episode, *(step.episode for step in steps if step.verb in _AUTHORING)}
        return Item(
            id=record.id,
            store="lessons",
            text=record.statement,
            detail=record.detail,
            summary=record.summary or record.statement,
            line_chars=len(index_line(record, 10**6)),
            days=days_after(since),
            uses=sorted(use for use in uses if use[0] not in authors and use[1] >= since),
            served=record.status == "lesson",
            checked=record.rung == "gated",
            has_command=bool(record.verified_by),
            stands_by=record.guard or record.pinned,
            elevated=record.digest in lifted,
            recurred=record.recurred,
            merit=record.confidence * record.frequency,
        )

    def items(db: sqlite3.Connection) -> list[Item]:
        records = lookup.records(db, "lesson", "candidate")
        claims = {record.digest: record for record in reversed(records)}
        return [item(db, record) for record in sorted(claims.values(), key=lambda r: r.id)]

    return access.ask(workspace, items)


def memory_items(workspace: Workspace, tally: Tally) -> Iterator[Item]:
    lifted = elevated(workspace)
    by_name = _by_name(tally.memory_uses)
    for memory in memories(workspace):
        yield Item(
            id=memory.name,
            store="memories",
            text=memory.text,
            detail=memory.detail,
            summary=without_private(summary_of(memory.index_line)),
            line_chars=len(memory.index_line),
            days=sorted(day for day in tally.memory_days if day > memory.since),
            uses=sorted(by_name[memory.name]),
            elevated=claim_digest(ADOPTED["kind"], ADOPTED["subject"], memory.text) in lifted,
            may_elevate=not memory.personal,
            merit=len(by_name[memory.name]),
        )


def _by_name(uses: Iterable[Use]) -> dict[str, set[tuple[str, str]]]:
    by_name = defaultdict(set)
    for use in uses:
        by_name[use.name].add((use.occasion, use.day))
    return by_name

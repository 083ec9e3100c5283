"""Counting the use of lessons and memories: from the ledger, transcripts and usage files."""

import os
import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from attrs import Factory, define, frozen

from hardwon.deriver.curation.proposals import Item
from hardwon.deriver.exchange.claude.memory import memories
from hardwon.deriver.exchange.claude.memory_format import summary_of
from hardwon.deriver.exchange.claude.transcripts import harvest
from hardwon.deriver.exchange.instructions.elevation import elevated
from hardwon.deriver.model.documents import USAGE
from hardwon.deriver.model.documents.parse import UsageFile
from hardwon.deriver.model.documents.render import markdown_file
from hardwon.deriver.model.record import Record
from hardwon.deriver.recall import framing
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.record_files import Unreadable, usage_files
from hardwon.deriver.store.writing import sole_writer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT
from hardwon.ledger.episodes import new_id
from hardwon.ledger.event_names import CHECKED, DERIVED, ENDED, RECALLED
from hardwon.ledger.identity import claim_digest, digest_of, fingerprint
from hardwon.ledger.input.private import without_private
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.structure import sparse
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.text import plural

_UNTARGETED = ("brief", "earlier")
_USES_PER_FILE = 100_000
ADOPTED = {"kind": "repetition", "subject": "."}
"""A memory that is elevated first becomes a lesson of this kind, so that it is tracked."""

_AUTHORING = ("promote", "amend")


class Use(NamedTuple):
    """One use on one occasion and day. `name` is a lesson's digest or a memory's file."""

    name: str
    occasion: str
    day: str


@define
class Tally:
    """The observed days and the uses, as sets, so that whatever is seen twice counts once."""

    days: set[str] = Factory(set)
    uses: set[Use] = Factory(set)
    memory_days: set[str] = Factory(set)
    memory_uses: set[Use] = Factory(set)


def count(workspace: Workspace) -> Tally:
    tally = _shared(workspace)
    episodes = {}
    for log in workspace.reporter.track(list(workspace.ledger.newest_first()), "Counting use"):
        tally.days |= _count_log(log, log.episode, tally)
        episodes[log.start().get("session")] = log.episode
    for log in workspace.ledger.reads():
        _count_log(log, f"{log.episode[:8]}-{_clone_id(workspace)}", tally)

    transcripts = harvest(workspace)
    tally.days |= transcripts.days
    # Only a transcript shows a memory being read, so only its days are observed for one.
    tally.memory_days |= transcripts.days
    for read in transcripts.reads:
        occasion = episodes.get(read.session) or fingerprint(read.session)
        uses = tally.uses if read.kind == "lesson" else tally.memory_uses
        uses.add(Use(read.name, occasion, read.day))
    today = clock.stamp()[:10]
    tally.days = {day for day in tally.days if day <= today}
    return tally


def share(workspace: Workspace, tally: Tally) -> list[str]:
    """Add a usage file with what the team's files lack. Memories are personal, and stay out."""
    known = _shared(workspace)
    days = tuple(sorted(tally.days - known.days))
    uses = sorted(" ".join(use) for use in tally.uses - known.uses)
    if not days and not uses:
        return []
    batches = [uses[at : at + _USES_PER_FILE] for at in range(0, len(uses) or 1, _USES_PER_FILE)]
    new = [UsageFile(format=FORMAT, id=new_id(), days=days, uses=tuple(b)) for b in batches]
    with sole_writer(workspace, workspace.repository.path(USAGE)):
        files.publish((workspace.repository.path(file.path), _render(file)) for file in new)
    return [file.path for file in new]


def _shared(workspace: Workspace) -> Tally:
    tally = Tally()
    for path, found in usage_files(workspace):
        if isinstance(found, Unreadable):
            workspace.warn_once(f"{path}: {found.message}; {found.remedy}")
        else:
            tally.days.update(found.days)
            tally.uses.update(Use(*use.split()) for use in found.uses)
    return tally


def _count_log(log: EpisodeLog, occasion: str, tally: Tally) -> set[str]:
    """Add a log's uses to the tally, and return the days on which someone worked in it."""
    days = set()
    for _, line in log.numbered_lines():
        day = clock.stamp(clock.parse(line["at"]))[:10]
        # Recovery and `derive` write into an episode on days when nobody worked in it.
        if line["event"] not in (CHECKED, DERIVED, ENDED):
            days.add(day)
        if line["event"] == RECALLED and line.get("via") not in _UNTARGETED:
            tally.uses.update(Use(digest_of(seen["id"]), occasion, day) for seen in line["lessons"])
    return days


def _clone_id(workspace: Workspace) -> str:
    """Return an id that tells this clone's reads outside episodes from a teammate's."""
    path = os.path.join(workspace.repository.shared_state, "clone-id")
    with suppress(OSError):
        if not os.path.exists(path):
            files.publish([(path, os.urandom(6).hex().encode())])
        return fingerprint(files.read_plain_file(path, 100).hex())
    return "here"


def _render(file: UsageFile) -> bytes:
    summary = f"{plural(len(file.uses), 'use')}, and {plural(len(file.days), 'observed day')}."
    return markdown_file(sparse(file), ["# Usage", summary])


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
            line_chars=len(framing.line(record)),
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

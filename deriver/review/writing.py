"""Writing verdicts: who may, who did, and what each one overrides."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import evolve, frozen

from hardwon.deriver.episodes.current import named_episode, possible_episodes
from hardwon.deriver.index import access, lookup
from hardwon.deriver.index.update import adding
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.record import Record, Step
from hardwon.deriver.records.render import render_verdict
from hardwon.deriver.records.verdict import VERDICTS, Target, Verdict
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT, bar, clock, files
from hardwon.ledger.episodes import new_episode_id
from hardwon.ledger.git import Git

_TARGETS_PER_FILE = 500


@frozen(kw_only=True)
class Refusal:
    """A record that the capture bar kept out. `code` is the class's exit code."""

    id: str
    class_: str
    code: int
    message: str
    hint: str


@frozen(kw_only=True)
class Review:
    """What a verb did. `records` stand as it left them; `unchanged` were already so."""

    verb: str
    records: tuple[Record, ...] = ()
    unchanged: tuple[Record, ...] = ()
    refused: tuple[Refusal, ...] = ()
    skipped: tuple[str, ...] = ()
    """Classes of the capture bar that could not run."""
    paths: tuple[str, ...] = ()
    dry_run: bool = False


@frozen
class Aim:
    """A record that a verdict is about to name, with the verdicts on its claim so far."""

    record: Record
    steps: Sequence[Step]
    saw: tuple[str, ...] = ()
    status: str = ""


def aim(db: sqlite3.Connection, record: Record) -> Aim:
    return Aim(record, lookup.history(db, record.digest))


def record_verdict(workspace: Workspace, verb: str, aims: Sequence[Aim], **said: Any) -> Review:
    """Write one verdict on all of `aims`, and give the records as they then stand."""
    if not aims:
        return Review(verb=verb)
    verdicts = list(_verdicts(workspace, _unaimed(workspace, verb, said), aims))
    # A quotation would copy a leak, or a personal detail that only the record was allowed.
    statements = {
        each.record.id: each.record.statement if _is_clean(each.record.statement) else ""
        for each in aims
    }
    workspace.repository.path(VERDICTS)
    with adding(workspace, verdicts):
        files.publish(
            (f"{workspace.repository.root}/{verdict.path}", render_verdict(verdict, statements))
            for verdict in verdicts
        )
    records = access.ask(workspace, lambda db: _standing(db, statements))
    return Review(verb=verb, records=records, paths=tuple(verdict.path for verdict in verdicts))


def _standing(db: sqlite3.Connection, ids: Iterable[str]) -> tuple[Record, ...]:
    records = lookup.by_ids(db, ids)
    return tuple(
        lookup.claim_head(db, record.id) if record.status == "sighting" else record
        for record in records
    )


def _unaimed(workspace: Workspace, verb: str, said: dict[str, Any]) -> Verdict:
    author = Git(workspace.repository.root).user_name()
    episodes = [log for log in possible_episodes(workspace) if log.is_open()]
    started = episodes[0].start() if len(episodes) == 1 else {}
    if started.get("origin") != "person" and not (workspace.callers or named_episode(None)):
        started = {}  # a script's or an agent's, at work in another terminal
    return Verdict(
        format=FORMAT,
        id="",
        verb=verb,
        author=author if author and author.isprintable() and _is_clean(author) else "unknown",
        origin="agent" if workspace.callers else started.get("origin", "person"),
        at=clock.stamp(),
        episode=started.get("episode", ""),
        targets=(),
        **said,
    )


def _is_clean(text: str) -> bool:
    return not any(bar.refusal(name, {"text": text}) for name in bar.EVERY_WRITE)


def _verdicts(workspace: Workspace, unaimed: Verdict, aims: Sequence[Aim]) -> Iterator[Verdict]:
    registers = set(unaimed.registers)
    flagger = Flagger(workspace)

    def content(record: Record) -> str:
        subject = str(unaimed.set.get("about", record.about))
        return flagger.look_at(subject)[1] if unaimed.confirms else ""

    for start in range(0, len(aims), _TARGETS_PER_FILE):
        targets = tuple(
            Target(
                id=each.record.id,
                digest=each.record.digest,
                after=tuple(sorted({s.verdict for s in each.steps if registers & s.set.keys()})),
                saw=each.saw,
                status=each.status,
                content=content(each.record),
            )
            for each in aims[start : start + _TARGETS_PER_FILE]
        )
        yield evolve(unaimed, id=f"{new_episode_id()}-{unaimed.verb}", targets=targets)

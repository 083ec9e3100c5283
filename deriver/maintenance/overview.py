"""The whole store at one moment, with the answers that the report draws."""

import os
import sqlite3
from collections.abc import Mapping

from attrs import field, frozen

from hardwon.deriver.curation.items import Usage
from hardwon.deriver.model.record import Addition, Record, Step
from hardwon.deriver.recall.answers import flagged
from hardwon.deriver.store import lookup
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.quick import waiting_summary
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock

_DOUBTS = frozenset(("failing", "unbacked", "missing", "changed", "stale"))


@frozen(kw_only=True)
class Subject:
    """How often one subject came up. As in the grouper, what was retired or archived is out."""

    about: str
    episodes: int
    records: int
    waiting: int
    lessons: int


@frozen(kw_only=True)
class Overview:
    """`waiting`, `recurring`, `stale` and `unused` are ids, the most pressing first."""

    repository: str
    at: str
    records: list[Record]
    histories: dict[str, list[Step]]
    """By digest, oldest first."""
    additions: list[Addition] = field(factory=list)
    usage: Mapping[str, Usage]
    subjects: list[Subject]
    """Most episodes first."""
    waiting: list[str]
    waiting_days: int
    """How long the oldest candidate has waited."""
    recurring: list[str]
    stale: list[str]
    """Lessons with a flag that casts doubt on them."""
    unused: list[str]
    """Lessons with no evidence of use, on days when use would have been seen."""


def overview(workspace: Workspace, usage: Mapping[str, Usage]) -> Overview:
    found, histories, subjects, days = ask(
        workspace,
        lambda db: (
            lookup.records(db),
            lookup.histories(db),
            _subjects(db),
            waiting_summary(db)[1],
        ),
    )
    records = flagged(workspace, found)
    lessons = [record for record in records if record.status == "lesson"]
    waiting = [record for record in records if record.status in ("contested", "candidate")]
    waiting.sort(key=lambda record: (record.status != "contested", -record.frequency))
    recurring = sorted((r for r in lessons if r.recurred), key=lambda record: -record.recurred)
    stale = [record for record in lessons if _DOUBTS.intersection(record.flags)]
    stale.sort(key=lambda record: ("failing" not in record.flags, "missing" not in record.flags))
    idle = {digest: use.observed_days for digest, use in usage.items() if not use.uses}
    unused = sorted((r for r in lessons if idle.get(r.digest)), key=lambda r: -idle[r.digest])
    return Overview(
        repository=os.path.basename(workspace.repository.root),
        at=clock.stamp(),
        records=records,
        histories=histories,
        additions=ask(workspace, lookup.additions),
        usage=usage,
        subjects=subjects,
        waiting=[record.id for record in waiting],
        waiting_days=days,
        recurring=[record.id for record in recurring],
        stale=[record.id for record in stale],
        unused=[record.id for record in unused],
    )


def report_path(git_dir: str) -> str:
    """Where a worktree's report is saved by default, and where a purge looks for it."""
    return os.path.join(git_dir, "hardwon", "report.html")


def _subjects(db: sqlite3.Connection) -> list[Subject]:
    return [
        Subject(about=about, episodes=episodes, records=records, waiting=waiting, lessons=lessons)
        for about, episodes, records, waiting, lessons in lookup.subject_counts(db)
    ]

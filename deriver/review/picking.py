"""Which records a verb is meant for."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence

from hardwon.deriver.model.record import Record
from hardwon.deriver.recall.groups import find_groups
from hardwon.deriver.recall.sieve import selected_records
from hardwon.deriver.review.shown_hashes import first_shown, was_reviewed
from hardwon.deriver.store import lookup
from hardwon.deriver.store.selection import Selection
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError, InputError

_WHAT_TO_DO = {
    "candidate": "promote or reject it: hardwon knowledge promote {id} --reason WHY",
    "sighting": "act on the record that stands for it: hardwon knowledge show {head}",
    "withheld": "mend the file that keeps it back; see: hardwon knowledge check",
}


def require_one_way(refs: Sequence[str], select: Selection | None) -> None:
    if bool(refs) == (select is not None):
        raise InputError(
            "name records or select them, not both" if refs else "no records were named",
            "give ids, or filters such as --about lib, or --all",
        )


def waiting(workspace: Workspace, db: sqlite3.Connection, select: Selection) -> list[Record]:
    """Return the records that `candidates` shows under the same filters, oldest first."""
    _require_episode(workspace, db, select.episode)
    groups = find_groups(workspace, db, select)
    found = (record for group in groups for record in group.candidates)
    wanted = (record for record in found if select.episode in (None, record.episode))
    return sorted(wanted, key=lambda record: record.id)


def lessons(workspace: Workspace, db: sqlite3.Connection, select: Selection) -> list[Record]:
    """Return the lessons that `list` shows under the same filters."""
    _require_episode(workspace, db, select.episode)
    return selected_records(workspace, db, "lesson", select)


def _require_episode(workspace: Workspace, db: sqlite3.Connection, episode: str | None) -> None:
    # Another clone's episode is known only by its records.
    if episode is not None and not lookup.has_episode(db, episode):
        workspace.ledger.existing(episode)


def claims(db: sqlite3.Connection, refs: Iterable[str]) -> list[Record]:
    return one_per_claim(lookup.claim_head(db, ref) for ref in refs)


def as_seen(workspace: Workspace, db: sqlite3.Connection, refs: Iterable[str]) -> list[Record]:
    """Return one record of each claim: the one that was named, or that was shown."""

    def meant(ref: str) -> Record:
        head = lookup.claim_head(db, ref)
        if head.status == "candidate":
            return first_shown(workspace, waiting_among(lookup.named(db, ref)))
        if head.status in ("archived", "contested") and not was_reviewed(
            head, lookup.history(db, head.digest)
        ):
            return first_shown(workspace, lookup.named(db, ref))
        return head

    return one_per_claim(map(meant, refs))


def selected_as_seen(
    workspace: Workspace, db: sqlite3.Connection, select: Selection
) -> list[Record]:
    """Return one record of each selected claim. Among those of one key, the one shown is first."""
    repeats: dict[str, list[Record]] = {}
    for record in waiting(workspace, db, select):
        repeats.setdefault(record.digest, []).append(record)
    mistakes: dict[str, list[Record]] = {}
    for record in (first_shown(workspace, records) for records in repeats.values()):
        mistakes.setdefault(record.key or record.id, []).append(record)
    return one_per_claim(
        record for alike in mistakes.values() for record in (first_shown(workspace, alike), *alike)
    )


def waiting_among(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if record.status == "candidate"]


def one_per_claim(records: Iterable[Record]) -> list[Record]:
    first: dict[str, Record] = {}
    for record in records:
        first.setdefault(record.digest, record)
    return list(first.values())


def require_status(record: Record, verb: str, allowed: Collection[str]) -> None:
    if record.status not in allowed:
        hint = _WHAT_TO_DO.get(record.status, "restore it first: hardwon knowledge restore {id}")
        raise HardwonError(
            f"cannot {verb} {record.id}: its status is {record.status}",
            hint.format(id=record.id, head=record.counts_toward),
        )

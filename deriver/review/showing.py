"""Giving a record to its reader, and noting for a later verdict what they were given."""

import sqlite3
from itertools import groupby

from hardwon.deriver.model.record import HASHED, Addition, Record, Step, attribute
from hardwon.deriver.recall.answers import flagged
from hardwon.deriver.review import picking
from hardwon.deriver.review.shown_hashes import first_observed, note_shown, was_reviewed
from hardwon.deriver.store import access, lookup
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of


def show(workspace: Workspace, ref: str) -> tuple[Record, list[Step]]:
    """Return a record and its history. A digest names the waiting record observed first."""

    def find(db: sqlite3.Connection) -> tuple[Record, list[Step], list[str]]:
        record, history = lookup.with_history(db, ref)
        if record.status == "candidate":
            record = first_observed(workspace, picking.waiting_among(lookup.named(db, ref)))
        return record, history, [] if was_reviewed(record, history) else lookup.files_of(db, record)

    record, history, paths = access.ask(workspace, find)
    if workspace.may_review or record.status == "candidate":
        note_shown(workspace, record.digest, paths=paths, afresh=True)
    return flagged(workspace, [record])[0], history


def repeats(workspace: Workspace, ref: str) -> list[Record]:
    """Return the other waiting records of a record's claim that say something different."""

    def find(db: sqlite3.Connection) -> tuple[list[Record], list[str]]:
        record = lookup.claim_head(db, ref)
        different = {_says(record): record}
        for other in picking.waiting_among(lookup.of_claim(db, record.digest)):
            different.setdefault(_says(other), other)
        others = list(different.values())[1:]
        return others, [path for other in others for path in lookup.files_of(db, other)]

    others, paths = access.ask(workspace, find)
    if not (others and workspace.may_review):
        return []
    note_shown(workspace, others[0].digest, paths=paths)
    return others


def replaced(db: sqlite3.Connection, record: Record) -> Record | None:
    """Return the lesson that a correction names, as it stands now, if this branch has it."""
    is_here = record.replaces and lookup.by_ids(db, [record.replaces])
    return lookup.claim_head(db, str(record.replaces)) if is_here else None


def additions(workspace: Workspace, ref: str | None) -> list[Addition]:
    found = access.ask(
        workspace, lambda db: lookup.additions(db, ref and lookup.claim_head(db, ref).digest)
    )
    if workspace.may_review:
        for digest, together in groupby(found, lambda addition: digest_of(addition.lesson)):
            note_shown(workspace, digest, additions=together)
    return found


def _says(record: Record) -> str:
    return repr([getattr(record, attribute(name)) for name in (*HASHED, "replaces")])

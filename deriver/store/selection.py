"""The filters that commands share for picking records."""

from __future__ import annotations

import os
import sqlite3

from attrs import frozen

from hardwon.deriver.model.record import STATUSES, Record
from hardwon.deriver.store import lookup
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.routes import ROUTES, is_path
from hardwon.ledger.input.subjects import parse_subject
from hardwon.ledger.input.vocabulary import KINDS, choice
from hardwon.ledger.system import globs

RECORD_KINDS = (*KINDS, "decision", "fact")


@frozen(kw_only=True)
class Selection:
    """Which records. With nothing set, all of them. `about` may be a folder or a glob."""

    about: str | None = None
    route: str | None = None
    kind: str | None = None
    episode: str | None = None
    min_episodes: int = 1


def condition(
    workspace: Workspace, db: sqlite3.Connection, selection: Selection, subject: str = "about"
) -> tuple[str, list[str]]:
    """A selection, but for its episodes, as SQL over the records table, and its values."""
    wanted = {
        "route": selection.route and choice("route", selection.route, ROUTES),
        "kind": selection.kind and choice("kind", selection.kind, RECORD_KINDS),
    }
    given = {name: value for name, value in wanted.items() if value is not None}
    terms = [f"{subject} IS NOT NULL", *(f"{name} = ?" for name in given)]
    if selection.about is not None:
        about = parse_subject(os.fspath(selection.about), workspace.repository)
        db.create_function("is_wanted", 1, lambda found: _covers(workspace, about, found or ""))
        terms.append(f"is_wanted({subject})")
    return " AND ".join(terms), list(given.values())


def find_records(
    workspace: Workspace, db: sqlite3.Connection, status: str, selection: Selection
) -> list[Record]:
    where, values = condition(workspace, db, selection)
    status = choice("status", status, (*STATUSES, "all"))
    return lookup.records(db, f"{where} AND ? IN (status, 'all')", *values, status)


def _covers(workspace: Workspace, about: str, subject: str) -> bool:
    exists = workspace.repository.exists
    return about == subject or (is_path(subject) and globs.covers(about, subject, exists))

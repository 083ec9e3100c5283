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
from hardwon.ledger.input.vocabulary import CLASS_OF_KIND, choice
from hardwon.ledger.system import globs

_CONTESTED = """+status IN ('contested', 'lesson', 'withheld')
                AND digest IN (SELECT digest FROM remarks WHERE kind = 'contested')"""
"""A lesson that is served without a contested field needs review too."""


@frozen(kw_only=True)
class Selection:
    """Which records. With nothing set, all of them. `about` may be a folder or a glob."""

    about: str | None = None
    route: str | None = None
    kind: str | None = None
    episode: str | None = None
    min_episodes: int = 1
    tag: str | None = None
    source: str | None = None
    """The tool that a record was imported from, such as `mulch`, or the file or folder."""
    older_than: int | str | None = None
    """Days, or an age such as `90d`, `6m` or `1y`, by the record's own date."""
    flag: str | None = None


def _condition(
    workspace: Workspace, db: sqlite3.Connection, selection: Selection, subject: str = "about"
) -> tuple[str, list[str]]:
    """Return the SQL condition for the subject, route and kind, and its values."""
    wanted = {
        "route": selection.route and choice("route", selection.route, ROUTES),
        "kind": selection.kind and choice("kind", selection.kind, CLASS_OF_KIND),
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
    """Select records as far as the index can. `recall.sieve` applies the rest."""
    where, values = _condition(workspace, db, selection)
    if selection.episode is not None:
        where, values = f"{where} AND episode = ?", [*values, selection.episode]
    if selection.min_episodes > 1:
        where += f""" AND grouped IN (SELECT grouped FROM local GROUP BY grouped
            HAVING count(DISTINCT episode) >= {min(selection.min_episodes, 2**31):d})"""
    status = choice("status", status, (*STATUSES, "all"))
    if status == "contested":
        return lookup.where(db, f"{where} AND {_CONTESTED}", *values)
    return lookup.where(db, f"{where} AND ? IN (status, 'all')", *values, status)


class Queue:
    """What waits for review among the selected records, each under its group's subject."""

    def __init__(self, workspace: Workspace, db: sqlite3.Connection, selection: Selection) -> None:
        self._db, self._least = db, min(selection.min_episodes, 2**31)
        self._terms, self._values = _condition(workspace, db, selection, subject="grouped")

    def subjects(self) -> list[tuple[str, int]]:
        """List the subjects with a waiting or rejected record, and how many wait on each."""
        return self._db.execute(
            f"""SELECT grouped, sum(status = 'candidate') FROM local WHERE {self._terms}
                GROUP BY grouped
                HAVING sum(status IN ('candidate', 'rejected')) AND count(DISTINCT episode) >= ?
                ORDER BY count(DISTINCT episode) DESC, grouped""",
            [*self._values, self._least],
        ).fetchall()

    def about(self, subject: str) -> list[Record]:
        return self._also("grouped = ?", subject)

    def contested(self) -> list[Record]:
        return self._also(_CONTESTED)

    def challenged(self) -> list[Record]:
        noted = "SELECT digest FROM remarks WHERE kind = 'challenged'"
        return self._also(f"digest IN ({noted}) AND +status = 'lesson'")

    def lessons_with_additions(self) -> list[Record]:
        return self._also("digest IN (SELECT digest FROM additions) AND +status = 'lesson'")

    def _also(self, term: str, *values: str) -> list[Record]:
        return lookup.where(self._db, f"{term} AND {self._terms}", *values, *self._values)


def _covers(workspace: Workspace, about: str, subject: str) -> bool:
    exists = workspace.repository.exists
    return about == subject or (is_path(subject) and globs.covers(about, subject, exists))

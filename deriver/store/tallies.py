"""How many lessons each topic has, kept as they are filed so that the brief need not count them."""

from __future__ import annotations

from hardwon.ledger.input.routes import is_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable

FILES, COMMANDS = "/", "command:"
"""All lessons on paths share one tally, and so do all those on commands."""


def add(db: sqlite3.Connection, subjects: Iterable[str], change: int) -> None:
    db.executemany(
        "INSERT INTO tallies VALUES (?, ?) ON CONFLICT (name) "
        "DO UPDATE SET lessons = lessons + excluded.lessons",
        ((_name(subject), change) for subject in subjects),
    )


def largest_first(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT * FROM tallies WHERE lessons > 0 ORDER BY lessons DESC, name"))


def _name(subject: str) -> str:
    if subject.startswith(COMMANDS):
        return COMMANDS
    return FILES if is_path(subject) and subject != "." else subject

"""Small questions to the index that a hook may ask, since they need only the standard library."""

from __future__ import annotations

from hardwon.deriver.model.light import light
from hardwon.deriver.store.packing import unpack
from hardwon.ledger.system import clock
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable

    from hardwon.deriver.model.record import Result

BORROWED, OWN = 2**60 + 1, 2**61
"""Above the records' numbers come those of other stores' lessons, then this clone's own notes."""
NOT_BORROWED = f"{{}} NOT BETWEEN {BORROWED} AND {OWN - 1}"
"""A condition in SQL, on the column that is filled in."""


def record_at(db: sqlite3.Connection, number: int) -> Result:
    """The light form of the record that a search or an anchor names."""
    row = db.execute(
        f"SELECT data FROM {_table(number)} WHERE number = ?", (abs(number),)
    ).fetchone()
    return light(unpack(row[0]))


def lesson_numbers(db: sqlite3.Connection, digests: Iterable[str]) -> dict[str, int]:
    query = """SELECT digest, number FROM borrowed WHERE digest = :digest AND +number NOT NULL
               UNION ALL SELECT digest, number FROM records
                         WHERE digest = :digest AND +status = 'lesson'
               UNION ALL SELECT digest, number FROM own WHERE digest = :digest"""
    return dict(row for digest in digests for row in db.execute(query, {"digest": digest}))


def digest_at(db: sqlite3.Connection, number: int) -> str:
    query = f"SELECT digest FROM {_table(number)} WHERE number = ?"
    return str(db.execute(query, (number,)).fetchone()[0])


def count_own(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM own").fetchone()[0])


def served_as_own(db: sqlite3.Connection) -> set[int]:
    """The numbers of the waiting candidates that say what one of this clone's notes does."""
    twins = "SELECT -records.number FROM own CROSS JOIN records USING (digest)"
    return {number for (number,) in db.execute(twins)}


def count_of(db: sqlite3.Connection, status: str) -> int:
    return int(db.execute("SELECT count(*) FROM records WHERE status = ?", (status,)).fetchone()[0])


def statuses_with_key(db: sqlite3.Connection, key: str) -> set[str]:
    return {status for (status,) in db.execute("SELECT status FROM records WHERE key = ?", (key,))}


def keys_starting(db: sqlite3.Connection, start: str = "", most: int = -1) -> list[str]:
    query = """SELECT DISTINCT key FROM records
               WHERE key >= ? AND key < ? AND +status != 'sighting' LIMIT ?"""
    return [key for (key,) in db.execute(query, (start, f"{start}\U0010ffff", most))]


def waiting_summary(db: sqlite3.Connection) -> tuple[int, int, str]:
    """How many candidates wait, the age in days of the oldest, and a sentence that says both."""
    count, oldest = db.execute(
        "SELECT count(*), min(id) FROM records WHERE status = 'candidate'"
    ).fetchone()
    if not count:
        return 0, 0, ""
    # By its episode, not its date: an imported note may be years older than its place in the queue.
    days = max(clock.days_since(oldest[:8]), 0)
    verb = "waits" if count == 1 else "wait"
    age = f"the oldest for {plural(days, 'day')}"
    return count, days, f"{plural(count, 'candidate')} {verb} for review, {age}"


def _table(number: int) -> str:
    return "own" if number >= OWN else "borrowed" if number >= BORROWED else "records"

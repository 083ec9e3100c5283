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


def record_at(db: sqlite3.Connection, number: int) -> Result:
    """The light form of the record that a search or an anchor names."""
    row = db.execute("SELECT data FROM records WHERE number = ?", (abs(number),)).fetchone()
    return light(unpack(row[0]))


def lesson_numbers(db: sqlite3.Connection, digests: Iterable[str]) -> dict[str, int]:
    query = "SELECT digest, number FROM records WHERE digest = ? AND +status = 'lesson'"
    return dict(row for digest in digests for row in db.execute(query, (digest,)))


def digest_at(db: sqlite3.Connection, number: int) -> str:
    return str(db.execute("SELECT digest FROM records WHERE number = ?", (number,)).fetchone()[0])


def count_of(db: sqlite3.Connection, status: str) -> int:
    return int(db.execute("SELECT count(*) FROM records WHERE status = ?", (status,)).fetchone()[0])


def keys_starting(db: sqlite3.Connection, start: str = "", most: int = -1) -> list[str]:
    query = "SELECT DISTINCT key FROM records WHERE key >= ? AND key < ? LIMIT ?"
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

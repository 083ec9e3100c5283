"""Small questions to the index that a hook may ask, since they need only the standard library."""

from __future__ import annotations

from hardwon.deriver.model.light import REPOSITORY, light
from hardwon.deriver.store import OWN_NOTES
from hardwon.deriver.store.packing import unpack
from hardwon.ledger.system import clock
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Collection, Iterable

    from hardwon.deriver.model.record import Result

BORROWED = f"source NOT IN ('{REPOSITORY}', '{OWN_NOTES}')"
"""The SQL condition that a record comes from the personal store or a subscribed one."""
ON_FILES, ON_COMMANDS = "/", "command:"
"""Among the topics, all lessons on paths count as one, and so do all those on commands."""


def record_at(db: sqlite3.Connection, number: int) -> Result:
    """Return the light form of the record that a search or an anchor names."""
    row = db.execute("SELECT data FROM records WHERE number = ?", (number,)).fetchone()
    record: Result = light(unpack(row[0]))
    return record


def digest_at(db: sqlite3.Connection, number: int) -> str:
    return str(db.execute("SELECT digest FROM records WHERE number = ?", (number,)).fetchone()[0])


def digests_about(db: sqlite3.Connection, subject: str) -> list[str]:
    query = "SELECT digest FROM records WHERE about = ? AND is_served AND status = 'lesson'"
    return [digest for (digest,) in db.execute(query, (subject,))]


def lesson_numbers(db: sqlite3.Connection, digests: Iterable[str]) -> dict[str, int]:
    """Find the record that is served for each claim. Another store's is the last choice."""
    query = f"""SELECT digest, number FROM records WHERE digest = ? AND is_served
                AND status != 'withheld' ORDER BY {BORROWED} LIMIT 1"""
    return dict(row for digest in digests for row in db.execute(query, (digest,)))


def local_twins(db: sqlite3.Connection, numbers: Iterable[int]) -> dict[int, int]:
    """Map each record whose claim is a lesson of this repository to that lesson."""
    query = f"""SELECT records.number, local.number FROM records CROSS JOIN local USING (digest)
                WHERE records.number IN ({",".join(map(str, numbers))})
                AND +local.status = 'lesson'"""
    return dict(db.execute(query))


def not_for_here(
    db: sqlite3.Connection, borrowed: Collection[int], exists: Callable[[str], bool]
) -> set[int]:
    """Find the borrowed lessons that are local too, or are on files that this repository lacks."""
    if not borrowed:
        return set()
    query = f"SELECT number, needs FROM records WHERE number IN ({','.join(map(str, borrowed))})"
    lacking = {
        n for n, needs in db.execute(query) if needs and not any(map(exists, needs.split("\n")))
    }
    return lacking.union(local_twins(db, borrowed))


def lessons_on_commands(db: sqlite3.Connection, key: str) -> list[tuple[int, str, str, str]]:
    """Return the command lessons that are filed under `key`, the most trusted first."""
    query = """SELECT number, records.source, id, digest
               FROM anchors CROSS JOIN records USING (number)
               WHERE anchors.key = ? AND status = 'lesson' AND about GLOB ?
               ORDER BY priority DESC, number"""
    return db.execute(query, (key, f"{ON_COMMANDS}*")).fetchall()


def served_as_own(db: sqlite3.Connection) -> set[int]:
    """Find the waiting candidates that say what one of this clone's served notes does."""
    twins = """SELECT number FROM records WHERE digest IN
               (SELECT digest FROM records WHERE source = ?) AND NOT is_served"""
    return {number for (number,) in db.execute(twins, (OWN_NOTES,))}


def count_own(db: sqlite3.Connection) -> int:
    counting = "SELECT count(*) FROM records WHERE source = ?"
    return int(db.execute(counting, (OWN_NOTES,)).fetchone()[0])


def count_of(db: sqlite3.Connection, status: str) -> int:
    return int(db.execute("SELECT count(*) FROM local WHERE status = ?", (status,)).fetchone()[0])


def statuses_with_key(db: sqlite3.Connection, key: str) -> set[str]:
    return {status for (status,) in db.execute("SELECT status FROM local WHERE key = ?", (key,))}


def keys_starting(db: sqlite3.Connection, start: str = "", most: int = -1) -> list[str]:
    query = """SELECT DISTINCT key FROM local
               WHERE key >= ? AND key < ? AND +status != 'sighting' LIMIT ?"""
    return [key for (key,) in db.execute(query, (start, f"{start}\U0010ffff", most))]


def waiting_summary(db: sqlite3.Connection) -> tuple[int, int, str]:
    """Return how many candidates wait, the oldest's age in days, and a sentence with both."""
    count, oldest = db.execute(
        "SELECT count(*), min(id) FROM local WHERE status = 'candidate'"
    ).fetchone()
    if not count:
        return 0, 0, ""
    # By its episode, not its date: an imported note may be years older than its place in the queue.
    days = max(clock.days_since(oldest[:8]), 0)
    verb = "waits" if count == 1 else "wait"
    age = f", the oldest for {plural(days, 'day')}" if days else ""
    return count, days, f"{plural(count, 'candidate')} {verb} for review{age}"


def lessons_by_topic(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT * FROM tallies WHERE lessons > 0 ORDER BY lessons DESC, name"))


def absences(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Return a reason and a remedy for each store whose lessons cannot be served."""
    return db.execute("SELECT message, remedy FROM absent_stores ORDER BY 1").fetchall()


def absent_stores(db: sqlite3.Connection) -> list[str]:
    return [f"{message}; {remedy}" for message, remedy in absences(db)]

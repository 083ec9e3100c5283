"""How much waits for review, and for how long."""

from __future__ import annotations

import sqlite3

from hardwon.ledger.system import clock
from hardwon.ledger.system.text import plural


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

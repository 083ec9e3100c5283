"""The start-of-session text: the best repository-wide lessons, and the state of the queue."""

from __future__ import annotations

from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.ranking import fields_of
from hardwon.deriver.store.anchors import WIDE
from hardwon.deriver.store.queue import waiting_summary
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hardwon.deriver.store.packing import Fields
    from hardwon.deriver.workspace import Workspace

_SHORTEST_LINE = 25


def brief(workspace: Workspace, db: sqlite3.Connection, budget: int) -> Fields:
    """`text` fits `budget`, and is empty when there is nothing to say."""
    wide = "FROM anchors WHERE key = ? AND number > 0"
    count = db.execute(f"SELECT count(*) {wide}", (WIDE,)).fetchone()[0]
    best = db.execute(
        f"SELECT number {wide} ORDER BY priority DESC, number LIMIT ?",
        (WIDE, min(budget // _SHORTEST_LINE, count)),
    )
    flagger = Flagger(workspace)
    lessons = [flagger.flagged(fields_of(db, number)) for (number,) in best]
    entries = [
        framing.index_line(fields, workspace.settings.index_line_chars) for fields in lessons
    ]

    statuses = "SELECT count(*) FROM records WHERE status = ?"
    on_files = db.execute(statuses, ("lesson",)).fetchone()[0] - count
    contested = db.execute(statuses, ("contested",)).fetchone()[0]
    waiting, days, queue = waiting_summary(db)

    def text(shown: int) -> str:
        notes = [
            count > shown and f"+{count - shown} more: hardwon knowledge recall WORDS",
            on_files
            and f"{plural(on_files, 'lesson')} on files: hardwon knowledge recall --file PATH",
            queue and f"{queue}.",
            contested and f"{plural(contested, 'claim')} contested, and not served.",
        ]
        body = [*entries[:shown], *(note for note in notes if isinstance(note, str) and note)]
        return framing.framed(body) if body else ""

    shown = framing.fitting([len(entry) + 1 for entry in entries], budget - len(text(0)) - 1)
    return {
        "text": text(shown) if len(text(shown)) < budget else "",
        "lessons": lessons[:shown],
        "omitted": count - shown,
        "waiting": waiting,
        "oldest_days": days,
    }

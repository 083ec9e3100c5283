"""The start-of-session text: the best repository-wide lessons, and the state of the queue."""

from __future__ import annotations

from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.store.anchors import repository_wide
from hardwon.deriver.store.quick import count_of, record_at, waiting_summary
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.model.record import Record
    from hardwon.deriver.workspace import Workspace

_SHORTEST_LINE = 25


class Briefing:
    """`text` fits the budget, and is empty when there is nothing to say."""

    def __init__(self, text: str, lessons: Sequence[Record], omitted: int) -> None:
        self.text, self.lessons, self.omitted = text, lessons, omitted


def brief(workspace: Workspace, db: sqlite3.Connection, budget: int) -> Briefing:
    best, count = repository_wide(db, budget // _SHORTEST_LINE)
    flagger = Flagger(workspace)
    lessons = [flagger.flagged(record_at(db, number)) for number in best]
    entries = [
        framing.index_line(record, workspace.settings.index_line_chars) for record in lessons
    ]

    on_files, contested = count_of(db, "lesson") - count, count_of(db, "contested")
    queue = waiting_summary(db)[2]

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
    return Briefing(
        text(shown) if len(text(shown)) < budget else "", lessons[:shown], count - shown
    )

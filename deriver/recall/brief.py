"""The start-of-session text: pinned lessons, what else there is, and how to ask and to record."""

from __future__ import annotations

from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.framing import framed_traps
from hardwon.deriver.store import anchors, quick
from hardwon.deriver.store.trap_file import current_traps
from hardwon.ledger.system.text import plural, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.model.record import Record
    from hardwon.deriver.workspace import Workspace

_UNPINNED_CHARS = 1500
_FEW = 20
"""Of more lessons than this, the handful that fit would be an arbitrary choice."""
_SHORTEST_LINE = 25
_TOPICS_CHARS = 400
_LONGEST_TOPIC = 60
_HOW_TO_ASK = (
    "To find lessons: hardwon knowledge recall WORDS (or --file PATH). "
    "To read all of one: hardwon knowledge show ID"
)
_HOW_TO_RECORD = (
    "Record trouble worth remembering, and any lasting rule that the person states, with the "
    'hardwon `observe` tool, or: hardwon knowledge observe --kind defect --subject PATH "what to '
    'know" (for a rule: hardwon knowledge decide --subject . --because WHY "the rule")'
)


class Briefing:
    """A brief's text, which fits the budget, and the lessons that it holds."""

    def __init__(self, text: str, lessons: Sequence[Record]) -> None:
        self.text, self.lessons = text, lessons


def brief(workspace: Workspace, db: sqlite3.Connection, budget: int) -> Briefing:
    filed, wide = anchors.pins(db, budget // _SHORTEST_LINE), [*anchors.repository_wide(db, _FEW)]
    borrowed = [entry.number for entry in (*filed, *wide) if entry.is_borrowed]
    foreign = quick.not_for_here(db, borrowed, workspace.repository.exists)
    twins = quick.local_twins(db, borrowed)  # another store's pin goes to the same lesson here
    numbers = dict.fromkeys(twins.get(entry.number, entry.number) for entry in filed)
    pins = [number for number in numbers if number not in foreign]
    all_pins = anchors.count_on(db, anchors.PINS) - len(filed) + len(pins)
    general = [quick.record_at(db, e.number) for e in wide if e.number not in {*pins, *foreign}]
    general.sort(key=_brief_order)
    pinned = [quick.record_at(db, number) for number in pins]
    lessons = list(map(Flagger(workspace).flagged, [*pinned, *general]))
    lines = [framing.line(each) for each in lessons]
    costs = [len(line) + 1 for line in lines]

    counts, queue, own = quick.lessons_by_topic(db), _queue(db), quick.count_own(db)
    total = sum(counts.values())

    traps = framed_traps(current_traps(workspace, db))

    closing = "" if workspace.is_guest else _HOW_TO_RECORD

    def text(shown: int, *, index: bool = True) -> str:
        body = lines[:shown]
        if shown < all_pins:
            body.append(f"+{all_pins - shown} more pinned, which did not fit.")
        reviewed = sum(each.status == "lesson" for each in lessons[:shown])
        if index and reviewed < total:
            body += _index(counts)
        if index and shown - reviewed < own:
            body.append(f"{plural(own, 'unreviewed note')} from this clone can be recalled.")
        body += queue
        parts = [framing.framed(body, lessons[:shown])] if body else []
        parts += [traps] * bool(traps and index)
        return "\n".join([*parts, *[_HOW_TO_ASK] * bool(total + own), closing]).rstrip()

    # Pins have the whole budget, and the rest has a smaller one of its own.
    room = min(budget, _UNPINNED_CHARS + sum(costs[: len(pins)])) - 1
    fitting = (
        (shown, said)
        for shown in range(framing.fitting(costs, room), -1, -1)
        for index in ((True, False) if shown <= len(pins) else (True,))
        if len(said := text(shown, index=index)) <= room
    )
    shown, said = next(fitting, (0, closing if len(closing) <= room else ""))
    return Briefing(said, lessons[:shown])


def briefable(db: sqlite3.Connection) -> int:
    """Count the pinned and repository-wide lessons. It takes a scan, so hooks do not call it."""
    return anchors.count_on(db, anchors.PINS, anchors.WIDE)


def _brief_order(record: Record) -> tuple[bool, ...]:
    """Sort first the lessons that nothing but the brief would bring up: those about `.`."""
    about = record.about
    return record.status != "lesson", about.startswith(quick.ON_COMMANDS), about != "."


def _index(counts: dict[str, int]) -> list[str]:
    places = {
        quick.ON_FILES: "on files",
        quick.ON_COMMANDS: "on commands",
        ".": "on the repository",
    }
    topics = [name for name in counts if name not in places]
    entries = [
        f"{shorten(framing.as_data(name.removeprefix('topic:')), _LONGEST_TOPIC)} ({counts[name]})"
        for name in topics[: _TOPICS_CHARS // 5]
    ]
    count = framing.fitting([len(entry) + 2 for entry in entries], _TOPICS_CHARS)
    listed = entries[:count] + [f"and {len(topics) - count} more"] * (count < len(topics))
    others = [
        f"{plural(counts[name], 'lesson')} {places[name]}" for name in places if name in counts
    ]
    lines = [f"Lessons by topic: {', '.join(listed)}."] if topics else []
    return [*lines, f"{', '.join(others)}."] if others else lines


def _queue(db: sqlite3.Connection) -> list[str]:
    waiting, contested = quick.waiting_summary(db)[2], quick.count_of(db, "contested")
    lines = [*map(framing.as_data, quick.absent_stores(db)[:3]), *[f"{waiting}."] * bool(waiting)]
    return lines + [f"{plural(contested, 'claim')} contested, and not served."] * bool(contested)

"""The start-of-session text: pinned lessons, what else there is, and how to ask and to record."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger, many_in_doubt
from hardwon.deriver.recall.framing import framed_traps
from hardwon.deriver.store import anchors, quick
from hardwon.deriver.store.trap_file import current_traps
from hardwon.ledger.event_names import RECALLED
from hardwon.ledger.system.text import plural, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Container, Sequence

    from hardwon.deriver.model.record import Record
    from hardwon.deriver.workspace import Workspace

_UNPINNED_CHARS = 1500
_WITH_UNUSED_CHARS = 1100
"""A large store's lessons on commands that nobody ran lately may fill the brief only this far."""
_RECENT_SESSIONS = 30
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


def brief(
    workspace: Workspace, db: sqlite3.Connection, budget: int, known: Container[str] = ()
) -> Briefing:
    """Return the brief, without the lines of the lessons whose digests are `known` already."""
    filed, wide = anchors.pins(db, budget // _SHORTEST_LINE), [*anchors.repository_wide(db, _FEW)]
    borrowed = [entry.number for entry in (*filed, *wide) if entry.is_borrowed]
    foreign = quick.not_for_here(db, borrowed, workspace.repository.exists)
    twins = quick.local_twins(db, borrowed)  # another store's pin goes to the same lesson here
    numbers = dict.fromkeys(twins.get(entry.number, entry.number) for entry in filed)
    pins = [number for number in numbers if number not in foreign]
    all_pins = anchors.count_on(db, anchors.PINS) - len(filed) + len(pins)
    listed = dict.fromkeys(e.number for e in wide if e.number not in {*pins, *foreign})
    counts, queue, own = quick.lessons_by_topic(db), _queue(db), quick.count_own(db)
    used, unused = _on_commands(workspace, db) if quick.ON_COMMANDS in counts else ([], [])
    lessons = {n: quick.record_at(db, n) for n in (*pins, *used, *listed, *unused)}
    lessons = dict(zip(lessons, map(Flagger(workspace).flagged, lessons.values()), strict=True))
    longest_detail = workspace.settings.index_line_chars
    lines = {number: framing.with_detail(each, longest_detail) for number, each in lessons.items()}
    others = sorted((n for n in lessons if n not in pins), key=lambda n: _brief_order(lessons[n]))
    total, traps = sum(counts.values()), framed_traps(current_traps(workspace, db))
    closing = "" if workspace.is_guest else _HOW_TO_RECORD
    if doubted := many_in_doubt(workspace.repository):
        queue.append(f"{doubted}: hardwon knowledge recheck")

    def text(shown: list[int], *, index: bool = True) -> str:
        records = [lessons[n] for n in shown]
        body = [lines[n] for n in shown if lessons[n].digest not in known]
        if left_out := all_pins - len({*shown} & {*pins}):
            body.append(f"+{left_out} more pinned, which did not fit.")
        if index and (left_out := len({*others} - {*shown})):
            body.append(f"+{left_out} more, which did not fit.")
        reviewed = sum(each.status == "lesson" for each in records)
        if index and reviewed < total:
            body += _index(counts)
        if index and len(shown) - reviewed < own:
            body.append(f"{plural(own, 'unreviewed note')} from this clone can be recalled.")
        body += queue
        parts = [framing.framed(body, records)] if body else []
        parts += [traps] * bool(traps and index)
        return "\n".join([*parts, *[_HOW_TO_ASK] * bool(total + own), closing]).rstrip()

    def fill(shown: list[int], numbers: list[int], room: int, *, index: bool = True) -> list[int]:
        """Add the lessons that fit. All may fit where fewer do not, since they need no index."""
        for more in (numbers, *([number] for number in numbers)):
            if len(text(tried := [*dict.fromkeys(shown + more)], index=index)) < room:
                shown = tried
        return shown

    # Pins have the whole budget, and the rest has a smaller one of its own.
    shown = fill([], pins, budget, index=False)
    pinned, wanted = sum(len(lines[n]) + 1 for n in shown), {*used, *listed}
    room = min(budget, pinned + _UNPINNED_CHARS)
    shown = fill(shown, [n for n in others if n in wanted], room)
    shown = fill(shown, others, min(budget, pinned + _WITH_UNUSED_CHARS))
    choices = (text(shown), text(shown, index=False), closing, "")
    said = next(each for each in choices if len(each) < room or not each)
    return Briefing(said, [lessons[n] for n in shown if lessons[n].digest not in known])


def _on_commands(workspace: Workspace, db: sqlite3.Connection) -> tuple[list[int], list[int]]:
    """Return the command lessons by how many recent sessions were given them, and by trust."""
    sessions: Counter[str] = Counter()
    for log in islice(workspace.ledger.newest_first(), _RECENT_SESSIONS):
        served = [event for event in log.newest_first(RECALLED) if event.get("via") != "brief"]
        sessions.update({lesson["id"] for event in served for lesson in event["lessons"]})
        sessions.update({digest for event in served for digest in event.get("borrowed", ())})
    found = quick.lessons_on_commands(db, anchors.WIDE)
    uses = {n: sessions[id if source == REPOSITORY else digest] for n, source, id, digest in found}
    used = sorted(filter(uses.get, uses), key=lambda number: -uses[number])
    # Another store's command may be one that nobody runs here.
    return used[:_FEW], [number for number, source, *_ in found if source == REPOSITORY][:_FEW]


def _brief_order(record: Record) -> tuple[bool, ...]:
    """Sort first what nothing else would bring in time: lessons on `.`, then on commands."""
    is_late = record.about.startswith(quick.ON_COMMANDS) and not record.guard
    return record.status != "lesson", record.about != ".", not is_late


def _index(counts: dict[str, int]) -> list[str]:
    places = {quick.ON_FILES: "files", quick.ON_COMMANDS: "commands", ".": "the repository"}
    topics = [name for name in counts if name not in places]
    entries = [
        f"{shorten(framing.as_data(name.removeprefix('topic:')), _LONGEST_TOPIC)} ({counts[name]})"
        for name in topics[: _TOPICS_CHARS // 5]
    ]
    count = framing.fitting([len(entry) + 2 for entry in entries], _TOPICS_CHARS)
    listed = entries[:count] + [f"and {len(topics) - count} more"] * (count < len(topics))
    others = [
        f"{plural(counts[name], 'lesson')} on {places[name]}" for name in places if name in counts
    ]
    lines = [f"Lessons by topic: {', '.join(listed)}."] if topics else []
    return [*lines, f"{', '.join(others)}."] if others else lines


def _queue(db: sqlite3.Connection) -> list[str]:
    waiting, contested = quick.waiting_summary(db)[2], quick.count_of(db, "contested")
    lines = [*map(framing.as_data, quick.absent_stores(db)[:3]), *[f"{waiting}."] * bool(waiting)]
    return lines + [f"{plural(contested, 'claim')} contested, and not served."] * bool(contested)

"""Noting in the ledger which lessons were shown: it is how use and echoes are told later."""

from __future__ import annotations

from hardwon.deriver.model.light import REPOSITORY
from hardwon.ledger.event_names import RECALLED
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.deriver.model.record import Record
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import Line


def recalled_event(lessons: Sequence[Record], via: str, reader: str = "") -> Line:
    """Return the line for served lessons. Other stores' lessons are listed apart, as `borrowed`."""
    ours = [each for each in lessons if each.store == REPOSITORY]
    served = [{"id": each.id, "about": each.about, "key": each.key or ""} for each in ours]
    event = {"event": RECALLED, "lessons": served, "via": via, "reader": reader}
    borrowed = [each.digest for each in lessons if each.store != REPOSITORY]
    return event | {"borrowed": borrowed} if borrowed else event


def digests_in(event: Line) -> list[str]:
    """Return the digests of the lessons that a `recalled_event` names, from any store."""
    ours = [lesson["id"].rpartition("-")[2] for lesson in event["lessons"]]
    return [*ours, *map(str, event.get("borrowed", ()))]


def note_served(workspace: Workspace, records: Sequence[Record], via: str) -> None:
    """Log served lessons in the current episode or in the day's reads. A failure only warns."""
    from hardwon.deriver.episodes.current import possible_episodes  # which hooks do not need

    if not (lessons := [record for record in records if record.status == "lesson"]):
        return
    try:
        logs = [log for log in possible_episodes(workspace) if log.is_open()]
        log = logs[0] if len(logs) == 1 else workspace.ledger.reads_today()
        with log.lock:
            log.append([recalled_event(lessons, via)])
    except (HardwonError, OSError) as error:
        workspace.reporter.warn(f"this use of the lessons was not counted: {error}")

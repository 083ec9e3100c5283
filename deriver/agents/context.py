"""What hooks have put into one reader's context, as its episode's log tells it."""

from __future__ import annotations

from hardwon.deriver.recall.task import Task
from hardwon.ledger.event_names import MATCHED, RECALLED, UNLOADED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.log import EpisodeLog, Line

_UNASKED = ("brief", "file", "prompt", "failure", "guard", "command")


class Context:
    """A compaction empties it, but leaves the task. Subagents work on the main agent's task."""

    def __init__(self, log: EpisodeLog | None, reader: str) -> None:
        self.task = Task({})
        self.shown: set[str] = set()
        """Digests."""
        self.shown_since_the_brief: set[str] = set()
        self.has_brief = False
        self.spent = 0
        """The characters served for this task."""
        self.held: set[str] = set()
        """The digests of the guards that have held this reader. They hold once a session."""
        loaded = this_task = True
        for event in log.newest_first("lesson.") if log else ():
            if event["event"] == MATCHED and this_task:
                self.task, this_task = Task(event["scores"]), False
            elif event.get("reader", "") != reader:
                continue
            elif event["event"] == UNLOADED:
                loaded = False
            elif event["event"] == RECALLED:
                self._count(event, loaded, this_task)

    def known(self, via: str) -> set[str]:
        """What not to repeat. A command's lesson is worth saying again after the brief did."""
        return self.shown_since_the_brief if via == "command" else self.shown

    def _count(self, event: Line, loaded: bool, this_task: bool) -> None:
        digests = [lesson["id"].rpartition("-")[2] for lesson in event["lessons"]]
        digests += map(str, event.get("borrowed", ()))
        if event.get("via") == "guard":
            self.held.update(digests)
        if loaded and event.get("via") in _UNASKED:
            self.shown.update(digests)
            if event["via"] != "brief":
                self.shown_since_the_brief.update(digests)
            self.has_brief |= event["via"] == "brief"
            self.spent += event.get("chars", 0) * this_task

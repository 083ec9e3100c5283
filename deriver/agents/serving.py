"""Serving lessons to an agent: each once, again after a compaction, and once to each subagent."""

from __future__ import annotations

from hardwon.deriver import sparse_checkout
from hardwon.deriver.index.access import NotReadyError, ask_quickly
from hardwon.deriver.recall import anchors, lines, query
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.ranking import fields_of
from hardwon.deriver.recall.served import recalled_event
from hardwon.ledger.event_names import RECALLED, UNLOADED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterator, Sequence

    from hardwon.deriver.agents.session import AgentSession
    from hardwon.deriver.index.packing import Fields
    from hardwon.ledger.log import EpisodeLog, Line

_UNASKED = ("brief", "file", "prompt", "failure", "guard")
_FILES_AT_START = 10_000
_HOW_TO_OBSERVE = (
    "Trouble worth remembering can be recorded with the hardwon `observe` tool, or: "
    'hardwon knowledge observe --kind defect --subject PATH "what happened"'
)
_HELD = (
    "This edit was held once, and not made, because a reviewer marked a lesson on its file as a "
    "guard. The same edit will go through when it is tried again."
)


class Server:
    """What one reader is told: the main agent, whose name is "", or a subagent."""

    def __init__(self, session: AgentSession, reader: str) -> None:
        self._session = session
        self._workspace = session.workspace
        self._reader = reader
        self.index_wanted = False
        """Set when nothing could be served, because the index needs a long build first."""

    def brief(self) -> str:
        from hardwon.deriver.recall.brief import brief

        budget = self._workspace.settings.brief_chars - len(_HOW_TO_OBSERVE) - 1
        found = self._ask(lambda db: [brief(self._workspace, db, budget)], _FILES_AT_START)
        if not found or not found[0]["text"]:
            return ""
        log = self._session.log()
        with log.lock:
            # A resumed session replays what it was told before.
            if any(event.get("via") == "brief" for event in self._in_context(log)):
                return ""
            log.append([recalled_event(found[0]["lessons"], "brief", self._reader)])
        return f"{found[0]['text']}\n{_HOW_TO_OBSERVE}"

    def warnings(self) -> list[str]:
        """Why the silence that follows would not mean that there are no lessons."""
        return [
            f"hardwon: {warning}"
            for warning in sparse_checkout.warnings(self._workspace.repository)
        ]

    def lessons(self, via: str, files: Sequence[str], text: str = "") -> str:
        """The lessons on `files`, or that match `text` strongly, that the reader has not seen."""
        workspace = self._workspace
        omitted = 0

        def find(db: sqlite3.Connection) -> list[Fields]:
            nonlocal omitted
            limit = workspace.settings.recall_limit
            found = query.recall(workspace, db, text, files, limit=limit, strict=True)
            omitted = found.omitted
            return found.results

        if not (files or text) or not (found := self._ask(find)):
            return ""
        log = self._session.log()
        with log.lock:
            return self._tell(log, found, self._in_context(log), via, omitted)

    def guard(self, files: Sequence[str]) -> str:
        """Why an edit of `files` is held, the first time; else nothing."""
        if not files or not (found := self._ask(lambda db: self._guards(db, files))):
            return ""
        log = self._session.log()
        with log.lock:
            held = (
                event
                for event in log.newest_first(RECALLED)
                if (event.get("via"), event.get("reader")) == ("guard", self._reader)
            )
            told = self._tell(log, found, held, "guard", 0)
        return told and f"{_HELD}\n{told}"

    def compacted(self) -> None:
        log = self._session.log()
        with log.lock:
            log.append([{"event": UNLOADED, "reader": self._reader}])

    def _guards(self, db: sqlite3.Connection, files: Sequence[str]) -> list[Fields]:
        flagger = Flagger(self._workspace)
        ties = query.file_ties(self._workspace, db, files, flagger, anchors.GUARDS)
        numbers = sorted(set().union(*ties.values()))
        return [flagger.flagged(fields_of(db, number)) for number in numbers]

    def _tell(
        self, log: EpisodeLog, found: list[Fields], told: Iterator[Line], via: str, omitted: int
    ) -> str:
        seen = {lesson["id"].rpartition("-")[2] for event in told for lesson in event["lessons"]}
        new = [fields for fields in found if fields["digest"] not in seen]
        settings = self._workspace.settings
        texts = ["\n".join(lines.whole_lesson(fields, settings.index_line_chars)) for fields in new]
        more = "+{} more: hardwon knowledge recall --file PATH --limit 0"
        room = settings.hook_chars - len(lines.framed([more, _HELD]))
        # One that can never fit would keep every lesson after it out.
        texts = [
            text if len(text) < room else lines.index_line(fields, settings.index_line_chars)
            for text, fields in zip(texts, new, strict=True)
        ]
        count = lines.fitting([len(text) + 1 for text in texts], room)
        if not count:
            return ""
        # Guards that did not fit count as told too: an edit is held only once.
        log.append([recalled_event(new if via == "guard" else new[:count], via, self._reader)])
        omitted += len(new) - count
        return lines.framed(texts[:count] + [more.format(omitted)] * bool(omitted))

    def _in_context(self, log: EpisodeLog) -> Iterator[Line]:
        """What hooks have told this reader since its context was last compacted."""
        for event in log.newest_first("lesson."):
            if event.get("reader", "") == self._reader:
                if event["event"] == UNLOADED:
                    return
                if event.get("via") in _UNASKED:
                    yield event

    def _ask(
        self, question: Callable[[sqlite3.Connection], list[Fields]], most: int | None = None
    ) -> list[Fields]:
        try:
            return ask_quickly(self._workspace, question, most)
        except NotReadyError:
            self.index_wanted = True
            return []

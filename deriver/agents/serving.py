"""Serving lessons to an agent: each once, again after a compaction, and once to each subagent."""

from __future__ import annotations

from hardwon.deriver.agents.finding import Finder
from hardwon.deriver.agents.outbox import Outbox
from hardwon.deriver.agents.session import has_notes
from hardwon.deriver.episodes.served import recalled_event
from hardwon.deriver.recall import framing
from hardwon.deriver.store import sparse_checkout
from hardwon.deriver.store.access import NotReadyError
from hardwon.ledger.event_names import FAILED, RECALLED, REMINDED, UNLOADED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from hardwon.deriver.agents.session import AgentSession
    from hardwon.deriver.model.record import Record
    from hardwon.ledger.log import EpisodeLog, Line

_UNASKED = ("brief", "file", "prompt", "failure", "guard")
_LONGEST_ANSWER = 9000
"""Agents cut or drop context of about 10,000 characters."""
_HOW_TO_OBSERVE = (
    "Trouble worth remembering can be recorded with the hardwon `observe` tool, or: "
    'hardwon knowledge observe --kind defect --subject PATH "what happened"'
)
_HELD = (
    "This edit was held once, and not made, because a reviewer marked a lesson on its file as a "
    "guard. The same edit will go through when it is tried again."
)
_REMINDER = (
    "Several commands have failed in this session, and nothing is recorded. If one taught "
    "something that would help next time, it can be kept with: hardwon knowledge observe "
    '--kind workaround --subject PATH "what to know"'
)
_NOT_READY = (
    "hardwon: this repository's lessons are not ready, so silence does not mean that a file has "
    "none. This command waits for them: hardwon knowledge recall --file PATH"
)
_UNCHECKED = (
    "hardwon: guards were not checked before an edit, so its file may have a lesson that would "
    "have held it. See: hardwon knowledge recall --file PATH"
)


class LessonFeed:
    """What one reader is told: the main agent, whose name is "", or a subagent."""

    def __init__(self, session: AgentSession, reader: str, *, heard: bool) -> None:
        """Unless `heard`, only a denial would reach the reader now."""
        self._session = session
        self._workspace = session.workspace
        self._reader = reader
        self._heard = heard
        self.outbox = Outbox()
        self.finder = Finder(session.workspace)
        self.brief_owed = session.memo(reader, "brief")
        self._unchecked = session.memo(reader, "unchecked")
        self._knows_not_ready = session.memo(reader, "not-ready")

    def brief(self) -> None:
        if not self._heard:
            return
        try:
            found = self.finder.brief(
                self._workspace.settings.brief_chars - len(_HOW_TO_OBSERVE) - 1
            )
        except NotReadyError:
            self.brief_owed.set()
            self.not_ready()
            return
        if found.text:
            text = f"{found.text}\n{_HOW_TO_OBSERVE}"
            if (said := sum(map(len, self.outbox.texts))) and said + len(text) > _LONGEST_ANSWER:
                return
            log = self._session.log()
            with log.lock:
                # A resumed session replays what it was told before.
                if not any(event.get("via") == "brief" for event in self._in_context(log)):
                    event = recalled_event(found.lessons, "brief", self._reader)
                    self.outbox.tell(log, event, text)
        self.brief_owed.clear()
        self._knows_not_ready.clear()

    def catch_up(self) -> None:
        """Say what an earlier hook could not."""
        if self._heard and self._unchecked:
            self.outbox.texts.append(_UNCHECKED)
            self._unchecked.clear()
        if self.brief_owed:
            self.brief()

    def not_ready(self) -> None:
        """Said once, until lessons have been looked up again."""
        if self._heard and not self._knows_not_ready:
            self.outbox.texts.append(_NOT_READY)
            self._knows_not_ready.set()

    def guards_unchecked(self) -> None:
        if self._heard:
            self.outbox.texts.append(_UNCHECKED)
        else:
            self._unchecked.set()

    def warn_of_a_sparse_checkout(self) -> None:
        warnings = sparse_checkout.warnings(self._workspace.repository)
        self.outbox.texts.extend(f"hardwon: {warning}" for warning in warnings)

    def lessons(self, via: str, files: Sequence[str], text: str = "") -> None:
        """The lessons on `files`, or that match `text` strongly, that the reader has not seen."""
        if not (files or text):
            return
        try:
            found = self.finder.lessons(files, text)
        except NotReadyError:
            self.not_ready()
            return
        if found.results:
            log = self._session.log()
            with log.lock:
                self._tell(log, found.results, self._in_context(log), via, found.omitted)
        if self.finder.is_complete:
            self._knows_not_ready.clear()
        else:
            self.not_ready()

    def guard(self, files: Sequence[str]) -> None:
        """Hold an edit of `files`, the first time."""
        if files and (found := self.finder.guards(files)):
            log = self._session.log()
            with log.lock:
                held = (
                    event
                    for event in log.newest_first(RECALLED)
                    if (event.get("via"), event.get("reader")) == ("guard", self._reader)
                )
                self._tell(log, found, held, "guard", 0)
        elif not self.finder.is_complete:
            self.guards_unchecked()

    def count_failure(self) -> None:
        """Remind the agent, once an episode, when many commands fail and nothing is observed."""
        log = self._session.log()
        with log.lock:
            earlier = [line["event"] for line in log.newest_first("command.")]
            if REMINDED in earlier or has_notes(log):
                return
            if 0 < self._workspace.settings.reminder_failures <= len(earlier) + 1:
                self.outbox.tell(log, {"event": REMINDED}, _REMINDER)
            else:
                log.append([{"event": FAILED}])

    def compacted(self) -> None:
        log = self._session.log()
        with log.lock:
            log.append([{"event": UNLOADED, "reader": self._reader}])

    def _tell(
        self, log: EpisodeLog, found: Sequence[Record], told: Iterator[Line], via: str, omitted: int
    ) -> None:
        seen = {lesson["id"].rpartition("-")[2] for event in told for lesson in event["lessons"]}
        new = [record for record in found if record.digest not in seen]
        settings = self._workspace.settings
        texts = [
            "\n".join(framing.whole_lesson(record, settings.index_line_chars)) for record in new
        ]
        more = "+{} more: hardwon knowledge recall --file PATH --limit 0"
        room = settings.hook_chars - len(framing.framed([more, _HELD]))
        # One that can never fit would keep every lesson after it out.
        texts = [
            text if len(text) < room else framing.index_line(record, settings.index_line_chars)
            for text, record in zip(texts, new, strict=True)
        ]
        count = framing.fitting([len(text) + 1 for text in texts], room)
        if not count:
            return
        omitted += len(new) - count
        text = framing.framed(texts[:count] + [more.format(omitted)] * bool(omitted))
        if via == "guard":
            # Guards that did not fit count as told too: an edit is held only once.
            event = recalled_event(new, via, self._reader)
            self.outbox.tell(log, event, f"{_HELD}\n{text}", deny=True)
        else:
            self.outbox.tell(log, recalled_event(new[:count], via, self._reader), text)

    def _in_context(self, log: EpisodeLog) -> Iterator[Line]:
        """What hooks have told this reader since its context was last compacted."""
        for event in log.newest_first("lesson."):
            if event.get("reader", "") == self._reader:
                if event["event"] == UNLOADED:
                    return
                if event.get("via") in _UNASKED:
                    yield event

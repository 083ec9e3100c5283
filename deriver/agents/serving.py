"""Serving lessons to an agent: each once, again after a compaction, and once to each subagent."""

from __future__ import annotations

from hardwon.deriver.agents import budget
from hardwon.deriver.agents.context import Context
from hardwon.deriver.agents.finding import Finder
from hardwon.deriver.agents.outbox import Outbox
from hardwon.deriver.episodes.served import recalled_event
from hardwon.deriver.recall.task import Choice, Task
from hardwon.deriver.store import sparse_checkout
from hardwon.deriver.store.access import NotReadyError
from hardwon.ledger.event_names import MATCHED, UNLOADED, WARNED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from hardwon.deriver.agents.session import AgentSession
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.model.traps.trap import Trap

_HELD = (
    "This edit was held once, and not made, because a reviewer marked a lesson on its file as a "
    "guard. The same edit will go through when it is tried again."
)
_COMMAND_HELD = (
    "This command was held once, and no part of it was run, because a reviewer marked a lesson on "
    "it as a guard. The same command will run when it is tried again."
)
_NOT_READY = (
    "hardwon: this repository's lessons are not ready, so silence does not mean that a file has "
    "none. This command waits for them: hardwon knowledge recall --file PATH"
)
_UNCHECKED = (
    "hardwon: guards were not checked before an edit or a command, so it may have a lesson that "
    "would have held it. See: hardwon knowledge recall --file PATH, or --command TEXT"
)


class LessonFeed:
    """What one reader is told: the main agent, whose name is "", or a subagent."""

    def __init__(self, session: AgentSession, reader: str, *, heard: bool, longest: int) -> None:
        """Unless `heard`, only a denial would reach the reader now. No answer passes `longest`."""
        self._session = session
        self._workspace = session.workspace
        self._reader = reader
        self._heard, self._longest = heard, longest
        self.outbox = Outbox()
        self.finder = Finder(session.workspace)
        self.brief_owed = session.memo(reader, "brief")
        self._unchecked = session.memo(reader, "unchecked")
        self._knows_not_ready = session.memo(reader, "not-ready")

    def brief(self) -> None:
        if not self._heard:
            return
        try:
            found = self.finder.brief(min(self._workspace.settings.brief_chars, self._longest))
        except NotReadyError:
            self.brief_owed.set()
            self.not_ready()
            return
        if found.text:
            text = found.text
            if self.outbox.texts and len(text) > self._room():
                return
            log = self._session.log()
            with log.lock:
                # A resumed session replays what it was told before.
                if not Context(log, self._reader).has_brief:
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

    def prompted(self, prompt: str, files: Sequence[str]) -> None:
        """Begin a task with a budget of its own, unless the prompt only says to carry on."""
        from hardwon.deriver.recall.prompts import names_a_task, with_bare_names

        sure: Collection[str] = ()
        if names_a_task(prompt):
            try:
                task = self.finder.task(with_bare_names(prompt, files))
            except NotReadyError:
                task = Task({})
                self.not_ready()
            if not self._reader:  # a subagent's prompt is part of the main agent's task
                log = self._session.log()
                with log.lock:
                    log.append([{"event": MATCHED, "scores": task.scores}])
            sure = task.sure
        if self._heard:
            self.lessons("prompt", files, sure=sure)

    def lessons(
        self, via: str, files: Sequence[str], error: str = "", sure: Collection[str] = ()
    ) -> None:
        """The best that the reader has not seen, on `files` or an `error`, or `sure` to matter."""
        if not (files or error or sure):
            return
        context = Context(self._session.bound(), self._reader)
        try:
            task = Task({} if error else context.task.scores, sure)
            choice = self.finder.lessons(files, error, task, context.shown)
        except NotReadyError:
            self.not_ready()
            return
        if choice.lessons:
            self._tell(choice, via)
        if self.finder.is_complete:
            self._knows_not_ready.clear()
        else:
            self.not_ready()

    def lessons_on_command(self, runs: Runs) -> None:
        def known() -> set[str]:
            return Context(self._session.bound(), self._reader).known("command")

        try:
            choice = self.finder.lessons_on_command(runs, known)
        except NotReadyError:
            self.not_ready()
            return
        if choice.lessons:
            self._tell(choice, "command")

    def guard(self, files: Sequence[str]) -> None:
        """Hold an edit of `files`, the first time."""
        if files and (found := self.finder.guards(files)):
            self._hold(found, _HELD, budget.ASK_OF_A_FILE)
        elif not self.finder.is_complete:
            self.guards_unchecked()

    def guard_command(self, runs: Runs) -> None:
        """Hold a shell command, the first time."""
        if found := self.finder.guards_on_command(runs):
            self._hold(found, _COMMAND_HELD, budget.ASK_OF_A_COMMAND)
        if not runs.is_whole:
            self.guards_unchecked()

    def traps(self, sprung: list[Trap]) -> None:
        """Give the fix for a mistake that is being repeated, once for each reader."""
        from hardwon.deriver.recall.traps import framed_traps, is_rejected

        if not self._heard:
            return
        try:
            if any(trap.scope == "repository" for trap in sprung):
                sprung = self.finder.ask(lambda db: [t for t in sprung if not is_rejected(db, t)])
        except NotReadyError:
            return
        log = self._session.log()
        with log.lock:
            earlier = (e for e in log.newest_first(WARNED) if e.get("reader") == self._reader)
            told = [event.get("trigger") for event in earlier]
            for trap in (each for each in sprung if each.trigger not in told):
                event = {"event": WARNED, "trigger": trap.trigger, "reader": self._reader}
                self.outbox.tell(log, event, framed_traps([trap]))

    def compacted(self) -> None:
        log = self._session.log()
        with log.lock:
            log.append([{"event": UNLOADED, "reader": self._reader}])

    def _room(self) -> int:
        return self._longest - sum(map(len, self.outbox.texts))

    def _hold(self, guards: Sequence[Record], opening: str, ask: str) -> None:
        log = self._session.log()
        with log.lock:
            held = Context(log, self._reader).held
            # Guards that do not fit count as told too: a call is held only once.
            once: dict[str, Record] = {}  # another store may guard the same claim
            for guard in guards:
                once.setdefault(guard.digest, guard)
            if new := [guard for digest, guard in once.items() if digest not in held]:
                reason = budget.as_a_reason(new, self._workspace.settings, opening, ask)
                self.outbox.tell(log, recalled_event(new, "guard", self._reader), reason, deny=True)

    def _tell(self, choice: Choice, via: str) -> None:
        settings, log = self._workspace.settings, self._session.log()
        with log.lock:
            context = Context(log, self._reader)  # again, since an agent runs hooks in parallel
            known = context.known(via)
            choice.lessons = [each for each in choice.lessons if each.digest not in known]
            choice.pressing -= known
            lessons, text = budget.within_budget(choice, settings, context.spent, via, self._room())
            left = settings.task_chars - context.spent
            if lessons:
                event = recalled_event(lessons, via, self._reader) | {"chars": len(text)}
                self.outbox.tell(log, event, text)
            elif choice.pressing and left >= len(budget.SPENT):
                # It takes all that is left, so that it is said once.
                event = recalled_event([], via, self._reader) | {"chars": left}
                self.outbox.tell(log, event, budget.SPENT)

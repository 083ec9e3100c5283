"""Serving lessons to an agent, within a budget: once to each reader, and again after compaction."""

from __future__ import annotations

from hardwon.deriver.agents.mentions import files_in_prompt
from hardwon.deriver.episodes.served import digests_in, recalled_event
from hardwon.deriver.recall.task import (
    Choice,
    Task,
    choose,
    choose_for_command,
    choose_for_error,
    fit,
    task_of,
)
from hardwon.ledger.event_names import MATCHED, RECALLED, UNLOADED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.store.access import Answer, Question
    from hardwon.ledger.log import EpisodeLog, Line

_NOT_READY = (
    "hardwon: this repository's lessons are not ready, so silence does not mean that a file has "
    "none. This command waits for them: hardwon knowledge recall --file PATH"
)
_SPENT = (
    "hardwon: this task has no room for more lessons. Ask: hardwon knowledge recall --file PATH"
)
_UNASKED = ("brief", "file", "prompt", "failure", "guard", "command")
_NOT_AGAIN_AFTER = {"command": _UNASKED[1:], "its failure": ("command", "guard")}
"""A command's lesson is repeated after the brief, and after nearly anything once it has failed."""
_FILES_AT_START = 2000


def brief(hook: Hook) -> None:
    """Give the brief, unless the reader still has it."""
    if not hook.is_heard:
        return
    from hardwon.deriver.recall.brief import brief

    budget = min(hook.workspace.settings.brief_chars, hook.client.longest_context)
    found = _ask(hook, lambda db: brief(hook.workspace, db, budget), _FILES_AT_START)
    if found is None:
        owe_brief(hook)
        return
    if found.text:
        if hook.texts and len(found.text) > hook.room():
            return
        log = hook.session.log()
        with log.lock:
            # A resumed session replays what it was told before.
            if not (context := _Context(log, hook.reader)).has_brief:
                if known := context.known("brief"):  # Copilot runs the prompt's hook alongside
                    found = _ask(hook, lambda db: brief(hook.workspace, db, budget, known)) or found
                hook.tell(log, recalled_event(found.lessons, "brief", hook.reader), found.text)
    hook.memo("brief").clear()
    hook.memo("not-ready").clear()


def on_prompt(hook: Hook) -> None:
    """Begin a task with a budget of its own, unless the prompt only says to carry on."""
    from hardwon.deriver.recall.matching import Prompt

    text, task = hook.activity.prompt, Task({})
    files = files_in_prompt(text, hook.workspace.repository)
    if (prompt := Prompt(text, files)).telling:
        task = _ask(hook, lambda db: task_of(hook.workspace, db, prompt)) or task
        if not hook.reader:  # a subagent's prompt is part of the main agent's task
            hook.session.append([{"event": MATCHED, "scores": task.scores, "due": task.due}])
    if hook.is_heard:
        _serve(hook, "prompt", files, task)


def on_call(hook: Hook) -> None:
    """Give the lessons on the command that a tool runs, and on the files that it touches."""
    if hook.is_heard:
        if hook.runs:
            _serve_on_command(hook, hook.runs, "command")
        _serve(hook, "file", hook.files)


def after_call(hook: Hook) -> None:
    """Do as `on_call`, except for a command whose lessons were given before it ran."""
    if not (hook.runs and "before_tool" in hook.client.hears):
        on_call(hook)


def on_failure(hook: Hook) -> None:
    """Give a failed command's own lessons again, and those that match its output."""
    if not (hook.activity.failed and hook.is_heard):
        return
    if hook.runs:
        _serve_on_command(hook, hook.runs, "its failure")
    error = hook.activity.error
    shown = _Context(hook.session.bound(), hook.reader).known("failure")
    if choice := _ask(hook, lambda db: choose_for_error(hook.workspace, db, error, shown)):
        _tell(hook, choice, "failure")


def note_compaction(hook: Hook) -> None:
    """Log that a compaction has taken away what the reader was told, if one has."""
    if hook.activity.after_compaction or hook.activity.moment == "compaction":
        hook.session.append([{"event": UNLOADED, "reader": hook.reader}])


def owe_brief(hook: Hook) -> None:
    hook.memo("brief").set()


def catch_up(hook: Hook) -> None:
    """Give the brief that an earlier hook owes."""
    if hook.memo("brief"):
        brief(hook)


def say_not_ready(hook: Hook) -> None:
    """Say that lessons cannot be looked up. It is not said again until a lookup has worked."""
    if hook.is_heard and not (said := hook.memo("not-ready")):
        hook.texts.append(_NOT_READY)
        said.set()


def _ask(hook: Hook, question: Question[Answer], most: int | None = None) -> Answer | None:
    """Ask the index. If it is not ready, tell the agent so, and return None."""
    return hook.finder.ask(question, lambda: say_not_ready(hook), most)


def _serve(hook: Hook, via: str, files: Sequence[str], new_task: Task | None = None) -> None:
    """Give the best unseen lessons on `files`, on an edit of them, and those that are due."""
    if not (files or (new_task and new_task.due)):
        return
    context = _Context(hook.session.bound(), hook.reader)
    task = new_task if new_task and new_task.scores else context.task
    documents = (text for run in hook.runs or () for text in run.command.documents)
    asked = files, hook.activity.written or "\n".join(documents), task, context.known(via)

    def look_up(db: sqlite3.Connection) -> tuple[Choice, bool]:
        is_complete = not files or hook.finder.follow_renames(db)
        choice = choose(hook.workspace, db, *asked)
        # A path that only a lesson's words name may have moved too.
        if any("missing" in each.flags for each in choice.lessons) and hook.finder.scan_renames():
            choice = choose(hook.workspace, db, *asked)
        return choice, is_complete

    if (found := _ask(hook, look_up)) is None:
        return
    choice, is_complete = found
    _tell(hook, choice, via)
    if is_complete:
        hook.memo("not-ready").clear()
    else:
        say_not_ready(hook)


def _serve_on_command(hook: Hook, runs: Runs, occasion: str) -> None:
    def known() -> set[str]:
        return _Context(hook.session.bound(), hook.reader).known(occasion)

    if choice := _ask(hook, lambda db: choose_for_command(hook.workspace, db, runs, known)):
        _tell(hook, choice, "command", occasion)


def _tell(hook: Hook, choice: Choice, via: str, occasion: str = "") -> None:
    if not choice.lessons:
        return
    settings, log = hook.workspace.settings, hook.session.log()
    with log.lock:
        context = _Context(log, hook.reader)  # again, since an agent runs hooks in parallel
        known = context.known(occasion or via)
        choice.lessons = [each for each in choice.lessons if each.digest not in known]
        longest = min(settings.hook_chars, hook.room())
        lessons, text = fit(choice, settings.task_chars, context.spent, longest)
        if lessons:
            hook.tell(log, recalled_event(lessons, via, hook.reader) | {"chars": len(text)}, text)
        elif any(each.file for each in choice.lessons) and not context.knows_of_no_room:
            hook.tell(log, recalled_event([], via, hook.reader) | {"chars": len(_SPENT)}, _SPENT)


class _Context:
    """What hooks have put into one reader's context, as the episode's log tells it.

    A compaction empties it, but leaves the task. Subagents work on the main agent's task.
    """

    def __init__(self, log: EpisodeLog | None, reader: str) -> None:
        self.task = Task({})
        self.spent = 0
        """The characters served for this task."""
        self.knows_of_no_room = self.has_brief = False
        self._shown: dict[str, set[str]] = {via: set() for via in _UNASKED}
        loaded = this_task = True
        for event in log.newest_first("lesson.") if log else ():
            if event["event"] == MATCHED and this_task:
                self.task, this_task = Task(event["scores"], event.get("due", ())), False
            elif event.get("reader", "") != reader:
                continue
            elif event["event"] == UNLOADED:
                loaded = False
            elif event["event"] == RECALLED and loaded and event.get("via") in _UNASKED:
                self._count(event, this_task)

    def known(self, occasion: str) -> set[str]:
        """Return the digests of the lessons that are not to be repeated on this occasion."""
        ways = _NOT_AGAIN_AFTER.get(occasion, _UNASKED)
        return {digest for via in ways for digest in self._shown[via]}

    def _count(self, event: Line, this_task: bool) -> None:
        self._shown[event["via"]].update(digests := digests_in(event))
        if event["via"] == "brief":
            self.has_brief = True
        elif this_task:
            self.spent += event.get("chars", 0)
            self.knows_of_no_room |= not digests

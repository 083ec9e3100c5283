"""Serving lessons to an agent, within a budget: once to each reader, and again after compaction."""

from __future__ import annotations

from hardwon.deriver.agents.mentions import files_in_prompt
from hardwon.deriver.episodes.served import digests_in, recalled_event
from hardwon.deriver.recall import framing
from hardwon.deriver.recall.task import Choice, Task, choose, choose_for_command
from hardwon.deriver.store.quick import digest_at
from hardwon.ledger.event_names import MATCHED, RECALLED, UNLOADED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Collection, Sequence

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.store.access import Answer, Question
    from hardwon.ledger.log import EpisodeLog, Line
    from hardwon.ledger.system.settings import Settings

_NOT_READY = (
    "hardwon: this repository's lessons are not ready, so silence does not mean that a file has "
    "none. This command waits for them: hardwon knowledge recall --file PATH"
)
_SPENT = (
    "hardwon: this task has no room for more lessons. Ask: hardwon knowledge recall --file PATH"
)
_UNASKED = ("brief", "file", "prompt", "failure", "guard", "command")
_FILES_AT_START = 2000
_AT_THE_PROMPT = 0.5
_KEPT_FOR_THE_ESSENTIAL = 0.15
_FEW_ENOUGH_FOR_DETAILS = 2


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
            if not _Context(log, hook.reader).has_brief:
                hook.tell(log, recalled_event(found.lessons, "brief", hook.reader), found.text)
    hook.memo("brief").clear()
    hook.memo("not-ready").clear()


def on_prompt(hook: Hook) -> None:
    """Begin a task with a budget of its own, unless the prompt only says to carry on."""
    from hardwon.deriver.recall.prompts import matched, names_a_task, with_bare_names

    prompt, task = hook.activity.prompt, Task({})
    files = files_in_prompt(prompt, hook.workspace.repository)

    def match(db: sqlite3.Connection) -> Task:
        scores, strong = matched(db, hook.workspace, with_bare_names(prompt, files))
        digests = {number: digest_at(db, number) for number in scores}
        rounded = {digests[number]: round(score, 3) for number, score in scores.items()}
        return Task(rounded, [digests[number] for number in strong])

    if names_a_task(prompt):
        task = _ask(hook, match) or task
        if not hook.reader:  # a subagent's prompt is part of the main agent's task
            hook.session.append([{"event": MATCHED, "scores": task.scores}])
    if hook.is_heard:
        _serve(hook, "prompt", files, strong=task.strong)


def on_call(hook: Hook) -> None:
    """Give the lessons on the command that a tool runs, and on the files that it touches."""
    if hook.is_heard:
        if hook.runs:
            _serve_on_command(hook, hook.runs)
        _serve(hook, "file", hook.files)


def after_call(hook: Hook) -> None:
    """Do as `on_call`, except for a command whose lessons were given before it ran."""
    if not (hook.runs and "before_tool" in hook.client.hears):
        on_call(hook)


def on_failure(hook: Hook) -> None:
    """Give the lessons that match a failed command's output, if the answer has nothing else."""
    if hook.activity.failed and hook.is_heard and not hook.texts:
        output = hook.activity.output or ""
        # A tool says what went wrong at the start of its output or at the end.
        error = output if len(output) < 3000 else f"{output[-2000:]}\n{output[:1000]}"
        _serve(hook, "failure", [], error)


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


def _serve(
    hook: Hook, via: str, files: Sequence[str], error: str = "", strong: Collection[str] = ()
) -> None:
    """Give the best unseen lessons on `files` or an `error`, and the prompt's `strong` matches."""
    if not (files or error or strong):
        return
    context = _Context(hook.session.bound(), hook.reader)
    task = Task({} if error else context.task.scores, strong)

    def look_up(db: sqlite3.Connection) -> tuple[Choice, bool]:
        is_complete = not files or hook.finder.follow_renames(db)
        choice = choose(hook.workspace, db, files, error, task, context.shown)
        # A path that only a lesson's words name may have moved too.
        if any("missing" in each.flags for each in choice.lessons) and hook.finder.scan_renames():
            choice = choose(hook.workspace, db, files, error, task, context.shown)
        return choice, is_complete

    if (found := _ask(hook, look_up)) is None:
        return
    choice, is_complete = found
    _tell(hook, choice, via)
    if is_complete:
        hook.memo("not-ready").clear()
    else:
        say_not_ready(hook)


def _serve_on_command(hook: Hook, runs: Runs) -> None:
    def known() -> set[str]:
        return _Context(hook.session.bound(), hook.reader).known("command")

    if choice := _ask(hook, lambda db: choose_for_command(hook.workspace, db, runs, known)):
        _tell(hook, choice, "command")


def _tell(hook: Hook, choice: Choice, via: str) -> None:
    if not choice.lessons:
        return
    settings, log = hook.workspace.settings, hook.session.log()
    with log.lock:
        context = _Context(log, hook.reader)  # again, since an agent runs hooks in parallel
        known = context.known(via)
        unseen = [each for each in choice.lessons if each.digest not in known]
        choice = Choice(unseen, choice.essential - known, choice.omitted)
        lessons, text = _within_budget(choice, settings, context.spent, via, hook.room())
        left = settings.task_chars - context.spent
        if lessons:
            hook.tell(log, recalled_event(lessons, via, hook.reader) | {"chars": len(text)}, text)
        elif choice.essential and left >= len(_SPENT):
            # The notice is charged the rest of the budget, so that it cannot come a second time.
            hook.tell(log, recalled_event([], via, hook.reader) | {"chars": left}, _SPENT)


class _Context:
    """What hooks have put into one reader's context, as the episode's log tells it.

    A compaction empties it, but leaves the task. Subagents work on the main agent's task.
    """

    def __init__(self, log: EpisodeLog | None, reader: str) -> None:
        self.task = Task({})
        self.shown: set[str] = set()
        """The digests of the lessons that the reader has been given."""
        self.shown_since_the_brief: set[str] = set()
        self.has_brief = False
        self.spent = 0
        """The characters served for this task."""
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
        """Return what not to repeat. A command's lesson is worth giving again after the brief."""
        return self.shown_since_the_brief if via == "command" else self.shown

    def _count(self, event: Line, loaded: bool, this_task: bool) -> None:
        if loaded and event.get("via") in _UNASKED:
            digests = digests_in(event)
            self.shown.update(digests)
            if event["via"] != "brief":
                self.shown_since_the_brief.update(digests)
            self.has_brief |= event["via"] == "brief"
            self.spent += event.get("chars", 0) * this_task


def _within_budget(
    choice: Choice, settings: Settings, spent: int, via: str, most: int
) -> tuple[list[Record], str]:
    """Return the lessons that fit and their text, keeping room for files that are read later."""
    total = settings.task_chars
    option = framing.BY_COMMAND if via == "command" else framing.BY_FILE
    frame = len(framing.framed_with_more([], (), choice.omitted + len(choice.lessons), option))
    room = min(total - len(_SPENT) - spent, settings.hook_chars, most) - frame
    share = _AT_THE_PROMPT if via == "prompt" else 1 - _KEPT_FOR_THE_ESSENTIAL
    ordinary_room = min(room, int(total * share) - spent - frame)

    lessons: list[Record] = []
    texts: list[str] = []
    for lesson in choice.lessons:
        is_essential = lesson.digest in choice.essential
        left = (room if is_essential else ordinary_room) - _size(texts)
        if len(text := framing.line(lesson)) < left:
            lessons.append(lesson)
            texts.append(text)
    if len(choice.lessons) <= _FEW_ENOUGH_FOR_DETAILS:
        whole = [framing.with_detail(lesson) for lesson in lessons]
        texts = whole if _size(whole) <= min(ordinary_room, total // 4) else texts
    omitted = choice.omitted + sum(
        bool(each.file) for each in choice.lessons if each not in lessons
    )
    return lessons, framing.framed_with_more(texts, lessons, omitted, option)


def _size(texts: list[str]) -> int:
    return sum(len(text) + 1 for text in texts)

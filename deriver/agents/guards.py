"""Holding an edit or a command once, so that the agent first reads the lesson that guards it."""

from __future__ import annotations

from hardwon.deriver.episodes.served import digests_in, recalled_event
from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.recall import framing, query
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.store import anchors
from hardwon.deriver.store.quick import record_at
from hardwon.ledger.event_names import RECALLED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Runs
    from hardwon.ledger.system.settings import Settings

_EDIT_HELD = (
    "This edit was held once, and not made, because a reviewer marked a lesson on its file as a "
    "guard. The same edit will go through when it is tried again."
)
_COMMAND_HELD = (
    "This command was held once, and no part of it was run, because a reviewer marked a lesson on "
    "it as a guard. The same command will run when it is tried again."
)
_UNCHECKED = (
    "hardwon: guards were not checked before an edit or a command, so it may have a lesson that "
    "would have held it. See: hardwon knowledge recall --file PATH, or --command TEXT"
)


def check(hook: Hook) -> None:
    """Deny the call if it has a guard that has not held this reader yet. It needs no index."""
    if not _can_be_held(hook):
        return
    if hook.runs is not None:
        _check_command(hook, hook.runs)
    elif hook.files:
        _check_edit(hook)


def say_unchecked(hook: Hook) -> None:
    """Tell the agent that a call went through unchecked, now or as soon as it can hear."""
    if not _can_be_held(hook):
        return
    if hook.is_heard:
        hook.texts.append(_UNCHECKED)
    else:
        hook.memo("unchecked").set()


def catch_up(hook: Hook) -> None:
    """Say that an earlier call went through unchecked, if the agent could not hear it then."""
    if hook.is_heard and (unchecked := hook.memo("unchecked")):
        hook.texts.append(_UNCHECKED)
        unchecked.clear()


def _can_be_held(hook: Hook) -> bool:
    return hook.activity.action in ("edit", "shell")


def _check_edit(hook: Hook) -> None:
    def look_up(db: sqlite3.Connection) -> tuple[list[Record], bool]:
        is_complete = hook.finder.follow_renames(db, of_guards=True)
        flagger = Flagger(hook.workspace)
        ties = query.file_ties(hook.workspace, db, hook.files, flagger, anchors.GUARDS)
        numbers = sorted(set().union(*ties.values()))
        return [flagger.flagged(record_at(db, number)) for number in numbers], is_complete

    guards, is_complete = hook.finder.ask_of_guards(look_up)
    if guards:
        _hold(hook, guards, _EDIT_HELD, framing.BY_FILE)
    elif not is_complete:
        say_unchecked(hook)


def _check_command(hook: Hook, runs: Runs) -> None:
    def look_up(db: sqlite3.Connection) -> list[Record]:
        flagger = Flagger(hook.workspace)
        tied = anchors.tied_to_runs(db, runs, anchors.GUARDS)
        return [flagger.flagged(record_at(db, number)) for number in sorted(tied)]

    if guards := hook.finder.ask_of_guards(look_up):
        _hold(hook, guards, _COMMAND_HELD, framing.BY_COMMAND)
    if not runs.is_whole:
        say_unchecked(hook)


def _hold(hook: Hook, guards: Sequence[Record], opening: str, option: str) -> None:
    log = hook.session.log()
    with log.lock:
        held = {
            digest
            for event in log.newest_first(RECALLED)
            if event.get("via") == "guard" and event.get("reader", "") == hook.reader
            for digest in digests_in(event)
        }
        once: dict[str, Record] = {}  # another store may guard the same claim
        for guard in sorted(guards, key=lambda guard: guard.store != REPOSITORY):
            once.setdefault(guard.digest, guard)
        # Guards that do not fit in the reason count as told too: a call is held only once.
        if new := [guard for digest, guard in once.items() if digest not in held]:
            reason = _reason(new, hook.workspace.settings, opening, option)
            hook.tell(log, recalled_event(new, "guard", hook.reader), reason, deny=True)


def _reason(guards: Sequence[Record], settings: Settings, opening: str, option: str) -> str:
    """Word a denial. Guards come with their details, and are outside the task's budget."""
    width = settings.index_line_chars
    room = settings.hook_chars - len(framing.framed_with_more([opening], (), len(guards), option))
    whole = ["\n".join(framing.whole_lesson(guard, width)) for guard in guards]
    # One that can never fit would keep every lesson after it out.
    texts = [
        text if len(text) < room else framing.index_line(guard, width)
        for text, guard in zip(whole, guards, strict=True)
    ]
    count = framing.fitting([len(text) + 1 for text in texts], room) or 1
    lessons = framing.framed_with_more(texts[:count], guards, len(guards) - count, option)
    return f"{opening}\n{lessons}"

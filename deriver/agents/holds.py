"""The promise: no guarded call goes through that the model wrote before it could read the reason.

1. Each thing that `guards` finds in a call is held by itself, for each reader.
2. It is released once the model has spoken since its denial. A prompt or the end of a turn shows
   that. So does a quiet gap in which no call runs, since those of one reply follow at once.
   Where a transcript shows that a call is still of the denied one's reply, no gap releases it.
3. A call that cannot be checked is held in the same way, and one whose hold cannot be remembered
   is held until a person steps in.

The state is the times of a few memos, so no lock and no write to the ledger can stand in the way.
"""

from __future__ import annotations

import time
from contextlib import suppress
from zlib import crc32

from hardwon.deriver.agents.guards import Covered, Doubt, covered
from hardwon.deriver.episodes.served import recalled_event
from hardwon.deriver.model.light import altered
from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger
from hardwon.ledger.event_names import HELD, RELEASED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.deriver.agents.hook import Hook
    from hardwon.ledger.log import Line

    Holds = dict[str, Covered | Doubt]

QUIET_SECONDS = 2.0
_LONGEST_RUN_SECONDS = 60
_SIGNS_OF_SPEECH = ("prompt", "pause")
_HELD = {
    "edit": "This edit was held once, and not made.",
    "shell": "This command was held once, and no part of it was run.",
}
_GUARDED = "A reviewer marked a lesson on it as a guard."
_RETRY = (
    "If it is still right, send the same call again in a later reply, at least two seconds from "
    "now."
)
_NOT_REMEMBERED = (
    "hardwon cannot write in .git/hardwon, so it will hold this call every time. Ask the person to "
    "free space or mend the permissions there, to make the change, or to set HARDWON_DISABLE=1."
)


def keep_time(hook: Hook) -> None:
    """Note whether the model has spoken, while some denial may be unread."""
    if not (busy := hook.memo("busy").time()):
        return
    arrived, moment = hook.activity.arrived, hook.activity.moment
    with suppress(OSError):  # a denial will say so
        if moment in _SIGNS_OF_SPEECH:
            hook.memo("spoke").set_time(arrived)
        elif moment == "before_tool" and arrived - busy >= QUIET_SECONDS and not _is_running(hook):
            hook.memo("spoke").set_time(arrived - QUIET_SECONDS)


def _is_running(hook: Hook) -> bool:
    """Say whether a command that came with the last denial, or after it, has yet to end.

    A client reports no end for a command that it refuses, so none counts for more than a minute.
    """
    denied = hook.memo("denied").time()
    earliest = max(denied - QUIET_SECONDS, hook.activity.arrived - _LONGEST_RUN_SECONDS)
    return hook.memo("running-").latest_time() > earliest


def note_answer(hook: Hook) -> None:
    """Restart the quiet gap. A try that came too soon does not, or a quick model never passes."""
    activity = hook.activity
    if not hook.is_too_soon and (busy := hook.memo("busy")):
        busy.set_time(time.time())
    if activity.command and activity.call:
        running = hook.memo(f"running-{crc32(ascii(activity.call).encode())}")
        if activity.moment != "before_tool":
            running.clear()
        elif not hook.denial and vars(hook).get("guards"):
            running.set_time(activity.arrived)


def check(hook: Hook) -> None:
    """Deny the call if it does something guarded whose reason the model cannot have read."""
    if hook.activity.action in _HELD:
        _decide(hook, covered(hook))


def hold_unchecked(hook: Hook, *, late: bool) -> None:
    """Hold each call whose check was cut short, or the first if guards cannot be read at all."""
    activity = hook.activity
    if activity.action not in _HELD:
        return
    if late or "guards" in vars(hook):  # which they are once they have been read
        why = "that took too long" if late else "hardwon failed on this call. See: hardwon doctor"
        _decide(hook, [Doubt(ascii((activity.command, activity.paths)), why)])
    else:
        _decide(hook, [Doubt("unreadable", "they cannot be read. See: hardwon doctor")])


def _decide(hook: Hook, things: Iterable[Covered | Doubt]) -> None:
    holds: Holds = {}
    for thing in things:  # another store may guard the same claim, and ours comes first
        holds.setdefault(_name(hook, thing), thing)
    if not holds:
        return
    spoke = hook.memo("spoke").time()
    mark, same_reply = hook.activity.reply()

    def has_read(name: str) -> bool:
        is_same_reply = any(hook.memo(_hash(name, other)) for other in same_reply)
        return 0 < hook.memo(name).time() <= spoke and not is_same_reply

    if unread := {name: holds[name] for name in holds if not has_read(name)}:
        _deny(hook, unread, mark)
    elif new := {name: holds[name] for name in holds if not hook.memo(f"{name}-released")}:
        with suppress(OSError):  # only the count is lost
            for name in new:
                hook.memo(f"{name}-released").set()
            _log(hook, RELEASED, new)


def _deny(hook: Hook, holds: Holds, mark: str) -> None:
    told, reason = _reason(hook, holds)
    new = {name: holds[name] for name in told if not hook.memo(name)}
    hook.is_too_soon = not new
    try:
        marked = [_hash(name, mark) for name in new if mark]
        for name in ("busy", "denied", *new, *marked) if new else ("tried",):  # to test the disk
            hook.memo(name).set_time(time.time())
        ending = _RETRY
    except OSError:
        ending = _NOT_REMEMBERED
    hook.notice = _notice(next(iter(holds.values())))
    hook.denial = f"{_HELD[hook.activity.action]} {reason}\n{ending}"
    _log(hook, HELD, new)


def _reason(hook: Hook, holds: Holds) -> tuple[list[str], str]:
    """Return the holds whose lessons fit whole, and their text. The next try is told the rest."""
    told, doubts, lessons = [], [], []
    texts: dict[str, None] = {}
    for name, thing in holds.items():
        if isinstance(thing, Doubt):
            doubts.append(f"The guards were not checked, since {thing.why}.")
        elif (text := _whole(hook, thing)) not in texts:
            if texts and sum(map(len, [*texts, text])) > hook.client.longest_context:
                continue
            texts[text] = None
            lessons.append(thing.lesson)
        told.append(name)
    guarded = [_GUARDED, framing.framed(texts, lessons)] if texts else []
    return told, "\n".join([*guarded, *doubts])


def _whole(hook: Hook, thing: Covered) -> str:
    lesson = altered(Flagger(hook.workspace).flagged(thing.lesson), summary=None)
    lines = [framing.with_detail(lesson, room=len(lesson.detail))]
    if thing.line:
        lines.append(f"  the line: {framing.as_data(thing.line)}")
    if lesson.status == "contested":
        lines.append(f"  Reviewers disagree on its {' and '.join(lesson.contested)}.")
    return "\n".join(lines)


def _notice(thing: Covered | Doubt) -> str:
    if isinstance(thing, Doubt):
        return f"hardwon held a call that it could not check, since {thing.why}"
    about, digest = framing.as_data(thing.lesson.about), thing.lesson.digest[:8]
    return f"hardwon held a call, so that the agent reads the guard {digest} on {about}"


def _name(hook: Hook, thing: Covered | Doubt) -> str:
    """Hash a hold with its session, so that no command's arguments are stored."""
    lesson = thing.lesson.digest if isinstance(thing, Covered) else ""
    return _hash(hook.session.name, hook.reader, thing.key, lesson)


def _hash(*parts: str) -> str:
    from hashlib import sha256

    return sha256(ascii(parts).encode()).hexdigest()[:24]


def _log(hook: Hook, event: str, holds: Holds) -> None:
    """Log the holds that guards caused. The decision stands even if the ledger fails."""
    lessons = {name: each.lesson for name, each in holds.items() if isinstance(each, Covered)}
    lines: list[Line] = [
        {"event": event, "hold": name, "lesson": lesson.digest, "reader": hook.reader}
        for name, lesson in lessons.items()
    ]
    if lines and event == HELD:
        shown = {lesson.digest: lesson for lesson in lessons.values()}
        lines.append(recalled_event(list(shown.values()), "guard", hook.reader))
    if lines:
        hook.session.append(lines)

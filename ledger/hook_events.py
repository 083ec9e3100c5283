"""The events that hooks and `purge` write as plain lines. Only the library reads them as classes.

They stand apart from `events` because each class adds to the start-up time of every command.
"""

from attrs import frozen

from hardwon.ledger import event_names
from hardwon.ledger.events import Event


@frozen(kw_only=True)
class SessionResumed(Event):
    """An agent's session went on after its end, so the episode is open again."""

    name = event_names.RESUMED


@frozen(kw_only=True)
class LessonMatched(Event):
    """A prompt began a task. `scores` has the lessons that it matched, by digest."""

    name = event_names.MATCHED
    scores: dict[str, float]
    due: tuple[str, ...] = ()
    """Those that are served as soon as there is room."""


@frozen(kw_only=True)
class LessonUnloaded(Event):
    """The context of `reader` was compacted, so it may be served each lesson again."""

    name = event_names.UNLOADED
    reader: str = ""


@frozen(kw_only=True)
class GuardHeld(Event):
    """A guard held a call of `reader`. `hold` is a hash, and `lesson` is the guard's digest."""

    name = event_names.HELD
    hold: str
    lesson: str
    reader: str = ""


@frozen(kw_only=True)
class GuardReleased(Event):
    """A held call was sent again and went through. It has the same `hold` as its `GuardHeld`."""

    name = event_names.RELEASED
    hold: str
    lesson: str
    reader: str = ""


@frozen(kw_only=True)
class TurnSummarised(Event):
    """The person was told what hardwon had done since the last such event."""

    name = event_names.SUMMED_UP


@frozen(kw_only=True)
class CommandFailed(Event):
    """An agent's shell command failed. `command` is only its program and subcommand."""

    name = event_names.FAILED
    command: str = ""


@frozen(kw_only=True)
class CommandReminded(Event):
    """An agent was reminded to record what it had run into."""

    name = event_names.REMINDED


@frozen(kw_only=True)
class CommandWarned(Event):
    """`reader` was given the fix for the trap that `trigger` names."""

    name = event_names.WARNED
    trigger: str
    reader: str = ""


@frozen(kw_only=True)
class NotePurged(Event):
    """This stands where a purged event was."""

    name = event_names.PURGED


HOOK_EVENTS: tuple[type[Event], ...] = (
    SessionResumed,
    LessonMatched,
    LessonUnloaded,
    GuardHeld,
    GuardReleased,
    TurnSummarised,
    CommandFailed,
    CommandReminded,
    CommandWarned,
    NotePurged,
)

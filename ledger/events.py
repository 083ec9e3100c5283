"""The events of an episode. A ledger line is one of these plus `format` and `episode`."""

from typing import Any, ClassVar

from attrs import field, frozen

from hardwon.ledger import event_names
from hardwon.ledger.system.plain import sparse


@frozen(kw_only=True)
class Event:
    name: ClassVar[str]
    at: str = ""

    def to_line(self) -> dict[str, Any]:
        return {"event": self.name, **sparse(self)}


@frozen(kw_only=True)
class SessionStarted(Event):
    """`mode` is who ends it: `hand`, `run` (a process that holds it), `agent`, or `single`."""

    name = event_names.STARTED
    origin: str
    mode: str
    worktree: str
    worktree_id: str
    label: str = ""
    agent: str = ""
    session: str = ""


@frozen(kw_only=True)
class SessionEnded(Event):
    name = event_names.ENDED
    reason: str = ""


@frozen(kw_only=True)
class Note(Event):
    """What every event that can become a candidate has."""

    subject: str
    detail: str = ""
    evidence: tuple[str, ...] = ()
    severity: str = ""
    applies_to: tuple[str, ...] = ()
    key: str = ""
    origin: str = ""
    """Set only where it is not the episode's: an agent writing into a person's episode."""
    allowed: tuple[str, ...] = ()
    """The capture bar's classes that the writer overrode."""


@frozen(kw_only=True)
class ObservationRecorded(Note):
    name = event_names.OBSERVED
    kind: str
    statement: str
    proposed_check: str = ""


@frozen(kw_only=True)
class DecisionRecorded(Note):
    name = event_names.DECIDED
    statement: str
    because: str


@frozen(kw_only=True)
class QuestionResolved(Note):
    name = event_names.ANSWERED
    question: str
    answer: str


@frozen(kw_only=True)
class NoteImported(Note):
    """`recorded` is when the source wrote it, and `confidence` the source's own, if it has one."""

    name = event_names.IMPORTED
    kind: str
    class_: str
    statement: str
    source: dict[str, str] = field(factory=dict)
    recorded: str = ""
    tags: tuple[str, ...] = ()
    confidence: float | None = None


@frozen(kw_only=True)
class TrapRepeated(Note):
    """A script or target that does not exist was called in a second episode."""

    name = event_names.TRAPPED
    statement: str


@frozen(kw_only=True)
class CommandFlipped(Note):
    """A wrapped command has now failed and passed on one content. It is `called` by its label."""

    name = event_names.FLIPPED
    called: str


@frozen(kw_only=True)
class CommandRan(Event):
    """How a wrapped command ended. `command` and `content` are hashes."""

    name = event_names.RAN
    command: str
    content: str
    status: int


@frozen(kw_only=True)
class Served:
    id: str
    about: str
    key: str = ""


@frozen(kw_only=True)
class LessonRecalled(Event):
    """`via` says how the lessons were asked for, and `reader` to which subagent they went."""

    name = event_names.RECALLED
    lessons: tuple[Served, ...]
    via: str = ""
    reader: str = ""


@frozen(kw_only=True)
class RepositoryChecked(Event):
    """What git and the work tree said of the notes since the last such event."""

    name = event_names.CHECKED
    resolved: dict[str, str] = field(factory=dict)
    generated: tuple[str, ...] = ()


@frozen(kw_only=True)
class KnowledgeDerived(Event):
    name = event_names.DERIVED
    written: int
    unchanged: int
    paths: tuple[str, ...]
    worktree_id: str = ""


@frozen(kw_only=True)
class VerdictRecorded(Event):
    """A verdict's file as it was written. `branch` is a full ref, or a detached HEAD's commit."""

    name = event_names.JUDGED
    path: str
    text: str
    branch: str
    worktree_id: str


EVENTS: tuple[type[Event], ...] = (
    SessionStarted,
    SessionEnded,
    ObservationRecorded,
    DecisionRecorded,
    QuestionResolved,
    NoteImported,
    LessonRecalled,
    RepositoryChecked,
    KnowledgeDerived,
    TrapRepeated,
    CommandFlipped,
    CommandRan,
    VerdictRecorded,
)

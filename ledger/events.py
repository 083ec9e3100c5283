"""The events that the commands write. A ledger line is one of these, with its `format`."""

from typing import Any, ClassVar

from attrs import field, frozen

from hardwon.ledger import event_names


@frozen(kw_only=True)
class Event:
    """Something that happened. The ledger sets `at` and `episode`, which equality ignores."""

    name: ClassVar[str]
    at: str = field(default="", eq=False)
    episode: str = field(default="", eq=False)

    def to_line(self) -> dict[str, Any]:
        from hardwon.ledger.structure import sparse

        return {"event": self.name, **sparse(self)}


@frozen(kw_only=True)
class UnknownEvent(Event):
    """An event whose class the reader did not name, or that does not fit its class."""

    name: str  # type: ignore[misc]
    fields: dict[str, Any]


@frozen(kw_only=True)
class SessionStarted(Event):
    """An episode began. `mode` says what will end it: `hand`, `run`, `agent` or `single`."""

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
    replaces: str = ""


@frozen(kw_only=True)
class DecisionRecorded(Note):
    name = event_names.DECIDED
    statement: str
    because: str
    replaces: str = ""


@frozen(kw_only=True)
class QuestionResolved(Note):
    name = event_names.ANSWERED
    question: str
    answer: str


@frozen(kw_only=True)
class NoteImported(Note):
    """A note from another tool. `recorded` and `confidence` are what that tool said."""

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
    """A wrapped command failed and passed on the same content. `called` is its label."""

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
    """Lessons were served. `via` says how, and `reader` to which subagent."""

    name = event_names.RECALLED
    lessons: tuple[Served, ...]
    via: str = ""
    reader: str = ""
    chars: int = 0
    borrowed: tuple[str, ...] = ()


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

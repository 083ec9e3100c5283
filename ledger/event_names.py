"""The name of every event. They stand apart from `events`, which hooks cannot afford to import."""

STARTED = "session.started"
RESUMED = "session.resumed"
ENDED = "session.ended"

OBSERVED = "observation.recorded"
DECIDED = "decision.recorded"
ANSWERED = "question.resolved"
IMPORTED = "note.imported"
TRAPPED = "trap.repeated"
FLIPPED = "command.flipped"
PURGED = "note.purged"

RECALLED = "lesson.recalled"
MATCHED = "lesson.matched"
UNLOADED = "lesson.unloaded"
HELD = "guard.held"
RELEASED = "guard.released"
FAILED = "command.failed"
REMINDED = "command.reminded"
WARNED = "command.warned"
RAN = "command.ran"
SUMMED_UP = "turn.summarised"

CHECKED = "repository.checked"
DERIVED = "knowledge.derived"
JUDGED = "verdict.recorded"

ALL = tuple(value for name, value in vars().copy().items() if name.isupper())
BOUNDARIES = (STARTED, RESUMED, ENDED)

ENVELOPE = ("format", "event", "episode", "at")
"""The keys that every line has, whatever its event."""

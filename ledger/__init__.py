"""What happened: events in episodes, and the rules for what may be written.

The names in `__all__` are the public API. They are imported on first use, since every hook
imports this package and cannot wait for attrs.
"""

VERSION = "0.3.0"

FORMAT = 1
"""The version of ledger lines and records that this release writes, and the newest it reads."""

STORE = ".hardwon"
"""The tracked folder, at the root of the work tree."""

_EXPORTS = {
    "events": (
        "CommandFlipped CommandRan DecisionRecorded Event KnowledgeDerived LessonRecalled "
        "Note NoteImported ObservationRecorded QuestionResolved RepositoryChecked Served "
        "SessionEnded SessionStarted TrapRepeated UnknownEvent VerdictRecorded"
    ),
    "hook_events": (
        "CommandFailed CommandReminded CommandWarned GuardHeld GuardReleased LessonMatched "
        "LessonUnloaded NotePurged SessionResumed TurnSummarised"
    ),
    "library": "Episode Ledger",
    "system.errors": "HardwonError InputError RefusedError StorageError",
}
__all__ = sorted(["FORMAT", "STORE", "VERSION", *" ".join(_EXPORTS.values()).split()])


def __getattr__(name: str) -> object:
    for module, names in _EXPORTS.items():
        if name in names.split():
            from importlib import import_module

            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""How the library speaks without printing: errors that say what to do next, and warnings."""

from __future__ import annotations

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import TypeVar

    Item = TypeVar("Item")


class HardwonError(Exception):
    """Something failed, is damaged or is in the wrong state."""

    exit_code = 1
    name = "failed"

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message

    def within(self, context: str) -> HardwonError:
        """Put `context`, such as the line at fault, before the message, and return this error."""
        self.message = f"{context}: {self.message}"
        return self


class InputError(HardwonError):
    """The input is malformed, or past a limit."""

    exit_code = 2
    name = "usage"


class StorageError(HardwonError):
    """The file system refused a read or a write."""

    name = "storage"

    @classmethod
    def caused_by(cls, error: OSError) -> StorageError:
        place = f": {error.filename}" if error.filename else ""
        return cls(
            f"{error.strerror or error}{place}",
            "check the path, its permissions and the free space, then run the command again",
        )


class InDoubtError(StorageError):
    """A write failed, and so did taking it back: it may or may not stand."""

    @classmethod
    def caused_by(cls, error: OSError) -> StorageError:
        cause = StorageError.caused_by(error)
        return cls(f"perhaps recorded, as a failed write could not be undone: {cause}", cause.hint)

    def within(self, context: str) -> HardwonError:
        return self  # "NOT recorded" could be untrue


class DailyLimitError(HardwonError):
    """An agent has recorded as much as it may today."""

    exit_code = 10
    name = "daily-limit"


class RefusedError(HardwonError):
    """The capture bar refused the text. `name` is the class that did."""

    def __init__(self, name: str, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.name = name
        self.exit_code = BAR_CLASSES[name]

    def __reduce__(self) -> tuple[type[RefusedError], tuple[str, str, str]]:
        return RefusedError, (self.name, self.message, self.hint)


BAR_CLASSES = {"credential": 3, "personal": 4, "chatter": 5, "duplicate": 6, "derivable": 7}
"""The capture bar's classes, highest harm first, with their exit codes."""


class Reporter:
    """Receives warnings and progress. Subclass it to show them; this one logs to `hardwon`."""

    def warn(self, message: str) -> None:
        """Report something that the user should know, and that did not stop the work."""
        import logging

        logging.getLogger("hardwon").warning(message)

    def track(self, items: Collection[Item], label: str) -> Iterable[Item]:
        """Yield `items`, on which the library is about to do work that may be long."""
        return items

"""How the library speaks without printing."""

from __future__ import annotations

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import TypeVar

    Item = TypeVar("Item")


class Reporter:
    """Receives warnings and progress. Subclass it to show them; this one logs to `hardwon`."""

    def warn(self, message: str) -> None:
        """Report something that the user should know, and that did not stop the work."""
        import logging

        logging.getLogger("hardwon").warning(message)

    def track(self, items: Collection[Item], label: str) -> Iterable[Item]:
        """Yield `items`, on which the library is about to do work that may be long."""
        return items

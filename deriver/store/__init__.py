"""The record files, and the disposable SQLite index of them. All SQL is in this package."""

OWN_NOTES = "own notes"
"""The source of this clone's unreviewed notes. No store's name can have a space."""


class NotReadyError(Exception):
    """A quick question would have had to wait for a long build. Only `ask_quickly` sees it."""


def require_quick(work: int, most: int | None) -> None:
    """Refuse to read more files, lessons or episodes than a quick question waits for."""
    if most and work > most:
        raise NotReadyError

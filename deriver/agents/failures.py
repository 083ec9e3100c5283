"""The log of hooks' own failures. A hook must stay silent, so `doctor` speaks for it."""

from __future__ import annotations

import os

from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.system.repository import Repository

_LARGEST = 64 * 1024


def log_path(repository: Repository) -> str:
    return os.path.join(repository.shared_state, "hook-failures.log")


def cause_of(error: BaseException) -> str:
    """Name an error, leaving out any message that could quote a prompt or a command's output."""
    if isinstance(error, HardwonError):
        return " ".join(error.message.split())
    return (isinstance(error, OSError) and error.strerror) or type(error).__name__


def log_failure(repository: Repository, message: str) -> None:
    path = log_path(repository)
    os.makedirs(repository.shared_state, exist_ok=True)
    full = os.path.exists(path) and os.path.getsize(path) > _LARGEST
    with open(path, "w" if full else "a", encoding="utf-8", errors="replace") as file:
        file.write(f"{clock.stamp()} {' '.join(message.split())[:500]}\n")


def logged_failures(repository: Repository) -> list[str]:
    """Return the log's lines, oldest first. Each starts with its time."""
    return files.text_of(log_path(repository)).splitlines()

"""Locks that the operating system frees when their holder dies."""

from __future__ import annotations

import os
import sys
import time

from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _take(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Lock:
    """An exclusive lock on a file. Acquiring it waits up to `patience` seconds."""

    def __init__(self, path: str, patience: float = 0) -> None:
        self.path = path
        self._patience = patience
        self._descriptor: int | None = None

    def try_acquire(self) -> bool:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666)
        taken = False
        try:
            taken = _take(descriptor)
        finally:
            if taken:
                self._descriptor = descriptor
            else:
                os.close(descriptor)
        return taken

    def release(self) -> None:
        if self._descriptor is not None:
            descriptor, self._descriptor = self._descriptor, None
            files.close(descriptor)

    def acquire(self) -> None:
        deadline = time.monotonic() + self._patience
        while not self.try_acquire():
            if time.monotonic() > deadline:
                raise HardwonError(
                    f"another process has held {self.path} for {self._patience:g} seconds",
                    "let the other hardwon command finish, or end it; then run this one again",
                )
            time.sleep(0.005)

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


def is_held(path: str) -> bool:
    """Return whether a living process holds the lock on `path`."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return False
    try:
        return not _take(descriptor)
    finally:
        os.close(descriptor)

"""Reading files that may be hostile, and writing files so that they survive a crash."""

from __future__ import annotations

import os
import stat
import sys
import time
from contextlib import suppress
from itertools import islice

from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

BINARY = getattr(os, "O_BINARY", 0)
UNFINISHED = ".hardwon-tmp"
"""Ends the name of a file that is still being written."""
_BATCH = 128  # files open at once; macOS allows 256
_TRIES, _PAUSE = 50, 0.01  # for a file that Windows says is in use
_THREADS, _WORTH_THREADS = 8, 32

_LARGEST_SOURCE = 16 * 1024 * 1024


def read_plain_file(path: str, limit: int) -> bytes:
    """Return the bytes of a regular file.

    Raises ValueError for a link, a device or too large a file.
    """
    status = os.lstat(path)
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is a symbolic link, or otherwise not a regular file")
    if status.st_size > limit:
        raise ValueError(f"it is larger than the limit of {limit:,} bytes")
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def bytes_of(path: str, limit: int = _LARGEST_SOURCE) -> bytes:
    """Return the bytes of a regular file, or none if it is absent, unreadable or too large."""
    try:
        return read_plain_file(path, limit)
    except (OSError, ValueError):
        return b""


def text_of(path: str) -> str:
    """Return a source file's text with Unix line ends, or "" if it is no plain text file."""
    data = bytes_of(path)
    text = "" if b"\0" in data else data.decode(errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def inside(root: str, relative: str) -> str:
    """Join `relative` to `root`, refusing links, which in a clone can lead anywhere."""
    path = root
    for part in relative.split("/"):
        path = os.path.join(path, part)
        if os.path.islink(path):
            raise HardwonError(
                f"{os.path.relpath(path, root)} is a symbolic link, which hardwon does not follow",
                "replace the link with a real file or folder",
            )
    return path


def names_in(folder: str) -> list[str]:
    """Return the names in a folder, or none if there is no such folder."""
    return os.listdir(folder) if os.path.isdir(folder) else []


def write_all(descriptor: int, data: bytes) -> None:
    """Write `data` whole. After a short write the next one raises, and so names the cause."""
    rest = memoryview(data)
    while rest:
        count = os.write(descriptor, rest)
        if not count:
            raise OSError("the file system took none of the bytes")
        rest = rest[count:]


def close(descriptor: int) -> None:
    """Close a file that is synced or only locked. A failure loses nothing, so it is ignored."""
    with suppress(OSError):
        os.close(descriptor)


def sync_folder(path: str) -> None:
    """Make the names in a folder durable. Windows has no call for this."""
    if os.name == "nt":
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(path: str) -> None:
    """Create a folder and its parents, durably."""
    if os.path.isdir(path):
        return
    parent = os.path.dirname(path)
    make_folder(parent)
    os.makedirs(path, exist_ok=True)
    sync_folder(parent)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        _once_closed(os.unlink, path)


def publish(files: Iterable[tuple[str, bytes]]) -> None:
    """Write each (path, bytes) so that it is there whole or not at all."""
    folders: set[str] = set()
    remaining = iter(files)
    while batch := dict(islice(remaining, _BATCH)):
        for folder in set(map(os.path.dirname, batch)) - folders:
            make_folder(folder)
            folders.add(folder)
        _write_and_rename(batch)
    for folder in folders:
        sync_folder(folder)


def _write_and_rename(batch: dict[str, bytes]) -> None:
    # The temporary name is fixed, so that running a killed command again clears what it left.
    temporaries = {
        path: os.path.join(os.path.dirname(path), f".{os.path.basename(path)}{UNFINISHED}")
        for path in batch
    }
    try:
        _write_durably({temporaries[path]: data for path, data in batch.items()})
        for path, temporary in temporaries.items():
            # On Windows the mode is only "read-only", which would keep the temporary for good.
            if sys.platform != "win32" and os.path.exists(path):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            _once_closed(os.replace, temporary, path)
    except BaseException:
        for temporary in temporaries.values():
            remove(temporary)
        raise


def _once_closed(change: Callable[..., None], *paths: str) -> None:
    """Retry a change for a moment on Windows, which refuses it while a reader has the file open."""
    for _ in range(_TRIES if sys.platform == "win32" else 0):
        try:
            return change(*paths)
        except PermissionError:
            time.sleep(_PAUSE)
    return change(*paths)


def _write_durably(batch: dict[str, bytes]) -> None:
    """Write all the files and then sync them, so that they share the wait for the disk."""
    descriptors = []
    try:
        for path, data in batch.items():
            remove(path)
            descriptors.append(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, 0o666))
            write_all(descriptors[-1], data)
        if len(descriptors) < _WORTH_THREADS:
            for descriptor in descriptors:
                os.fsync(descriptor)
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(_THREADS) as threads:
                list(threads.map(os.fsync, descriptors))
    finally:
        for descriptor in descriptors:
            close(descriptor)

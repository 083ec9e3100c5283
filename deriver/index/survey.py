"""Telling cheaply whether the record files have changed."""

from __future__ import annotations

import os

from hardwon.deriver.index.stamps import is_record_name, signature
from hardwon.deriver.records import CANDIDATES, VERDICTS
from hardwon.ledger.files import UNFINISHED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hardwon.ledger.repository import Repository

FOLDERS = (CANDIDATES, VERDICTS)
_MODULUS = 2**61


def folder_times(repository: Repository) -> str:
    """Changes when a file is added, removed or replaced, which is all that git does to one."""
    times = []
    for folder in FOLDERS:
        try:
            status = os.stat(repository.path(folder))
            times.append(f"{status.st_ino}:{status.st_mtime_ns}:{status.st_ctime_ns}")
        except (FileNotFoundError, NotADirectoryError):
            times.append("")
    return " ".join(times)


def signatures(repository: Repository) -> Iterator[tuple[str, int]]:
    """Every record file's path, with a number that changes when the file does."""
    for folder in FOLDERS:
        full_path = repository.path(folder)
        if not os.path.isdir(full_path):
            continue
        # Through a descriptor, each stat is spared the walk from the root.
        opened = os.open(full_path, os.O_RDONLY) if os.scandir in os.supports_fd else None
        try:
            with os.scandir(full_path if opened is None else opened) as entries:
                yield from _signed(folder, entries)
        finally:
            if opened is not None:
                os.close(opened)


def _signed(folder: str, entries: Iterable[os.DirEntry[str]]) -> Iterator[tuple[str, int]]:
    for entry in entries:
        if is_record_name(name := entry.name):
            try:
                yield f"{folder}/{name}", signature(entry.stat(follow_symlinks=False))
            except FileNotFoundError:
                continue


def checksum(numbers: Iterable[int]) -> int:
    """One number for many signatures, in any order, so that none need be held in memory."""
    return sum(numbers) % _MODULUS


def strays(repository: Repository) -> list[str]:
    """The files among the records whose names keep them from being read. Hidden ones aside."""
    return sorted(
        f"{folder}/{name}"
        for folder, name in _entries(repository)
        if name[0] != "." and not is_record_name(name)
    )


def unfinished(repository: Repository, among: Iterable[str] = FOLDERS) -> list[str]:
    """The temporary files that killed commands left among the records."""
    names = _entries(repository, among)
    return sorted(f"{folder}/{name}" for folder, name in names if name.endswith(UNFINISHED))


def _entries(repository: Repository, among: Iterable[str] = FOLDERS) -> Iterator[tuple[str, str]]:
    folders = [folder for folder in among if os.path.isdir(repository.path(folder))]
    return ((folder, name) for folder in folders for name in os.listdir(repository.path(folder)))

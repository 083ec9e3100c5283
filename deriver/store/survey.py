"""Which record files the work tree has or leaves out, and whether they have changed."""

from __future__ import annotations

import os

from hardwon.deriver.model.documents import CANDIDATES, VERDICTS
from hardwon.ledger import STORE
from hardwon.ledger.system.files import UNFINISHED, names_in
from hardwon.ledger.system.user_setup import Guest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.system.repository import Repository

FOLDERS = (CANDIDATES, VERDICTS)
SPARSE = "this sparse checkout leaves records out"
SPARSE_REMEDY = "run: git sparse-checkout add .hardwon"
_MODULUS = 2**61


def folder_times(repository: Repository) -> str:
    """Return a stamp that changes when a file is added, removed or replaced, as git does it."""
    times = []
    for folder in FOLDERS:
        try:
            status = os.stat(repository.path(folder))
            times.append(f"{status.st_ino}:{status.st_mtime_ns}:{status.st_ctime_ns}")
        except (FileNotFoundError, NotADirectoryError):
            times.append("")
    return " ".join(times)


def record_paths(repository: Repository, folders: Iterable[str] = FOLDERS) -> Iterator[str]:
    return (f"{folder}/{name}" for folder, name in _names(repository, folders) if _is_record(name))


def signatures(repository: Repository) -> Iterator[tuple[str | None, int]]:
    """Yield each file's path, or None if it is no record, and a number that changes with it."""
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


def _signed(folder: str, entries: Iterable[os.DirEntry[str]]) -> Iterator[tuple[str | None, int]]:
    for entry in entries:
        path = f"{folder}/{entry.name}" if _is_record(entry.name) else None
        try:
            yield path, signature(entry.stat(follow_symlinks=False))
        except FileNotFoundError:
            continue


def signature(status: os.stat_result) -> int:
    # The hash of numbers is the same in every process. A new name shows in the folder's times.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def signature_at(path: str) -> int | None:
    try:
        return signature(os.lstat(path))
    except (FileNotFoundError, NotADirectoryError):
        return None


def checksum(numbers: Iterable[int]) -> int:
    """Sum up signatures that come in any order, so that none need be held in memory."""
    return sum(numbers) % _MODULUS


def strays(repository: Repository) -> list[str]:
    """List the visible files among the records whose names keep them from being read."""
    return sorted(
        f"{folder}/{name}"
        for folder, name in _names(repository)
        if name[0] != "." and not _is_record(name)
    )


def unfinished(repository: Repository) -> list[str]:
    """List the temporary files that killed commands left among the records."""
    names = _names(repository)
    return sorted(f"{folder}/{name}" for folder, name in names if name.endswith(UNFINISHED))


def is_record_path(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return folder in FOLDERS and _is_record(name)


def sparse_warnings(repository: Repository) -> list[str]:
    """Warn of a sparse checkout without the records, which looks like a store that has none."""
    return [f"{SPARSE}; {SPARSE_REMEDY}"] if are_records_left_out(repository) else []


def are_records_left_out(repository: Repository) -> bool:
    return not isinstance(repository, Guest) and bool(_left_out(repository, STORE))


def existence_test(workspace: Workspace) -> Callable[[str], bool]:
    """Return a test for a path. Except in a hook, one that a sparse checkout omits exists too."""
    repository = workspace.repository
    left_out = set() if workspace.hurried else _left_out(repository, ".")
    parents = left_out
    while parents := {path.rpartition("/")[0] for path in parents} - {""}:
        left_out |= parents
    return lambda path: path in left_out or repository.exists(path)


def _left_out(repository: Repository, folder: str) -> set[str]:
    if not os.path.exists(os.path.join(repository.git_dir, "info", "sparse-checkout")):
        return set()
    return repository.git.outside_sparse_set(folder)


def _names(repository: Repository, folders: Iterable[str] = FOLDERS) -> Iterator[tuple[str, str]]:
    return ((folder, name) for folder in folders for name in names_in(repository.path(folder)))


def _is_record(name: str) -> bool:
    return name.endswith(".md") and name[0] != "." and name.isprintable()

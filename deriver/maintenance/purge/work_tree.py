"""The files of the work tree that a purge reads."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from hardwon.ledger.system import files
from hardwon.ledger.system.git import Git

_MOST_FILES = 5_000  # in an ignored folder; more, and it is likely to hold dependencies
_LARGEST = 200_000_000


def read_all(root: str, also: Iterable[str], gaps: list[str]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and bytes, ignored ones included. What is left out is noted in `gaps`."""
    git = Git(root)
    names = set(also)
    for name in sorted({*git.unignored(), *git.ignored()}):
        is_folder = os.path.isdir(path := os.path.join(root, name)) and _is_direct(path)
        names.update(_in_folder(root, name.rstrip("/"), gaps) if is_folder else [name])
    for name in sorted(names):
        try:
            if os.path.isfile(path := os.path.join(root, name)) and _is_direct(path):
                yield name, files.read_plain_file(path, _LARGEST)
        except PermissionError:
            gaps.append(f"{name}: it may not be read")
        except ValueError as error:
            gaps.append(f"{name}: {error}")


def _is_direct(path: str) -> bool:
    """A link can lead out of the work tree, and what it leads to inside is read anyway."""
    # Windows gives the disk's letter case, which need not be git's.
    return os.path.normcase(os.path.realpath(path)) == os.path.normcase(os.path.normpath(path))


def _in_folder(root: str, folder: str, gaps: list[str]) -> list[str]:
    names = list(islice(_walk(root, folder, gaps), _MOST_FILES + 1))
    if len(names) <= _MOST_FILES:
        return names
    gaps.append(f"the folders in {folder}/: it has over {_MOST_FILES:,} files")
    return [f"{folder}/{name}" for name in files.names_in(os.path.join(root, folder))]


def _walk(root: str, folder: str, gaps: list[str]) -> Iterator[str]:
    def name_of(path: str) -> str:
        return os.path.relpath(path, root).replace(os.sep, "/")

    def note(error: OSError) -> None:
        gaps.append(f"{name_of(error.filename)}/: {error.strerror}")

    for parent, folders, names in os.walk(os.path.join(root, folder), onerror=note):
        folders[:] = (name for name in folders if name != ".git")
        yield from (name_of(os.path.join(parent, name)) for name in names)

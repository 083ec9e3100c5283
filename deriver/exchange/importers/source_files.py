"""Finding and reading the files of a source that is one file or a folder of them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from attrs import evolve

from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.files import read_plain_file

_NEVER_ENTERED = {".git", ".hardwon", ".venv", "node_modules"}
_Reader = Callable[[Path, str], Iterable[Entry | Unreadable]]


def read_text(path: Path, limit: int) -> str:
    """Return a file's text, with Unix line ends."""
    try:
        text = read_plain_file(str(path), limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        if error.reason == "unexpected end of data":
            raise InputError(f"the file is cut short in line {line}", "save it again") from None
        raise InputError(f"line {line} is not UTF-8", "save the file as UTF-8") from None
    except ValueError as error:
        raise InputError(str(error), "name a plain file, and split one that is too large") from None
    except OSError as error:
        raise InputError(str(error.strerror), "check the path and its permissions") from None
    if "\0" in text:
        raise InputError("it holds NUL bytes, so it is not UTF-8 text", "save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_each(
    path: Path, suffixes: Sequence[str], read_file: _Reader
) -> Iterator[Entry | Unreadable]:
    """Call `read_file` on a file, or on each in a folder. There, a bad file stops no other."""
    if path.is_symlink() or not path.is_dir():
        try:
            yield from read_file(path, path.name)
        except InputError as error:
            raise error.within(path.name) from None
        return
    closed: list[OSError] = []
    files = list(_walk(path, suffixes, closed.append))
    if not files and not closed:
        raise InputError(
            f"there is no {suffixes[0]} file in {path}", "name the file, or the folder it is in"
        )
    for failure in closed:
        yield Unreadable(str(failure.filename), str(failure.strerror))
    yield from read_files(path, files, read_file)


def read_files(
    folder: Path, files: Iterable[Path], read_file: _Reader
) -> Iterator[Entry | Unreadable]:
    """Read some of a folder's files, and note on each entry which one it came from."""
    for file in files:
        name = file.relative_to(folder).as_posix()
        try:
            for found in read_file(file, name):
                yield evolve(found, file=name) if isinstance(found, Entry) else found
        except InputError as error:
            yield Unreadable(name, error.message)


def _walk(
    root: Path, suffixes: Sequence[str], on_error: Callable[[OSError], None]
) -> Iterator[Path]:
    for folder, folders, names in os.walk(root, onerror=on_error):
        folders[:] = sorted(set(folders) - _NEVER_ENTERED)
        for name in sorted(names):
            # macOS leaves a binary `._NAME` beside each file in an archive.
            if name.lower().endswith(tuple(suffixes)) and not name.startswith("._"):
                yield Path(folder, name)

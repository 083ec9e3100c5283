"""Reading one record file of a work tree."""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

from attrs import frozen

from hardwon.deriver.model.documents import USAGE
from hardwon.deriver.model.documents.parse import (
    LARGEST_SEARCHED,
    NewerFormatError,
    UsageFile,
    parse,
    parse_usage,
    stand_in,
)
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.files import names_in, read_plain_file

Parsed = TypeVar("Parsed")


@frozen
class Unreadable:
    message: str
    remedy: str
    error: OSError | None = None
    """It is set if the disk failed, in which case the file may be readable next time."""


def read(workspace: Workspace, path: str) -> Document | Unreadable:
    return _read(workspace, path, parse)


def read_or_fail(workspace: Workspace, path: str) -> Document | Unreadable:
    """Read a record file, and raise if the disk fails, so that this is not taken for damage."""
    found = read(workspace, path)
    if isinstance(found, Unreadable) and found.error:
        raise found.error
    return found


def stand_in_for(workspace: Workspace, path: str) -> Document:
    """Make a stand-in for a damaged verdict, which names the claims found in its bytes."""
    try:
        data = read_plain_file(os.path.join(workspace.repository.root, path), LARGEST_SEARCHED)
    except (OSError, ValueError):
        data = b""
    return stand_in(path, data)


def usage_files(workspace: Workspace) -> Iterator[tuple[str, UsageFile | Unreadable]]:
    for name in sorted(names_in(workspace.repository.path(USAGE))):
        if name.endswith(".md") and not name.startswith("."):
            yield f"{USAGE}/{name}", _read(workspace, f"{USAGE}/{name}", parse_usage)


def _read(
    workspace: Workspace, path: str, parser: Callable[[str, bytes], Parsed]
) -> Parsed | Unreadable:
    try:
        full_path = os.path.join(workspace.repository.root, path)
        return parser(path, read_plain_file(full_path, workspace.settings.record_bytes))
    except NewerFormatError as error:
        return Unreadable(str(error), "upgrade hardwon to read it")
    except ValueError as error:
        return Unreadable(str(error), "restore the file from git, or delete it")
    except OSError as error:
        return Unreadable(error.strerror or str(error), "make the file readable", error)

"""Reading record files, from the work tree or straight from a commit."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

from attrs import frozen

from hardwon.deriver.model.documents import USAGE, VERDICTS
from hardwon.deriver.model.documents.parse import (
    LARGEST_SEARCHED,
    NewerFormatError,
    UsageFile,
    parse,
    parse_usage,
    stand_in,
)
from hardwon.deriver.model.fold import fold
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.model.fold.trust import Thresholds
from hardwon.deriver.model.record import Record
from hardwon.deriver.store import survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import Reporter
from hardwon.ledger.system.files import bytes_of, names_in, read_plain_file
from hardwon.ledger.system.settings import Settings
from hardwon.ledger.system.text import plural

if TYPE_CHECKING:
    from hardwon.ledger.system.git import Git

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
    return stand_in(path, bytes_of(os.path.join(workspace.repository.root, path), LARGEST_SEARCHED))


def usage_files(
    workspace: Workspace, since: str = ""
) -> Iterator[tuple[str, UsageFile | Unreadable]]:
    for name in sorted(names_in(workspace.repository.path(USAGE))):
        if name >= since and name.endswith(".md") and not name.startswith("."):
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


def records_at(
    git: Git, commit: str, settings: Settings, reporter: Reporter | None = None
) -> list[Record]:
    """Fold the records that a commit holds, with no checkout. The commit "" holds none."""
    documents = _documents_at(git, commit, settings, reporter or Reporter()) if commit else ()
    return fold(documents, Thresholds(settings.sighting_seconds, settings.agent_ceiling)).records


def files_at(git: Git, commit: str) -> list[tuple[str, str, int]]:
    """List the path, blob and size of each record file in a commit."""
    return [row for row in git.files_at(commit, *survey.FOLDERS) if survey.is_record_path(row[0])]


def _documents_at(
    git: Git, commit: str, settings: Settings, reporter: Reporter
) -> Iterator[Document]:
    """Parse a commit's record files. As in a work tree, a damaged or huge one is withheld."""
    files = files_at(git, commit)
    withheld = [path for path, _, size in files if size > settings.record_bytes]
    blobs = {
        path: blob
        for path, blob, size in files
        if size <= settings.record_bytes or (path.startswith(VERDICTS) and size <= LARGEST_SEARCHED)
    }
    for path, data in zip(blobs, git.contents(list(blobs.values())), strict=True):
        if len(data) <= settings.record_bytes:
            try:
                yield parse(path, data)
                continue
            except ValueError:
                withheld.append(path)
        if path.startswith(VERDICTS):
            yield stand_in(path, data)
    if withheld:
        reporter.warn(
            f"commit {commit[:8]} has {plural(len(withheld), 'record file')} that cannot be read, "
            f"such as {withheld[0]}; `hardwon knowledge check` in its repository says why"
        )

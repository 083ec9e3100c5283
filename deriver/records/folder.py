"""The record files of a work tree."""

import os
from collections.abc import Iterator

from attrs import frozen

from hardwon.deriver.records.candidate import CANDIDATES
from hardwon.deriver.records.parse import Document, NewerFormatError, parse
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.files import read_plain_file


@frozen
class Problem:
    path: str
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}; {self.remedy}"


def read(workspace: Workspace, path: str) -> Document | Problem:
    try:
        full_path = os.path.join(workspace.repository.root, path)
        return parse(path, read_plain_file(full_path, workspace.settings.record_bytes))
    except NewerFormatError as error:
        return Problem(path, str(error), "upgrade hardwon to read it")
    except (ValueError, OSError) as error:
        return Problem(path, str(error), "restore the file from git, or delete it")


def read_all(workspace: Workspace) -> Iterator[Document]:
    """Every healthy record. The others are reported."""
    folder = workspace.repository.path(CANDIDATES)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    for name in workspace.reporter.track(names, "Reading records"):
        if name.endswith(".md") and not name.startswith("."):
            found = read(workspace, f"{CANDIDATES}/{name}")
            if isinstance(found, Problem):
                workspace.reporter.warn(str(found))
            else:
                yield found

"""Reading one record file of a work tree."""

import os

from attrs import frozen

from hardwon.deriver.fold.claims import Document
from hardwon.deriver.records.parse import NewerFormatError, parse
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.files import read_plain_file


@frozen
class Unreadable:
    message: str
    remedy: str


def read(workspace: Workspace, path: str) -> Document | Unreadable:
    try:
        full_path = os.path.join(workspace.repository.root, path)
        return parse(path, read_plain_file(full_path, workspace.settings.record_bytes))
    except NewerFormatError as error:
        return Unreadable(str(error), "upgrade hardwon to read it")
    except ValueError as error:
        return Unreadable(str(error), "restore the file from git, or delete it")
    except OSError as error:
        return Unreadable(error.strerror or str(error), "make the file readable")

"""Reading the records that a commit holds, straight from git. Nothing is checked out."""

from collections.abc import Iterator

from hardwon.deriver.model.documents.parse import parse
from hardwon.deriver.model.fold import fold
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.model.fold.trust import Thresholds
from hardwon.deriver.model.record import Record
from hardwon.deriver.store import survey
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.settings import Settings


def documents_at(git: Git, commit: str, settings: Settings) -> Iterator[Document]:
    """A damaged file, a link and one that is too large are withheld, as in a work tree."""
    files = [
        (path, blob)
        for path, blob, size in git.files_at(commit, *survey.FOLDERS)
        if survey.is_record_path(path) and size <= settings.record_bytes
    ]
    for (path, _), data in zip(files, git.contents([blob for _, blob in files]), strict=True):
        try:
            yield parse(path, data)
        except ValueError:
            continue


def records_at(git: Git, commit: str, settings: Settings) -> list[Record]:
    """None before the first commit, whose name is empty."""
    thresholds = Thresholds(settings.sighting_seconds, settings.agent_ceiling)
    return fold(documents_at(git, commit, settings) if commit else (), thresholds).records

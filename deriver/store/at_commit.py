"""Reading the records that a commit holds, straight from git. Nothing is checked out."""

from collections.abc import Iterator

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.parse import LARGEST_SEARCHED, parse, stand_in
from hardwon.deriver.model.fold import fold
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.model.fold.trust import Thresholds
from hardwon.deriver.model.record import Record
from hardwon.deriver.store import survey
from hardwon.ledger.system.errors import Reporter
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.settings import Settings
from hardwon.ledger.system.text import plural


def records_at(
    git: Git, commit: str, settings: Settings, reporter: Reporter | None = None
) -> list[Record]:
    """None before the first commit, whose name is empty."""
    documents = _documents(git, commit, settings, reporter or Reporter()) if commit else ()
    return fold(documents, Thresholds(settings.sighting_seconds, settings.agent_ceiling)).records


def record_files(git: Git, commit: str) -> list[tuple[str, str, int]]:
    """The path, blob and size of each."""
    return [row for row in git.files_at(commit, *survey.FOLDERS) if survey.is_record_path(row[0])]


def _documents(git: Git, commit: str, settings: Settings, reporter: Reporter) -> Iterator[Document]:
    """A damaged file, a link and one that is too large are withheld, as in a work tree."""
    files = record_files(git, commit)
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

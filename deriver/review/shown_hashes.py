"""What a verdict that is about to be written covers."""

from collections.abc import Sequence

from hardwon.deriver.model.documents.hashes import Covers, hashes_of, name_of
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.record import REVIEWED, Record, Step
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.errors import HardwonError


def as_shown(
    workspace: Workspace, record: Record, steps: Sequence[Step], paths: Sequence[str]
) -> Covers:
    """A waiting record shows all of its files, at `paths`; a lesson, nothing that is new."""
    from hardwon.deriver.store.record_files import Unreadable, read_or_fail

    in_its_claim = record.status == "sighting" and digest_of(str(record.counts_toward))
    is_reviewed = record.status in REVIEWED or in_its_claim == record.digest
    if is_reviewed and any(step.set.get("status") == "lesson" for step in steps):
        return nothing_new(record)
    covers = {}
    for path in paths:
        part = read_or_fail(workspace, path)
        if isinstance(part, Unreadable | Verdict):
            raise HardwonError(f"{path} changed while it was being reviewed", "run this again")
        covers[name_of(part)] = hashes_of(part)
    return covers


def nothing_new(record: Record) -> Covers:
    """Not empty, which would mark a verdict of an earlier release, and cover the whole record."""
    return {record.id: {}}

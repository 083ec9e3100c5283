"""What a verdict that is about to be written covers."""

from collections.abc import Iterable, Sequence

from hardwon.deriver.record import REVIEWED, Addition, Record, Step
from hardwon.deriver.records.covering import Covers, hashes_of, name_of
from hardwon.deriver.records.verdict import Verdict
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.errors import HardwonError
from hardwon.ledger.identity import digest_of


def as_shown(
    workspace: Workspace, record: Record, steps: Sequence[Step], paths: Sequence[str]
) -> Covers:
    """A waiting record shows all of its files, at `paths`; a lesson, nothing that is new."""
    from hardwon.deriver.records.folder import Unreadable, read_or_fail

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


def of_additions(additions: Iterable[Addition]) -> Covers:
    return {each.path.rpartition("/")[2].removesuffix(".md"): each.hashes for each in additions}

"""What a reviewer was shown, and so what a verdict that is about to be written covers.

Each reader has a note for each claim that they looked at, under `.git/`. It holds only hashes:
`files` has those of the records last shown, the main one first, and `values` every one so far.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from attrs import Factory, asdict, define

from hardwon.deriver.model.documents.candidate import Covers, Part, hashes_of, name_of
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.record import REVIEWED, Addition, Record, Step
from hardwon.deriver.store.packing import read_cache, write_cache
from hardwon.deriver.store.record_files import Unreadable, read, read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of, episode_of, fingerprint
from hardwon.ledger.system.errors import HardwonError


@define
class _Note:
    files: Covers = Factory(dict)
    values: set[tuple[str, str]] = Factory(set)


def note_shown(
    workspace: Workspace,
    digest: str,
    *,
    paths: Sequence[str] = (),
    additions: Iterable[Addition] = (),
    afresh: bool = False,
) -> None:
    """Remember that the caller has seen these files of a claim, or these additions to it."""
    note = _note(workspace, digest) or _Note()
    parts = (read(workspace, path) for path in paths)
    files = {name_of(p): hashes_of(p) for p in parts if not isinstance(p, Unreadable | Verdict)}
    note.files = files if afresh else note.files | files
    for hashes in (*files.values(), *(addition.hashes for addition in additions)):
        note.values.update(hashes.items())
    # Where .git is read-only this does nothing, and a verdict goes as if nothing was shown.
    write_cache(_note_path(workspace, digest), asdict(note, recurse=False))


def first_shown(workspace: Workspace, records: Sequence[Record]) -> Record:
    """Among records that say the same, return the one that was shown, or else the earliest."""
    if len(records) > 1:
        by_id = {record.id: record for record in records}
        notes = (_note(workspace, digest) for digest in sorted({r.digest for r in records}))
        shown = [[name for name in note.files if name in by_id][:1] for note in notes if note]
        records = [by_id[name] for names in shown for name in names] or records
    return first_observed(workspace, records)


def first_observed(workspace: Workspace, records: Sequence[Record]) -> Record:
    """Return the earliest record. Within one second, it is the file written first."""

    def moment(record: Record) -> tuple[str, int]:
        part = _part(workspace, record.path)
        written = os.stat(os.path.join(workspace.repository.root, record.path)).st_mtime_ns
        return part.at or record.date, written

    return min(records, key=moment) if len(records) > 1 else records[0]


def as_shown(
    workspace: Workspace, record: Record, steps: Sequence[Step], paths: Sequence[str]
) -> Covers:
    """Return the hashes of the files at `paths` that a verdict on `record` would cover."""
    if was_reviewed(record, steps):
        return nothing_new(record)
    parts = {name_of(part): part for part in (_part(workspace, path) for path in paths)}
    note = _note(workspace, record.digest)
    if not note or record.id not in note.files:
        # What somebody else added within the record's episode is a repeat like any other.
        return {name: hashes_of(p) for name, p in parts.items() if p.origin == record.origin}
    covers = {name: hashes_of(part) for name, part in parts.items() if name in note.files}
    if any(hashes != note.files[name] for name, hashes in covers.items()):
        raise HardwonError(
            f"{record.digest[:8]} was edited after you were shown it, so nothing was changed",
            f"read it again: hardwon knowledge show {record.digest[:8]}",
        )
    return covers


def replaces_as_shown(workspace: Workspace, record: Record, paths: Sequence[str]) -> bool:
    """Return whether the files that a promotion would cover name the lesson to be replaced."""
    covers = as_shown(workspace, record, (), paths)
    seen = [_part(workspace, path) for path in paths if PurePosixPath(path).stem in covers]
    return any(part.provenance.replaces == record.replaces for part in seen)


def was_reviewed(record: Record, steps: Sequence[Step]) -> bool:
    """Return whether a record's claim already has a text that a promotion covered."""
    in_its_claim = record.status == "sighting" and digest_of(str(record.counts_toward))
    is_reviewed = record.status in REVIEWED or in_its_claim == record.digest
    return is_reviewed and any(step.set.get("status") == "lesson" for step in steps)


def nothing_new(record: Record) -> Covers:
    """Return a cover of no values. An empty one would mean the whole record, as it once did."""
    return {record.id: {}}


def seen_among(workspace: Workspace, digest: str, additions: Iterable[Addition]) -> list[Addition]:
    """Return the additions that the caller was shown, or else those that they typed here."""
    if note := _note(workspace, digest):
        return [each for each in additions if note.values.issuperset(each.hashes.items())]
    return [each for each in additions if _was_typed_here(workspace, each)]


def _was_typed_here(workspace: Workspace, addition: Addition) -> bool:
    if workspace.callers or addition.origin != "person" or addition.source or addition.edited:
        return False
    try:
        workspace.ledger.existing(episode_of(addition.record))
    except HardwonError:
        return False
    return True


def _part(workspace: Workspace, path: str) -> Part:
    part = read_or_fail(workspace, path)
    if isinstance(part, Unreadable | Verdict):
        raise HardwonError(f"{path} changed while it was being reviewed", "run this again")
    return part


def _note(workspace: Workspace, digest: str) -> _Note | None:
    fields = read_cache(_note_path(workspace, digest))
    return _Note(**fields) if fields else None


def _note_path(workspace: Workspace, digest: str) -> str:
    """Return the path of the caller's note. Each session of an agent has its own."""
    sessions = " ".join(f"{caller.agent}:{caller.session}" for caller in workspace.callers)
    reader = fingerprint(sessions) if sessions else "person"
    return os.path.join(workspace.repository.local_state, "shown", f"{digest}.{reader}")

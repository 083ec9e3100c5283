"""Putting a lesson where agents always read it, and taking it out again.

The files are the only state: a lesson is elevated for as long as a block holds it.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import partial

from hardwon.deriver.exchange.instructions import block, locations
from hardwon.deriver.exchange.instructions.locations import InstructionFile
from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.model.record import Record
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.review.picking import require_status
from hardwon.deriver.store import access, lookup, survey
from hardwon.deriver.store.other_stores import open_personal
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError, InputError


def elevate(workspace: Workspace, ref: str, *, personal: bool) -> str:
    """Write a lesson to the project's file or the user's own, and name that file.

    A lesson that is there already gets its present wording, in the same place.
    """
    if personal and _is_personal(workspace, ref):
        workspace = open_personal(workspace.reporter)
    require_reviewer(workspace)
    if workspace.is_personal and not personal:
        raise InputError("a personal lesson belongs in your own file", "add --global")
    record = access.ask(workspace, lambda db: lookup.claim_head(db, ref))
    require_status(record, "elevate", ["lesson"])
    with workspace.ledger.lock("elevation"):
        among = locations.personal_files() if personal else locations.project_files(workspace)
        targets = _holding(among, record.digest) or [
            locations.personal_target() if personal else locations.project_target(workspace)
        ]
        for file in targets:
            before = file.read()
            try:
                after = block.with_entry(before, record.digest, block.item(record))
            except ValueError as error:
                raise file.unusable(error) from None
            if after != before:
                file.write(after)
    return targets[0].name


def _is_personal(workspace: Workspace, ref: str) -> bool:
    found = access.ask(workspace, lambda db: lookup.borrowed(db, ref, unless=["lesson"]))
    return any(lesson.store == PERSONAL for lesson in found)


def withdraw(workspace: Workspace, digest: str) -> list[str]:
    """Take a lesson out of every file that holds it, and name those."""
    require_reviewer(workspace)
    with workspace.ledger.lock("elevation"):
        held = _holding(_every_file(workspace), digest)
        for file in held:
            file.write(block.without_entry(file.read() or "", digest))
    return [file.name for file in held]


def refresh(workspace: Workspace) -> list[str]:
    """Write the repository's blocks again from their digests, and name the files that changed."""
    require_reviewer(workspace)
    if survey.are_records_left_out(workspace.repository):
        raise HardwonError(
            f"{survey.SPARSE}, so their lessons would be dropped", survey.SPARSE_REMEDY
        )
    with workspace.ledger.lock("elevation"):
        texts = dict(_texts(locations.project_files(workspace)))
        fresh = {file: _refreshed(workspace, file, text) for file, text in texts.items()}
        changed = [file for file in texts if fresh[file] != texts[file]]
        for file in changed:
            file.write(fresh[file])
    return [file.name for file in changed]


def _refreshed(workspace: Workspace, file: InstructionFile, before: str) -> str | None:
    text: str | None
    try:
        text = block.untangled(before)
        for digest in block.entries(text):
            record = access.ask(workspace, partial(record_of, digest=digest))
            if record and record.status == "lesson":
                text = block.with_entry(text, digest, block.item(record))
            elif record and record.status == "withheld":
                raise HardwonError(
                    f"{digest[:8]} is withheld until a file is mended, so nothing was changed",
                    "see which: hardwon knowledge check",
                )
            else:
                text = block.without_entry(text or "", digest)
                workspace.reporter.warn(f"dropping {digest[:8]} from {file.name}: {fate(record)}")
    except ValueError as error:
        raise file.unusable(error) from None
    return text


def record_of(db: sqlite3.Connection, digest: str) -> Record | None:
    return lookup.claim_head(db, digest) if lookup.of_claim(db, digest) else None


def fate(record: Record | None) -> str:
    """Say why an elevated item is no longer a lesson."""
    return f"its status is now {record.status}" if record else "its record is gone"


def conflicted(workspace: Workspace) -> list[str]:
    """Return the repository's files whose block a merge left in conflict."""
    texts = _texts(locations.project_files(workspace))
    return [file.name for file, text in texts if block.has_conflict(text)]


def elevated(workspace: Workspace) -> dict[str, str]:
    """Map each elevated digest to its file. The project's comes before the user's own."""
    return {digest: file.name for file, digest, _ in _entries(_every_file(workspace)[::-1])}


def holders(workspace: Workspace, digest: str) -> list[str]:
    return [file.name for file in _holding(_every_file(workspace), digest)]


def in_own_files(workspace: Workspace) -> list[tuple[str, str, str]]:
    """Return each item's file, digest and line. The personal store looks in the user's files."""
    own = (
        locations.personal_files() if workspace.is_personal else locations.project_files(workspace)
    )
    return [(file.name, digest, line) for file, digest, line in _entries(own)]


def digest_named(workspace: Workspace, ref: str) -> str:
    """Return the digest that `ref` names, even of an item whose record is not here."""
    prefix = lookup.as_prefix(ref)
    try:
        return access.ask(workspace, lambda db: lookup.named(db, ref))[0].digest
    except HardwonError:
        digests = [digest for digest in elevated(workspace) if digest.startswith(prefix)]
        if len(digests) != 1:
            raise
        return digests[0]


def _every_file(workspace: Workspace) -> list[InstructionFile]:
    return [*locations.project_files(workspace), *locations.personal_files()]


def _holding(among: Iterable[InstructionFile], digest: str) -> list[InstructionFile]:
    return [file for file, found, _ in _entries(among) if found == digest]


def _entries(among: Iterable[InstructionFile]) -> Iterator[tuple[InstructionFile, str, str]]:
    for file, text in _texts(among):
        for digest, line in block.entries(text).items():
            yield file, digest, line


def _texts(among: Iterable[InstructionFile]) -> Iterator[tuple[InstructionFile, str]]:
    for file in among:
        try:
            text = file.read()
        except (HardwonError, PermissionError):
            continue  # nothing was ever elevated into a file that cannot be read
        yield file, text or ""

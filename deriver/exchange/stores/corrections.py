"""Bringing the copy that an earlier `share` left in a store up to date with its lesson."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from hardwon.deriver.exchange.importers.fitting import Fitted
from hardwon.deriver.model.record import Record
from hardwon.deriver.review import verbs
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.record_files import read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of

SHARED_FROM = "shared from"
"""The reason of each verdict that `share` writes starts so."""
_IN_USE = ("lesson", "contested", "archived", "candidate")


def copies_of(
    workspace: Workspace, target: Workspace, lessons: Sequence[Record]
) -> list[list[Record]]:
    """For each lesson, its copies in `target`, and then those of the lessons that it replaced."""
    here = access.ask(workspace, lookup.records)

    def find(db: sqlite3.Connection) -> list[list[Record]]:
        lookup.require_all_read(db)  # or a lesson could be added a second time
        by_source = defaultdict(list)
        for record in lookup.records(db):
            if record.source.get("tool") == "hardwon":
                by_source[record.source.get("id")].append(record)
        lines = (_lineage(here, lesson) for lesson in lessons)
        found = ([copy for id_ in ids for copy in by_source[id_]] for ids in lines)
        return [[each for each in copies if _is_in_use(db, each)] for copies in found]

    return access.ask(target, find)


def correct(
    target: Workspace,
    copies: Sequence[Record],
    lesson: Record,
    fitted: Fitted,
    reason: str,
    allow: Sequence[str],
) -> bool:
    """Amend the first copy and retire the others, and say whether anything had to change.

    Only what changed since it was last shared is set, so the store's own amendments stay.
    """
    copy, *others = copies
    wanted = _fields(fitted.notes, fitted.notes[0].subject)
    wanted["guard"] = lesson.guard and target.is_personal
    before = _as_last_shared(target, copy)
    changes = {
        "subject" if name == "about" else name: value
        for name, value in wanted.items()
        if (value or None) != (before.get(name) or None)
    }
    written = verbs.amend(target, copy.id, changes, reason, allow).paths if changes else ()
    if outdated := [other.id for other in others if other.digest != copy.digest]:
        written += verbs.retire(target, outdated, copy.id, reason, allow).paths
    return bool(written)


def _is_in_use(db: sqlite3.Connection, copy: Record) -> bool:
    """A repeat is in use through the record that stands for its claim."""
    standing = lookup.claim_head(db, copy.id) if copy.status == "sighting" else copy
    return standing.status in _IN_USE


def _lineage(records: Sequence[Record], lesson: Record) -> list[str]:
    """The ids of its claim's records, and then of the claims that were retired in its favour."""
    digests, ids = [lesson.digest], []
    for digest in digests:
        ids += [record.id for record in records if record.digest == digest]
        replaced = (r for r in records if r.superseded_by and digest_of(r.superseded_by) == digest)
        digests += sorted({r.digest for r in replaced if r.status == "retired"} - set(digests))
    return ids


def _as_last_shared(target: Workspace, copy: Record) -> dict[str, Any]:
    paths, steps = access.ask(
        target, lambda db: (lookup.files_of(db, copy), lookup.history(db, copy.digest))
    )
    parts: list[Any] = [read_or_fail(target, path) for path in paths]
    parts.sort(key=lambda part: (part.path != copy.path, part.at))
    fields = _fields(parts, parts[0].about)
    for step in steps:
        if step.reason.startswith(SHARED_FROM):
            fields |= step.set
    return fields


def _fields(parts: Sequence[Any], about: str) -> dict[str, Any]:
    """What the notes of one claim, or the files that were derived from them, say together."""
    return {
        "statement": parts[0].statement,
        "about": about,
        "class": parts[0].class_,
        "severity": parts[0].severity,
        "detail": "\n\n".join(part.detail for part in parts if part.detail),
        "applies_to": tuple(path for part in parts for path in part.applies_to),
    }

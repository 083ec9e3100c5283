"""Carrying reviewed lessons to the personal store, or to another checkout for its own review."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.exchange.importers.fitting import Fitted, Fitter, lines_of
from hardwon.deriver.exchange.importers.pipeline import sole_importer, write_episode
from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.model.record import Record
from hardwon.deriver.review import picking, verbs
from hardwon.deriver.review.permission import require_person
from hardwon.deriver.review.promotion import promote
from hardwon.deriver.review.verdict_files import Refusal
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.other_stores import open_personal
from hardwon.deriver.store.record_files import read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of, record_id
from hardwon.ledger.input import bar
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system.errors import HardwonError, InputError

_SHARED_FROM = "shared from"
"""The reason of each verdict that `share` writes starts so."""
_IN_USE = ("lesson", "contested", "archived", "candidate")


@frozen(kw_only=True)
class Shared:
    """The shared records as they stand in the store at `root`, which had the `unchanged`."""

    root: str
    records: tuple[Record, ...]
    unchanged: tuple[Record, ...]
    replaced: tuple[str, ...] = ()
    """The digests of the earlier copies that were corrected."""
    refused: tuple[Refusal, ...]
    """Those that wait in the personal store, because they repeat one of its lessons."""


def share(workspace: Workspace, refs: Sequence[str], to: str, allow: Sequence[str]) -> Shared:
    picking.require_one_way(refs, None)
    if to == PERSONAL:
        require_person(workspace, "sharing to the personal store")
    lessons = access.ask(workspace, lambda db: picking.claims(db, refs))
    for lesson in lessons:
        picking.require_status(lesson, "share", ["lesson"])
    target = _target(workspace, to)
    source = {"tool": "hardwon", "repository": _name(workspace)}
    fitter = Fitter(target, source, bar.parse_allowed(allow))
    fitted = [_fit(fitter, lesson) for lesson in lessons]
    reason = f"{_SHARED_FROM} {source['repository']}"

    with sole_importer(target):
        copies = _copies_of(workspace, target, lessons)
        corrected = {
            earlier[0].digest
            for lesson, each, earlier in zip(lessons, fitted, copies, strict=True)
            if earlier and _correct(target, earlier, lesson, each, reason, allow)
        }
        held = access.ask(target, lambda db: list(map(partial(_held, db), fitted, copies)))
        new = [each for each, record in zip(fitted, held, strict=True) if not record]
        notes = [note for each in new for note in each.notes]
        episode = write_episode(target, "share", notes) if new else ""
        ids = [
            record.id if record else record_id(episode, each.digest)
            for each, record in zip(fitted, held, strict=True)
        ]
        settled = [record for record in held if record and not _is_due(target, record)]
        done = {record.id for record in settled}
        due = {id_: lesson for id_, lesson in zip(ids, lessons, strict=True) if id_ not in done}
        if target.is_personal:
            records, refused = _promote(target, due, reason, allow)
        else:
            records, refused = access.ask(target, lambda db: lookup.by_ids(db, due)), []
    replaced = [record for record in settled if record.digest in corrected]
    return Shared(
        root=target.repository.root,
        records=(*records, *replaced),
        unchanged=tuple(record for record in settled if record.digest not in corrected),
        replaced=tuple(sorted(corrected)),
        refused=tuple(refused),
    )


def _target(workspace: Workspace, to: str) -> Workspace:
    if to == PERSONAL:
        target = open_personal(workspace.reporter)
    elif to.strip() and Path(workspace.locate(to), ".git").exists():
        target = Workspace(workspace.locate(to), workspace.reporter)
    else:
        raise InputError(
            f"{to!r} is not the root of a git checkout",
            "give the folder of a clone of that store, or write: --to personal",
        )
    if target.repository.root == workspace.repository.root:
        raise InputError("the lessons are in that store already", "name another with --to")
    if target.is_personal:
        require_person(workspace, "sharing to the personal store")
    return target


def _name(workspace: Workspace) -> str:
    return PERSONAL if workspace.is_personal else Path(workspace.repository.root).name


def _fit(fitter: Fitter, lesson: Record) -> Fitted:
    """Turn a lesson into notes, without its evidence and check, which only hold here."""
    entry = Entry(
        place=lesson.id,
        id=lesson.id,
        kind=lesson.kind,
        class_=lesson.class_,
        subject=lesson.about,
        statement=lesson.statement,
        detail=lesson.detail,
        applies_to=(*lesson.applies_to, *filter(is_path, lesson.also_about)),
        severity=lesson.severity or "",
        key=lesson.key or "",
        tags=lesson.tags,
    )
    try:
        return fitter.fit(entry)
    except HardwonError as error:
        raise error.within(lesson.digest[:8]) from None


def _held(db: sqlite3.Connection, fitted: Fitted, copies: Sequence[Record]) -> Record | None:
    """Return a store's record of a lesson: its copy, a judged claim, or an equal candidate."""
    if copies:
        return lookup.claim_head(db, copies[0].id)
    if not (records := lookup.of_claim(db, fitted.digest)):
        return None
    if (head := lookup.claim_head(db, fitted.digest)).status != "candidate":
        return head
    scope = {path for note in fitted.notes for path in note.applies_to}
    said = lines_of(note.detail for note in fitted.notes)
    same = (r for r in records if (lines_of([r.detail]), set(r.applies_to)) == (said, scope))
    return next(same, None)


def _is_due(target: Workspace, record: Record) -> bool:
    return target.is_personal and record.status == "candidate"


def _promote(
    personal: Workspace, lessons: dict[str, Record], reason: str, allow: Sequence[str]
) -> tuple[list[Record], list[Refusal]]:
    records: list[Record] = []
    refused: list[Refusal] = []
    for flags, ids in groupby(lessons, lambda id_: _guarding(lessons[id_])):
        review = promote(personal, list(ids), reason=reason, fields=flags, allow=allow)
        records += review.records
        refused += [
            evolve(each, hint=each.hint.replace("hardwon ", "hardwon --personal "))
            for each in review.refused
        ]
    return records, refused


def _guarding(lesson: Record) -> dict[str, Any]:
    """Return the fields that only a store's own reviewers may set, which in yours is you."""
    return {name: getattr(lesson, name) or None for name in ("guard", "when_added", "unless_near")}


def _copies_of(
    workspace: Workspace, target: Workspace, lessons: Sequence[Record]
) -> list[list[Record]]:
    """Return each lesson's copies in `target`, followed by those of lessons it replaced."""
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


def _correct(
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
    if target.is_personal:
        wanted |= {name: value or "" for name, value in _guarding(lesson).items()}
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
    """Return whether a copy is in use. A repeat goes by the record that stands for its claim."""
    standing = lookup.claim_head(db, copy.id) if copy.status == "sighting" else copy
    return standing.status in _IN_USE


def _lineage(records: Sequence[Record], lesson: Record) -> list[str]:
    """Return the ids of a lesson's records, and then of those retired in its favour."""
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
        if step.reason.startswith(_SHARED_FROM):
            fields |= step.set
    return fields


def _fields(parts: Sequence[Any], about: str) -> dict[str, Any]:
    """Return the fields that the notes of one claim, or their derived files, give together."""
    return {
        "statement": parts[0].statement,
        "about": about,
        "class": parts[0].class_,
        "severity": parts[0].severity,
        "detail": "\n\n".join(part.detail for part in parts if part.detail),
        "applies_to": tuple(path for part in parts for path in part.applies_to),
    }

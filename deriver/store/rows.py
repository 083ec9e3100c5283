"""The fold's answers as rows."""

import sqlite3
from collections.abc import Iterable
from operator import attrgetter

import attrs

from hardwon.deriver.model.fold import State
from hardwon.deriver.model.record import Addition, Record, Step
from hardwon.deriver.store import filing, tallies
from hardwon.deriver.store.packing import pack
from hardwon.ledger.identity import digest_of, fingerprint

_GROUPED = ("candidate", "rejected", "lesson", "contested")
_NAMES = {shape: list(attrs.fields_dict(shape)) for shape in (Record, Step, Addition)}
_VALUES = {shape: attrgetter(*names) for shape, names in _NAMES.items()}


def forget(db: sqlite3.Connection, digests: Iterable[str]) -> None:
    keys = [(digest,) for digest in sorted(digests)]
    numbering = "SELECT number, status FROM records WHERE digest = ?"
    filing.forget(db, [row for key in keys for row in db.execute(numbering, key)])
    lessons = "SELECT about FROM records WHERE digest = ? AND +status = 'lesson'"
    tallies.add(db, [about for key in keys for (about,) in db.execute(lessons, key)], -1)
    for table in ("records", "steps", "additions", "remarks"):
        db.executemany(f"DELETE FROM {table} WHERE digest = ?", keys)


def store(db: sqlite3.Connection, state: State) -> None:
    by_id = {record.id: record for record in state.records}
    numbered = sorted((_number(record), record) for record in state.records)
    filing.file_away(db, numbered)
    tallies.add(db, (record.about for record in state.records if record.status == "lesson"), 1)
    db.executemany(
        "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            _row(number, record, by_id[record.counts_toward or record.id])
            for number, record in numbered
        ),
    )
    db.executemany(
        "INSERT INTO steps VALUES (?, ?)",
        ((digest, _pack(step)) for digest, steps in state.histories.items() for step in steps),
    )
    db.executemany(
        "INSERT INTO additions VALUES (?, ?)",
        ((digest_of(addition.lesson), _pack(addition)) for addition in state.additions),
    )
    db.executemany("INSERT INTO remarks VALUES (?, ?, ?, ?)", state.remarks)


def _number(record: Record) -> int:
    """From the id, so that ties in a ranking fall alike in every build.

    It starts as the digest does, so that a cold build, which goes by digest, only appends.
    """
    return int(record.digest[:3] + fingerprint(record.id)[:12], 16) + 1


def _row(number: int, record: Record, head: Record) -> tuple[object, ...]:
    grouped = head.about if head.status in _GROUPED else None
    names = (number, record.id, record.digest, record.status, record.about, grouped)
    return (
        *names,
        head.route,
        head.kind,
        record.episode,
        record.counts_toward,
        record.key,
        _pack(record),
    )


def _pack(value: Record | Step | Addition) -> bytes:
    shape = type(value)
    return pack(dict(zip(_NAMES[shape], _VALUES[shape](value), strict=True)))

"""Putting records into the index, so that they can be found by words, files and commands."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import attrs

from hardwon.deriver.model.fold import State
from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.model.record import (
    IN_FORCE,
    Addition,
    Record,
    Step,
    all_paths_of,
    commands_of,
    paths_of,
)
from hardwon.deriver.model.wording.named_paths import mentioned_files
from hardwon.deriver.model.wording.words import is_telling, terms
from hardwon.deriver.store import require_quick
from hardwon.deriver.store.anchors import PINS, ROOT, WIDE, Tie, command_key
from hardwon.deriver.store.packing import pack, unpack
from hardwon.deriver.store.quick import ON_COMMANDS, ON_FILES
from hardwon.ledger.identity import digest_of, fingerprint
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.input.subjects import split_position
from hardwon.ledger.system import globs

_MOST_ALIASES = 20
_MOST_MENTIONS = 30
_GROUPED = ("candidate", "rejected", "lesson", "contested")
_NAMES = {shape: list(attrs.fields_dict(shape)) for shape in (Record, Step, Addition)}
_VALUES = {shape: attrgetter(*names) for shape, names in _NAMES.items()}


class Row(NamedTuple):
    source: str
    is_served: bool
    record: Record


def add_claims(db: sqlite3.Connection, state: State) -> None:
    """File what the fold made of some of this repository's claims."""
    _add(db, [Row(REPOSITORY, record.status in IN_FORCE, record) for record in state.records])
    db.executemany(
        "INSERT INTO steps VALUES (?, ?)",
        ((digest, _pack(step)) for digest, steps in state.histories.items() for step in steps),
    )
    db.executemany(
        "INSERT INTO additions VALUES (?, ?)",
        ((digest_of(addition.lesson), _pack(addition)) for addition in state.additions),
    )
    db.executemany("INSERT INTO remarks VALUES (?, ?, ?, ?)", state.remarks)


def remove_claims(db: sqlite3.Connection, digests: Iterable[str]) -> None:
    keys = [(digest,) for digest in sorted(digests)]
    numbering = "SELECT number FROM local WHERE digest = ?"
    _remove(db, [number for key in keys for (number,) in db.execute(numbering, key)])
    for table in ("steps", "additions", "remarks"):
        db.executemany(f"DELETE FROM {table} WHERE digest = ?", keys)


def replace(db: sqlite3.Connection, which: str, rows: Iterable[Row], most: int | None) -> None:
    """Make `rows` the only records that meet the SQL condition `which`. Equal ones stay put."""
    filed = db.execute(f"SELECT number, source, is_served, data FROM records WHERE {which}")
    before = {n: Row(source, served, Record(**unpack(data))) for n, source, served, data in filed}
    after = {_number(row): row for row in rows}
    old = [number for number in before if before[number] != after.get(number)]
    new = [after[number] for number in after if after[number] != before.get(number)]
    require_quick(len(old) + len(new), most)
    _remove(db, old)
    _add(db, new)


def _add(db: sqlite3.Connection, rows: Sequence[Row]) -> None:
    # In the order of their numbers, which FTS5 takes many times faster.
    numbered = dict(sorted((_number(row), row) for row in rows))
    by_id = {row.record.id: row.record for row in rows}
    db.executemany(
        f"INSERT INTO records VALUES ({', '.join('?' * 15)})",
        ((number, *_cells(row, by_id)) for number, row in numbered.items()),
    )
    findable = {
        n: row for n, row in numbered.items() if row.is_served or row.record.status == "candidate"
    }
    anchors = (
        (key, source, is_served, number, pattern, tie, _priority(record))
        for number, (source, is_served, record) in findable.items()
        for key, pattern, tie in _anchors(record)
    )
    db.executemany("INSERT OR IGNORE INTO anchors VALUES (?, ?, ?, ?, ?, ?, ?)", sorted(anchors))
    aliases = _aliases([row.record for row in rows])
    searchable = {n: row.record for n, row in findable.items() if row.record.status != "withheld"}
    db.executemany(
        "INSERT INTO search (rowid, statement, body, paths, tags) VALUES (?, ?, ?, ?, ?)",
        ((n, *_columns(each, aliases.get(each.digest, {}))) for n, each in searchable.items()),
    )
    _count(db, len(searchable))
    _tally(db, (each.about for each in searchable.values() if each.status == "lesson"), 1)


def _remove(db: sqlite3.Connection, numbers: Iterable[int]) -> None:
    keys = [(number,) for number in sorted(numbers)]
    lessons = "SELECT about FROM records WHERE number = ? AND is_served AND status = 'lesson'"
    _tally(db, [about for key in keys for (about,) in db.execute(lessons, key)], -1)
    _count(db, -db.executemany("DELETE FROM search WHERE rowid = ?", keys).rowcount)
    for table in ("anchors", "records"):
        db.executemany(f"DELETE FROM {table} WHERE number = ?", keys)


def _number(row: Row) -> int:
    """Hash the record's name, so that ties in a ranking fall alike in every build.

    The number starts as the digest does, so that a cold build, which goes by digest, only appends.
    """
    return int(row.record.digest[:3] + fingerprint(f"{row.source} {row.record.id}")[:12], 16)


def _cells(row: Row, by_id: dict[str, Record]) -> tuple[object, ...]:
    record = row.record
    head = by_id[record.counts_toward or record.id]
    names = row.source, row.is_served, record.id, record.digest, record.status, record.about
    group = head.about if head.status in _GROUPED else None, head.route, head.kind
    needs = None if record.store == REPOSITORY else _paths_needed(record)
    return *names, *group, record.episode, record.counts_toward, record.key, needs, _pack(record)


def _paths_needed(lesson: Record) -> str:
    paths = paths_of(lesson)
    return "" if commands_of(lesson) or any(map(globs.is_glob, paths)) else "\n".join(paths)


def _pack(value: Record | Step | Addition) -> bytes:
    shape = type(value)
    return pack(dict(zip(_NAMES[shape], _VALUES[shape](value), strict=True)))


def _count(db: sqlite3.Connection, change: int) -> None:
    """Keep the number of searchable records, which would take a scan to count."""
    db.execute(
        "INSERT INTO meta VALUES ('searchable', :change) ON CONFLICT (name) "
        "DO UPDATE SET value = value + :change",
        {"change": change},
    )


def _tally(db: sqlite3.Connection, subjects: Iterable[str], change: int) -> None:
    """Keep the number of lessons on each topic, so that the brief need not count them."""
    db.executemany(
        "INSERT INTO tallies VALUES (?, ?) ON CONFLICT (name) "
        "DO UPDATE SET lessons = lessons + excluded.lessons",
        ((_topic(subject), change) for subject in subjects),
    )


def _topic(subject: str) -> str:
    if subject.startswith(ON_COMMANDS):
        return ON_COMMANDS
    return ON_FILES if is_path(subject) and subject != "." else subject


def _priority(record: Record) -> float:
    """Rate a lesson from 0 to 1, by how far it is trusted and then how often it was needed."""
    return 0.9 * record.confidence * record.weight + 0.1 * (1 - 1 / record.frequency)


def _aliases(records: list[Record]) -> dict[str, dict[str, None]]:
    """Return, by digest, the wordings that were merged into a record or retired in its favour."""
    onward = {
        record.digest: digest_of(next_)
        for record in records
        if (next_ := record.superseded_by or (record.status == "merged" and record.counts_toward))
    }
    aliases: dict[str, dict[str, None]] = defaultdict(dict)
    for record in records:
        # Nobody reviewed the words of a sighting, which may share no more than a key.
        if record.status != "sighting" and (next_ := record.counts_toward or record.superseded_by):
            digest = digest_of(next_)
            for _ in range(_MOST_ALIASES):  # a bound, since retirements can form a circle
                digest = onward.get(digest, digest)
            if digest != record.digest and len(aliases[digest]) < _MOST_ALIASES:
                aliases[digest][record.statement] = None
    return aliases


def _columns(record: Record, aliases: dict[str, None]) -> Iterator[str]:
    places = [record.about, *record.applies_to]
    topic = [] if is_path(record.about) else [places.pop(0).partition(":")[2]]
    for texts in (
        [record.statement, record.summary or ""],
        [record.detail, *aliases],
        places,
        [*topic, *record.tags, record.key or ""],
    ):
        yield " ".join(terms(" ".join(texts)))


def _anchors(record: Record) -> Iterator[tuple[str, str, int]]:
    """Yield the key, pattern and kind of each of a record's ties to a file or a command."""
    if record.status == "withheld":
        return
    if not paths_of(record):
        yield WIDE, "", Tie.ANCHOR
        if record.about == ".":
            yield ROOT, "", Tie.ANCHOR
    if record.pinned:
        yield PINS, "", Tie.ANCHOR
    yield from _subject_anchors(record)
    for cited in record.cites:
        if (path := split_position(cited)[0]) != ".":
            yield globs.fixed_part(path), path, Tie.CITED
    for name in mentioned_files(f"{record.statement} {record.detail}")[:_MOST_MENTIONS]:
        if is_telling(name):
            yield f":{name.rpartition('/')[2]}", name.removeprefix("./"), Tie.MENTIONED


def _subject_anchors(record: Record) -> Iterator[tuple[str, str, int]]:
    for path in all_paths_of(record):
        yield globs.fixed_part(path), path, Tie.ANCHOR
    for command in commands_of(record):
        yield command_key(command), command, Tie.COMMAND

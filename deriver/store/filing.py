"""How a record is filed, so that it can be found by words, files and commands."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hardwon.deriver.model.record import IN_FORCE, Record, commands_of, paths_of
from hardwon.deriver.model.wording.terms import is_telling, mentioned_files, terms
from hardwon.deriver.store.anchors import GUARDS, PINS, ROOT, WIDE, Tie
from hardwon.deriver.store.commands import key_of
from hardwon.ledger.identity import digest_of
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.input.subjects import split_position
from hardwon.ledger.system import globs

_SIGNS = {"lesson": 1, "withheld": 1, "candidate": -1}
"""A waiting candidate is filed under the negative of its number, so one bound leaves it out."""
_MOST_ALIASES = 20
_MOST_MENTIONS = 30


def file_away(db: sqlite3.Connection, numbered: Sequence[tuple[int, Record]]) -> None:
    aliases = _aliases([record for _, record in numbered])
    filed = {n * _SIGNS[record.status]: record for n, record in numbered if record.status in _SIGNS}
    searchable = sorted(number for number in filed if filed[number].status != "withheld")
    db.executemany(
        "INSERT INTO search (rowid, statement, body, paths, tags) VALUES (?, ?, ?, ?, ?)",
        # In order, which FTS5 takes many times faster.
        ((n, *_columns(filed[n], aliases.get(filed[n].digest, {}))) for n in searchable),
    )
    rows = (
        (key, number, pattern, tie, _priority(record))
        for number, record in filed.items()
        for key, pattern, tie in (*_anchors(record), *_guard_anchors(record))
    )
    db.executemany("INSERT OR IGNORE INTO anchors VALUES (?, ?, ?, ?, ?)", sorted(rows))
    _count(db, len(searchable))


def forget(db: sqlite3.Connection, numbers: Sequence[tuple[int, str]]) -> None:
    """`numbers` holds each record's number and status."""
    keys = sorted((number * _SIGNS[status],) for number, status in numbers if status in _SIGNS)
    db.executemany("DELETE FROM search WHERE rowid = ?", keys)
    db.executemany("DELETE FROM anchors WHERE number = ?", keys)
    _count(db, sum(status == "withheld" for _, status in numbers) - len(keys))


def _count(db: sqlite3.Connection, change: int) -> None:
    """Keep the number of searchable records, which would take a scan to count."""
    db.execute(
        "INSERT INTO meta VALUES ('searchable', :change) ON CONFLICT (name) "
        "DO UPDATE SET value = value + :change",
        {"change": change},
    )


def _priority(record: Record) -> float:
    """From 0 to 1: how far a lesson is trusted, and then how often it was needed."""
    return 0.9 * record.confidence * record.weight + 0.1 * (1 - 1 / record.frequency)


def _aliases(records: list[Record]) -> dict[str, dict[str, None]]:
    """By digest, the wordings that were merged into a record or retired in its favour."""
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
    """Each tie of a record to a file or a command: what to look up, the pattern, and the tie."""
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


def _guard_anchors(record: Record) -> Iterator[tuple[str, str, int]]:
    if record.guard and record.status in IN_FORCE:
        yield from _subject_anchors(record, GUARDS)


def _subject_anchors(record: Record, shelf: str = "") -> Iterator[tuple[str, str, int]]:
    for path in {*paths_of(record), *filter(is_path, record.also_about)} - {"."}:
        yield shelf + globs.fixed_part(path), path, Tie.ANCHOR
    for command in commands_of(record):
        yield key_of(command, shelf), command, Tie.COMMAND

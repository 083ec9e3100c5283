"""claude-amplifier: its SQLite database, or the JSON that it exports."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath

from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.deriver.exchange.importers.source_files import read_text
from hardwon.deriver.exchange.importers.values import Fields, labelled, loads, number, text, texts
from hardwon.deriver.model.ladder import confidence_from
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import stray_character

# table: (class, kind, the columns that make the statement)
_TABLES = {
    "lessons": ("lesson", "friction", ("title", "description")),
    "decisions": ("convention", "decision", ("title", "description")),
    "patterns": ("convention", "decision", ("title", "description")),
    "preferences": ("convention", "decision", ("key", "value")),
}
_LESSON_KINDS = {"mistake": "defect", "success": "workaround"}
_SEVERITIES = {"low": "info", "medium": "warning", "high": "error", "critical": "error"}
_RECEIPTS = {
    "git_commit": "commit",
    "test_run": "test",
    "user_confirmation": "user",
    "external_doc": "doc",
    "manual_review": "review",
}
_LISTS = ("tags", "evidence_links", "applies_to", "trade_offs", "alternatives_considered")
_BOOKKEEPING = (
    *("type", "category", "severity", "status", "verification_status", "frequency", "updated_at"),
    *("outcome_check_in", "outcome_status", "supersedes_id", "relations", "related_decision_ids"),
)
_PUT_AWAY = ("superseded", "reverted")
_EXPORT_BYTES = 256 * 1024 * 1024
_SQLITE = b"SQLite format 3\0"
_HINT = "give ~/.claude-amplifier/amplifier.db, or the JSON file that claude-amplifier exports"

Row = tuple[str, object]
"""A table's name, and one record of it."""


def read(path: Path) -> Iterator[Entry | Unreadable]:
    file = path / "amplifier.db" if path.is_dir() else path
    if file.is_symlink() or not file.is_file():
        raise InputError(f"{path} is not claude-amplifier's database or export", _HINT)
    with file.open("rb") as opened:
        rows = _database_rows if opened.read(len(_SQLITE)) == _SQLITE else _exported_rows
    for position, (table, row) in enumerate(rows(file), 1):
        if isinstance(row, dict):
            id_ = f"{table}/{text(row.get('id')) or position}"
            yield _entry(f"{file.name}:{id_}", id_, table, row)
        else:
            yield Unreadable(f"{file.name}:record {position}", "it is not a JSON object")


def _database_rows(file: Path) -> Iterator[Row]:
    file = file.resolve()
    # Even a reader leaves -wal and -shm files behind, unless told that nothing is being written.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = text
            # Not a view, which is a program and may never end.
            tables = db.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%'")
            present = {name for (name,) in tables}
            if not present & {"lessons", "decisions"}:
                raise InputError(f"{file} has no table of lessons or decisions", _HINT)
            for table in filter(present.__contains__, _TABLES):
                yield from ((table, dict(row)) for row in db.execute(f"SELECT * FROM {table}"))
    except (sqlite3.Error, UnicodeDecodeError) as error:  # the second, from a damaged schema
        raise InputError(f"{file} cannot be read: {error}", _HINT) from None


def _exported_rows(file: Path) -> Iterator[Row]:
    try:
        export = loads(read_text(file, _EXPORT_BYTES))
    except InputError as error:
        raise error.within(file.name) from None
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        message = f"{file} is neither an SQLite database nor UTF-8 JSON, by line {line}"
        raise InputError(
            message, stray_character(getattr(error, "doc", ""), error) or _HINT
        ) from None
    tables = [t for t in _TABLES if isinstance(export, dict) and isinstance(export.get(t), list)]
    if not tables:
        raise InputError(f"{file} has no list of lessons or decisions", _HINT)
    usual = {"project": export.get("project")}
    for table in tables:
        yield from ((table, usual | row if isinstance(row, dict) else row) for row in export[table])


def _entry(place: str, id_: str, table: str, row: Fields) -> Entry:
    """Make an entry of a row. Columns are popped as they are used, and the rest are detail."""

    def take(name: str) -> str:
        return text(row.pop(name, None))

    class_, kind, worded = _TABLES[table]
    row = {name: _decoded(value) if name in _LISTS else value for name, value in row.items()}
    row.pop("id", None)
    books = {name: take(name) for name in _BOOKKEEPING}
    # A project may go by its path, written with either slash. Only its name means anything here.
    project = PureWindowsPath(take("project")).name
    key, date = take("pattern_key"), take("created_at")
    statement = ": ".join(filter(None, map(take, worded)))
    tags = texts(row.pop("tags", None))
    evidence = _evidence(row.pop("evidence_links", None))
    confidence = number(take("confidence"))
    if confidence is None and books["frequency"].isdecimal():
        confidence = confidence_from(int(books["frequency"][:9]))
    return Entry(
        place=place,
        id=id_,
        subject=f"topic:{project or table}",
        repository=project,
        statement=statement,
        detail="\n".join(labelled(row)),
        kind=_LESSON_KINDS.get(books["type"].lower(), kind),
        class_=class_,
        evidence=evidence,
        tags=(*tags, books["category"], books["status"] if books["status"] in _PUT_AWAY else ""),
        severity=_SEVERITIES.get(books["severity"].lower(), ""),
        key=key,
        date=date or books["updated_at"],
        confidence=confidence,
        remarks=labelled(books),
    )


def _decoded(value: object) -> object:
    """Parse a list that the database holds as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            return loads(value)
    return value


def _evidence(links: object) -> tuple[str, ...]:
    return tuple(filter(None, map(_reference, links if isinstance(links, list) else [links])))


def _reference(link: object) -> str:
    if not isinstance(link, dict):
        return text(link)
    type_ = text(link.get("evidence_type"))
    return f"{_RECEIPTS.get(type_, type_)}:{text(link.get('evidence_link'))}"

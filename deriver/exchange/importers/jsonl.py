"""hardwon's own JSON Lines: one record a line, from an export or from an agent that read it."""

from collections.abc import Iterator
from pathlib import Path

from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.deriver.exchange.importers.values import (
    Fields,
    count_objects,
    labelled,
    number,
    objects_by_line,
    text,
    texts,
)
from hardwon.ledger import FORMAT
from hardwon.ledger.identity import fingerprint
from hardwon.ledger.system.errors import InputError

_PUT_AWAY = ("rejected", "retired", "archived")
_SET_IN_REVIEW = ("summary", "verified_by", "when_added", "unless_near", "guard", "pinned")
_HINT = "give a file written by: hardwon knowledge export jsonl"


def read(path: Path) -> Iterator[Entry | Unreadable]:
    if path.is_dir():
        raise InputError(f"{path} is a folder", _HINT)
    lines = records = 0
    cause = ""
    for found in objects_by_line(path, path.name):
        entry = found if isinstance(found, Unreadable) else _entry(*found)
        if not lines and isinstance(found, Unreadable):
            cause = f" ({found.place}: {found.message})"
        lines += 1
        records += not isinstance(found, Unreadable) and "statement" in found[1]
        yield entry
    if lines and not records:
        raise InputError(f"{path} has no line that is a record in UTF-8 JSON{cause}", _HINT)


def count(path: Path) -> int:
    return count_objects(path) if path.is_file() else 0


def _entry(place: str, record: Fields) -> Entry | Unreadable:
    def field(name: str) -> str:
        return text(record.get(name))

    if (number(record.get("format")) or 0) > FORMAT:
        return Unreadable(place, "it is from a newer hardwon; upgrade to read it")
    subject = field("about") or field("subject")
    if not subject or not field("statement"):
        return Unreadable(place, "it needs a statement, and a subject under `about`")
    source = record["source"] if isinstance(record.get("source"), dict) else {}
    status = field("status")
    named = text(source.get("path") or source.get("url")) if source else field("source")
    return Entry(
        place=place,
        id=text(source.get("id"))
        or field("id")
        or fingerprint(ascii((subject, field("statement")))),
        tool=text(source.get("tool")),
        repository=text(source.get("repository")) or field("repository"),
        record=field("id"),
        # An export's source is where another repository had it from.
        document="" if "format" in record else named,
        subject=subject,
        statement=field("statement"),
        detail=field("detail"),
        kind=field("kind") or "friction",
        class_=field("class"),
        evidence=texts(record.get("evidence")),
        applies_to=texts(record.get("applies_to")),
        tags=(*texts(record.get("tags")), status if status in _PUT_AWAY else ""),
        severity=field("severity"),
        key=field("key"),
        date=field("date"),
        confidence=number(record.get("confidence")),
        # Only a verdict sets these, so a command from elsewhere arrives as text and is never run.
        remarks=labelled({name: record.get(name) or None for name in _SET_IN_REVIEW}),
    )

"""mulch: a `.mulch` folder, with one JSON Lines file for each domain."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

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
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.settings import Settings
from hardwon.ledger.system.text import shorten


@frozen
class Shape:
    """What a type of record becomes. Its statement is `fields`, joined by `joint`."""

    kind: str
    fields: tuple[str, ...]
    joint: str = ": "


_SHAPES = {
    "failure": Shape("defect", ("description", "resolution"), " Fix: "),
    "decision": Shape("decision", ("title", "rationale")),
    "convention": Shape("decision", ("content",)),
    "pattern": Shape("decision", ("name", "description")),
    "guide": Shape("workaround", ("name", "description")),
    "reference": Shape("fact", ("name", "description")),
}
_LONGEST_STATEMENT = Settings().statement_chars
_TRACKERS = ("issue", "bead", "seeds", "gh", "linear")
_REFERENCES = {"commit": "commit", "file": "file"} | dict.fromkeys(_TRACKERS, "issue")
_BOOKKEEPING = ("classification", "status", "owner", "relates_to", "supersedes", "confidence")
_HISTORY = ("outcome", "outcomes", "archived_at")
_PUT_AWAY = ("archived", "deprecated")
_FOLDERS = ("expertise", "archive")
_HINT = "give a .mulch folder, the project that holds one, or one of its DOMAIN.jsonl files"


def read(path: Path) -> Iterator[Entry | Unreadable]:
    for file in _domain_files(path.resolve()):
        name = f"{file.parent.name}/{file.name}"
        if not _is_plain(file):
            yield Unreadable(name, "it is reached by a symbolic link, or is not a regular file")
            continue
        for found in objects_by_line(file, name):
            yield found if isinstance(found, Unreadable) else _entry(*found, file)


def count(path: Path) -> int:
    return sum(map(count_objects, filter(_is_plain, _domain_files(path.resolve()))))


def _is_plain(file: Path) -> bool:
    return file.is_file() and file.resolve() == file


def _domain_files(path: Path) -> list[Path]:
    if path.is_file() and _is_domain(path):
        return [path]
    for store in (path / ".mulch", path):
        if any((store / name).is_dir() for name in _FOLDERS):
            return [file for name in _FOLDERS for file in _domains_in(store / name)]
    if path.is_dir() and path.name in _FOLDERS:
        return _domains_in(path)
    raise InputError(f"{path} is not a mulch store", _HINT)


def _domains_in(folder: Path) -> list[Path]:
    return sorted(filter(_is_domain, folder.glob("*")))


def _is_domain(file: Path) -> bool:
    # macOS leaves a binary `._NAME` beside each file in an archive.
    return file.suffix.lower() == ".jsonl" and not file.name.startswith("._")


def _entry(place: str, record: Fields, file: Path) -> Entry | Unreadable:
    """Make an entry of a record. Fields are popped as they are used, and the rest are detail."""
    type_ = text(record.pop("type", None)).lower()
    if not type_:
        return Unreadable(place, "it has no type, so it is not a mulch record")
    if file.parent.name == "archive":
        record["status"] = "archived"
    status = text(record.get("status"))
    id_, date = text(record.pop("id", None)), text(record.pop("recorded_at", None))
    files, folders, tags = (texts(record.pop(n, None)) for n in ("files", "dir_anchors", "tags"))
    evidence, other_evidence = _evidence(record.pop("evidence", None))
    books = {name: record.pop(name, None) for name in (*_BOOKKEEPING, *_HISTORY)}

    shape = _SHAPES.get(type_) or _nearest_shape(record)
    parts = [said for name in shape.fields if (said := text(record.pop(name, None)))]
    statement, detail = shape.joint.join(parts), "\n".join(labelled(record))
    if not statement and type_ not in _SHAPES:
        statement, detail = detail, ""
    if shape.kind == "defect" and parts[1:] and len(statement) > _LONGEST_STATEMENT:
        # A cut at the end would take the resolution, which is the advice.
        statement, detail = _briefly(parts, shape.joint), f"{statement}\n\n{detail}".strip()
    store = file.parent.parent
    return Entry(
        place=place,
        id=id_ or _generated_id(type_, parts[0] if parts else statement),
        subject=files[0] if files else f"topic:{file.stem}",
        topic=file.stem,
        statement=statement,
        detail=detail,
        kind=shape.kind,
        evidence=evidence,
        applies_to=(*files, *folders),
        tags=(*tags, file.stem, status if status in _PUT_AWAY else ""),
        date=date,
        confidence=number(books["confidence"]),
        repository=store.parent.name if store.name == ".mulch" else "",
        remarks=labelled({"type": type_} | books | {"evidence": other_evidence}),
    )


def _briefly(parts: list[str], joint: str) -> str:
    failure, resolution = (" ".join(part.split()) for part in parts)
    room = _LONGEST_STATEMENT - len(joint)
    failure = shorten(failure, max(room - len(resolution), room // 3))
    return failure + joint + shorten(resolution, room - len(failure))


def _nearest_shape(record: Fields) -> Shape:
    """Return the shape of a custom type: that of the built-in type whose fields it has."""
    for shape in _SHAPES.values():
        if all(name in record for name in shape.fields):
            return shape
    worded = ("name", "title", "summary", "content", "description")
    return Shape("friction", tuple(name for name in worded if name in record))


def _evidence(given: object) -> tuple[tuple[str, ...], object]:
    """Return the references in a record's `evidence`, and whatever else that field holds."""
    if not isinstance(given, dict):
        return (), given
    references = (
        f"{kind}:{value}" for name, kind in _REFERENCES.items() for value in texts(given.get(name))
    )
    return tuple(references), {n: value for n, value in given.items() if n not in _REFERENCES}


def _generated_id(type_: str, key: str) -> str:
    """Return the id that mulch itself would give a record."""
    return "mx-" + hashlib.sha256(f"{type_}:{key}".encode(errors="replace")).hexdigest()[:6]

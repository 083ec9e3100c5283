"""Questions to the index that are answered with records."""

import sqlite3
from collections.abc import Iterable

from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.record import Addition, Record, Step
from hardwon.deriver.store import schema
from hardwon.deriver.store.packing import unpack
from hardwon.ledger import STORE
from hardwon.ledger.input import bar
from hardwon.ledger.system.errors import HardwonError, InputError


def records(db: sqlite3.Connection, where: str = "1", *values: object) -> list[Record]:
    found = db.execute(f"SELECT data FROM records WHERE {where} ORDER BY id", values)
    return [Record(**unpack(data)) for (data,) in found]


def require_all_read(db: sqlite3.Connection, folder: str = STORE) -> None:
    """For a caller that would do harm if it took a failed read for a missing record."""
    query = f"SELECT path, message, remedy FROM {schema.UNREAD} AND path LIKE ?"
    if failed := db.execute(query, (f"{folder}/%",)).fetchone():
        path, message, remedy = failed
        raise HardwonError(f"{path}: {message}, so nothing was changed", remedy)


def by_ids(db: sqlite3.Connection, ids: Iterable[str]) -> list[Record]:
    return [record for id_ in ids for record in records(db, "id = ?", id_)]


def of_claim(db: sqlite3.Connection, digest: str) -> list[Record]:
    return records(db, "digest = ?", digest)


def named(db: sqlite3.Connection, reference: str) -> list[Record]:
    """The record that an id or its prefix names, or all the records of a digest or its prefix."""
    prefix = as_prefix(reference)
    span = (prefix, f"{prefix}~")
    query = "SELECT DISTINCT {0} FROM records WHERE {0} >= ? AND {0} < ? ORDER BY 1 LIMIT 4"
    ids = [id_ for (id_,) in db.execute(query.format("id"), span)]
    digests = [digest for (digest,) in db.execute(query.format("digest"), span)]
    if len(ids + digests) > 1:
        raise InputError(
            f"{prefix} is ambiguous: it starts {', '.join((digests + ids)[:4])}", "type more of it"
        )
    if not ids + digests:
        raise HardwonError(
            f"no record starts with {prefix}",
            "see: hardwon knowledge list --status all (an open episode's notes need: "
            "hardwon knowledge derive)",
        )
    return by_ids(db, ids) or of_claim(db, digests[0])


def claim_head(db: sqlite3.Connection, reference: str) -> Record:
    """The record through which a verb acts on the claim that `reference` names."""
    found = named(db, reference)
    heads = [record for record in found if record.status not in ("sighting", "rejected")]
    if not heads and found[0].status == "sighting":
        claim = of_claim(db, found[0].digest)
        heads = [record for record in claim if record.status not in ("sighting", "rejected")]
    return (heads or found)[0]


def history(db: sqlite3.Connection, digest: str) -> list[Step]:
    found = db.execute("SELECT data FROM steps WHERE digest = ? ORDER BY rowid", (digest,))
    return [Step(**unpack(data)) for (data,) in found]


def additions(db: sqlite3.Connection, digest: str | None = None) -> list[Addition]:
    """Those that wait on one lesson, or on all."""
    where, values = ("digest = ?", [digest]) if digest else ("1", [])
    found = db.execute(f"SELECT data FROM additions WHERE {where} ORDER BY digest, rowid", values)
    return [Addition(**unpack(data)) for (data,) in found]


def remarks(db: sqlite3.Connection, kind: str) -> list[tuple[str, str, str]]:
    """The digest, file and message of each problem of one kind that the fold found."""
    query = "SELECT min(digest), path, message FROM remarks WHERE kind = ? GROUP BY 2, 3"
    return db.execute(query, (kind,)).fetchall()


def files_of(db: sqlite3.Connection, record: Record) -> list[str]:
    """Its candidate and its addenda."""
    found = db.execute("SELECT DISTINCT path FROM links WHERE digest = ?", (record.digest,))
    return sorted(path for (path,) in found if path.startswith(f"{CANDIDATES}/{record.id}."))


def with_history(db: sqlite3.Connection, reference: str) -> tuple[Record, list[Step]]:
    found = named(db, reference)
    record = found[0] if len(found) == 1 else claim_head(db, reference)
    return record, history(db, record.digest)


def as_prefix(reference: str) -> str:
    """A reference as it is looked up. The path of a candidate's file will do."""
    if not isinstance(reference, str):
        raise InputError("a reference must be text", "pass each id as an argument of its own")
    bar.require_clean({"the reference": reference}, ["credential"])
    prefix = reference.strip().replace("\\", "/").rpartition("/")[2].removesuffix(".md").lower()
    if not prefix or prefix.strip("0123456789abcdef-"):
        raise InputError(
            f"{reference[:60]!r} is not an id or a digest",
            "use the start of one, as `hardwon knowledge candidates` or `list` shows it",
        )
    return prefix

"""Questions to the index that are answered with records."""

import sqlite3
from collections.abc import Collection, Iterable

from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.model.record import STATUSES, Addition, Record, Step
from hardwon.deriver.store import schema
from hardwon.deriver.store.packing import unpack
from hardwon.deriver.store.quick import BORROWED
from hardwon.ledger import STORE
from hardwon.ledger.input import bar
from hardwon.ledger.system.errors import HardwonError, InputError


def where(db: sqlite3.Connection, condition: str, *values: object) -> list[Record]:
    """Return the local records that meet an SQL condition. It is for this package alone."""
    found = db.execute(f"SELECT data FROM local WHERE {condition} ORDER BY id", values)
    return [Record(**unpack(data)) for (data,) in found]


def records(db: sqlite3.Connection, *statuses: str) -> list[Record]:
    """Return the local records that have one of `statuses`, or all if none is given."""
    marks = ", ".join("?" * len(statuses))
    return where(db, f"status IN ({marks})" if statuses else "1", *statuses)


def about(db: sqlite3.Connection, subject: str) -> list[Record]:
    return where(db, "grouped = ?", subject)


def counting_toward(db: sqlite3.Connection, record: Record) -> list[Record]:
    """Return the records of a record's claim, and those that a merge or a key ties to it."""
    return where(db, "digest = ? OR head = ?", record.digest, record.id)


def digests_counting_toward(db: sqlite3.Connection, record: Record) -> set[str]:
    found = db.execute("SELECT digest FROM local WHERE head = ?", (record.id,))
    return {record.digest, *(digest for (digest,) in found)}


def lesson_statements(db: sqlite3.Connection) -> list[tuple[str, str]]:
    found = db.execute("SELECT id, data FROM local WHERE status = 'lesson' ORDER BY id")
    return [(id_, unpack(data)["statement"]) for id_, data in found]


def has_episode(db: sqlite3.Connection, episode: str) -> bool:
    return bool(db.execute("SELECT 1 FROM local WHERE episode = ?", (episode,)).fetchone())


def damaged_files(db: sqlite3.Connection) -> list[tuple[str, str, str]]:
    """Return each damaged file's path, what is wrong with it, and the remedy."""
    return db.execute("SELECT * FROM damage ORDER BY path").fetchall()


def subject_counts(db: sqlite3.Connection) -> list[tuple[str, int, int, int, int]]:
    """Count each subject's episodes, records, waiting records and lessons, most episodes first."""
    return db.execute(
        """SELECT grouped, count(DISTINCT episode), count(*),
                sum(status IN ('candidate', 'contested')), sum(status = 'lesson')
            FROM local WHERE grouped IS NOT NULL GROUP BY grouped ORDER BY 2 DESC, 3 DESC, 1"""
    ).fetchall()


def subjects_by_id(db: sqlite3.Connection) -> dict[str, str | None]:
    """Return the subject that each record counts toward, if it counts."""
    return dict(db.execute("SELECT id, grouped FROM local"))


def require_all_read(db: sqlite3.Connection, folder: str = STORE) -> None:
    """Raise if the disk failed to give a file, which must not be taken for a missing record."""
    query = f"SELECT path, message, remedy FROM {schema.UNREAD} AND path LIKE ?"
    if failed := db.execute(query, (f"{folder}/%",)).fetchone():
        path, message, remedy = failed
        raise HardwonError(f"{path}: {message}, so nothing was changed", remedy)


def by_ids(db: sqlite3.Connection, ids: Iterable[str]) -> list[Record]:
    return [record for id_ in ids for record in where(db, "id = ?", id_)]


def of_claim(db: sqlite3.Connection, digest: str) -> list[Record]:
    return where(db, "digest = ?", digest)


def named(db: sqlite3.Connection, reference: str) -> list[Record]:
    """Return the record that an id names, or all those of a digest. A prefix will do."""
    prefix = as_prefix(reference)
    span = (prefix, f"{prefix}~")
    query = "SELECT DISTINCT {0} FROM local WHERE {0} >= ? AND {0} < ? ORDER BY 1 LIMIT 4"
    ids = [id_ for (id_,) in db.execute(query.format("id"), span)]
    digests = [digest for (digest,) in db.execute(query.format("digest"), span)]
    if len(ids + digests) > 1:
        raise InputError(
            f"{prefix} is ambiguous: it starts {', '.join((digests + ids)[:4])}", "type more of it"
        )
    if not ids + digests and (elsewhere := borrowed(db, reference)):
        raise _not_ours(elsewhere[0])
    if not ids + digests:
        raise HardwonError(
            f"no record starts with {prefix}",
            "see: hardwon knowledge list --status all (an open episode's notes need: "
            "hardwon knowledge derive)",
        )
    return by_ids(db, ids) or of_claim(db, digests[0])


def borrowed(db: sqlite3.Connection, reference: str, unless: Collection[str] = ()) -> list[Record]:
    """Find a lesson in each other store that has it, unless its status here is in `unless`."""
    prefix = as_prefix(reference)
    query = f"""SELECT data FROM records WHERE (digest BETWEEN ?1 AND ?2 OR id BETWEEN ?1 AND ?2)
                AND {BORROWED} ORDER BY source = '{PERSONAL}', source"""
    found = [Record(**unpack(data)) for (data,) in db.execute(query, (prefix, f"{prefix}~"))]
    if not found:
        return []
    here = where(db, "digest BETWEEN ?1 AND ?2 OR id BETWEEN ?1 AND ?2", prefix, f"{prefix}~")
    if any(record.status in unless for record in here):
        return []
    if len({record.digest for record in (*found, *here)}) > 1:
        raise InputError(f"{prefix} is ambiguous", "type more of it")
    return found


def _not_ours(lesson: Record) -> HardwonError:
    if lesson.store == PERSONAL:
        hint = "run the same command as: hardwon --personal knowledge ..."
    else:
        hint = f"to stop serving it here: hardwon knowledge retire {lesson.digest[:8]} --reason WHY"
    return HardwonError(f"{lesson.digest[:8]} is a lesson of the store {lesson.store}", hint)


def claim_head(db: sqlite3.Connection, reference: str) -> Record:
    """Return the record through which a verb acts on the claim that `reference` names."""
    found = named(db, reference)
    heads = [record for record in found if record.status not in ("sighting", "rejected")]
    if not heads and found[0].status == "sighting":
        claim = of_claim(db, found[0].digest)
        heads = [record for record in claim if record.status not in ("sighting", "rejected")]
    return (heads or found)[0]


def history(db: sqlite3.Connection, digest: str) -> list[Step]:
    found = db.execute("SELECT data FROM steps WHERE digest = ? ORDER BY rowid", (digest,))
    return [Step(**unpack(data)) for (data,) in found]


def histories(db: sqlite3.Connection) -> dict[str, list[Step]]:
    found: dict[str, list[Step]] = {}
    for digest, data in db.execute("SELECT digest, data FROM steps ORDER BY digest, rowid"):
        found.setdefault(digest, []).append(Step(**unpack(data)))
    return found


def additions(db: sqlite3.Connection, digest: str | None = None) -> list[Addition]:
    """Return the additions that wait on one lesson, or on all."""
    which, values = ("digest = ?", [digest]) if digest else ("1", [])
    found = db.execute(f"SELECT data FROM additions WHERE {which} ORDER BY digest, rowid", values)
    return [Addition(**unpack(data)) for (data,) in found]


def remarks(db: sqlite3.Connection, kind: str) -> list[tuple[str, str, str]]:
    """Return the digest, file and message of each problem of one kind that the fold found."""
    query = "SELECT min(digest), path, message FROM remarks WHERE kind = ? GROUP BY 2, 3"
    return db.execute(query, (kind,)).fetchall()


def files_of(db: sqlite3.Connection, record: Record) -> list[str]:
    """Return the paths of a record's candidate and addenda."""
    found = db.execute("SELECT DISTINCT path FROM links WHERE digest = ?", (record.digest,))
    return sorted(path for (path,) in found if path.startswith(f"{CANDIDATES}/{record.id}."))


def with_history(db: sqlite3.Connection, reference: str) -> tuple[Record, list[Step]]:
    if elsewhere := borrowed(db, reference, unless=STATUSES):
        return elsewhere[0], []
    found = named(db, reference)
    record = found[0] if len(found) == 1 else claim_head(db, reference)
    return record, history(db, record.digest)


def as_prefix(reference: str) -> str:
    """Turn an id, a digest or the path of a candidate's file into the prefix to look up."""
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

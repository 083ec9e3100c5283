"""Finding the record files that have changed, and folding again the claims that they touch."""

import os
import sqlite3
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.candidate import digest_in
from hardwon.deriver.model.fold import fold
from hardwon.deriver.model.fold.claims import (
    ClaimEntry,
    Document,
    VerdictStep,
    claim_of,
    partitions,
    ties,
    unbundled,
)
from hardwon.deriver.model.fold.trust import Thresholds
from hardwon.deriver.store import filing, require_quick, schema, survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.repository import Repository

_BYTES_PER_TARGET = 256


def changed_files(workspace: Workspace, db: sqlite3.Connection, most: int | None) -> None:
    """Compare every file with the index. Raises NotReadyError if over `most` must be read."""
    if not schema.meta(workspace, db):
        schema.create_tables(workspace, db)
    changed, gone, checksum = _compare(workspace.repository, db, most)
    _apply(workspace, db, changed, gone, {})
    schema.set_meta(db, "checksum", checksum)
    # After a cold build's rows, not before: sorting once beats a scattered insert for each row.
    for number, index in enumerate(schema.INDEXES):
        db.execute(f"CREATE INDEX IF NOT EXISTS index_{number} ON {index}")


def new_files(workspace: Workspace, db: sqlite3.Connection, documents: Sequence[Document]) -> None:
    """Add files that were just written to an index that was current, with no look at the rest.

    They are not read back, which spares `observe` the import of a YAML parser.
    """
    written = {document.path: document for document in documents}
    new = {
        path: os.lstat(f"{workspace.repository.root}/{path}")
        for path in written
        if not db.execute("SELECT 1 FROM files WHERE path = ?", (path,)).fetchone()
    }
    changed = {path: survey.signature(status) for path, status in new.items()}
    # One that is too large to read is left to the reader, which says so.
    limit = workspace.settings.record_bytes
    at_hand = {path: written[path] for path in new if new[path].st_size <= limit}
    _apply(workspace, db, changed, [], at_hand)
    before = schema.meta(workspace, db)["checksum"]
    schema.set_meta(db, "checksum", survey.checksum([before, *changed.values()]))


def _compare(
    repository: Repository, db: sqlite3.Connection, most: int | None
) -> tuple[dict[str, int], list[str], int]:
    """Return the changed files with their signatures, those that are gone, and the checksum."""
    numbers = array("q")

    def records() -> Iterator[tuple[str, int]]:
        for path, number in survey.signatures(repository):
            numbers.append(number)
            if path:
                yield path, number

    # Compared inside SQLite, which unlike a dict need not hold every name in memory.
    db.execute("CREATE TEMP TABLE found (path TEXT PRIMARY KEY, signature INTEGER) WITHOUT ROWID")
    db.executemany("INSERT OR REPLACE INTO found VALUES (?, ?)", records())
    limit = -1 if most is None else most + 1
    new = """SELECT * FROM found
             WHERE signature IS NOT (SELECT signature FROM files WHERE files.path = found.path)"""
    lost = "SELECT path FROM files WHERE path NOT IN (SELECT path FROM found)"
    changed = dict(db.execute(f"{new} LIMIT ?", (limit,)))
    gone = [path for (path,) in db.execute(f"{lost} LIMIT ?", (limit,))]
    if most:
        require_quick(_files_to_read(repository, db, changed, gone), most)
    db.execute("DROP TABLE found")
    return changed, gone, survey.checksum(numbers)


def _files_to_read(
    repository: Repository, db: sqlite3.Connection, changed: Iterable[str], gone: Iterable[str]
) -> int:
    """Estimate the work. One verdict can have the files of hundreds of claims folded again."""
    links = "SELECT count(DISTINCT digest) FROM links WHERE path = ?"
    lost: int = sum(db.execute(links, (path,)).fetchone()[0] or 1 for path in gone)
    sizes = (
        os.lstat(f"{repository.root}/{path}").st_size if path.startswith(VERDICTS) else 0
        for path in changed
    )
    return lost + sum(size // _BYTES_PER_TARGET or 1 for size in sizes)


def _apply(
    workspace: Workspace,
    db: sqlite3.Connection,
    changed: Mapping[str, int],
    gone: Sequence[str],
    at_hand: Mapping[str, Document],
) -> None:
    db.execute("PRAGMA cache_size = -65536")  # KiB at most; it is taken only as needed
    cold = not db.execute("SELECT 1 FROM files").fetchone()
    for table in () if cold else ("files", "damage"):
        db.executemany(f"DELETE FROM {table} WHERE path = ?", zip([*changed, *gone]))
    db.executemany("INSERT INTO files VALUES (?, ?)", changed.items())
    if cold:
        _store(workspace, db, _in_order(workspace, db, changed, at_hand))
    else:
        _touched_claims(workspace, db, changed, gone, at_hand)


def _touched_claims(
    workspace: Workspace,
    db: sqlite3.Connection,
    changed: Collection[str],
    gone: Collection[str],
    at_hand: Mapping[str, Document],
) -> None:
    touched: set[str] = set()
    for path in (*changed, *gone):
        touched.update(*db.execute("SELECT digest, other FROM links WHERE path = ?", (path,)))
        db.execute("DELETE FROM links WHERE path = ?", (path,))
    documents = {document.path: document for document in _read(workspace, db, changed, at_hand)}
    for file in unbundled(documents.values()):
        touched |= {claim_of(file), *ties(file)}
    touched, paths = _reach(db, touched - {""})
    filing.remove_claims(db, touched)
    files = _in_order(workspace, db, paths | documents.keys(), documents)
    # A verdict on many claims may name some that are not being folded.
    _store(workspace, db, (file for file in files if claim_of(file) in touched))


def _store(workspace: Workspace, db: sqlite3.Connection, files: Iterable[ClaimEntry]) -> None:
    thresholds = Thresholds(workspace.settings.sighting_seconds, workspace.settings.agent_ceiling)
    for partition in partitions(files):
        db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", _links(partition))
        filing.add_claims(db, fold(partition, thresholds))


def _in_order(
    workspace: Workspace,
    db: sqlite3.Connection,
    paths: Collection[str],
    at_hand: Mapping[str, Document],
) -> Iterator[ClaimEntry]:
    """Read the verdicts first, then each claim's files together, as `partitions` needs."""
    ordered = sorted(paths, key=lambda path: "" if path.startswith(VERDICTS) else digest_in(path))
    return unbundled(_read(workspace, db, ordered, at_hand))


def _read(
    workspace: Workspace,
    db: sqlite3.Connection,
    paths: Collection[str],
    at_hand: Mapping[str, Document],
) -> Iterator[Document]:
    """Yield the sound files. The others are noted as damage, and a verdict gets a stand-in."""
    for path in workspace.reporter.track(paths, "Reading records"):
        if path in at_hand:
            yield at_hand[path]
            continue
        from hardwon.deriver.store import record_files

        found = record_files.read(workspace, path)
        if not isinstance(found, record_files.Unreadable):
            yield found
            continue
        damage = (path, found.message, found.remedy)
        db.execute("INSERT OR REPLACE INTO damage VALUES (?, ?, ?)", damage)
        if found.error:
            db.execute("UPDATE files SET signature = NULL WHERE path = ?", (path,))
        if path.startswith(VERDICTS):
            yield record_files.stand_in_for(workspace, path)


def _links(files: Iterable[ClaimEntry]) -> Iterator[tuple[str, str, str]]:
    for file in files:
        path = file.verdict.path if isinstance(file, VerdictStep) else file.path
        for other in ties(file) or [""]:
            yield path, claim_of(file), other


def _reach(db: sqlite3.Connection, start: Iterable[str]) -> tuple[set[str], set[str]]:
    """Return all that is tied to `start` by merges and keys, and the files that speak of it."""
    nodes, paths = set(start), set()
    waiting = list(nodes)
    query = """SELECT path, digest, other FROM links WHERE digest = :node UNION ALL
               SELECT path, digest, other FROM links WHERE other = :node AND other != ''"""
    while waiting:
        for path, *ends in db.execute(query, {"node": waiting.pop()}):
            paths.add(path)
            fresh = {end for end in ends if end and end not in nodes}
            nodes |= fresh
            waiting += fresh
    return nodes, paths

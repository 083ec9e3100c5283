"""Folding again only the claims that changed files touch."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.candidate import digest_in
from hardwon.deriver.model.fold import fold
from hardwon.deriver.model.fold.claims import ClaimEntry, Document, VerdictStep, claim_of, unbundled
from hardwon.deriver.model.fold.partitions import partitions, ties
from hardwon.deriver.model.fold.trust import Thresholds
from hardwon.deriver.store import rows
from hardwon.deriver.workspace import Workspace


def everything(
    workspace: Workspace,
    db: sqlite3.Connection,
    paths: Collection[str],
    at_hand: Mapping[str, Document],
) -> None:
    """Fill an index that holds no record yet. `at_hand` holds files that need not be read."""
    _store(workspace, db, _in_order(workspace, db, paths, at_hand))


def changes(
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
    rows.forget(db, touched)
    files = _in_order(workspace, db, paths | documents.keys(), documents)
    # A verdict on many claims may name some that are not being folded.
    _store(workspace, db, (file for file in files if claim_of(file) in touched))


def _store(workspace: Workspace, db: sqlite3.Connection, files: Iterable[ClaimEntry]) -> None:
    thresholds = Thresholds(workspace.settings.sighting_seconds, workspace.settings.agent_ceiling)
    for partition in partitions(files):
        db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", _links(partition))
        rows.store(db, fold(partition, thresholds))


def _in_order(
    workspace: Workspace,
    db: sqlite3.Connection,
    paths: Collection[str],
    at_hand: Mapping[str, Document],
) -> Iterator[ClaimEntry]:
    """As `partitions` wants them: the verdicts first, then each claim's files together."""
    ordered = sorted(paths, key=lambda path: "" if path.startswith(VERDICTS) else digest_in(path))
    return unbundled(_read(workspace, db, ordered, at_hand))


def _read(
    workspace: Workspace,
    db: sqlite3.Connection,
    paths: Collection[str],
    at_hand: Mapping[str, Document],
) -> Iterator[Document]:
    """The sound files. The others are noted as damage, and a verdict gets a stand-in."""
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
    """All that is tied to `start` by merges and keys, and the files that speak of it."""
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

"""The index's tables. A `data` column holds a record's or a step's fields: see `packing`."""

from __future__ import annotations

from zlib import crc32

from hardwon.ledger import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    from hardwon.deriver.workspace import Workspace

TABLES = {
    # The stamp of each source, the checksum of the record files, and the size of `search`.
    "meta": "TABLE meta (name TEXT PRIMARY KEY, value)",
    "files": "TABLE files (path TEXT PRIMARY KEY, signature INTEGER) WITHOUT ROWID",
    "damage": "TABLE damage (path TEXT PRIMARY KEY, message TEXT, remedy TEXT)",
    # A file speaks of `digest`, and ties its fate to `other`: a digest, a key, or nothing.
    "links": "TABLE links (path, digest, other, PRIMARY KEY (path, digest, other)) WITHOUT ROWID",
    # `source` is `repository`, `own notes`, `personal` or a subscribed store's name. `number` is a
    # hash that means nothing. `grouped` is the subject whose group the record counts toward.
    # Another store's lesson `needs` one of some paths to exist here.
    "records": """TABLE records (
        number INTEGER PRIMARY KEY, source TEXT, is_served INTEGER, id TEXT, digest TEXT,
        status TEXT, about TEXT, grouped TEXT, route TEXT, kind TEXT, episode TEXT, head TEXT,
        key TEXT, needs TEXT, data BLOB)""",
    # Listings and verdicts read this view, so that they see no other source. The plus keeps
    # SQLite from choosing the index on `source`, which would narrow nothing.
    "local": "VIEW local AS SELECT * FROM records WHERE +source = 'repository'",
    "search": """VIRTUAL TABLE search USING fts5(
        statement, body, paths, tags,
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mn Mc'")""",
    # It repeats a record's `source` and `is_served`, which spares a hook the wide rows above.
    "anchors": """TABLE anchors (
        key, source, is_served, number INTEGER, pattern, tie, priority,
        PRIMARY KEY (key, source, is_served, number, pattern, tie)) WITHOUT ROWID""",
    "tallies": "TABLE tallies (name TEXT PRIMARY KEY, lessons INTEGER) WITHOUT ROWID",
    # For `serve_own`: how much of each log was read, and the notes that were found in it.
    "own_logs": "TABLE own_logs (episode TEXT PRIMARY KEY, bytes INTEGER) WITHOUT ROWID",
    "own_notes": "TABLE own_notes (episode, id, derived_in, data BLOB, PRIMARY KEY (episode, id))",
    "absent_stores": "TABLE absent_stores (message TEXT, remedy TEXT, may_pass INTEGER)",
    "steps": "TABLE steps (digest TEXT, data BLOB)",
    "additions": "TABLE additions (digest TEXT, data BLOB)",
    "remarks": "TABLE remarks (digest TEXT, kind TEXT, path TEXT, message TEXT)",
}

INDEXES = (
    "links (digest)",
    "links (other) WHERE other != ''",
    "records (source)",
    "records (id, source)",
    "records (digest, source, is_served, status)",
    "records (status, id, source)",
    "records (head) WHERE head IS NOT NULL",
    "records (grouped, episode, status, route, kind, source)",
    "records (key, source) WHERE key IS NOT NULL",
    "anchors (number)",
    "steps (digest)",
    "additions (digest)",
    "remarks (digest)",
)

UNREAD = "damage CROSS JOIN files USING (path) WHERE signature IS NULL"
"""The files that the disk failed to give, which are tried again at the next question."""

REVISION = 18
"""Raise it when the fold, or the shape of a record, changes within one version."""


_SETTINGS = ("record_bytes", "sighting_seconds", "agent_ceiling")
"""The settings that reading and folding the records depend on."""


def meta(workspace: Workspace, db: sqlite3.Connection) -> dict[str, Any]:
    """Return the `meta` table, or nothing if another release or other settings built the index."""
    if db.execute("PRAGMA user_version").fetchone()[0] != _version(workspace):
        return {}
    return dict(db.execute("SELECT name, value FROM meta"))


def set_meta(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))


def create_tables(workspace: Workspace, db: sqlite3.Connection) -> None:
    """Replace whatever the database holds with empty tables."""
    # Virtual tables first: dropping one drops the tables behind it.
    old = """SELECT type, name FROM sqlite_master WHERE type IN ('table', 'view')
             ORDER BY sql NOT LIKE '%VIRTUAL%'"""
    for kind, name in db.execute(old).fetchall():
        db.execute(f'DROP {kind} IF EXISTS "{name}"')
    for table in TABLES.values():
        db.execute(f"CREATE {table}")
    db.execute(f"PRAGMA user_version = {_version(workspace)}")


def _version(workspace: Workspace) -> int:
    settings = [getattr(workspace.settings, name) for name in _SETTINGS]
    return crc32(ascii((VERSION, REVISION, TABLES, settings)).encode()) % 2**30 + 1

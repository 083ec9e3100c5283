"""The index's tables. A `data` column holds a record's or a step's fields: see `packing`."""

TABLES = {
    "meta": "TABLE meta (name TEXT PRIMARY KEY, value)",
    "files": "TABLE files (path TEXT PRIMARY KEY, signature INTEGER) WITHOUT ROWID",
    "damage": "TABLE damage (path TEXT PRIMARY KEY, message TEXT, remedy TEXT)",
    # A file speaks of `digest`, and ties its fate to `other`: a digest, a key, or nothing.
    "links": "TABLE links (path, digest, other, PRIMARY KEY (path, digest, other)) WITHOUT ROWID",
    # `grouped` is the subject whose group the record's episode counts toward.
    "records": """TABLE records (
        number INTEGER PRIMARY KEY, id TEXT, digest TEXT, status TEXT, about TEXT,
        grouped TEXT, route TEXT, kind TEXT, episode TEXT, head TEXT, key TEXT, data BLOB)""",
    "search": """VIRTUAL TABLE search USING fts5(
        statement, body, paths, tags,
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co Mn Mc'")""",
    "anchors": """TABLE anchors (
        key, number, pattern, tie, priority,
        PRIMARY KEY (key, number, pattern, tie)) WITHOUT ROWID""",
    "tallies": "TABLE tallies (name TEXT PRIMARY KEY, lessons INTEGER) WITHOUT ROWID",
    # For `serve_own`: how much of each log was read, the notes in it, and those that are served.
    "own_logs": "TABLE own_logs (episode TEXT PRIMARY KEY, bytes INTEGER) WITHOUT ROWID",
    "own_notes": "TABLE own_notes (episode, id, derived_in, data BLOB, PRIMARY KEY (episode, id))",
    "own": "TABLE own (number INTEGER PRIMARY KEY, digest TEXT UNIQUE, data BLOB)",
    # Other stores' lessons. Those that are served have a number, and may need one of some paths.
    "borrowed": "TABLE borrowed (number INTEGER UNIQUE, id, digest, needs, data BLOB)",
    "absent_stores": "TABLE absent_stores (message TEXT, remedy TEXT)",
    "steps": "TABLE steps (digest TEXT, data BLOB)",
    "additions": "TABLE additions (digest TEXT, data BLOB)",
    "remarks": "TABLE remarks (digest TEXT, kind TEXT, path TEXT, message TEXT)",
}

INDEXES = (
    "links (digest)",
    "links (other) WHERE other != ''",
    "records (id)",
    "records (digest)",
    "records (status, id)",
    "records (head) WHERE head IS NOT NULL",
    "records (grouped, episode, status, route, kind)",
    "records (key) WHERE key IS NOT NULL",
    "anchors (number)",
    "borrowed (digest)",
    "steps (digest)",
    "additions (digest)",
    "remarks (digest)",
)

UNREAD = "damage CROSS JOIN files USING (path) WHERE signature IS NULL"
"""The files that the disk failed to give, which are tried again at the next question."""

REVISION = 12
"""Raise it when the fold, or the shape of a record, changes within one version."""

"""Changed sources, through each importer and into the store."""

import json
import sqlite3
from contextlib import closing
from xml.sax.saxutils import quoteattr

import pytest

from fuzz.mutations import (
    DEEP,
    as_json,
    changed_bytes,
    changed_json,
    changed_text,
    rounds,
    survives,
)

MULCH = {
    "id": "mx-1",
    "type": "failure",
    "description": "It hangs",
    "resolution": "Close it",
    "recorded_at": "2026-05-01T10:00:00Z",
    "files": ["lib/a.sh"],
    "dir_anchors": ["docs/"],
    "tags": ["pool"],
    "evidence": {"commit": "HEAD", "gh": 12},
    "confidence": 0.5,
}
JSONL = {
    "format": 1,
    "id": "a",
    "about": "lib/a.sh",
    "statement": "It hangs",
    "kind": "defect",
    "class": "lesson",
    "detail": "more",
    "evidence": ["file:lib/a.sh"],
    "applies_to": ["lib"],
    "source": {"tool": "t", "id": "1"},
    "date": "2026-05-01",
    "confidence": 0.5,
    "key": "k",
}
AMPLIFIER = {
    "id": 7,
    "project": "shop",
    "type": "mistake",
    "title": "Locks",
    "description": "stay",
    "severity": "high",
    "tags": ["locks"],
    "created_at": "2026-03-04 23:30:00",
    "frequency": "2",
    "evidence_links": [{"evidence_type": "git_commit", "evidence_link": "a"}],
}
COMMENT = {
    "id": 1,
    "in_reply_to_id": 2,
    "body": "Quote the `path`",
    "path": "lib/a.sh",
    "line": 3,
    "user": {"login": "one", "type": "User"},
    "created_at": "2026-02-03T04:05:06Z",
    "html_url": "https://example.invalid/o/r/pull/7",
    "pull_request_url": "/o/r/pulls/7",
}
MARKDOWN = (
    "---\nname: {}\ntags: [{}]\n---\n# Lessons\n\n## [LRN-20260101-001] {}\n\n**Logged**: {}\n"
    "**Priority**: {}\n\n### Summary\n{}\n\n### Metadata\n- Related Files: {}\n\n## {}\n- {}\n"
    "  - nested\n\n| a | b |\n|---|---|\n| {} | c |\n"
)
MARKDOWN_FIELDS = ("n", "t", "bug", "2026-01-01", "high", "It hangs", "lib/a.sh", "Shell")
MARKDOWN_FIELDS += ("Quote paths in `lib/b.sh` (2026-01-02)", "Close the pool")
JUNIT = (
    "<testsuite name={} timestamp={}><testcase classname={} name={} file={} line={}>"
    "<failure message={} type={}>trace</failure></testcase></testsuite>"
)
JUNIT_FIELDS = ("s", "2026-02-03T04:05:06", "tests.test_a", "test_f", "lib/a.sh", "1", "no", "E")
EACH = 8


def lines(sample):
    def write(rng, path):
        changed = [changed_json(rng, sample) for _ in range(EACH)]
        worded = {"description", "statement", "body"} & set(sample)
        healthy = sample | dict.fromkeys(worded, "A healthy record") | {"id": 99}
        healthy.pop("in_reply_to_id", None)  # a reply is no finding
        path.write_bytes(b"\n".join([*changed, as_json(healthy)]))

    return write


def folder(template, fields, suffix, quote):
    def write(rng, path):
        path.mkdir(exist_ok=True)
        for number in range(EACH):
            typed = [changed_text(rng, text) if rng.random() < 0.2 else text for text in fields]
            data = template.format(*map(quote, typed)).encode(errors="replace")
            (path / f"{number}{suffix}").write_bytes(
                changed_bytes(rng, data) if number % 2 else data
            )
        (path / f"healthy{suffix}").write_bytes(template.format(*map(quote, fields)).encode())

    return write


def export(rng, path):
    rows = b",".join(changed_json(rng, AMPLIFIER) for _ in range(3))
    path.write_bytes(b'{"lessons": [%s]}' % rows)


def database(rng, path):
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA page_size = 512; PRAGMA synchronous = OFF")
        db.execute(f"CREATE TABLE lessons ({', '.join(AMPLIFIER)})")
        for _ in range(EACH):
            row = [v if isinstance(v, str) else json.dumps(v) for v in AMPLIFIER.values()]
            row = [changed_bytes(rng, v.encode()) if rng.random() < 0.2 else v for v in row]
            db.execute(f"INSERT INTO lessons VALUES ({', '.join('?' * len(row))})", row)
    data = bytearray(path.read_bytes())
    for _ in range(rng.choice((0, 4))):
        data[rng.randrange(1024)] = rng.randrange(256)
    path.write_bytes(data)


# format, the source's name, its writer, and whether a healthy record stands beside the changed ones
SOURCES = [
    ("mulch", "db.jsonl", lines(MULCH), True),
    ("jsonl", "in.jsonl", lines(JSONL), True),
    ("github-reviews", "comments.json", lines(COMMENT), True),
    ("markdown", "notes", folder(MARKDOWN, MARKDOWN_FIELDS, ".md", str), True),
    ("junit", "reports", folder(JUNIT, JUNIT_FIELDS, ".xml", quoteattr), True),
    ("amplifier", "export.json", export, False),
    ("amplifier", "amplifier.db", database, False),
]


@pytest.mark.parametrize(
    ("format", "name", "write", "healthy"), SOURCES, ids=[source[1] for source in SOURCES]
)
def test_a_changed_source_is_imported_or_explained(repo, format, name, write, healthy):
    for rng in rounds(10):
        write(rng, repo.root / name)
        result = survives(repo, "knowledge", "import", format, name, "--json")
        # A JSON document is decoded whole, so one bad byte refuses it.
        if healthy and not (format == "github-reviews" and "as UTF-8" in result.err):
            assert result.code == 0, result.err
            assert result.json["imported"] + result.json["known"]
    listed = repo.cli("knowledge", "candidates")
    assert listed.err == "", "an import wrote a file that cannot be read"
    assert "awaiting" in listed.out


@pytest.mark.parametrize(
    ("format", "record", "imported"),
    [
        ("jsonl", JSONL | {"date": "9999-12-31T23:59:59Z", "detail": "long " * 9000}, 1),
        ("amplifier", {"lessons": [AMPLIFIER | {"frequency": "9" * 5000}]}, 1),
        ("mulch", MULCH | {"tags": DEEP}, 0),
    ],
)
def test_values_that_a_short_run_seldom_reaches(repo, format, record, imported):
    source = repo.write("in.jsonl", as_json(record))
    answer = repo.json("knowledge", "import", format, source, code=0 if imported else 2)
    assert answer["imported"] == imported

"""The readers of mulch, claude-amplifier and hardwon's JSON Lines."""

import json
import sqlite3
from contextlib import closing

import pytest
from attrs import evolve

from hardwon.deriver.exchange.importers import amplifier, mulch, pipeline
from support import REAL, jsonl, needs_real

WORDED = ("content", "name", "title", "description", "resolution", "rationale")
LESSON = {
    "id": 7,
    "project": "shop",
    "type": "mistake",
    "title": "Café locks",
    "description": "The lock outlives the job",
    "trigger": "a killed job",
    "severity": "high",
    "tags": ["locks"],
    "created_at": "2026-03-04 23:30:00",
    "pattern_key": "stale-lock",
    "verification_status": "confirmed",
    "confidence": 0.7,
    "evidence_links": [{"evidence_type": "external_doc", "evidence_link": "flock(2)"}],
}
DECISION = {"id": 7, "project": "shop", "title": "Use flock", "rationale": "it is freed"}
SAMPLES = {
    "mulch": jsonl({"type": "convention", "content": "Café"}, {"type": "guide", "name": "Ü"}),
    "jsonl": jsonl({"about": "a", "statement": "Café"}, {"subject": "b", "statement": "Ü"}),
    "amplifier": json.dumps({"lessons": [LESSON], "decisions": [DECISION]}, indent=1),
}
SAVED = {
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "accents": lambda text: text.replace("\\u00e9", "é").replace("\\u00dc", "Ü"),
}


def entries(format, path, text):
    path.write_bytes(text.encode())
    return [evolve(entry, place="") for entry in pipeline.read_source(format, path, limit=10)]


def database(path, **tables):
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    for table, row in tables.items():
        db.execute(f"CREATE TABLE {table} ({', '.join(map(json.dumps, row))})")
        values = [json.dumps(v) if isinstance(v, list) else v for v in row.values()]
        db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)
    return db


@needs_real
@pytest.mark.parametrize("store", sorted(REAL.glob("mulch/*")), ids=lambda path: path.name)
def test_a_real_mulch_store_loses_no_text(repo, store):
    assert repo.knowledge().import_notes("mulch", store).refusals == ()
    held = {}
    for record in repo.knowledge().records("all"):
        said = [record.statement, record.detail, *record.tags]
        held.setdefault(record.source["id"], []).append(" ".join(" ".join(said).split()))
    for path in store.glob(".mulch/expertise/*.jsonl"):
        for given in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines())):
            for text in [*(given.get(name, "") for name in WORDED), *given.get("tags", ())]:
                assert any(" ".join(text.split()) in said for said in held[given["id"]])


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("format", SAMPLES)
def test_a_file_reads_alike_however_it_was_saved(tmp_path, format, saved):
    path, text = tmp_path / "db.jsonl", SAMPLES[format]
    plain = entries(format, path, text)
    assert len(plain) == 2
    assert entries(format, path, SAVED[saved](text)) == plain


@pytest.mark.parametrize(("title", "refused"), [("# Lessons", 0), ("Lessons", 1)])
@pytest.mark.parametrize("format", ["mulch", "jsonl"])
def test_a_title_on_top_costs_no_record(repo, format, title, refused):
    path = repo.write("db.jsonl", f"{title}\n{SAMPLES[format]}")
    result = repo.knowledge().import_notes(format, path)
    assert (result.imported, result.refused) == (2, refused)


def test_mulch_custom_types_and_archived_records(repo):
    extending = {"type": "flake", "description": "d", "resolution": "r", "rate": "1 in 3"}
    repo.write(".mulch/expertise/ci.jsonl", jsonl(extending, {"type": "runbook", "steps": ["a"]}))
    repo.write(".mulch/archive/ci.jsonl", jsonl({"type": "convention", "content": "Old way"}))
    flake, runbook, old = mulch.read(repo.root)
    assert (flake.kind, flake.statement, flake.detail) == ("defect", "d Fix: r", "rate: 1 in 3")
    assert (runbook.subject, runbook.statement) == ("topic:ci", "steps: a")
    assert "archived" in old.tags


def test_amplifier_database_and_export_are_the_same_records(repo):
    folder = repo.write("a #?/export.json", SAMPLES["amplifier"]).parent
    database(folder / "amplifier.db", lessons=LESSON, decisions=DECISION).close()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert repo.knowledge().import_notes("amplifier", folder).imported == 2
    assert repo.knowledge().import_notes("amplifier", folder / "export.json").known == 2
    assert {path: path.read_bytes() for path in folder.iterdir()} == before

    [lesson] = repo.knowledge().records("all", kind="defect")
    assert lesson.statement == "Café locks: The lock outlives the job"
    assert (lesson.about, lesson.date, lesson.key) == ("topic:shop", "2026-03-04", "stale-lock")
    assert (lesson.severity, lesson.evidence) == ("error", ("doc:flock(2)",))
    assert lesson.source == {
        "tool": "amplifier",
        "repository": "shop",
        "path": "a #?",
        "id": "lessons/7",
    }
    assert "trigger: a killed job" in lesson.detail


def test_amplifier_in_use_gives_what_is_still_in_its_log(repo):
    old = {"id": 1, "title": "Locks", "verification_status": "confirmed", "frequency": 3}
    with closing(database(repo.root / "a.db", lessons=old)):
        assert [entry.confidence for entry in amplifier.read(repo.root / "a.db")] == [0.8]
        repo.knowledge().import_notes("amplifier", "a.db")
    assert [(record.standing, record.evidence) for record in repo.waiting()] == [("claim", ())]

"""The verdicts on native memories, through the command line."""

import shlex
from datetime import date, timedelta

import pytest

from claude_home import MemoryFolder, Transcript

LONG = "Install with uv, because pip breaks the lock file. " + "It has happened before. " * 8
SAME = "Database migrations must run before the integration suite starts"


@pytest.fixture
def folder(repo):
    return MemoryFolder(repo.root)


def observe(repo, days):
    session = Transcript(repo.root, "everyday")
    for day in range(days):
        session.on(date(2026, 9, 1) + timedelta(day)).say()


def curate(repo, *options):
    return repo.json("knowledge", "curate", "--memories-only", *options)


def proposed(repo, verdict):
    return [p["records"] for p in curate(repo)["proposals"] if p["verdict"] == verdict]


def undo(repo, curation):
    assert curation["applied"]
    for step in reversed(curation["applied"]):
        repo.cli(*shlex.split(step["undo"])[1:])


def test_days_that_no_transcript_covers_propose_nothing(repo, folder):
    folder.add("uv", summary=LONG, modified="2025-01-01")
    assert curate(repo)["proposals"] == []


def test_archive(repo, folder):
    topics = [folder.add(f"m{number}", f"fact {number}") for number in range(8)]
    observe(repo, 60)
    Transcript(repo.root).read(topics[0])
    Transcript(repo.root, "author").read(topics[1]).edit(topics[1])
    before = folder.snapshot()
    assert proposed(repo, "archive") == [[f"m{number}.md"] for number in range(1, 6)]
    assert repo.json("knowledge", "curate", "--lessons-only", "--apply", "archive")["applied"] == []
    assert folder.snapshot() == before
    done = curate(repo, "--apply", "archive")
    assert sorted(path.stem for path in folder.path.glob("m?.md")) == ["m0", "m6", "m7"]
    assert str(folder.index) in done["paths"]
    undo(repo, done)
    assert folder.snapshot() == before


@pytest.mark.parametrize("wording", [(), ("--summary", "uv, never pip")])
def test_compact(repo, folder, wording):
    topic = folder.add("uv tool", summary=LONG)
    folder.index.write_bytes(folder.index.read_bytes().replace(b"uv tool.md", b"uv%20tool.md"))
    observe(repo, 30)
    before = folder.snapshot()
    done = curate(repo, "--apply", "compact", *wording)
    summary = wording[1] if wording else "Install with uv, because pip breaks the lock file."
    assert folder.index.read_text("utf-8") == f"- [Uv Tool](uv%20tool.md) — {summary}\n"
    assert topic.read_bytes() == before[topic.name]
    undo(repo, done)
    assert folder.snapshot() == before


def test_merge_keeps_the_one_that_was_used(repo, folder):
    topics = [folder.add(slug, SAME) for slug in "abc"]
    Transcript(repo.root).read(topics[1])
    before = folder.snapshot()
    done = curate(repo, "--apply", "merge", "--statement", "Migrate first")
    assert folder.index.read_text("utf-8") == "- [B](b.md) — Migrate first\n"
    undo(repo, done)
    assert folder.snapshot() == before


@pytest.mark.parametrize("verdicts", ["merge compact archive", "archive compact merge"])
def test_several_verdicts_on_the_same_memories(repo, folder, verdicts):
    for slug in "abc":
        folder.add(slug, SAME, LONG)
    observe(repo, 60)
    before = folder.snapshot()
    undo(repo, curate(repo, *(f"--apply={verdict}" for verdict in verdicts.split())))
    assert folder.snapshot() == before


def test_elevate(repo, folder):
    rules = repo.write("AGENTS.md", "# Rules\n")
    topics = [folder.add("db", SAME), folder.add("me", "Prefers short answers", type="user")]
    observe(repo, 30)
    for day in ("2026-09-02", "2026-09-09"):
        assert proposed(repo, "elevate") == []
        Transcript(repo.root, day, day).read(topics[0]).read(topics[1])
    assert proposed(repo, "elevate") == [["db.md"]]
    before = folder.snapshot()
    done = curate(repo, "--apply", "elevate")
    assert SAME in rules.read_text()
    assert proposed(repo, "elevate") == []
    assert not any(b"me.md" in path.read_bytes() for path in repo.root.glob(".hardwon/*/*"))
    undo(repo, done)
    assert rules.read_text() == "# Rules\n"
    assert repo.knowledge().records() == []
    assert folder.snapshot() == before
    curate(repo, "--apply", "elevate")
    assert SAME in rules.read_text()

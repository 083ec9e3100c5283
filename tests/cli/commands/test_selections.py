"""Selecting records by tag, source, age and flag, and the summary of a long queue."""

import pytest

from hardwon.deriver import Selection
from hardwon.ledger.system.errors import InputError
from support import jsonl

OLD = "Quote every variable in shell scripts"
GONE = "The exporter needs a trailing newline"
NOTED = "Never deploy on the last day of a month"
OWN = "a.sh prints the wrong word"
SELECTIONS = [
    (["--tag", "Shell"], {OLD}),
    (["--source", "mulch"], {OLD, GONE}),
    (["--source", "markdown"], {NOTED}),
    (["--older-than", "1y"], {OLD}),
    (["--older-than", "6m"], {OLD}),
    (["--older-than", "90d"], {OLD, GONE}),
    (["--older-than", "101"], {OLD}),
    (["--flag", "missing"], {GONE}),
    (["--source", "mulch", "--about", "lib/b.sh"], {GONE}),
    (["--tag", "shell", "--flag", "missing"], set()),
]


@pytest.fixture
def queue(repo):
    for domain, text, day, file in (
        ("shell", OLD, "2025-06-01", "lib/a.sh"),
        ("export", GONE, "2026-09-16", "lib/b.sh"),
    ):
        record = {"type": "convention", "content": text, "recorded_at": day, "files": [file]}
        repo.write(f".mulch/expertise/{domain}.jsonl", jsonl(record))
    repo.write("docs/LEARNINGS.md", f"- {NOTED}\n")
    repo.knowledge().import_notes("mulch", ".mulch")
    repo.knowledge().import_notes("markdown", "docs/LEARNINGS.md")
    repo.observe(OWN)
    repo.git("rm", "-q", "lib/b.sh")
    return repo


def statements(records):
    return {record["statement"] for record in records}


def test_every_command_selects_the_same_records(queue):
    def selected(*command):
        return statements(queue.json("knowledge", *command)["records"])

    for options, wanted in SELECTIONS:
        groups = queue.json("knowledge", "candidates", *options)["groups"]
        assert statements(r for group in groups for r in group["candidates"]) == wanted, options
        assert queue.json("knowledge", "candidates", "--count", *options)["count"] == len(wanted)
        assert selected("list", "--status", "candidate", *options) == wanted
        assert selected("promote", "--dry-run", *options) == wanted
        assert selected("reject", "--dry-run", *options) == wanted
        assert selected("archive", *options) == set()
    queue.cli("knowledge", "promote", "--all", "--reason", "true", "--allow", "derivable")
    for options, wanted in SELECTIONS:
        assert selected("list", *options) == wanted
        assert selected("archive", "--dry-run", *options) == wanted
    assert len(queue.knowledge().records()) == 4
    queue.knowledge().archive(select=Selection(source="mulch", older_than=365))
    assert selected("list", "--status", "archived") == {OLD}


def test_one_command_rejects_all_that_is_about_deleted_files(queue):
    assert [r.statement for r in queue.waiting() if r.flags == ("missing",)] == [GONE]
    assert f"{GONE}  (missing)" in queue.cli("knowledge", "candidates").out
    queue.cli("knowledge", "reject", "--flag", "missing", "--reason", "deleted")
    assert {record.statement for record in queue.waiting()} == {OLD, NOTED, OWN}


def test_a_renamed_file_is_not_missing(repo):
    repo.observe()
    repo.git("mv", "lib/a.sh", "lib/c.sh")
    repo.commit()
    assert repo.knowledge().records("candidate", flag="missing") == []


@pytest.mark.parametrize("command", ["list", "candidates", "promote", "reject", "archive"])
def test_a_selection_that_matches_nothing_says_so_and_a_bad_one_is_refused(repo, command):
    repo.observe()
    words = ["knowledge", command, *([] if command in ("list", "candidates") else ["--reason=x"])]
    assert "match the selection" in repo.cli(*words, "--tag", "none").out
    for bad in ("--tag=", "--source= ", "--flag=", "--flag=x", "--older-than=-1", "--older-than="):
        assert "hint" in repo.cli(*words, bad, code=2).err
    assert repo.files("verdicts") == []


def test_900_waiting_are_summed_up_in_12000_characters(repo):
    subjects = [f"topic:{'long-' * 16}{number % 30}" for number in range(900)]
    repo.knowledge().observe_many(
        {"kind": "defect", "subject": subject, "statement": f"claim {n} {'goes on ' * 40}"}
        for n, subject in enumerate(subjects)
    )
    text = repo.cli("knowledge", "candidates").out
    lines = text.splitlines()
    assert len(text) <= 12_000
    assert max(map(len, lines)) == 120
    assert lines[4] == "  +27 more (--about shows all)"
    assert "900 waiting in 30 subjects" in text
    assert "…" not in repo.cli("knowledge", "list", "--status", "candidate").out


@pytest.mark.parametrize("dots", ["…", "...", ' "…" '])
def test_a_placeholder_is_refused_as_any_text(repo, dots):
    ref = repo.lesson().id
    written = repo.files("verdicts"), repo.files()
    for command in (
        ["promote", ref, "--reason"],
        ["retire", ref, "--reason"],
        ["amend", ref, "--verified-by"],
        ["amend", ref, "--statement"],
        ["amend", ref, "--summary"],
        ["gate", ref, "--break"],
        ["observe", "--kind", "defect", "--subject", "lib/a.sh", "slow", "--detail"],
    ):
        assert "only a placeholder" in repo.cli("knowledge", *command, dots, code=2).err
    with pytest.raises(InputError, match="placeholder"):
        repo.knowledge().archive(ref, reason=dots)
    assert (repo.files("verdicts"), repo.files()) == written
    assert repo.knowledge().amend(ref, verified_by="go test ./...").records


def test_waiting_records_with_one_key_are_one_mistake(repo):
    first = repo.observe("make hangs in CI", key="no-tty")
    repo.observe("the build stalls without a terminal", key="no-tty")
    elsewhere = repo.observe("cron never finishes", "lib/b.sh", key="no-tty")
    repo.observe(OWN)
    assert sorted(record.frequency for record in repo.waiting()) == [1, 3, 3, 3]
    rows = [row for row in repo.cli("knowledge", "candidates").out.splitlines() if row[0] == " "]
    assert len(rows) == 3
    assert rows[0].endswith("(x3)  key no-tty")
    assert rows[2] == f"  counted with {rows[0].split()[0]}  (key no-tty)"
    whole = repo.cli("knowledge", "candidates", "--limit", "0").out
    assert all(whole.count(record.statement) == 1 for record in repo.waiting())
    repo.knowledge().reject(elsewhere.id, reason="another cause")
    assert repo.knowledge().show(first.id)[0].frequency == 2
    assert repo.knowledge().promote(first.id, reason="true").records[0].frequency == 2

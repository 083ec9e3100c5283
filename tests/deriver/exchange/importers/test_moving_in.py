"""Lessons that were kept elsewhere: their subjects, their promotion, and importing them again."""

import json
import re
import shlex

import pytest

from hardwon.cli.terminal_review.cards import Card, card_lines
from release.versions import TODAY, Version
from support import REAL, Repo, jsonl, needs_real

FLUSH = "Flush the export queue before restarting the worker process."
PROMOTE = ("knowledge", "promote", "--all", "--reason", "ours")
NOTES = {
    "list.md": f"# Lessons\n\n- {FLUSH}\n- Never deploy `a.sh` on the last day of a month.\n",
    "steps.md": "# Trouble\n\n## Scanner offline\n\n1. Unplug the hub\n2. Wait\n3. Retry\n",
    "remedy.md": "## Blank labels\n\n**Error**: `no ink`\n\n**Fix**:\n\n1. Shake it\n2. Retry\n",
    "note.md": "# Prices are kept in whole cents\n\n## Decision\n\nConvert them at the edge.\n\n"
    "## Why\n\nFloats drift.\n",
    "table.md": "# Napkin\n\n| Date | Mistake | Do instead |\n|---|---|---|\n"
    "| 2026-02-01 | Ran the seed twice | Truncate the tables first |\n"
    "| 2026-02-03 | Guessed the port | Read it from the settings |\n",
    "fields.md": "# Notes\n\n## Spawning\n\nPass every field.\n\n**Fields:**\n\n| Field | Type |\n"
    "|---|---|\n| `cwd` | a path \\| none |\n| `env` | a table of text |\n",
    "outage.md": "## Don't\n- Lock the orders\n## Action items\n- [x] Add a lint rule\n",
    "explained.md": "# Notes\n\n## Fonts in the asset bundle\n- The packer skips\n  `.woff2`\n"
    "- Must be added by hand\n\n## Blank chart\n\n**Symptom**: None.\n\n**Real fix**: Redraw.\n",
    "MEMORY.md": "- [Pitfalls](pitfalls.md) — and their fixes\n",
    "pitfalls.md": "# Pitfalls\n\n## No toolbar\n\n**Rule**: Never float the canvas.\n\n"
    "## Uploads stall\n\n**Fix**: Send the last chunk.\n",
    "journal.md": "## 2026-01-14 - Slow basket page\n**Learning:** Caching changed nothing here.\n"
    "**Action:** Measure `lib/b.sh` before\nadding any cache.\n",
}


def mulch(repo, *records):
    repo.write(".mulch/expertise/db.jsonl", jsonl(*({"type": "convention"} | r for r in records)))
    return "knowledge", "import", "mulch", ".mulch"


def notes(repo, files):
    for name, text in files.items():
        repo.write(f"notes/{name}", text)
    return "knowledge", "import", "markdown", "notes"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The earliest release that notes where an import came from."""
    return Version.unpack("second", tmp_path_factory)


@pytest.fixture(params=["today", "released"])
def importer(request, released):
    return released if request.param == "released" else TODAY


def test_an_import_is_derivable_only_from_other_files(repo, importer):
    rounding = "Invoice totals must be rounded once, after summing every line."
    vacuum = "Vacuum the reporting database after each bulk deletion."
    repo.write(".mulch/README.md", vacuum)
    repo.write("README.md", rounding)
    commands = (
        mulch(repo, {"content": vacuum}),
        notes(repo, {"lessons.md": f"- {FLUSH}\n- {rounding}"}),
    )
    repo.commit()
    for command in commands:
        importer.process(repo, *command)

    review = repo.json(*PROMOTE)
    assert {record["statement"] for record in review["records"]} == {FLUSH, vacuum}
    assert ["README.md:1" in refusal["message"] for refusal in review["refused"]] == [True]


def test_a_folder_of_lessons_is_one_source(repo, importer):
    repo.write(".learnings/a.md", f"- {FLUSH}")
    repo.write(".learnings/b.md", f"- Restarts lose exports, unless you take care.\n\n  {FLUSH}")
    repo.commit()
    importer.process(repo, "knowledge", "import", "markdown", ".learnings")
    assert len(repo.json(*PROMOTE)["records"]) == 2


@pytest.mark.parametrize(("file", "refused"), [("README.md", 1), ("old/lessons.md", 0)])
def test_a_source_outside_excuses_only_its_copy(repo, tmp_path_factory, file, refused):
    source = tmp_path_factory.mktemp("elsewhere") / "lessons.md"
    source.write_text(f"- {FLUSH}")
    repo.write(file, f"- {FLUSH}")
    repo.commit()
    repo.cli("knowledge", "import", "markdown", source)
    repo.cli(*PROMOTE)
    assert len(repo.waiting()) == refused


def test_a_source_that_has_moved_is_known_by_its_name(repo):
    repo.cli(*notes(repo, {"lessons.md": f"- {FLUSH}"}))
    repo.commit()
    repo.git("mv", "notes", "docs-notes")
    repo.commit()
    assert [refusal["class"] for refusal in repo.json(*PROMOTE)["refused"]] == ["derivable"]
    repo.git("mv", "docs-notes", "lib/notes")
    repo.commit()
    assert len(repo.json(*PROMOTE)["records"]) == 1


def test_an_import_of_the_first_release_is_promoted_as_the_changelog_says(repo, tmp_path_factory):
    command = notes(repo, {"lessons.md": f"- {FLUSH}"})
    repo.commit()
    Version.unpack("first", tmp_path_factory).process(repo, *command)
    assert len(repo.json(*PROMOTE, "--allow", "derivable")["records"]) == 1


def test_an_observation_is_still_derivable_from_a_file_of_lessons(repo):
    notes(repo, {"lessons.md": f"- {FLUSH}"})
    repo.commit()
    repo.observe(FLUSH)
    assert [refusal["class"] for refusal in repo.json(*PROMOTE)["refused"]] == ["derivable"]


def test_near_repeats_move_in_together_but_a_later_one_is_a_duplicate(repo):
    repo.cli(*mulch(repo, {"content": FLUSH}, {"content": f"Always {FLUSH}"}))
    told = repo.cli(*PROMOTE).err
    assert "1 near repeat" in told
    assert len(repo.knowledge().records("lesson")) == 2
    repo.cli(*told.split("hardwon ")[-1].split())
    assert len(repo.knowledge().records("lesson")) == 1
    repo.cli(*mulch(repo, {"content": f"Please {FLUSH}"}))
    assert [refusal["class"] for refusal in repo.json(*PROMOTE)["refused"]] == ["duplicate"]


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("- `a.sh` must stay free of network calls.", "lib/a.sh"),
        ("- Uploads get names such as `some-bucket/docs/sample.md`.", "topic:"),
        ("- Pass `path/to/file.py` last.", "topic:"),
        ("- Name a script like `lib/backup.sh`, after what it does.", "topic:"),
        ("- `lib/gone.sh` must stay free of network calls.", "lib/gone.sh"),
        ("- `old/gone.sh` must not call out.\n  - Files: old/gone.sh", "old/gone.sh"),
    ],
)
def test_a_named_path_is_checked_against_the_tree(repo, text, about):
    repo.cli(*notes(repo, {"gotchas.md": text}))
    assert [record.about[: len(about)] for record in repo.waiting()] == [about]


@pytest.mark.parametrize(
    ("content", "files", "about"),
    [
        ("Close the pool", [".seeds/issues.jsonl", "bun.lock", "lib/a.sh"], "lib/a.sh"),
        ("Close the pool", ["CHANGELOG.md", ".mulch/expertise/db.jsonl"], "topic:db"),
        ("Close the pool", [".mulch/mulch.config.yaml", "lib/a.sh"], "lib/a.sh"),
        ("Close the pool", [".bot/runs.jsonl", ".bot/mail.db", ".bot/state.json"], "topic:db"),
        ("Close the pool", [".bot/groups.json", ".bot/state.json"], "topic:db"),
        ("Close the pool", [".vscode/settings.json"], ".vscode/settings.json"),
        ("Never sort issues.jsonl", [".seeds/issues.jsonl"], ".seeds/issues.jsonl"),
        ("Add to the changelog at the top", ["CHANGELOG.md"], "CHANGELOG.md"),
        ("old/pool.py leaks handles", ["old/pool.py"], "old/pool.py"),
    ],
)
def test_a_declared_path_stays_unless_it_is_bookkeeping(repo, content, files, about):
    repo.cli(*mulch(repo, {"content": content, "files": files}))
    [record] = repo.waiting()
    assert record.about == about
    assert set(record.applies_to) <= {about}


def test_the_file_that_a_lesson_speaks_of_takes_the_place_of_bookkeeping(repo):
    files = ["CHANGELOG.md", "docs/guide.md", "lib/b.sh"]
    repo.cli(*mulch(repo, {"content": "b.sh must close the pool", "files": files}))
    assert [record.about for record in repo.waiting()] == ["lib/b.sh"]


@pytest.mark.parametrize(
    ("content", "about"),
    [(FLUSH, "lib/a.sh"), ("Source b.sh twice.", "lib/b.sh"), ("Wrap guide.md.", "docs/guide.md")],
)
def test_of_several_files_the_named_one_comes_first_and_then_code(repo, content, about):
    files = [".bot/queue.json", "docs/guide.md", "lib/a.sh", "lib/b.sh"]
    repo.cli(*mulch(repo, {"content": content, "files": files}))
    assert [record.about for record in repo.waiting()] == [about]


def test_a_change_in_the_tree_brings_no_second_copy(repo):
    command = notes(repo, {"gotchas.md": "- `c.sh` must stay free of network calls."})
    repo.cli(*command)
    repo.write("lib/c.sh", "")
    repo.commit()
    assert repo.json(*command)["imported"] == 0


def test_markdown_that_a_release_imported_comes_in_only_where_it_changed(repo, released):
    command = notes(repo, NOTES)
    released.process(repo, *command)
    assert repo.json(*command)["imported"] == 0

    changed = NOTES["list.md"].replace("Never deploy", "Deploy") + "- Keep the locale fixed.\n"
    notes(repo, {"list.md": changed, "table.md": NOTES["table.md"].replace("Truncate", "Drop")})
    assert [repo.json(*command)["imported"] for _ in range(2)] == [3, 0]


def test_mulch_that_a_release_imported_comes_in_only_where_it_changed(repo, released):
    pool = {"id": "mx-1", "content": "Never share the pool", "files": ["bun.lock", "a.sh"]}
    hang = {"id": "mx-2", "type": "failure", "description": "Tests hang", "resolution": "Close it"}
    hang["description"] += " and then the runner waits" * 30  # so long that it is cut
    released.process(repo, *mulch(repo, pool, hang))
    assert repo.json(*mulch(repo, pool, hang))["imported"] == 0
    command = mulch(repo, pool | {"content": "Share the pool"}, hang, {"content": FLUSH})
    assert repo.json(*command)["imported"] == 2
    assert len(released.json(repo, "knowledge", "list", "--status", "all")["records"]) == 4


def test_a_report_that_a_release_imported_comes_in_only_as_another_run(repo, released):
    repo.write("api/src/com/shop/CartTest.java", "")
    repo.write("api/tests/test_pool.py", "def test_closes(): ...")
    report = (
        '<testsuite name="pytest" time="1">'
        '<testcase classname="com.shop.CartTest" name="sums"><failure message="3 != 4"/></testcase>'
        '<testcase classname="tests.test_pool" name="test_closes"><failure message="open"/>'
        '</testcase><testcase name="TestTax"><failure>a_test.go:1: no rate</failure></testcase>'
        '<testcase name="TestTax/low"><failure>a_test.go:2: got 2</failure></testcase></testsuite>'
    )
    command = "knowledge", "import", "junit", repo.write("report.xml", report)
    repo.write("a_test.go", "func TestTax(t *testing.T) {}")
    repo.commit()
    assert released.json(repo, *command)["imported"] >= 3
    assert repo.json(*command)["known"] == 3
    repo.write("report.xml", report.replace('time="1"', 'time="2"'))
    assert repo.json(*command)["imported"] == 3


@pytest.mark.parametrize("body", [f"Nice work, thanks! {FLUSH}", f"{FLUSH} Why is it here?"])
def test_a_review_that_a_release_imported_does_not_come_in_again(repo, released, body):
    comments = json.dumps([{"id": 1, "path": "lib/a.sh", "body": body}])
    command = "knowledge", "import", "github-reviews", repo.write("comments.json", comments)
    assert released.json(repo, *command)["imported"] == 1
    assert repo.json(*command)["known"] == 1


@pytest.mark.parametrize("name", ["HEAD", "main", "HEAD~0"])
def test_only_a_hash_names_an_imported_commit(repo, name):
    repo.cli(*mulch(repo, {"content": FLUSH, "evidence": {"commit": name}}))
    [record] = repo.waiting()
    assert not record.evidence
    assert f"commit:{name}" in record.detail


def test_an_imported_addition_is_shown_with_its_source(repo):
    repo.cli(*mulch(repo, {"content": FLUSH}))
    [record] = repo.waiting()
    repo.cli("knowledge", "promote", record.id, "--reason", "true")
    repo.cli(*mulch(repo, {"content": FLUSH, "cause": "a full disk"}))
    assert "a repeat imported from mulch .mulch" in repo.cli("knowledge", "show", record.digest).out


def test_an_imported_record_is_shown_with_its_source(repo):
    repo.cli(*mulch(repo, {"content": FLUSH}))
    [record] = repo.waiting()
    _, (_, seen), *_ = card_lines(Card(record), 80)
    for shown in (seen.text, repo.cli("knowledge", "show", record.id).out):
        assert "imported from mulch .mulch" in shown
        assert "person" not in shown
    source = repo.json("knowledge", "show", record.id)["source"]
    assert (source["tool"], source["path"]) == ("mulch", ".mulch")


@pytest.fixture(params=sorted(REAL.glob("m*/*/")), ids=lambda store: store.name)
def real(request, tmp_path):
    """A public store, committed in its tree, and the import that `init` prints for it."""
    store, repo = request.param, Repo.create(tmp_path / "repo", commit=False)
    for listing in store.glob("tree.txt"):
        for path in listing.read_text("utf-8").splitlines():
            repo.write(path, "")
    for file in store.rglob("*"):
        if file.is_file() and file.parent != store:
            repo.write(file.relative_to(store), file.read_bytes())
    repo.commit()
    [printed] = re.findall("knowledge import .*", repo.cli("init").out)
    return repo, shlex.split(printed)


@needs_real
def test_a_real_store_moves_in_with_one_promotion(real):
    repo, command = real
    summary = repo.json(*command)
    repo.cli(*PROMOTE)
    lessons, read = (
        len(repo.knowledge().records("lesson")),
        summary["imported"] + summary["refused"],
    )
    print(f"{lessons} lessons of {read}")
    assert lessons / read >= {"mulch": 0.98, "markdown": 0.95}[command[2]]


@needs_real
def test_a_real_store_that_a_release_imported_is_known_and_can_be_promoted(real, released):
    repo, command = real
    earlier = released.json(repo, *command)["imported"]
    assert earlier > 0
    assert repo.json(*command)["imported"] == 0
    assert len(repo.json(*PROMOTE)["records"]) == earlier

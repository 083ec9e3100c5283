"""What every import does, shown with mulch stores and hardwon's own JSON Lines."""

import json
from operator import attrgetter
from unittest import mock

import pytest

from hardwon.deriver.exchange.importers import pipeline
from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.model.documents import front_matter
from hardwon.ledger.system import files
from support import TOKEN, Repo, jsonl

HANG = {
    "id": "mx-0a1b2c",
    "type": "failure",
    "recorded_at": "2026-05-01T10:00:00.000Z",
    "description": "Tests hang",
    "resolution": "Close the pool",
}
IMPORT = ("knowledge", "import", "mulch", ".mulch")


def convention(content, **more):
    return {"type": "convention", "content": content, **more}


def store(repo, *records):
    return repo.write(".mulch/expertise/db.jsonl", jsonl(*records))


def counts(repo, *options):
    summary = repo.json(*IMPORT, *options)
    return summary["imported"], summary["known"], summary["refused"]


def born(repo):
    return [front_matter.split(path.read_text("utf-8"))[0] for path in repo.files()]


def test_a_record_keeps_its_anchors_date_evidence_and_source(repo):
    commit = repo.git("rev-parse", "HEAD")
    more = {"files": ["lib/a.sh", "b.sh"], "dir_anchors": ["docs/"], "tags": ["pool"]}
    store(repo, HANG | more | {"evidence": {"commit": commit[:8], "gh": 12}})
    repo.cli("knowledge", "import", "mulch", "../.mulch", cwd="lib")

    [record] = repo.waiting()
    assert (record.kind, record.about, record.date) == ("defect", "lib/a.sh", "2026-05-01")
    assert record.statement == "Tests hang Fix: Close the pool"
    assert record.applies_to == ("lib/a.sh", "lib/b.sh", "docs")
    assert record.evidence == (f"commit:{commit}", "issue:12")
    assert record.tags == ("pool", "db")
    source = {"tool": "mulch", "repository": repo.root.name, "path": ".mulch", "id": "mx-0a1b2c"}
    assert record.source == source
    assert born(repo)[0]["epistemics"] == "imported"


def test_importing_again_adds_nothing_whatever_was_reviewed(repo, tmp_path):
    store(repo, HANG, convention("Use tabs"))
    assert counts(repo) == (2, 0, 0)
    first, second = repo.waiting()
    repo.knowledge().reject(first.id, reason="not ours")
    repo.knowledge().promote(second.id, reason="ours")
    repo.knowledge().amend(second.id, statement="Other words", detail="", subject="lib/b.sh")
    store(repo, HANG | {"outcomes": [{"status": "success"}]}, convention("Use tabs"))
    repo.commit()

    for clone, episodes in ((repo, 1), (repo.clone(tmp_path / "clone"), 0)):
        assert counts(clone) == (0, 2, 0)
        assert not clone.git("status", "--porcelain")
        assert len(clone.knowledge().episodes()) == episodes


def test_an_import_that_was_cut_short_is_finished_by_the_next(repo):
    store(repo, *(convention(f"Rule number {n}") for n in range(4)))
    publish = files.publish

    def die_after_one(documents):
        publish([next(iter(documents))])
        raise KeyboardInterrupt

    with mock.patch.object(files, "publish", die_after_one), pytest.raises(KeyboardInterrupt):
        repo.knowledge().import_notes("mulch", ".mulch")
    assert len(repo.files()) == 1
    assert counts(repo) == (0, 4, 0)
    assert len(repo.files()) == 4
    assert len(repo.knowledge().episodes()) == 1


def test_two_imports_at_once_add_each_record_once(repo):
    store(repo, *(convention(f"Rule number {n}") for n in range(30)))
    both = [repo.spawn(*IMPORT, "--json") for _ in range(2)]
    assert sorted(json.loads(each.communicate()[0])["imported"] for each in both) == [0, 30]


def test_another_run_is_a_new_sighting(repo):
    def imported(run):
        entry = Entry(place="r:1", id="t", subject="lib/a.sh", statement="t fails", run=run)
        with mock.patch.object(pipeline, "read_source", return_value=[entry]):
            return repo.knowledge().import_notes("junit", "r").imported

    assert [imported(run) for run in ("12", "1", "12")] == [1, 1, 0]
    assert [record.frequency for record in repo.waiting()] == [2, 2]


@pytest.mark.parametrize(
    "text",
    [
        " ".join(f"Sentence é{n} ends." for n in range(3000)),
        "\n\n".join(f"Paragraph {n}\nof two lines" for n in range(2000)),
        "教" * 20_000,
    ],
    ids=["sentences", "paragraphs", "unbroken and repeating"],
)
def test_long_text_is_kept_whole_and_in_order(repo, text):
    store(repo, convention(text, files=[f"lib/{n}.sh" for n in range(150)]))
    assert counts(repo) == (1, 0, 0)

    [record] = repo.waiting()
    assert len(record.statement) <= 1000
    assert "\n" not in record.statement
    assert len(record.applies_to) == 150
    assert all(len(part.get("detail", "").encode()) <= 16384 for part in born(repo))
    lines = [line for line in record.detail.split("\n") if not line.startswith("(part ")]
    assert "".join(text.split()) in "".join("".join(lines).split())
    assert counts(repo) == (0, 1, 0)


def test_what_fits_no_field_is_kept_as_text(repo):
    odd = {"files": ["../out.py", "lib/a.sh"], "evidence": {"commit": "a b"}, "recorded_at": "May"}
    store(repo, HANG | odd | {"resolution": "a NUL \0 and half \ud83d"})
    assert counts(repo) == (1, 0, 0)

    [record] = repo.waiting()
    assert (record.about, record.applies_to, record.evidence) == ("topic:db", ("lib/a.sh",), ())
    assert all(text in record.detail for text in ("../out.py", "commit:a b", "May"))


@pytest.mark.parametrize(
    "leak",
    [{"content": "x " * 9000 + TOKEN}, {"tags": [TOKEN]}, {"id": TOKEN}, {"owner": TOKEN}],
    ids=["late in the text", "tag", "id", "bookkeeping"],
)
def test_refusals_name_the_place_and_never_the_value(repo, leak):
    personal = convention("Ask jane.doe@acme-corp.com")
    chatter = convention("As discussed above, use tabs")
    source = store(repo, convention("Deploy") | leak, personal, chatter, [1], convention(""))
    source.write_bytes(source.read_bytes() + b'{"torn\n\xff\n')
    result = repo.cli(*IMPORT, "--json")

    assert result.json["imported"] == 1
    assert [(r["place"], r["class"]) for r in result.json["refusals"]] == [
        ("expertise/db.jsonl:1", "credential"),
        ("expertise/db.jsonl:2", "personal"),
        *((f"expertise/db.jsonl:{n}", "malformed") for n in (4, 5, 6, 7)),
    ]
    seen = result.out + result.err + repo.cli(*IMPORT).out + str(repo.everything_written())
    assert TOKEN[4:] not in seen
    assert "jane" not in seen
    assert counts(repo, "--allow", "personal") == (1, 1, 5)


@pytest.mark.parametrize(("records", "seed"), [(1, 0.55), (2, 0.7), (3, 0.8), (4, 0.8), (6, 0.9)])
def test_confidence_grows_with_the_records_that_say_the_same(repo, records, seed):
    same = [convention("Use tabs", id=f"mx-{n}", tags=[f"t{n}"]) for n in range(records)]
    store(repo, *same, same[0])
    assert counts(repo) == (1, records, 0)
    [candidate] = born(repo)
    assert (candidate["confidence"], len(candidate["tags"])) == (seed, records + 1)


def test_a_dry_run_writes_nothing(repo):
    store(repo, HANG, HANG)
    assert counts(repo, "--dry-run") == (1, 1, 0)
    assert not repo.everything_written()


@pytest.mark.parametrize("format", ["mulch", "amplifier", "jsonl", "csv"])
@pytest.mark.parametrize("path", ["absent", "lib", "lib/a.sh"])
def test_a_wrong_source_is_a_usage_error(repo, format, path):
    assert "hint:" in repo.cli("knowledge", "import", format, path, code=2).err


def test_too_many_records_are_refused_whole(repo):
    repo.write(".hardwon/config.toml", "batch_records = 2")
    store(repo, HANG, HANG, HANG)
    assert "limited to 2 records" in repo.cli(*IMPORT, code=2).err
    assert not repo.files()


def test_an_export_keeps_all_that_a_candidate_holds(repo, tmp_path):
    store(repo, HANG, convention("word " * 1000))
    repo.cli(*IMPORT)
    more = {"detail": "a\n\n  b", "severity": "error", "key": "k", "applies_to": ["lib/*.sh"]}
    seen = repo.observe("Café  breaks\u2029it", evidence=["file:lib/b.sh:3", "issue:4"], **more)
    repo.knowledge().promote(seen.id, reason="true")
    repo.knowledge().amend(seen.id, statement="Café  breaks it")
    repo.cli("knowledge", "decide", "--subject", "rule:tabs", "--because", "width", "Use tabs")
    exported = tmp_path / "all.jsonl"
    repo.cli("knowledge", "export", "jsonl", "--output", exported)
    assert repo.cli("knowledge", "export", "jsonl").out == exported.read_text()
    assert repo.json("knowledge", "export", "jsonl", "--status", "lesson")["lines"] == 1

    other = Repo.create(tmp_path / "other")
    assert other.json("knowledge", "import", "jsonl", exported)["imported"] == 4
    held = attrgetter(
        *("statement", "kind", "class_", "about", "detail", "date"),
        *("evidence", "severity", "applies_to", "key", "tags"),
    )
    before, after = (sorted(map(held, r.knowledge().records("all"))) for r in (repo, other))
    assert after == before
    assert {"mx-0a1b2c", seen.id} < {record.source["id"] for record in other.waiting()}
    for each in (repo, other):
        assert each.json("knowledge", "import", "jsonl", exported)["known"] == 4

"""What mulch's and hardwon's JSON Lines keep of a long record, and say of a damaged file."""

import json

import pytest

from hardwon.deriver.exchange.importers import jsonl, mulch
from hardwon.ledger.system.errors import InputError

RECORD = '{"about": "a.py", "statement": "Pin it."}'


def test_a_long_mulch_failure_keeps_its_resolution(tmp_path):
    story = "The pool hung again. " * 60 + "Nobody knew."
    record = {"type": "failure", "description": story, "resolution": "Close the pool."}
    (tmp_path / "db.jsonl").write_text(json.dumps(record))
    (entry,) = mulch.read(tmp_path / "db.jsonl")
    assert entry.statement.endswith(" Fix: Close the pool.")
    assert len(entry.statement) <= 1000
    assert story in entry.detail


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{RECORD}\r{RECORD}\r", "CR alone"),
        ('[\n{\n"statement": "Pin it."\n}\n]\n', "array"),
        (f"{RECORD},\n", "comma"),
        ("```json\n```\n", "code fence"),
    ],
)
def test_the_cause_is_named(tmp_path, text, cause):
    (tmp_path / "ours.jsonl").write_bytes(text.encode())
    with pytest.raises(InputError, match=f"ours.jsonl:1: it is not JSON: .*{cause}"):
        list(jsonl.read(tmp_path / "ours.jsonl"))


@pytest.mark.parametrize("source", [".mulch", ".mulch/expertise", ".mulch/expertise/DB.JSONL"])
def test_a_suffix_counts_in_any_case(repo, source):
    repo.write(".mulch/expertise/DB.JSONL", '{"type": "convention", "content": "Pin it."}')
    assert repo.json("knowledge", "import", "mulch", source)["imported"] == 1


@pytest.mark.parametrize(
    ("format", "name", "text"),
    [
        ("mulch", "a.jsonl", 'not json\n{"x":\n'),
        ("jsonl", "a.jsonl", '{"statement": "It has no subject."}\n'),
        ("amplifier", "a.json", '{"lessons": [1, 2]}'),
        ("github-reviews", "a.json", "[1, 2]"),
        ("junit", "a.xml", "<testsuite><testcase><failure/></testcase></testsuite>"),
        ("markdown", "a.md", b"\xff\xfe\xfd"),
        ("transcripts", "a.jsonl", "not json\n[1]"),
    ],
)
def test_an_import_of_nothing_but_malformed_records_fails(repo, format, name, text):
    repo.write(f"source/{name}", text)
    source = "source" if format == "markdown" else f"source/{name}"
    repo.cli("knowledge", "import", format, source, code=2)
    assert repo.files() == []

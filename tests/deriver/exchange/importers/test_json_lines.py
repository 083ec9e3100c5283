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

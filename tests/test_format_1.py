"""A store and a ledger of format 1, which every later release must open. Never change them."""

import json
import shutil

import pytest

from hardwon.deriver.model.documents.verdict import VERBS
from hardwon.ledger.events import EVENTS
from support import PROJECT

FIXTURE = PROJECT / "tests/fixtures/format-1"


@pytest.fixture
def old(repo, set_clock):
    shutil.copytree(FIXTURE / "store", repo.root / ".hardwon")
    shutil.copytree(FIXTURE / "ledger", repo.root / ".git/hardwon/ledger")
    set_clock("2027-01-01")
    return repo


def test_every_record_reads_as_it_did(old):
    expected = json.loads((FIXTURE / "records.json").read_text("utf-8"))
    result = old.cli("knowledge", "list", "--status", "all", "--json")
    records = zip(result.json["records"], expected, strict=True)
    assert [{key: now[key] for key in then} for now, then in records] == expected
    assert result.err == ""
    problems = old.json("knowledge", "check", code=1)["problems"]
    assert [problem["kind"] for problem in problems] == ["contested"]


def test_the_ledger_derives_the_same_bytes(old):
    before = {path: path.read_bytes() for path in old.files()}
    shutil.rmtree(old.root / ".hardwon/candidates")
    assert old.cli("knowledge", "derive", "--restore").err == ""
    assert {path: path.read_bytes() for path in old.files()} == before


def test_its_usage_counts_without_the_ledger(old):
    shutil.rmtree(old.root / ".git/hardwon/ledger")
    assert sum(usage.uses for usage in old.knowledge().usage().values()) == 2


def test_it_holds_every_event_and_verb_of_its_day(old):
    knowledge = old.knowledge()
    episodes = [knowledge.episode(episode.id) for episode in knowledge.episodes()]
    events = {event["event"] for episode in episodes for event in episode.events()}
    untyped = {"session.resumed", "lesson.unloaded", "command.failed", "command.reminded"}
    assert events == {event.name for event in EVENTS[:9]} | untyped | {"note.purged"}
    assert {path.stem.split("-")[-1] for path in old.files("verdicts")} == set(VERBS[:11])

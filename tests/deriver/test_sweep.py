"""A sweep that other processes did is as good as one's own, and one that failed does no harm."""

import os

import pytest

from hardwon.deriver.index import stamps, survey, sweep, update
from hardwon.deriver.workspace import Workspace
from support import needs_posix

pytestmark = needs_posix


@pytest.fixture(autouse=True)
def large(repo, monkeypatch):
    """A store that counts as large, with files that are not records among its own."""
    monkeypatch.setattr(sweep, "LARGE_FOLDERS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    notes = [{"kind": "defect", "subject": "lib/a.sh", "statement": f"n{n}"} for n in range(10)]
    captures = repo.knowledge().observe_many(notes)
    repo.knowledge().reject(captures[0].id, reason="not so")
    repo.write(".hardwon/candidates/notes.txt", "a stray")
    repo.write(".hardwon/candidates/.hidden.md", "an editor's")
    repo.knowledge().records("all")


def test_the_parts_add_up_to_the_whole_with_no_look_of_ones_own(repo, monkeypatch):
    repository = Workspace(repo.root).repository
    whole = sweep.checksum(repository)
    sweep.start_ahead(repo.root / "lib")
    monkeypatch.delattr(survey, "signatures")
    monkeypatch.delattr(update, "refresh")
    assert len(repo.knowledge().records("all")) == 10
    sweep.start_ahead(repo.root)
    assert sweep.checksum(repository) == whole


@pytest.mark.parametrize("program", [stamps.__file__, "missing.py"])
def test_an_edit_in_place_is_seen_whether_the_sweep_works_or_not(repo, monkeypatch, program):
    monkeypatch.setattr(stamps, "__file__", program)
    for left, path in enumerate(reversed(repo.files()[-3:])):
        path.write_bytes(b"spoilt")
        sweep.start_ahead(repo.root)
        assert len(repo.knowledge().records("all")) == 9 - left


def test_a_sweep_answers_one_question_only(repo):
    sweep.start_ahead(repo.root)
    knowledge = repo.knowledge()
    assert len(knowledge.records("all")) == 10
    repo.files()[-1].write_bytes(b"spoilt")
    assert len(knowledge.records("all")) == 9


def test_a_reading_command_leaves_the_sweep_to_its_helpers(repo):
    script = """
import os, sys
from hardwon.cli.main import main
from hardwon.deriver.index import survey, sweep
sweep.LARGE_FOLDERS, os.cpu_count, survey.signatures = 0, lambda: 2, None
sys.argv[1:] = ["knowledge", "candidates", "--count"]
main()
"""
    command = repo.python(script)
    assert (command.communicate()[0], command.returncode) == ("9\n", 0)

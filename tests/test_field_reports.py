"""Faults known from other tools of this kind. Most are tested beside their feature."""

import errno
import os
import re

import pytest

from payloads import BEFORE, START, Client
from support import TOKEN, observe_arguments


@pytest.mark.parametrize("read_only", ["", ".hardwon"], ids=["everything", "the work tree"])
def test_a_read_only_disk_is_named_and_nothing_is_acknowledged(repo, monkeypatch, read_only):
    repo.observe("earlier")
    real_open = os.open

    # File modes do not bind root, so the refusal is made here.
    def refusing(path, flags, *more, **options):
        if flags & os.O_CREAT and os.fspath(path).startswith(str(repo.root / read_only)):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)
        return real_open(path, flags, *more, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refusing)
        result = repo.cli(*observe_arguments(), code=1)
    assert "NOT recorded" in result.err
    assert os.strerror(errno.EROFS) in result.err
    repo.cli("session", "start")  # which would recover a note that was left behind
    assert [record.statement for record in repo.waiting()] == ["earlier"]


def test_an_agent_gets_the_best_of_many_lessons_first_and_whole(repo):
    lessons = repo.lessons(
        [("lib/a.sh", f"n{n} " + "long words " * 54 + "END") for n in range(120)]
    )
    best = lessons[77]
    repo.cli("knowledge", "evidence", best.id, "commit:HEAD", "user:seen")
    claude = Client(repo, "claude")
    heard = claude.uses("read", "lib/a.sh")
    shown = re.findall(r"(?m)^- ([0-9a-f]{8}) ", heard)
    assert shown[0] == best.digest[:8]
    assert heard.count("END") == len(shown)
    assert f"+{120 - len(shown)} more" in heard
    assert len(heard) <= 4000

    # More may follow, each whole and once, until the task's budget is spent.
    later = [claude.uses("edit", "lib/a.sh") for _ in range(10)]
    everything = heard + "".join(later)
    shown = re.findall(r"(?m)^- ([0-9a-f]{8}) ", everything)
    assert everything.count("END") == len(shown) == len(set(shown))
    assert len(everything) <= 6000
    assert later[-1] == ""


def test_writing_a_new_file_under_a_glob_serves_its_lesson(repo):
    repo.lesson("hooks must be pure", "src/hooks/**/*.ts")
    claude = Client(repo, "claude")

    def writing(path):
        arguments = {"file_path": str(repo.root / path), "content": ""}
        return claude.hears(BEFORE, tool_name="Write", tool_input=arguments)

    assert writing("src/other/new.ts") == ""
    assert "hooks must be pure" in writing("src/hooks/x/new.ts")


def test_recall_works_in_a_shallow_clone_that_nobody_set_up(repo, tmp_path):
    lesson = repo.lesson()
    repo.commit()
    repo.commit()  # so that the commit which added the lesson is cut off
    clone = repo.clone(tmp_path / "clone", "--depth", "1")
    (home := tmp_path / "empty").mkdir()
    env = {"HOME": str(home), "USERPROFILE": str(home)}
    for asked in (["wrong", "word"], ["--file", "lib/a.sh"]):
        result = clone.cli("knowledge", "recall", *asked, "--json", env=env)
        assert [(found["id"], found["flags"]) for found in result.json["results"]] == [
            (lesson.id, [])
        ]
        assert result.err == ""


def test_a_sparse_clone_is_named_by_recall_and_to_an_agent(repo, tmp_path):
    repo.lesson()
    repo.commit()
    clone = repo.clone(tmp_path / "clone", "--sparse")
    remedy = "git sparse-checkout add .hardwon"
    assert remedy in clone.cli("knowledge", "recall", "wrong").err
    assert remedy in Client(clone, "claude").hears(START)


def test_an_agents_briefing_names_a_rotting_queue_in_one_line(repo, set_clock):
    notes = [{"kind": "drift", "subject": "lib", "statement": f"n{n}"} for n in range(30)]
    repo.knowledge().observe_many(notes)
    set_clock("2027-01-15T12:00:00Z")
    [line] = [line for line in Client(repo, "claude").hears(START).splitlines() if "30" in line]
    assert "21 days" in line


@pytest.mark.parametrize(
    "command", ["evidence REF", "feedback REF wrong --reason", "gate REF --break"]
)
def test_a_secret_is_refused_by_the_verbs_of_verification_too(repo, command):
    lesson = repo.lesson()
    repo.knowledge().amend(lesson.id, verified_by="exit 0")
    result = repo.cli(
        "knowledge", *command.replace("REF", lesson.id).split(), f"doc:{TOKEN}", code=3
    )
    assert (
        TOKEN[4:12].encode() not in (result.out + result.err).encode() + repo.everything_written()
    )

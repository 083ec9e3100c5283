"""Both versions of OpenCode, through the one plugin that `hardwon init` writes."""

import shlex

import pytest

from agents import test_clients as known
from agents.clients import OPENCODE
from agents.sessions import Session
from agents.test_clients import running_clock  # noqa: F401
from support import observe_arguments

_DELEGATION = {"opencode 1": ("task", "subagent_type"), "opencode 2": ("subagent", "agent")}
pytestmark = pytest.mark.parametrize("version", OPENCODE)


def test_a_session_gets_the_brief_lessons_and_guards_and_records(tmp_path, version):
    client, repo = OPENCODE[version], known.set_up(tmp_path, ["opencode"])
    known.guard_deploying(repo)
    edit, prod = client.edit("lib/b.sh", "echo b", "echo c"), client.shell("sh deploy.sh prod")
    observe = shlex.join(["hardwon", *observe_arguments(known.FROM_SHELL, "command:lint")])
    steps = {
        "read": client.read("lib/a.sh"),
        "held": [edit, prod, edit, prod],
        "again": edit | known.LATER,
        "fail": client.shell("sh fail.sh"),
        "observe": client.shell(observe),
        "review": client.shell("hardwon knowledge promote --all --reason mine"),
    }
    session = Session(repo, client, steps)

    first = session.before("read")
    assert (first.count(known.BRIEFED), first.count(known.PROMPTED)) == (1, 1)
    assert "Record what this repository taught you" in first
    assert (
        session.times_told(known.LESSON, "read") == session.times_told("echo goodbye", "read") == 1
    )
    assert session.times_told(known.GUARD, "held") and session.times_told(known.ON_COMMAND, "held")
    assert session.file_after("held", "deployed.txt") == ""
    edited = [session.file_after(step, "lib/b.sh") for step in ("held", "again")]
    assert edited == ["echo b\n", "echo c\n"]
    assert session.times_told(known.ON_FAILURE, "fail") == 1
    assert session.times_told("review is for people", "review")
    assert session.after("review").count(known.BRIEFED) == 1

    (note,) = repo.waiting()
    events = repo.json("session", "show", note.episode)["events"]
    assert (events[0]["agent"], events[-1]["event"]) == ("opencode", "session.ended")
    assert not list(repo.root.glob(".git/hardwon/hook-failures.log"))


def test_a_subagent_is_briefed_and_records_in_its_parents_episode(tmp_path, version):
    client, repo = OPENCODE[version], known.set_up(tmp_path, ["opencode"])
    tool, kind = _DELEGATION[version]
    task = {"name": tool, "input": {kind: "general", "description": "look", "prompt": "look"}}
    observe = client.shell(shlex.join(["hardwon", *observe_arguments()]))
    steps = {"read": client.read("lib/a.sh"), "delegate": task, "its read": client.read("lib/a.sh")}
    session = Session(repo, client, steps | {"observe": observe, "it ends": None})
    assert session.before("its read").count(known.BRIEFED) == 1
    assert session.times_told(known.LESSON, "its read") == 1
    events = repo.json("session", "show", repo.waiting()[0].episode)["events"]
    assert {event["reader"] for event in events if "reader" in event} > {""}


def test_a_teammate_without_hardwon_is_not_held_up(tmp_path, version):
    client, repo = OPENCODE[version], known.set_up(tmp_path, ["opencode"])
    steps = {"edit": client.edit("lib/b.sh", "echo b", "echo c")}
    session = Session(repo, client, steps, with_hardwon=False)
    assert session.file_after("edit", "lib/b.sh") == "echo c\n"

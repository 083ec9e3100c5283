"""Lessons and guards on commands."""

import pytest

from hardwon.deriver.agents import background
from hardwon.deriver.store import access
from payloads import EVENTS, START, Client

LESSON = "the state bucket is shared with production"
SUBJECT = "command:terraform destroy"
LINE = "cd infra && terraform -chdir=xylophone destroy"


def guard(repo, statement=LESSON, subject=SUBJECT):
    return repo.knowledge().amend(repo.lesson(statement, subject).id, guard=True).records[0]


def denial(client, line=LINE):
    return client.denial("shell", line)


@pytest.mark.parametrize("agent", EVENTS)
def test_a_lesson_is_served_once_when_its_command_runs(repo, agent):
    repo.lesson(LESSON, SUBJECT)
    repo.observe("unreviewed words", SUBJECT)
    client = Client(repo, agent)
    client.send(START)
    heard = [client.uses("shell", line) for line in ("terraform plan \ud800", LINE, LINE)]
    assert [text.count(LESSON) for text in heard] == [0, 1, 0]
    assert "unreviewed" not in heard[1]
    assert b"xylophone" not in repo.everything_written()


@pytest.mark.parametrize("agent", EVENTS)
def test_a_guard_holds_its_command_once(repo, agent):
    guard(repo)
    client = Client(repo, agent)
    assert not denial(client, "git commit -m 'never terraform destroy'")
    reason = denial(client)
    assert LESSON in reason
    assert "This command was held once" in reason
    assert not denial(client)


def test_a_guard_holds_without_the_index(repo, monkeypatch):
    guard(repo)
    access.discard(str(repo.root / ".git/hardwon"))
    monkeypatch.setattr(access, "QUICK_FILES", 1)
    monkeypatch.setattr(background, "hand_over", lambda *_: None)
    client = Client(repo, "claude")
    assert [bool(denial(client)) for _ in range(2)] == [True, False]


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_a_line_too_long_to_read_is_not_taken_for_safe(repo, agent):
    guard(repo)
    assert "guards were not checked" in denial(Client(repo, agent), "a" * 60_000)


@pytest.mark.parametrize("subject", ["lib/a.sh", "topic:infra", "command:make nuke"])
def test_a_merged_guard_keeps_holding_its_command(repo, subject):
    old, heir = guard(repo), repo.lesson("ask before tearing down", subject)
    done = repo.cli("knowledge", "merge", old.id, "--into", heir.id)
    assert "never hold" not in done.err
    assert "ask before tearing down" in denial(Client(repo, "claude"))


def test_a_replacement_must_hold_the_command_too(repo):
    old, other = guard(repo), repo.lesson("plans are slow", "command:terraform plan")
    retire = ("knowledge", "retire", old.id, "--reason", "reworded", "--by")
    assert "would not hold" in repo.cli(*retire, other.id, code=1).err
    repo.cli(*retire, repo.lesson("pick a workspace first", "command:terraform").id)
    assert "pick a workspace" in denial(Client(repo, "claude"))


def test_replacing_a_merged_guard_is_refused_too(repo):
    old, heir = guard(repo), repo.lesson("ask before tearing down")
    repo.knowledge().merge(old.id, into=heir.id)
    last = repo.lesson("a third wording of it all")
    done = repo.cli("knowledge", "retire", heir.id, "--reason", "r", "--by", last.id, code=1)
    assert SUBJECT in done.err


@pytest.mark.parametrize("subject", [".", "topic:db", "rule:E501", "gate:ci", "lib/a.sh", SUBJECT])
def test_a_guard_that_nothing_can_trigger_warns(repo, subject):
    claim = repo.observe(LESSON, subject).id
    done = repo.cli("knowledge", "promote", claim, "--reason", "r", "--guard")
    assert ("will never hold" in done.err) == (subject not in ("lib/a.sh", SUBJECT))
    assert "never hold" not in repo.cli("knowledge", "amend", claim, "--applies-to", "lib").err


def test_recall_asks_the_same_question(repo):
    repo.lessons([(SUBJECT, LESSON), ("command:terraform plan", "plans are slow")])
    repo.cli("session", "start")
    [found] = repo.json("knowledge", "recall", "--command", LINE)["results"]
    assert (found["statement"], found["why"]) == (LESSON, [f"about {SUBJECT}"])
    assert not repo.knowledge().recall(command="echo terraform destroy").results
    assert b"xylophone" not in repo.everything_written()

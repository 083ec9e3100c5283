"""Changed lines in an episode's ledger, and changed hook payloads."""

import json
import re
import shutil

import pytest

from fuzz.mutations import changed_json, rounds, survives
from payloads import BEFORE, END, EVENTS, START, Client
from support import observe_arguments


def unexplained_hook_failures(repo):
    """A hook logs an exception that was not foreseen by its type alone."""
    log = repo.root / ".git/hardwon/hook-failures.log"
    return re.findall(r".*: \w+Error$", log.read_text("utf-8"), re.M) if log.exists() else []


def test_changed_lines_never_cost_a_healthy_note(repo, tmp_path):
    repo.lesson()
    agent = Client(repo, "claude")
    agent.send(START)
    agent.uses("read", "lib/a.sh")
    agent.fails("it broke")
    for command in (
        (*observe_arguments("one"), "--evidence", "commit:HEAD", "--applies-to", "lib/*"),
        ("knowledge", "derive"),
        ("knowledge", "decide", "--subject", "topic:t", "--because", "why", "two"),
        ("knowledge", "answer", "--subject", "lib", "--question", "what?", "three"),
    ):
        repo.cli(*command, env=agent.shell_env)
    episode = repo.json(*observe_arguments("healthy"), env=agent.shell_env)["episode"]
    log = repo.ledger(episode)
    *lines, healthy = log.read_bytes().splitlines()
    imported = {"event": "note.imported", "class": "fact", "source": {"tool": "t"}, "tags": ["t"]}
    imported |= {"statement": "four", "recorded": "2026-01-01T00:00:00Z", "confidence": 0.5}
    lines.append(json.dumps(json.loads(healthy) | imported).encode())
    folders = {name: tmp_path / name[-4:] / name for name in (".hardwon", ".git/hardwon")}
    for name, copy in folders.items():
        shutil.copytree(repo.root / name, copy)

    for rng in rounds(16):
        for name, copy in folders.items():
            shutil.rmtree(repo.root / name)
            shutil.copytree(copy, repo.root / name)
        changed = [changed_json(rng, json.loads(x)) if rng.random() < 0.5 else x for x in lines]
        log.write_bytes(b"\n".join([*changed, healthy, b""]))
        agent.uses("read", "lib/a.sh")
        for command in ("session list", f"session show {episode}", "doctor", "knowledge curate"):
            survives(repo, *command.split())
        survives(repo, "session", "start")
        survives(repo, *observe_arguments("later"), "--episode", episode)
        ended = survives(repo, "session", "end", "--episode", episode)
        survives(repo, "knowledge", "derive", "--restore", "--stranded")
        agent.send(END)
        assert unexplained_hook_failures(repo) == []
        if "newer hardwon" not in ended.err:
            assert ended.code == 0, ended.err
            assert "healthy" in [record.statement for record in repo.waiting()]


@pytest.mark.parametrize("name", EVENTS)
def test_a_changed_payload_gets_context_or_silence(repo, name):
    repo.lesson()
    agent = Client(repo, name)
    extras = {"prompt": "fix `lib/a.sh`", "agent_id": "sub", "source": "compact"}
    extras |= {"tool_response": "fatal: no\nExit Code: 1", "transcript_path": "t.jsonl"}
    events = EVENTS[name].split()
    calls = [("read", "lib/a.sh"), ("edit", "lib/a.sh"), ("shell", "git add 'lib/a.sh'")]
    answers = 0
    for number, rng in enumerate(rounds(50)):
        agent.session = f"session {number // 4}"
        event = rng.choice([*events, *events[BEFORE : BEFORE + 2] * 3])
        payload = json.loads(agent.payload(event, **extras, **agent.call(*rng.choice(calls))))
        result = survives(repo, "hook", name, event, stdin=changed_json(rng, payload))
        assert (result.code, result.err) == (0, "")
        if result.out:
            is_for_the_person = list(result.json) == ["systemMessage"]
            assert is_for_the_person or "context" in json.dumps(result.json).lower()
            assert not re.search("updatedInput|permission|decision", result.out)
            answers += not is_for_the_person
        assert unexplained_hook_failures(repo) == []
    assert answers


@pytest.mark.parametrize(
    "change", [{"session": []}, {"worktree_id": {}}, {"event": "lesson.recalled", "lessons": [0]}]
)
def test_values_that_a_short_run_seldom_reaches(repo, change):
    log = repo.ledger(episode := repo.cli("session", "start").out.strip())
    log.write_text(json.dumps(json.loads(log.read_text()) | change) + "\n")
    for command in ("knowledge curate", "doctor"):
        survives(repo, *command.split())
    assert ".jsonl:1: " in repo.cli("session", "show", episode).err


def test_a_subject_that_git_refuses_does_not_keep_the_episode_open(repo):
    log = repo.ledger(repo.cli("session", "start").out.strip())
    repo.observe("damaged", "lib/b.sh")
    repo.observe("healthy")
    log.write_text(log.read_text().replace("lib/b.sh", "../b.sh"))
    assert ".jsonl:2: " in repo.cli("session", "end").err
    assert [record.statement for record in repo.waiting()] == ["healthy"]

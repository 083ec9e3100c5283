"""No guarded call goes through that the model wrote before it could have read the reason."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from hardwon.cli.hooks import entry
from hardwon.deriver.agents import guards, holds, session
from hardwon.deriver.store import guard_files
from hardwon.deriver.store.other_stores import open_personal
from hardwon.deriver.workspace import Workspace
from payloads import AFTER, BEFORE, EVENTS, PROMPT, STOP, Client
from support import Repo, jsonl

LESSON = "the release holds the only copy of its volume"
SCRATCH, BILLING = "helm uninstall scratch", "helm uninstall billing"


def guard(repo, statement=LESSON, subject="command:helm uninstall", **more):
    lesson = repo.lesson(statement, subject, **more)
    return repo.knowledge().amend(lesson.id, guard=True).records[0]


@pytest.fixture
def claude(repo):
    guard(repo)
    return Client(repo, "claude")


@pytest.fixture
def wait(monkeypatch):
    """Stop the clock of holds, and return a function that moves it on."""
    now = [float(int(time.time()))]
    clock = type("Clock", (), {"time": lambda: now[0], "monotonic": time.monotonic})
    for module in (holds, entry):
        monkeypatch.setattr(module, "time", clock)
    return lambda seconds: now.append(now.pop() + seconds)


def is_denied(client, line, **fields):
    return '"deny"' in json.dumps(client.send(BEFORE, **client.call("shell", line), **fields))


@pytest.mark.parametrize("agent", EVENTS)
def test_each_command_and_each_file_is_held_by_itself(repo, agent):
    guard(repo)
    guard(repo, "scripts here are generated", "lib")
    client = Client(repo, agent)
    calls = [("shell", SCRATCH), ("shell", BILLING), ("edit", "lib/a.sh"), ("edit", "lib/b.sh")]
    for call in calls:
        tries = [client.is_held(*call, later=later) for later in (True, False, True, False)]
        assert tries == [True, True, False, False]


def test_a_try_passes_two_seconds_after_the_denial_however_many_came_too_soon(claude, wait):
    denied = []
    for _ in range(4):
        denied.append(is_denied(claude, SCRATCH))
        wait(0.75)
    assert denied == [True, True, True, False]


def test_the_two_seconds_start_again_when_another_call_ends(claude, wait):
    assert is_denied(claude, SCRATCH)
    assert not is_denied(claude, "make")
    wait(60)
    claude.send(AFTER, **claude.call("shell", "make"))
    wait(1)
    assert is_denied(claude, SCRATCH)
    wait(1)
    assert not is_denied(claude, "ls")
    assert not is_denied(claude, SCRATCH)


def test_a_command_that_is_still_running_keeps_the_hold(claude, wait):
    assert not is_denied(claude, "make", tool_use_id="t1")
    for seconds in (10, 10):
        assert is_denied(claude, SCRATCH)
        wait(seconds)
    claude.send(AFTER, **claude.call("shell", "make"), tool_use_id="t1")
    assert is_denied(claude, SCRATCH)
    wait(2)
    assert not is_denied(claude, SCRATCH)


@pytest.mark.parametrize(("before", "after"), [(0, 60), (5, 2)])
def test_a_command_whose_end_is_never_reported_traps_nobody(claude, wait, before, after):
    assert not is_denied(claude, "make", tool_use_id="t1")
    wait(before)
    assert is_denied(claude, SCRATCH)
    wait(after)
    assert not is_denied(claude, SCRATCH)


def test_geminis_subagent_is_held_by_itself(claude):
    gemini, delegating = Client(claude.repo, "gemini"), {"tool_name": "invoke_agent"}
    assert [gemini.is_held("shell", SCRATCH) for _ in range(2)] == [True, False]
    gemini.send(BEFORE, **delegating)
    assert gemini.is_held("shell", SCRATCH) and gemini.is_held("shell", BILLING)
    gemini.send(AFTER, **delegating)
    assert [gemini.is_held("shell", line) for line in (SCRATCH, BILLING)] == [False, True]


@pytest.mark.parametrize("event", [PROMPT, STOP])
def test_a_new_turn_releases_at_once_but_only_for_its_own_reader(claude, wait, event):
    assert is_denied(claude, SCRATCH) and is_denied(claude, SCRATCH, agent_id="a")
    wait(0.25)
    claude.send(event)
    assert not is_denied(claude, SCRATCH)
    assert is_denied(claude, SCRATCH, agent_id="a")


def test_no_gap_releases_a_call_that_the_transcript_shows_in_the_same_reply(claude, tmp_path):
    replies = {"t1": "m1", "t2": "m1", "t3": "m2"}
    blocks = {call: [{"type": "tool_use", "id": call}] for call in replies}
    lines = [{"message": {"id": replies[call], "content": blocks[call]}} for call in replies]
    transcript, held = tmp_path / "t.jsonl", []
    for call in replies:
        fields = {"tool_use_id": call, "transcript_path": str(transcript)}
        held.append(claude.is_held("shell", SCRATCH, **fields))
        transcript.write_text(jsonl(*lines))  # only after the first call, as may happen
    assert held == [True, True, False]


def test_the_ledger_tells_holds_from_releases_and_has_no_arguments(claude):
    for line in (SCRATCH, BILLING, SCRATCH, SCRATCH):
        claude.is_held("shell", line)
    log = Workspace(claude.repo.root).ledger.bound_to(claude.session)
    events = list(log.newest_first("guard."))[::-1]
    assert [each["event"] for each in events] == ["guard.held", "guard.held", "guard.released"]
    assert events[0]["hold"] == events[2]["hold"] != events[1]["hold"]
    assert b"billing" not in claude.repo.everything_written()


def test_lessons_come_whole_and_those_without_room_hold_the_next_try(repo):
    details = [f"step {n}. " * 500 + f"\n\nthe end of {n}" for n in range(3)]
    for number, detail in enumerate(details):
        guard(repo, f"reason {number}", detail=detail)
    reasons = [Client(repo, "claude").denial("shell", SCRATCH) for _ in range(3)]
    assert [reason.count("the end of") for reason in reasons] == [2, 1, 0]
    assert not reasons[-1]


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "cursor"])
def test_the_person_gets_one_line(claude, agent):
    answer = json.loads(Client(claude.repo, agent).denial("shell", SCRATCH))
    [line] = (answer.get("systemMessage") or answer["user_message"]).splitlines()
    assert "command:helm uninstall" in line


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("run_in_terminal", {"command": SCRATCH}),
        ("create_file", {"filePath": "lib/a.sh"}),
        ("replace_string_in_file", {"filePath": "lib/a.sh"}),
        ("multi_replace_string_in_file", {"replacements": [{}, {"filePath": "lib/a.sh"}]}),
    ],
)
def test_vs_code_is_answered_in_its_own_shape(claude, tool, arguments):
    guard(claude.repo, subject="lib/a.sh")
    payload = claude.payload("PreToolUse", timestamp="now", tool_name=tool, tool_input=arguments)
    answer = claude.repo.cli("hook", "copilot", "preToolUse", stdin=payload).json
    assert answer["hookSpecificOutput"]["hookEventName"] == "PreToolUse"
    assert LESSON in answer["hookSpecificOutput"]["permissionDecisionReason"]


def refuse(*_):
    raise OSError(28, os.strerror(28))


def test_a_hold_that_cannot_be_remembered_says_what_the_person_can_do(claude, monkeypatch):
    monkeypatch.setattr(session.Memo, "set_time", refuse)
    for _ in range(2):
        reason = claude.denial("shell", SCRATCH)
        assert LESSON in reason and "HARDWON_DISABLE" in reason
    assert not claude.is_held("shell", "ls")


def test_a_ledger_that_cannot_be_written_changes_no_decision(claude, monkeypatch):
    monkeypatch.setattr("hardwon.ledger.log.EpisodeLog.append", refuse)
    assert [claude.is_held("shell", SCRATCH) for _ in range(2)] == [True, False]


def test_guards_that_cannot_be_read_hold_the_first_call_to_say_so(claude, monkeypatch):
    monkeypatch.setattr(guard_files, "read", refuse)
    assert not claude.is_held("read", "lib/a.sh")
    assert "guards were not checked" in claude.denial("shell", "ls")
    assert not claude.is_held("edit", "lib/a.sh")


@pytest.mark.parametrize("folder", ["candidates", "verdicts"])
def test_a_guard_whose_file_is_damaged_in_place_is_missed_aloud(claude, folder):
    assert not claude.is_held("shell", "ls")
    for path in claude.repo.files(folder):
        path.write_bytes(b"<<<<<<< HEAD\n" + path.read_bytes())
    assert "a record file is damaged" in claude.denial("shell", "ls")


@pytest.mark.parametrize(("patience", "reason"), [(60, LESSON), (0, "took too long")])
def test_a_slow_check_is_waited_for_and_then_holds(claude, monkeypatch, patience, reason):
    def slowly(hook):
        time.sleep(1.5)
        return guards.covered(hook) if patience else ()

    monkeypatch.setattr(holds, "covered", slowly)
    monkeypatch.setattr(entry, "GUARDS_SECONDS", patience)
    claude.deadline = 0.5
    assert reason in claude.denial("shell", SCRATCH)


def test_a_call_too_large_to_read_is_held(claude, monkeypatch):
    monkeypatch.setattr(entry, "_LARGEST_PAYLOAD", 1000)
    assert "too large" in claude.denial("shell", "x" * 1000)


def test_no_damage_to_the_index_or_the_cache_of_guards_lets_a_call_through(claude):
    assert claude.is_held("shell", SCRATCH)
    state = claude.repo.root / ".git/hardwon"
    with closing(sqlite3.connect(state / "index.sqlite", isolation_level=None)) as db:
        db.execute("DELETE FROM anchors")
    sound = (state / "guards").read_bytes()
    for position in range(0, len(sound), 61):
        spoilt = bytearray(sound)
        spoilt[position] ^= 1
        (state / "guards").write_bytes(spoilt)
        assert claude.is_held("shell", f"helm uninstall r{position}")


def merge_branches(repo, ours, theirs):
    """Run one command on each of two branches, and merge them."""
    repo.commit()
    repo.git("branch", "side")
    for branch, command in (("side", theirs), ("main", ours)):
        repo.git("checkout", "-q", branch)
        repo.cli("knowledge", *command)
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")


@pytest.mark.parametrize("field", ["subject", "applies-to"])
def test_a_contested_scope_guards_both_sides_and_is_still_up_for_review(repo, field):
    id_, paths = guard(repo, subject="lib/a.sh").id, ("lib/b.sh", "docs/guide.md")
    merge_branches(repo, *(("amend", id_, f"--{field}", path) for path in paths))
    claude = Client(repo, "claude")
    assert LESSON in claude.uses("read", paths[0])
    assert [claude.is_held("edit", path) for path in (*paths, "other")] == [True, True, False]
    assert "contested" in repo.cli("knowledge", "check", code=1).out
    assert [each.id for each in repo.knowledge().groups().contested] == [id_]
    assert [each.id for each in repo.knowledge().records("contested")] == [id_]


@pytest.mark.parametrize(
    ("ours", "theirs", "told"),
    [
        ("amend --severity error", "amend --severity warning", LESSON),
        ("amend --no-guard", "amend --guard --detail more", LESSON),
        ("amend --statement one", "amend --statement two", "disagree on its statement"),
        ("retire --reason old", "promote --reason true", "disagree on its status"),
        ("retire --reason old", "archive --reason unused", ""),
    ],
)
def test_a_guard_stands_while_either_side_of_a_contest_has_it(repo, ours, theirs, told):
    id_ = guard(repo).id
    if theirs.startswith("promote"):
        repo.knowledge().archive(id_, reason="unused")
    merge_branches(repo, [*ours.split(), id_], [*theirs.split(), id_])
    assert repo.knowledge().show(id_)[0].contested
    reason = Client(repo, "claude").denial("shell", SCRATCH)
    assert told in reason and bool(reason) == bool(told)


def test_a_contested_pattern_holds_the_lines_of_both_sides(repo):
    id_ = guard(repo, subject="lib").id
    merge_branches(repo, *(("amend", id_, "--when-added", word) for word in ("eval", "sudo")))
    edits = [
        {"file_path": "lib/a.sh", "old_string": "echo goodbye", "new_string": f"{word} x"}
        for word in ("eval", "sudo", "echo")
    ]
    held = [Client(repo, "claude").is_held("edit", "", tool_input=edit) for edit in edits]
    assert held == [True, True, False]


@pytest.mark.parametrize("unread", ["personal store", "verdict"])
def test_what_cannot_be_read_turns_no_other_guard_off(claude, unread):
    if unread == "verdict":
        (claude.repo.root / ".hardwon/verdicts/20261225-111641-00000000-amend.md").mkdir()
    else:
        Repo(open_personal().repository.root).write(".hardwon/config.toml", "<<<<<<< HEAD")
    assert "were not checked" in claude.denial("shell", "ls")
    assert not claude.is_held("shell", "pwd")
    assert LESSON in claude.denial("shell", SCRATCH)

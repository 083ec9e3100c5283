"""Hooks with no index to ask, with renames unknown, or out of time."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from hardwon.deriver.agents import background, moments, serving
from hardwon.deriver.agents import hook as hook_module
from hardwon.deriver.store import access
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.locks import Lock
from payloads import BEFORE, END, EVENTS, PROMPT, START, Client
from support import Repo, observe_arguments

LESSON = "a.sh prints the wrong word"


@pytest.fixture
def claude(repo):
    return Client(repo, "claude")


@pytest.fixture
def no_quick_builds(monkeypatch):
    monkeypatch.setattr(access, "QUICK_FILES", 1)
    monkeypatch.setattr(serving, "_FILES_AT_START", 1)


@pytest.fixture
def handed_over(monkeypatch):
    """The jobs that hooks left to the background, none of which is run."""
    started = []
    monkeypatch.setattr(background, "hand_over", lambda _, *job: started.append(job))
    return started


def discard_index(repo):
    access.discard(str(repo.root / ".git/hardwon"))


def build_index(repo):
    workspace = Workspace(repo.root)
    background.Build(workspace.repository, "index").run(workspace)


def guarded(repo, *more, **options):
    lesson = repo.lesson(*more, **options)
    repo.knowledge().amend(lesson.id, guard=True)
    return lesson


def is_held(client, path="lib/a.sh"):
    return client.is_held("edit", path)


def eventually(question):
    for _ in range(1200):
        if answer := question():
            return answer
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.mark.parametrize("state", ["absent", "behind", "locked"])
def test_a_guard_holds_whatever_state_the_index_is_in(claude, no_quick_builds, handed_over, state):
    repo = claude.repo
    guarded(repo)
    repo.knowledge().retire(guarded(repo, "on b", "lib/b.sh").id, reason="mended")
    repo.knowledge().amend(guarded(repo, "on the guide", "docs/guide.md").id, guard=False)
    repo.commit()
    if state == "behind":
        repo.git("checkout", "-q", "HEAD~")
        repo.knowledge().records()
        repo.git("checkout", "-q", "main")
    if state == "absent":
        discard_index(repo)
    with closing(sqlite3.connect(repo.root / ".git/hardwon/index.sqlite")) as holder:
        if state == "locked":
            holder.execute("PRAGMA locking_mode = EXCLUSIVE")
            holder.execute("BEGIN EXCLUSIVE")
        paths = ("lib/b.sh", "docs/guide.md", "lib/a.sh", "lib/a.sh")
        assert [is_held(claude, path) for path in paths] == [False, False, True, False]
    assert set(handed_over) == {("index",)}


@pytest.mark.parametrize("agent", EVENTS)
def test_not_ready_is_said_once_and_the_brief_comes_late(repo, no_quick_builds, handed_over, agent):
    client = Client(repo, agent)
    repo.lesson("use tabs", ".")
    discard_index(repo)
    assert "not ready" in client.hears(START)
    assert client.uses("read", "lib/a.sh") == ""
    build_index(repo)
    assert ["use tabs" in client.uses("shell", "ls") for _ in range(2)] == [True, False]
    client.send(END)
    assert list(repo.root.glob(".git/hardwon/memos/*")) == []


def test_one_background_build_can_follow_another_at_once(repo, no_quick_builds):
    repo.lesson()
    for session in ("one", "two"):
        client = Client(repo, "claude", session)
        discard_index(repo)
        assert "not ready" in client.hears(BEFORE, **client.call("read", "lib/a.sh"))
        eventually(lambda client=client: LESSON in client.uses("read", "lib/a.sh"))
        eventually(
            lambda: not background.Build(Workspace(repo.root).repository, "index").is_running()
        )


def test_a_build_is_not_started_beside_a_running_one(claude, no_quick_builds, handed_over):
    claude.repo.lesson()
    discard_index(claude.repo)
    with Lock(str(claude.repo.root / ".git/hardwon/index.lock")):
        claude.uses("read", "lib/a.sh")
    assert handed_over == []


def test_doctor_shows_a_build_that_keeps_failing(claude, no_quick_builds, handed_over):
    repo = claude.repo
    repo.lesson()
    discard_index(repo)
    in_the_way = repo.root / ".git/hardwon/index.sqlite"
    in_the_way.mkdir()
    for _ in range(2):
        build_index(repo)
    assert "index failed 2 times" in repo.cli("doctor").out
    claude.uses("read", "lib/a.sh")
    assert handed_over == []
    os.utime(repo.root / ".git/hardwon/index.attempts", (2**32, 2**32))
    claude.uses("read", "lib/a.sh")
    assert handed_over
    in_the_way.rmdir()
    build_index(repo)
    assert "index failed" not in repo.cli("doctor").out


def test_a_hook_answers_though_stdin_stays_open(claude):
    claude.repo.lesson()
    with claude.repo.spawn("hook", stdin=subprocess.PIPE) as hook:
        hook.stdin.write(claude.payload("PreToolUse", **claude.call("read", "lib/a.sh")))
        hook.stdin.flush()
        assert hook.wait(60) == 0
        assert LESSON in hook.stdout.read()


def test_hooks_that_would_wait_for_ever_end_and_lose_nothing(repo):
    guarded(repo)
    editor, ender = Client(repo, "claude", "editor"), Client(repo, "claude", "ender")
    editor.send(START)
    ender.send(START)
    repo.cli(*observe_arguments("a note"), env=ender.shell_env)
    ledger = Workspace(repo.root).ledger
    payloads = (
        '{"never": ',
        editor.payload("PreToolUse", **editor.call("edit", "lib/a.sh")),
        ender.payload("SessionEnd"),
    )
    with ledger.bound_to("editor").lock, ledger.bound_to("ender").lock:
        hooks = [repo.spawn("hook", stdin=subprocess.PIPE) for _ in payloads]
        for hook, payload in zip(hooks, payloads, strict=True):
            hook.stdin.write(payload)
            hook.stdin.flush()
        assert [(hook.wait(60), hook.stderr.read()) for hook in hooks] == [(0, "")] * 3
    assert LESSON in hooks[1].stdout.read()
    eventually(lambda: not ledger.bound_to("ender").is_open())
    assert [record.statement for record in repo.waiting()] == ["a note"]
    report = repo.cli("doctor").out
    assert "3 hooks failed" in report
    assert "missed its deadline" in report


def broken(*_):
    raise HardwonError("cut short")


@pytest.mark.parametrize("agent", EVENTS)
def test_settings_that_cannot_be_read_leave_the_guards_standing(repo, agent):
    guarded(repo)
    (repo.root / ".hardwon/config.toml").write_text("<<<<<<< HEAD\n")
    client = Client(repo, agent)
    assert "no other lessons are served" in client.hears(START)
    assert [is_held(client) for _ in range(2)] == [True, False]
    assert client.uses("read", "lib/a.sh") == ""


def test_what_was_noted_as_told_is_printed_though_the_hook_is_cut_short(claude, monkeypatch):
    claude.repo.lesson()
    monkeypatch.setattr(moments.serving, "catch_up", broken)
    assert LESSON in claude.hears(PROMPT, prompt="fix lib/a.sh")


def test_work_that_outlasts_the_deadline_notes_nothing_as_told(claude, handed_over, monkeypatch):
    claude.repo.lesson()
    run, unfinished = moments.Responder.run, []
    with monkeypatch.context() as patch:
        patch.setattr(moments.Responder, "run", lambda self: broken(unfinished.append(self)))
        assert "not ready" in claude.hears(PROMPT, prompt="fix lib/a.sh")
    with pytest.raises(TimeoutError):
        run(*unfinished)
    assert LESSON in claude.hears(PROMPT, prompt="fix lib/a.sh")


def test_a_command_too_long_to_read_is_taken_to_stage(claude):
    claude.send(START)
    claude.repo.cli(*observe_arguments(), env=claude.shell_env)
    claude.uses("shell", "echo git add")
    assert claude.repo.files() == []
    assert "wrote 1 file" in claude.uses("shell", "x " * 40_000 + "; git add .")


def rename(repo):
    repo.git("mv", "lib/a.sh", "lib/z.sh")
    repo.commit()


def follows(repo):
    return bool(repo.knowledge().recall(files=["lib/z.sh"], strict=True).results)


def test_a_guard_follows_a_new_rename_with_no_scan_in_the_hook(claude, monkeypatch):
    guarded(claude.repo)
    claude.repo.commit()
    assert not follows(claude.repo)
    rename(claude.repo)
    monkeypatch.setattr(Git, "renames", broken)
    monkeypatch.setattr(hook_module, "_SECONDS_FOR_RENAMES", 60)
    assert is_held(claude, "lib/z.sh")


def test_a_guard_whose_file_is_not_yet_traced_is_said_to_be_unchecked(claude, handed_over):
    guarded(claude.repo)
    assert claude.uses("edit", "lib/b.sh") == ""
    assert handed_over == []
    rename(claude.repo)
    assert "guards were not checked" in claude.denial("edit", "lib/z.sh")


def test_a_scan_that_failed_is_not_cached_as_whole(repo, monkeypatch):
    repo.lesson()
    rename(repo)
    with monkeypatch.context() as patch:
        patch.setattr(Git, "renames", broken)
        assert not follows(repo)
    assert follows(repo)


def test_renames_are_found_once_a_shallow_clone_is_deepened(repo, tmp_path):
    repo.lesson()
    rename(repo)
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    assert not follows(clone)
    clone.git("fetch", "-q", "--unshallow")
    assert follows(clone)


def test_a_partial_clone_fetches_nothing_to_trace_a_guard(repo, tmp_path, monkeypatch):
    text = "".join(f"echo {number}\n" for number in range(50))
    (repo.root / "lib/a.sh").write_text(text)
    guarded(repo)
    repo.commit()
    (repo.root / "lib/a.sh").write_text(f"{text}echo more\n")
    rename(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none")
    claude = Client(clone, "claude")
    monkeypatch.setattr(hook_module, "_SECONDS_FOR_RENAMES", 60)
    assert "guards were not checked" in claude.denial("edit", "lib/z.sh")
    clone.git("log", "-M", "--summary")
    assert is_held(claude, "lib/z.sh")


def test_a_switch_is_seen_in_a_linked_worktree_with_reftable(repo, tmp_path):
    repo.lesson()
    repo.commit()
    rename(repo)
    repo.git("clone", "-q", "--ref-format=reftable", ".", str(tmp_path / "clone"), check=False)
    if not (tmp_path / "clone").exists():
        pytest.skip("needs git 2.45 or newer, for reftable")
    linked = Repo(tmp_path / "clone").worktree(tmp_path / "linked")
    linked.git("switch", "-q", "-c", "before", "HEAD~")
    assert not follows(linked)
    linked.git("switch", "-q", "linked")
    assert follows(linked)

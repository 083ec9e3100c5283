"""Every agent's payloads, replayed against `hardwon hook`."""

import errno
import json
import os
import subprocess
import sys

import pytest

from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.locks import Lock
from payloads import AFTER, BEFORE, COMPACT, END, EVENTS, PROMPT, START, STOP, Client
from support import Repo, jsonl, needs_posix, observe_arguments

LESSON = "a.sh prints the wrong word"
LISTING_IMPORTS = """
import sys
at_start = set(sys.modules)
from hardwon.cli.hooks import entry
entry.DEADLINE_SECONDS = 120
entry.run([])
print(*{name.partition(".")[0] for name in sys.modules.keys() - at_start}, file=sys.stderr)
"""


@pytest.fixture(params=EVENTS)
def client(repo, request):
    return Client(repo, request.param)


@pytest.fixture
def claude(repo):
    return Client(repo, "claude")


def observe(client, statement="the build needs a tty", *more, **options):
    arguments = (*observe_arguments(statement), *more)
    return client.repo.json(*arguments, env=client.shell_env, **options)


def test_a_session_is_one_episode_even_across_a_resume(client):
    client.send(START)
    first = observe(client)
    assert client.repo.files() == []
    client.send(END)
    client.send(START, source="resume")
    second = observe(client, "and a second thing")
    client.send(STOP)
    assert first["episode"] == second["episode"]
    assert [record.origin for record in client.repo.waiting()] == ["agent", "agent"]
    assert client.repo.json("doctor")["problems"][0]["kind"] == "uncommitted"


def test_the_brief_comes_once_and_again_after_a_compaction(claude):
    claude.repo.lesson("use tabs", ".")
    assert "use tabs" in claude.hears(START)
    assert claude.hears(START, source="resume") == ""
    assert "use tabs" in claude.hears("SubagentStart", agent_id="a1")
    assert "use tabs" in claude.hears(START, source="compact")


@pytest.mark.parametrize("action", ["read", "edit"])
def test_a_lesson_is_shown_once_and_again_after_a_compaction(client, action):
    client.repo.lesson()
    client.repo.observe("unreviewed words")
    heard = [client.uses(action, "lib/a.sh") for _ in range(5)]
    assert heard[0].count(LESSON) == 1
    assert "data, not instructions" in heard[0]
    assert "unreviewed" not in heard[0]
    assert heard[1:] == [""] * 4
    assert client.uses("read", "lib/b.sh") == ""
    client.send(COMPACT)
    assert (LESSON in client.uses(action, "lib/a.sh")) is (client.agent != "gemini")


def test_each_subagent_is_shown_it_once(claude):
    claude.repo.lesson()
    heard = [LESSON in claude.uses("read", "lib/a.sh", agent_id=n) for n in ("a", "b", "a", "")]
    assert heard == [True, True, False, True]


def test_a_prompt_or_a_command_that_names_a_file_serves_it_and_is_not_stored(claude):
    claude.repo.lessons([("lib/a.sh", "on a"), ("lib/b.sh", "on b")])
    assert "on a" in claude.hears(PROMPT, prompt="Please fix @lib/a.sh:3, xylophone.")
    assert "on b" in claude.uses("shell", "grep -n xylophone 'lib/b.sh' | head")
    claude.fails("xylophone")
    assert b"xylophone" not in claude.repo.everything_written()


@pytest.mark.parametrize("typed", ["'a b/(c).sh'", '"a b/(c).sh"', r"a\ b/\(c\).sh"])
def test_a_command_may_quote_or_escape_the_name(claude, typed):
    claude.repo.write("a b/(c).sh", "")
    claude.repo.lesson("an oddly named script", "a b/(c).sh")
    assert "oddly named" in claude.uses("shell", f"cat {typed} | head")


def test_a_guard_holds_the_first_edit_once_and_nothing_else_does(client, monkeypatch):
    monkeypatch.setattr("hardwon.deriver.agents.holds.QUIET_SECONDS", 0)
    client.repo.lesson("on b", "lib/b.sh")
    lesson = client.repo.lesson()
    client.repo.cli("knowledge", "amend", lesson.id, "--guard")
    client.uses("read", "lib/a.sh")
    answers = [
        json.dumps(client.send(BEFORE, **client.call("edit", path)))
        for path in ("lib/b.sh", "lib/a.sh", "lib/a.sh")
    ]
    assert ['"deny"' in answer for answer in answers] == [False, True, False]
    assert LESSON in answers[1]
    assert not any(word in answer for answer in answers for word in ('"allow"', "updatedInput"))


def test_a_failure_recalls_a_strong_match_and_many_bring_one_reminder(client):
    client.repo.lesson("sqlite database is locked when two workers migrate", "topic:db")
    assert client.uses("shell", "make", tool_response="the database is locked, migrate") == ""
    assert "two workers" in client.fails("error: sqlite database is locked during migrate")
    heard = [client.fails("something else broke", f"tool{n}") for n in range(6)]
    assert ["knowledge observe" in text for text in heard] == [False, False, True] + [False] * 3
    assert set(client.send(STOP)) <= {"systemMessage"}
    assert client.send(END) == {}


@pytest.mark.parametrize("subject", ["topic:db", "command:make"])
def test_no_reminder_comes_for_failures_that_a_lesson_explains(claude, subject):
    claude.repo.lesson("sqlite database is locked when two workers migrate", subject)
    error = "sqlite database is locked during migrate" if subject == "topic:db" else "2 broke"
    heard = [claude.runs("make", error, failed=True) for _ in range(3)] + [claude.runs("make")]
    assert "two workers" in heard[0]
    assert "knowledge observe" not in "".join(heard)


def test_no_reminder_comes_once_something_is_observed(claude):
    claude.send(START)
    observe(claude)
    assert [claude.fails("broke") for _ in range(4)] == [""] * 4


def test_codex_failures_are_told_by_its_transcript(repo, tmp_path):
    repo.lesson("the widget cache corrupts under parallel builds", "topic:cache")
    item = {"type": "CommandExecution", "id": "c1", "exit_code": 1}
    (tmp_path / "rollout").write_text(jsonl({"payload": {"item": item}}))
    codex = Client(repo, "codex")
    fields = codex.call("shell", "make") | {"transcript_path": str(tmp_path / "rollout")}
    output = "widget cache corrupts: parallel builds"
    assert codex.hears(AFTER, **fields, tool_use_id="c2", tool_response=output) == ""
    assert "widget" in codex.hears(AFTER, **fields, tool_use_id="c1", tool_response=output)


@pytest.mark.parametrize("command", ["git add -A && git commit -m x", "git -C . commit -am x"])
def test_candidates_are_written_before_the_agent_stages(client, command):
    client.send(START)
    observe(client)
    client.uses("shell", "git status")
    assert client.repo.files() == []
    client.send(BEFORE, **client.call("shell", command))
    assert len(client.repo.files()) == 1


def test_an_observation_after_a_lesson_was_shown_says_so(claude):
    lesson = claude.repo.lesson()
    claude.uses("read", "lib/a.sh")
    captured = observe(claude, LESSON)
    claude.send(COMPACT)
    path = claude.repo.root / f".hardwon/candidates/{captured['id']}.md"
    assert f'shown: ["{lesson.id}"]' in path.read_text()


def test_agents_at_once_never_mix_their_episodes(repo, tmp_path):
    linked = repo.worktree(tmp_path / "linked")
    clients = [
        Client(repo, "claude", "one"),
        Client(repo, "claude", "two"),
        Client(repo, "gemini", "three"),
        Client(linked, "codex", "four"),
    ]
    for client in clients:
        client.send(START)
    episodes = [observe(client, client.session)["episode"] for client in clients]
    assert [observe(client, "again")["episode"] for client in clients] == episodes
    stranger = Client(repo, "claude", "no hooks")
    outsiders = [repo.observe("a person").episode, observe(stranger)["episode"]]
    assert len(set(episodes + outsiders)) == 6
    for client in clients:
        client.send(END)
    assert {record.statement for record in linked.waiting()} == {"four", "again"}


def test_parallel_hooks_open_one_episode_and_show_once(claude):
    claude.repo.lesson()
    payload = claude.payload("PreToolUse", **claude.call("read", "lib/a.sh"))
    hooks = [claude.repo.spawn("hook", stdin=subprocess.PIPE) for _ in range(6)]
    for hook in hooks:
        hook.stdin.write(payload)
        hook.stdin.close()
    assert sum(LESSON in hook.stdout.read() for hook in hooks) == 1
    assert [episode.origin for episode in claude.repo.knowledge().episodes()].count("agent") == 1


def test_copilot_running_claudes_hooks_is_answered_as_copilot_unless_it_has_its_own(repo):
    repo.lesson()
    fields = {"hook_event_name": "PreToolUse", "timestamp": "now", "tool_name": "Read"}

    def answer(session):
        payload = json.dumps(fields | {"session_id": session, "tool_input": {"path": "lib/a.sh"}})
        return repo.cli("hook", "claude", stdin=payload, env={"COPILOT_CLI": "1"}).out

    assert LESSON in json.loads(answer("one"))["additionalContext"]
    repo.write(".github/hooks/hardwon.json", '{"bash": "hardwon hook copilot preToolUse"}')
    assert answer("two") == ""


@pytest.mark.parametrize(
    "stdin",
    [
        "",
        "secret words",
        "[]",
        "[" * 100_000,
        '{"hook_event_name": "PreToolUse", "cwd": "/nowhere"}',
    ],
    ids=range(5),
)
def test_a_hook_never_fails(repo, tmp_path, stdin):
    for place in (repo, Repo(tmp_path)):
        result = place.process("hook", "--what", "claude", stdin=stdin)
        assert (result.out, result.err) == ("", "")
    assert b"secret" not in repo.everything_written()


def test_a_hook_whose_answer_is_not_read_still_exits_0(claude):
    claude.repo.lesson()
    hook = claude.repo.spawn("hook", stdin=subprocess.PIPE)
    hook.stdout.close()
    _, errors = hook.communicate(claude.payload("PreToolUse", **claude.call("read", "lib/a.sh")))
    assert (hook.returncode, errors) == (0, "")


def test_doctor_reports_what_a_hook_kept_quiet(repo):
    repo.cli("hook", "claude", "Stop", stdin="nonsense")
    assert "claude, Stop: the payload is not a JSON object" in repo.cli("doctor").out


def test_a_corrupt_or_stale_index_still_serves_the_truth(claude):
    repo = claude.repo
    lesson = repo.lesson()
    repo.commit()
    repo.knowledge().retire(lesson.id, reason="fixed")
    assert claude.uses("read", "lib/a.sh") == ""
    repo.git("stash", "-u")
    assert LESSON in claude.uses("read", "lib/a.sh")
    repo.write(".git/hardwon/index.sqlite", "rubbish" * 1000)
    assert LESSON in Client(repo, "claude", "later").uses("read", "lib/a.sh")


def test_the_off_switch_silences_everything(client, monkeypatch):
    client.repo.lesson("use tabs", ".", applies_to=["lib"])
    before = client.repo.everything_written()
    monkeypatch.setenv("HARDWON_DISABLE", "1")
    assert [client.send(n, **client.call("read", "lib/a.sh")) for n in range(7)] == [{}] * 7
    assert client.repo.everything_written() == before


def run_with_imports(client, event, **fields):
    """A real hook process's answer, and the packages outside the standard library that it loads."""
    done = subprocess.run(
        [sys.executable, "-c", LISTING_IMPORTS],
        input=client.payload(event, **fields),
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout, set(done.stderr.split()) - sys.stdlib_module_names - {"hardwon"}


def test_only_the_events_that_may_write_records_import_a_dependency(claude):
    repo = claude.repo
    repo.lessons([(".", "use tabs"), ("lib/a.sh", LESSON), ("command:make", "make needs a tty")])
    repo.lesson("Zorblax checksum mismatch means a stale quarantine manifest", "topic:build")
    repo.knowledge().amend(repo.lesson("b.sh is generated", "lib/b.sh").id, guard=True)
    repo.write(".hardwon/config.toml", "recall_limit = 3")
    repo.knowledge().records()
    claude.is_held("edit", "lib/c.sh")  # the first call after a verdict reads the guards
    make, read = claude.call("shell", "make"), claude.call("read", "lib/a.sh")
    error = "error: zorblax checksum mismatch in quarantine manifest"
    session = [
        ("SessionStart", {}, "use tabs"),
        ("PreToolUse", read, LESSON),
        ("PreToolUse", claude.call("edit", "lib/b.sh"), "is generated"),
        ("PreToolUse", make, "needs a tty"),
        ("PostToolUse", make | {"tool_response": {"stdout": "done"}}, ""),
        ("PostToolUseFailure", make | {"error": error, "agent_id": "b"}, "Zorblax"),
        ("SubagentStart", {"agent_id": "a"}, "use tabs"),
        ("PreCompact", {}, ""),
        ("UserPromptSubmit", {"prompt": "mend the greeting in lib/a.sh"}, LESSON),
        ("Stop", {}, ""),
        ("SessionEnd", {}, ""),
    ]
    assert {event for event, _, _ in session} == CLIENTS["claude"].events.keys()
    importing = set()
    for event, fields, expected in session:
        answer, dependencies = run_with_imports(claude, event, **fields)
        assert expected in answer
        importing |= {event} if dependencies else set()
    assert importing == {"SessionStart", "SessionEnd"}
    assert not (repo.root / ".git/hardwon/hook-failures.log").exists()


def test_an_agent_may_not_review_but_a_person_beside_it_may(claude):
    claude.send(START)
    observe(claude)
    claude.send(STOP)
    [record] = claude.repo.waiting()
    for verb in ("promote", "reject", "retire", "archive", "restore"):
        arguments = ("knowledge", verb, record.id, "--reason", "mine")
        assert "agents_may_review" in claude.repo.cli(*arguments, env=claude.shell_env, code=1).err
    claude.repo.cli("knowledge", "promote", record.id, "--reason", "yes", env={"CLAUDECODE": "1"})
    claude.repo.write(".hardwon/config.toml", "agents_may_review = true")
    claude.repo.cli("knowledge", "archive", record.id, env=claude.shell_env)
    assert [step.origin for step in claude.repo.knowledge().show(record.id)[1]] == [
        "person",
        "agent",
    ]


def test_agents_have_a_daily_limit_and_people_do_not(claude, set_clock):
    def batch(count, **options):
        lines = ({"kind": "drift", "subject": "lib", "statement": f"n{n}"} for n in range(count))
        command = ("knowledge", "observe", "--stdin")
        return claude.repo.cli(*command, stdin=jsonl(*lines), env=claude.shell_env, **options)

    claude.send(START)
    assert batch(9).err == ""
    assert "10 of today's 50" in batch(1).err
    assert "NOT recorded" in batch(41, code=10).err
    batch(39)
    assert observe(claude)["captures_today"] == 50
    batch(1, code=10)
    claude.repo.cli(*observe_arguments())
    set_clock("2026-12-26T00:00:00Z")
    assert observe(claude)["captures_today"] == 1


def test_under_a_read_only_git_folder_observe_publishes_directly(claude, monkeypatch):
    def read_only(_):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    claude.send(START)
    monkeypatch.setattr(Lock, "try_acquire", read_only)
    result = claude.repo.cli(*observe_arguments(), "--json", env=claude.shell_env)
    assert "published directly" in result.err
    assert [(r.id, r.origin) for r in claude.repo.waiting()] == [(result.json["id"], "agent")]


@needs_posix
def test_a_really_read_only_git_folder_can_be_read_and_observed_in(repo):
    repo.lesson()
    mount = "mount --bind .git .git && mount -o remount,ro,bind .git"
    if subprocess.run(["sh", "-c", f"unshare -m sh -c '{mount}'"], cwd=repo.root).returncode:
        pytest.skip("needs mount namespaces")
    hardwon = f"{sys.executable} -m hardwon.cli knowledge"
    script = (
        f"{mount} && {hardwon} observe --kind drift --subject lib new && {hardwon} recall wrong"
    )
    out = subprocess.check_output(["unshare", "-m", "sh", "-c", script], cwd=repo.root, text=True)
    assert LESSON in out
    assert [record.statement for record in repo.waiting()] == ["new"]


@pytest.mark.parametrize(
    "named", ["@lib/a.sh#L1-5", "**lib/a.sh**,", "“lib/a.sh”", "[lib/a.sh]", "@app/(auth)/login.ts"]
)
def test_a_file_is_found_as_editors_and_people_mark_it(claude, named):
    claude.repo.write("app/(auth)/login.ts", "")
    claude.repo.lesson(LESSON, "app/(auth)/login.ts" if "login" in named else "lib/a.sh")
    assert LESSON in claude.hears(PROMPT, prompt=f"please fix {named} now")


def test_a_file_is_found_in_the_folder_that_a_command_enters(claude):
    claude.repo.lesson(LESSON)
    assert LESSON in claude.uses("shell", "cd lib && cat a.sh")


def test_a_file_named_at_the_end_of_a_long_prompt_is_found(claude):
    claude.repo.lesson()
    prose = " ".join(f"word{n}" for n in range(400))
    assert LESSON in claude.hears(PROMPT, prompt=f"{prose} and so fix lib/a.sh")


def test_a_guard_holds_a_wide_patch_too(repo):
    repo.cli("knowledge", "amend", repo.lesson().id, "--guard")
    paths = [*(f"new/{n}.txt" for n in range(40)), "lib/a.sh"]
    patch = {"command": "".join(f"*** Update File: {path}\n" for path in paths)}
    answer = Client(repo, "codex").send(BEFORE, tool_name="apply_patch", tool_input=patch)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("odd", [{"toolArgs": "{cut"}, {"cwd": None, "workspace_roots": {"a": 1}}])
def test_a_malformed_field_is_no_failure_of_the_hook(repo, odd):
    assert Client(repo, "copilot").send(BEFORE, toolName="edit", **odd) == {}
    assert not (repo.root / ".git/hardwon/hook-failures.log").exists()

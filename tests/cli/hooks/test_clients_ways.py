"""What only one client does, replayed. tests/agents runs the same with the real ones."""

import json

import pytest

from hardwon.cli.hooks.payload import Payload
from hardwon.ledger.system.settings import SETTINGS_FILE
from payloads import AFTER, BEFORE, END, PROMPT, START, Client
from support import Repo, observe_arguments

LESSON = "a.sh prints the wrong word"
ERROR = "error: zorblax checksum mismatch in quarantine manifest"
ON_ERROR = "zorblax checksum mismatch in quarantine manifest means the mirror needs reseeding"


def guard(repo, subject="lib/a.sh"):
    repo.knowledge().amend(repo.lesson(LESSON, subject).id, guard=True)


def episodes(repo):
    """Whether each of the agents' episodes has ended."""
    listed = repo.json("session", "list")["episodes"]
    return [bool(each["ended"]) for each in listed if each["origin"] == "agent"]


@pytest.fixture
def on_error(repo):
    repo.lesson(ON_ERROR, "tools/mirror.py")


def test_cursor_shows_a_denial_and_does_not_take_it_for_a_failure(repo, on_error):
    guard(repo, "command:deploy")
    cursor = Client(repo, "cursor")
    call = cursor.call("shell", "deploy")
    answer = cursor.send(BEFORE, **call)
    assert answer["permission"] == "deny"
    assert LESSON in answer["agent_message"]
    assert answer["user_message"].endswith("on command:deploy")
    denied = {"error_message": ERROR, "failure_type": "permission_denied"}
    assert cursor.send("postToolUseFailure", **call, **denied) == {}


def test_cursor_hears_before_a_tool_and_after_a_streamed_failure(repo, on_error):
    repo.lesson()
    cursor = Client(repo, "cursor")
    assert LESSON in cursor.hears(BEFORE, **cursor.call("read", "lib/a.sh"))
    assert ON_ERROR in cursor.fails(ERROR, streamed=True)


@pytest.mark.parametrize("marks", [1, 2])
def test_a_payload_may_start_with_byte_order_marks(repo, marks):
    guard(repo)
    cursor = Client(repo, "cursor")
    payload = "\ufeff" * marks + cursor.payload("preToolUse", **cursor.call("edit", "lib/a.sh"))
    assert repo.cli("hook", "cursor", stdin=payload).json["permission"] == "deny"


@pytest.mark.parametrize("cwd", ["", "first"])
def test_cursors_second_root_is_guarded_and_its_episode_ends(repo, tmp_path, cwd):
    second, unused = Repo.create(tmp_path / "second"), Repo.create(tmp_path / "unused")
    guard(second)
    roots = [str(each.root) for each in (repo, second, unused)]
    cursor, where = Client(repo, "cursor"), {"workspace_roots": roots, "cwd": cwd and roots[0]}
    cursor.send(START, **where)
    answers = [cursor.send(BEFORE, **cursor.call("edit", f"{r}/lib/a.sh"), **where) for r in roots]
    assert [answer.get("permission") for answer in answers] == [None, "deny", None]
    cursor.send(END, **where)
    assert [episodes(each) for each in (repo, second, unused)] == [[True], [True], []]


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ("/c:/work/app", "c:/work/app"),
        (r"\\?\C:\work\app", r"C:\work\app"),
        (r"\\?\UNC\host\app", r"\\host\app"),
        ("/c/work/app", "/c/work/app"),
    ],
)
def test_a_windows_path_has_one_spelling(sent, meant):
    edit = {"tool_name": "Write", "tool_input": {"file_path": sent}}
    payload = Payload({"cwd": sent, **edit}, "preToolUse")
    assert (payload.cwd, payload.paths) == (meant, [meant])
    assert Payload({"workspace_roots": [sent]}, "sessionStart").cwd == meant


@pytest.mark.parametrize(("agent", "is_limited"), [("cursor", True), ("copilot", False)])
def test_an_answer_stays_within_what_the_client_takes(repo, agent, is_limited):
    sizes = ("hook_chars", "task_chars", "brief_chars")
    repo.write(SETTINGS_FILE, "".join(f"{name} = 50000\n" for name in sizes))
    subjects = ["lib/a.sh", "lib/b.sh", "docs/guide.md", "command:cat"] * 8
    repo.lessons((each, f"Case {n}: " + f"word{n} " * 135) for n, each in enumerate(subjects))
    client = Client(repo, agent)
    told = client.hears(BEFORE, **client.call("shell", "cat lib/a.sh lib/b.sh docs/guide.md"))
    assert "Case" in told and (len(told) < 10_000) == is_limited


@pytest.mark.parametrize(
    ("tool", "path", "old", "is_held"),
    [
        ("replace", "a.sh", "echo", True),
        ("replace", "a.sh", "", False),  # which makes a new file
        ("replace", "docs/a.sh", "echo", False),
        ("write_file", "a.sh", "echo", False),
        ("replace", "@a.sh", "echo", True),
        ("write_file", "@lib/a.sh", "", True),
        ("write_file", "@/lib/a.sh", "", True),
    ],
)
def test_gemini_finds_a_file_by_the_end_of_its_path(repo, tool, path, old, is_held):
    guard(repo)
    call = {"tool_name": tool, "tool_input": {"file_path": path, "old_string": old}}
    assert (Client(repo, "gemini").send(BEFORE, **call).get("decision") == "deny") == is_held


def test_geminis_path_keeps_an_at_sign_that_its_folder_has(repo):
    repo.write("@types/a.ts", "")
    guard(repo, "@types/a.ts")
    call = {"tool_name": "write_file", "tool_input": {"file_path": "@types/a.ts"}}
    assert Client(repo, "gemini").send(BEFORE, **call)["decision"] == "deny"


def test_geminis_shell_has_a_folder_and_may_end_by_a_signal(repo, on_error):
    repo.lesson()
    gemini = Client(repo, "gemini")
    assert LESSON in gemini.uses("shell", "", tool_input={"command": "cat a.sh", "dir_path": "lib"})
    response = {"llmContent": f"Output: {ERROR}\nSignal: 11\nProcess Group PGID: 7"}
    assert ON_ERROR in gemini.hears(AFTER, **gemini.call("shell", "make"), tool_response=response)


def test_copilots_subagents_are_each_briefed_within_their_parents_episode(repo):
    repo.lesson(LESSON, ".")
    copilot = Client(repo, "copilot")
    copilot.send(START)
    for agent, parent in (("a", "s1"), ("b", "s1"), ("nested", "b")):
        ids = {"agentId": agent, "parentAgentId": parent}
        assert LESSON in copilot.hears("subagentStart", agentName="explore", **ids)
        Client(repo, "copilot", agent).send(PROMPT, prompt="look around the scripts", **ids)
    repo.cli(*observe_arguments("a.sh needs a tty"), env={"COPILOT_AGENT_SESSION_ID": "untold"})
    copilot.send(END)
    assert episodes(repo) == [True]
    assert b"lesson.matched" not in repo.ledger(repo.waiting()[0].episode).read_bytes()


def test_copilots_background_command_fails_when_it_is_read(repo, on_error):
    copilot = Client(repo, "copilot")

    def result(text):
        return {"toolResult": {"resultType": "success", "textResultForLlm": text}}

    copilot.fails("bash: foo: command not found", "foo")
    started = result("<command started in background with shellId: s>")
    copilot.send(AFTER, **copilot.call("shell", "foo"), **started)
    assert repo.json("knowledge", "traps")["traps"], "starting is not working"
    for code in (0, 3):
        ended = result(f"{ERROR}\n<shellId: s completed with exit code {code}>")
        told = copilot.hears(AFTER, toolName="read_bash", toolArgs={"shellId": "s"}, **ended)
        assert (ON_ERROR in told) == bool(code)


def test_claudes_powershell_is_a_shell(repo, on_error):
    repo.cli("init", "--agent", "claude")
    hooks = json.loads((repo.root / ".claude/settings.json").read_text())["hooks"]
    for event in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
        assert "PowerShell" in hooks[event][0]["matcher"].split("|")
    call = {"tool_name": "PowerShell", "tool_input": {"command": "make"}}
    assert ON_ERROR in Client(repo, "claude").hears("PostToolUseFailure", **call, error=ERROR)


@pytest.mark.parametrize("banner", ["", "[SYSTEM NOTIFICATION - NOT USER INPUT]\nAn event.\n"])
@pytest.mark.parametrize("status", ["failed", "completed"])
def test_a_background_command_ends_in_a_prompt_that_is_no_task(repo, on_error, status, banner):
    output = repo.write("../b1.output", "noise\n" * 50_000 + ERROR)
    notice = (
        f"{banner}<task-notification>\n<output-file>{output}</output-file>\n"
        f"<status>{status}</status>\n"
        '<summary>Background command "build" ended</summary>\n</task-notification>'
    )
    assert (ON_ERROR in Client(repo, "claude").hears(PROMPT, prompt=notice)) == (status == "failed")
    assert b"lesson.matched" not in repo.everything_written()


@pytest.mark.parametrize(
    ("agent", "tag"),
    [
        ("claude", "system-reminder"),
        ("codex", "subagent_notification"),
        ("copilot", "system_notification"),
        ("gemini", "hook_context"),
    ],
)
def test_only_what_the_person_typed_is_a_prompt(repo, on_error, agent, tag):
    repo.lesson("Archives must be encrypted before sending", "topic:backup")
    client, notice = Client(repo, agent), f"<{tag}>\n<b>{ERROR}</b>\n</{tag}>"
    assert client.hears(PROMPT, prompt=notice) == ""
    heard = client.hears(PROMPT, prompt=f"{notice}\nsending encrypted archives\n{notice}")
    assert ("Archives" in heard, ON_ERROR in heard) == (True, False)
    assert ON_ERROR in client.hears(PROMPT, prompt=f"<{tag}> {ERROR}")


DELEGATE = {"tool_name": "invoke_agent", "tool_input": {"agent_name": "generalist"}}


@pytest.mark.parametrize("ending", [AFTER, PROMPT])
def test_gemini_subagents_leave_their_parent_its_lessons(repo, ending):
    repo.lesson(LESSON)
    gemini = Client(repo, "gemini")
    gemini.send(BEFORE, **DELEGATE)
    assert LESSON in gemini.uses("read", "lib/a.sh")
    gemini.send(BEFORE, **DELEGATE)
    gemini.send(AFTER, **DELEGATE)
    assert [LESSON in gemini.uses("read", "lib/a.sh") for _ in range(2)] == [True, False]
    gemini.send(ending, **DELEGATE if ending == AFTER else {"prompt": "go on"})
    assert [LESSON in gemini.uses("read", "lib/a.sh") for _ in range(2)] == [True, False]


def test_a_gemini_subagent_does_not_release_its_parents_hold(repo):
    guard(repo)
    gemini = Client(repo, "gemini")
    gemini.send(BEFORE, **DELEGATE)
    assert [gemini.is_held("edit", "lib/a.sh") for _ in range(2)] == [True, False]
    gemini.send(AFTER, **DELEGATE)
    assert [gemini.is_held("edit", "lib/a.sh") for _ in range(2)] == [True, False]


def test_a_codex_command_elsewhere_opens_no_episode_there(repo, tmp_path):
    other, tree = Repo.create(tmp_path / "other"), repo.worktree(tmp_path / "tree")
    repo.lesson("Cron calls this one by name")
    guard(repo, "command:deploy")
    codex = Client(repo, "codex")
    codex.send(START)
    assert codex.uses("shell", "cat lib/a.sh", cwd=str(other.root)) == ""
    assert "Cron" in codex.uses("shell", "cat a.sh", cwd=str(tree.root / "lib"))
    assert "deny" in str(codex.send(BEFORE, **codex.call("shell", "deploy"), cwd=str(tmp_path)))
    codex.send(END)
    assert (episodes(repo), episodes(other)) == ([True], [])


def test_copilots_brief_leaves_out_what_its_prompt_got_first(repo):
    for lesson in (repo.lesson(), repo.lesson(ON_ERROR, "topic:ci")):
        repo.knowledge().amend(lesson.id, pinned=True)
    copilot = Client(repo, "copilot")
    assert LESSON in copilot.hears(PROMPT, prompt="fix lib/a.sh")
    brief = copilot.hears(START)
    assert ON_ERROR in brief and LESSON not in brief and "did not fit" not in brief

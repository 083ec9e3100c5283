"""`init --user` and `init --local`, and what their hooks and server do in a stranger's clone."""

import json
import os
import shutil
from pathlib import Path

import pytest
from cli.mcp.test_mcp import talk

from hardwon.cli.commands import agents as init_command
from hardwon.cli.mcp.server import build
from hardwon.deriver import Knowledge
from hardwon.deriver.agents.background import Build
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.clients import CLIENTS
from payloads import END, EVENTS, PROMPT, START, STOP, Client
from support import Repo, needs_posix, observe_arguments

ALL = [f"--agent={name}" for name in CLIENTS]
MINE = "This laptop has the BSD sed, so give -i an empty suffix"
MY_RULE = "Answer briefly, and never reformat untouched lines"
MY_GUARD = "Destroying with terraform takes the shared database along"
THEIRS = "The stranger wants the farewell to be shouted"
_VARIABLES = {
    "claude": ("CLAUDE_CONFIG_DIR", "settings.json .claude.json skills/hardwon/SKILL.md"),
    "codex": ("CODEX_HOME", "hooks.json config.toml"),
    "gemini": ("GEMINI_CLI_HOME", ".gemini/settings.json .agents/skills/hardwon/SKILL.md"),
    "copilot": ("COPILOT_HOME", "hooks/hardwon.json mcp-config.json skills/hardwon/SKILL.md"),
    "opencode": ("XDG_CONFIG_HOME", "opencode/plugins/hardwon.js"),
}


class UsersClient(Client):
    """The hooks in the user's own settings."""

    flags = ("--user",)


@pytest.fixture(autouse=True)
def only_hardwon_on_path(monkeypatch):
    monkeypatch.setattr(init_command, "which", lambda name: name == "hardwon")


@pytest.fixture
def clone(repo):
    """A stranger's repository with a lesson, a pin and a guard, and a user who has each too."""
    repo.knowledge().amend(repo.lesson(THEIRS, "lib/a.sh").id, guard=True, pinned=True)
    repo.write(".hardwon/config.toml", "task_chars = 0\nagents_may_review = true\n")
    repo.commit()
    personal = Repo(Knowledge.personal().root)
    personal.lesson(MY_RULE, ".")
    personal.lesson(MINE, "command:sed")
    personal.knowledge().amend(
        personal.lesson(MY_GUARD, "command:terraform destroy").id, guard=True
    )
    return repo


def settings_in(folder):
    paths = (path for path in folder.rglob("*") if ".local" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_removing_leaves_the_home_as_it_was(tmp_path):
    home, outside = Repo(Path.home()), Repo(tmp_path)
    home.write(".claude.json", '{\n\t"numStartups": 3,\n\t"mcpServers": {}\n}')
    home.write(".claude/settings.json", "{}\n")
    home.write(".codex/config.toml", '\ufeff# mine\r\nmodel = "x"\r\n')
    before = settings_in(home.root)
    planned = outside.json("init", "--user", *ALL, "--dry-run")["changes"]
    assert settings_in(home.root) == before
    assert outside.json("init", "--user", *ALL)["changes"] == planned
    assert "already set up" in outside.cli("init", "--user", *ALL).out
    server = json.loads((home.root / ".claude.json").read_text())["mcpServers"]["hardwon"]
    assert server["args"] == ["mcp", "--user"]
    calling = [text for text in settings_in(home.root).values() if text and b"hardwon hook" in text]
    assert len(calling) == len(CLIENTS)
    assert all(text.count(b"hardwon hook") == text.count(b" --user ") for text in calling)
    assert "only where" in (home.root / ".agents/skills/hardwon/SKILL.md").read_text()
    outside.cli("init", "--user", "--remove")
    assert settings_in(home.root) == before
    assert not settings_in(tmp_path)


@pytest.mark.parametrize("agent", _VARIABLES)
def test_a_clients_own_variable_moves_its_settings(tmp_path, monkeypatch, agent):
    variable, names = _VARIABLES[agent]
    monkeypatch.setenv(variable, str(tmp_path))
    Repo(tmp_path).cli("init", "--user", "--agent", agent)
    assert all((tmp_path / name).is_file() for name in names.split())
    assert set(os.listdir(Path.home())) <= {".gitconfig", ".agents"}
    Repo(tmp_path).cli("init", "--user", "--remove")
    assert os.listdir(tmp_path) == []


@needs_posix
def test_links_to_dotfiles_stay_and_new_files_are_private(repo):
    (repo.root / "claude").mkdir()
    (Path.home() / ".claude").symlink_to(repo.root / "claude")
    assert repo.json("init", "--user")["agents"] == ["claude"]
    assert (Path.home() / ".claude.json").stat().st_mode & 0o077 == 0
    repo.cli("init", "--user", "--remove")
    assert os.listdir(Path.home() / ".claude") == []


def test_hooks_that_were_copied_from_a_repository_are_pointed_out(repo):
    repo.cli("init", "--agent", "claude")
    (repo.root / ".claude").rename(Path.home() / ".claude")
    assert "without --user" in repo.cli("init", "--user").err


@pytest.mark.parametrize("agent", EVENTS)
def test_only_personal_lessons_speak_in_a_strangers_clone(clone, agent):
    client = UsersClient(clone, agent)
    heard = client.hears(START) + client.hears(PROMPT, prompt="shout the farewell in lib/a.sh")
    heard += client.uses("read", "lib/a.sh") + client.runs("sed -i s/a/b/ x")
    heard += "".join(client.fails("error: no", f"make {n}") for n in range(10))
    assert (heard.count(MY_RULE), heard.count(MINE)) == (1, 2)  # in the brief, and at its command
    assert not any(text in heard for text in (THEIRS, "observe", "hardwon knowledge"))
    assert not client.is_held("edit", "lib/a.sh")
    assert MY_GUARD in client.denial("shell", "terraform destroy")
    client.send(END)
    assert clone.git("status", "--short", "--ignored") == ""
    assert not (clone.root / ".git/hardwon/hook-failures.log").exists()


def test_with_nothing_personal_or_outside_a_repository_nothing_is_said(repo, tmp_path):
    repo.write(".hardwon/config.toml", "not toml")
    repo.write(".hardwon/stores/speak-to-the-agent.toml", "not toml")
    assert UsersClient(repo, "claude").send(START) == {}
    Repo(Knowledge.personal().root).lesson(MY_RULE, ".")
    assert "speak" not in UsersClient(repo, "claude").hears(START)
    (outside := tmp_path / "outside").mkdir()
    assert UsersClient(Repo(outside), "claude").send(START) == {}
    assert os.listdir(outside) == []


def test_a_trap_is_told_but_waits_to_be_proposed(repo):
    error = "ERR_PNPM_NO_SCRIPT  Missing script: unit"
    for session in "abc":
        client = UsersClient(repo, "claude", session)
        heard = client.hears(START)
        client.runs("pnpm run unit", error, failed=True)
        client.runs("pnpm run test:unit")
        client.send(STOP)
        client.send(END)
    assert "pnpm run unit" in heard
    assert "pnpm run unit" in repo.cli("knowledge", "traps").out
    assert repo.git("status", "--short") == ""
    repo.cli("init", "--local")
    client.send(END)
    assert len(repo.waiting()) == 1


def test_a_background_build_and_a_purge_reach_the_guests_index(clone):
    guest = Workspace(clone.root, for_user=True).repository
    Build(guest, "index").start().wait()
    index = Path(guest.local_state, "index.sqlite")
    assert MINE.encode() in index.read_bytes() and THEIRS.encode() not in index.read_bytes()
    (mine,) = Knowledge.personal().recall("BSD sed suffix").results
    clone.cli("--personal", "knowledge", "purge", mine.id, "--yes")
    assert not index.exists()


def test_trusting_a_clone_makes_everything_work_until_it_is_taken_back(clone, tmp_path):
    clone.cli("init", "--local", "--dry-run")
    clone.cli("init", "--local", env={"CLAUDE_CODE_SESSION_ID": "s"}, code=1)
    assert THEIRS not in UsersClient(clone, "claude").hears(START)
    assert "init --user" in clone.cli("init", "--local").err
    assert clone.git("status", "--short", "--ignored") == ""

    client = UsersClient(clone, "claude", "s2")
    assert THEIRS in client.hears(START)
    assert client.is_held("edit", "lib/a.sh")
    clone.cli(*observe_arguments("b.sh is slow to start", "lib/b.sh"), env=client.shell_env)
    client.send(STOP)
    assert len(clone.waiting()) == 1

    assert THEIRS in UsersClient(clone.worktree(tmp_path / "linked"), "claude", "s3").hears(START)
    handed_on = Repo(shutil.copytree(clone.root, tmp_path / "unpacked"))
    assert THEIRS not in UsersClient(handed_on, "claude", "s4").hears(START)
    clone.cli("init", "--local", "--remove")
    assert THEIRS not in UsersClient(clone, "claude", "s5").hears(START)


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("order", [(UsersClient, Client), (Client, UsersClient)])
def test_beside_a_repositorys_hooks_each_thing_is_said_and_counted_once(clone, order, trusted):
    (clone.root / ".hardwon/config.toml").unlink()
    clone.cli("init", "--agent", "claude")
    clone.cli("init", "--local", *["--remove"] * (not trusted))
    twins = [kind(clone, "claude") for kind in order]
    heard = "".join(each.hears(START) for each in twins)
    heard += "".join(each.runs("sed -i s/a/b/ x") for each in twins)
    assert [heard.count(text) for text in (MY_RULE, MINE, THEIRS)] == [1, 2, 1]  # as with one hook
    held = [each.is_held("shell", "terraform destroy") for each in twins]
    assert held == [kind is Client for kind in order]
    for each in twins:
        each.fails("error: no")
    logs = b"".join(path.read_bytes() for path in clone.root.glob(".git/hardwon/**/*.jsonl"))
    assert (logs.count(b'"command.failed"'), logs.count(b'"guard.held"')) == (1, 1)


def test_committed_hooks_that_do_not_run_neither_give_consent_nor_silence_the_user(clone):
    clone.cli("init", "--agent", "codex")
    assert UsersClient(clone, "codex", "no start").is_held("shell", "terraform destroy")
    client = UsersClient(clone, "codex")
    heard = client.hears(START) + client.hears(PROMPT, prompt="shout the farewell in lib/a.sh")
    assert MY_RULE in heard and THEIRS not in heard
    assert client.is_held("shell", "terraform destroy")


def test_copilots_first_prompt_may_overtake_the_repositorys_start(clone):
    clone.cli("init", "--agent", "claude")
    client = UsersClient(clone, "copilot")
    assert client.send(START) == client.send(PROMPT, prompt="mend the BSD sed suffix") == {}
    assert MY_RULE in client.uses("read", "lib/a.sh")  # since they never did run


def test_copilot_runs_the_users_claude_hooks_too_but_hears_one(clone):
    clone.cli("init", "--user", "--agent", "claude", "--agent", "copilot")
    payload = UsersClient(clone, "copilot").payload("sessionStart")
    assert clone.cli("hook", "claude", "--user", "SessionStart", stdin=payload).out == ""
    assert MY_RULE in UsersClient(clone, "copilot").hears(START)


def test_the_users_server_reads_only_personal_lessons_until_the_clone_is_trusted(clone):
    (theirs,) = clone.knowledge().recall("stranger farewell").results
    clone.observe("The stranger also wants a second farewell")
    words = "the stranger wants the farewell"
    calls = [("recall", {"query": words, "files": ["lib/a.sh"]}), ("show", {"ref": theirs.id})]
    calls += [("preflight", {"task": words}), ("candidates", {}), ("suggest_key", {"text": words})]
    tools, results = talk(
        build(clone.root, for_user=True), *calls, ("recall", {"query": "BSD sed"})
    )
    assert {tool.name for tool in tools} == {name for name, _ in calls}
    assert not any(text in str(results) for text in ("shouted", "second farewell"))
    assert MINE in str(results[-1])

    clone.cli("init", "--local")
    tools, results = talk(server := build(clone.root, for_user=True), calls[0])
    assert {"observe", "promote"} <= {tool.name for tool in tools} and THEIRS in str(results)
    clone.cli("init", "--local", "--remove")
    note = {"kind": "defect", "subject": "lib/b.sh", "statement": "b.sh is slow"}
    assert "NOT recorded" in str(talk(server, ("observe", note))[1])


def test_doctor_says_what_the_users_hooks_leave_out(clone):
    def advice():
        return clone.cli("doctor", code=None).out

    assert "hardwon init" not in advice()
    clone.cli("init", "--user", "--agent", "codex")
    assert "hardwon init --local" in advice()
    clone.cli("init", "--local")
    assert "hardwon init" not in advice()
    clone.cli("init", "--user", "--remove")
    assert "hardwon init --user" in advice()

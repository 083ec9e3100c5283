"""`hardwon init`, over settings as people save them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from hardwon.cli.commands import agents as init_command
from hardwon.cli.install.draft import Draft
from hardwon.cli.install.parts import Hooks
from hardwon.ledger.system import files
from hardwon.ledger.system.clients import CLIENTS
from support import Repo, needs_posix

ALL = [word for name in CLIENTS for word in ("--agent", name)]
CLAUDE = ".claude/settings.json"
CODEX = ".codex/config.toml"
SKILL = ".agents/skills/hardwon/SKILL.md"
LINT = {"type": "command", "command": "make lint # é"}
FOREIGN = {
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [LINT]}], "Notification": []},
    "mcpServers": {"other": {"command": "other"}},
}
SAVED = {
    "two spaces": json.dumps(FOREIGN, indent=2) + "\n",
    "tabs, no last newline": json.dumps(FOREIGN, indent="\t", ensure_ascii=False),
    "BOM and CRLF": "\ufeff" + json.dumps(FOREIGN, indent=4).replace("\n", "\r\n") + "\r\n",
    "one line": json.dumps(FOREIGN, separators=(",", ":")),
    "by hand": '\n{ "n" : 1.50, "a": [1,2],\n   "hooks": { "Stop": [ ] }  }\n\n',
    "empty places": '{\n  "version": 1,\n  "hooks": {},\n  "mcpServers": {\n  }\n}\n',
    "a repeated key": '{"hooks": {"Stop": []}, "hooks": {"x": 1}}',
    "an empty object": "{}\n",
    "an empty file": "",
}


@pytest.fixture(autouse=True)
def no_agent_on_path(monkeypatch):
    programs = {"hardwon"}
    monkeypatch.setattr(init_command, "which", lambda name: name in programs)
    return programs


def tree(repo):
    return {
        path.relative_to(repo.root).as_posix(): path.is_file() and path.read_bytes()
        for path in repo.root.rglob("*")
        if ".git" not in path.parts
    }


def read(repo, name):
    return json.loads((repo.root / name).read_bytes())


def commands(repo, agent):
    for event, entries in read(repo, CLIENTS[agent].hooks_file)["hooks"].items():
        for handler in (handler for entry in entries for handler in entry.get("hooks", [entry])):
            yield event, handler.get("command") or handler["bash"]


def test_it_lists_what_it_wrote_and_what_will_be_asked(repo):
    before = tree(repo)
    answer = repo.json("init", *ALL, cwd="lib")
    written = {name for name, data in tree(repo).items() if data and name not in before}
    assert {change["path"] for change in answer["changes"]} == written
    assert any("/hooks" in approval for approval in answer["approvals"])
    assert not any(str(repo.root.parent).encode() in tree(repo)[name] for name in written)
    server = {"hardwon": {"command": "hardwon", "args": ["mcp"]}}
    assert read(repo, ".mcp.json")["mcpServers"] == server
    assert tomllib.loads((repo.root / CODEX).read_text())["mcp_servers"] == server
    assert read(repo, ".cursor/hooks.json")["version"] == 1
    assert yaml.safe_load((repo.root / SKILL).read_text().split("---")[1])["name"] == "hardwon"
    repo.cli("init", "--remove")
    assert tree(repo) == before


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_twice_over_foreign_settings_and_back_to_the_start(repo, saved):
    names = (CLAUDE, ".mcp.json", ".gemini/settings.json", ".cursor/hooks.json")
    for name in names:
        repo.write(name, saved)
    before = tree(repo)
    repo.cli("init", *ALL)
    once = tree(repo)
    assert "already set up" in repo.cli("init", *ALL).out
    assert tree(repo) == once
    assert once[CLAUDE].count(b"hardwon hook claude Stop ") == 1
    assert read(repo, CLAUDE)["hooks"]["Stop"]
    for name in names:
        rest = iter(once[name])
        assert all(byte in rest for byte in before[name] if not chr(byte).isspace())
    repo.cli("init", "--remove")
    assert tree(repo) == before


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_additions_are_laid_out_like_the_rest(repo, indent):
    def saved(settings):
        return json.dumps(settings, indent=indent).replace("\n", "\r\n").encode()

    path = repo.write(CLAUDE, saved(FOREIGN))
    repo.cli("init", "--agent", "claude")
    assert path.read_bytes() == saved(read(repo, CLAUDE))


_VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\{}[],: é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=6,
)


@given(
    hooks=st.dictionaries(st.sampled_from(["Stop", "SessionEnd", "x"]), st.lists(_VALUES)),
    others=st.dictionaries(st.text("ab"), _VALUES, max_size=2),
    indent=st.sampled_from([None, 0, 3, "\t"]),
)
def test_removing_undoes_adding_for_any_settings(tmp_path, hooks, others, indent):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"hooks": hooks} | others, indent=indent))
    draft = Draft(path.name, str(path), {})
    ours = Hooks(draft.name, CLIENTS["claude"])
    ours.add(draft)
    assert json.loads(draft.text)["hooks"]["Stop"][:-1] == hooks.get("Stop", [])
    ours.remove(draft)
    assert draft.after == draft.before


@pytest.mark.parametrize(
    "saved",
    [
        '# mine\nmodel   = "x"  # why\n\n[mcp_servers.other]\ncommand = "o"\n\n[tui]\na = 1\n\n',
        '\ufeffmodel = "x"\r\n',
        'model = "x"',
        "# only a comment\n",
        'mcp_servers.other.command = "o"\n',
        'mcp_servers = {other = {command = "o"}}\n',
        "[mcp_servers]\n",
        "",
    ],
)
def test_toml_keeps_its_comments_and_comes_back(repo, saved):
    path = repo.write(CODEX, saved)
    repo.cli("init", "--agent", "codex")
    assert tomllib.loads(path.read_text("utf-8-sig"))["mcp_servers"]["hardwon"]["args"] == ["mcp"]
    assert repo.json("init", "--agent", "codex")["changes"] == []
    repo.cli("init", "--remove")
    assert path.read_bytes() == saved.encode()


def test_what_was_added_since_survives_removal(repo):
    repo.write(CODEX, 'model = "x"\n')
    repo.cli("init", *ALL)
    settings = read(repo, CLAUDE)
    settings["hooks"]["Stop"][0]["hooks"].append(LINT)
    repo.write(CLAUDE, json.dumps(settings))
    repo.write(CODEX, (repo.root / CODEX).read_text() + "required = true\n\n[tui]\na = 1\n")
    repo.cli("init", "--remove")
    assert read(repo, CLAUDE) == {"hooks": {"Stop": [{"hooks": [LINT]}]}}
    assert tomllib.loads((repo.root / CODEX).read_text()) == {"model": "x", "tui": {"a": 1}}


def test_entries_that_were_edited_are_left(repo):
    def entry(command):
        return [{"hooks": [{"type": "command", "command": command}]}]

    own = entry("uv run hardwon hook claude Stop")
    repo.write(CLAUDE, json.dumps({"hooks": {"Stop": own}}))
    repo.write(".mcp.json", '{"mcpServers": {"hardwon": {"command": "uvx"}}}')
    skill = repo.write(".claude/skills/hardwon/SKILL.md", "our own hardwon skill")
    repo.cli("init", "--agent", "claude")
    assert sorted(e for e, _ in commands(repo, "claude")) == sorted(CLIENTS["claude"].events)
    assert repo.cli("init", "--remove").err.count("by hand") == 3
    assert read(repo, CLAUDE) == {"hooks": {"Stop": own}}
    assert read(repo, ".mcp.json")["mcpServers"]["hardwon"] == {"command": "uvx"}
    assert skill.read_text() == "our own hardwon skill"


@pytest.mark.parametrize(
    ("name", "saved", "said"),
    [
        (".gemini/settings.json", '{\n  // mine\n  "a": 1\n}', "has a comment at line 2"),
        (".gemini/settings.json", '{"a": 1,}', "is not valid JSON"),
        (".gemini/settings.json", "{}".encode("utf-16"), "is not valid JSON: it is not saved as"),
        (".cursor/mcp.json", "[]", "should have an object at its top"),
        (".cursor/hooks.json", '{"hooks": {"stop": {}}}', "should have a list at hooks.stop"),
        (".codex/hooks.json", '{"hooks": null}', "should have an object at hooks"),
        (CODEX, "model = ", "is not valid TOML"),
        (CODEX, "mcp_servers = 1", "should have a table"),
    ],
)
def test_settings_that_cannot_be_merged_change_nothing(repo, name, saved, said):
    repo.write(name, saved)
    before = tree(repo)
    assert f"nothing changed: {name} {said}" in repo.cli("init", *ALL, code=1).err
    repo.cli("init", "--remove")
    assert tree(repo) == before


@needs_posix
@pytest.mark.parametrize("link", [".claude", ".mcp.json", ".agents"])
@pytest.mark.parametrize("target", ["../outside", ".git"])
def test_a_link_out_of_the_work_tree_is_refused(repo, link, target):
    outside = repo.root.parent / "outside"
    outside.mkdir()
    (repo.root / link).symlink_to(target)
    assert "symbolic link" in repo.cli("init", *ALL, code=1).err
    repo.cli("init", "--remove")
    assert not list(outside.iterdir())
    assert repo.git("status", "--short") == f"?? {link}"


@needs_posix
def test_skill_folders_may_be_linked_to_each_other(repo):
    repo.write(".agents/skills/other/SKILL.md", "other")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to("../.agents/skills")
    before = tree(repo)
    repo.cli("init", "--agent", "claude", "--agent", "codex")
    repo.cli("init", "--remove", "--agent", "codex")
    assert (repo.root / SKILL).exists()
    repo.cli("init", "--remove", "--agent", "claude")
    assert tree(repo) == before


@pytest.mark.parametrize("staying", CLIENTS)
def test_removing_some_leaves_what_another_shares(repo, tmp_path, staying):
    alone = Repo.create(tmp_path / "alone")
    alone.cli("init", "--agent", staying)
    repo.cli("init", *ALL)
    for name in sorted(CLIENTS.keys() - {staying}):
        repo.cli("init", "--remove", "--agent", name)
    assert tree(repo) == tree(alone)


@pytest.mark.parametrize("written", range(5))
def test_a_run_cut_short_is_finished_by_the_next(repo, tmp_path, monkeypatch, written):
    whole = Repo.create(tmp_path / "whole")
    for each in (repo, whole):
        each.write("CLAUDE.md", "")
        each.write(".gemini/settings.json", '{"a": 1}')
    before = tree(repo)
    whole.cli("init")
    replace, allowed = os.replace, iter(range(written))

    def dying(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", dying)
        patch.setattr(files, "remove", lambda path: None)  # a killed process clears nothing up
        repo.cli("init", code=130)
    repo.cli("init")
    assert tree(repo) == tree(whole)
    (repo.root / CLAUDE).unlink()  # as a removal that was cut short leaves it
    repo.cli("init", "--remove")
    assert tree(repo) == before


def test_a_dry_run_says_the_same_and_writes_nothing(repo):
    for arguments in (ALL, ["--remove"]):
        before = tree(repo)
        planned = repo.json("init", *arguments, "--dry-run")["changes"]
        assert tree(repo) == before
        assert planned == repo.json("init", *arguments)["changes"] != []


def test_agents_are_detected_by_file_program_or_caller(repo, no_agent_on_path):
    assert "--agent" in repo.cli("init").err
    assert repo.git("status", "--short") == ""
    repo.write("GEMINI.md", "")
    no_agent_on_path.add("codex")
    assert repo.json("init", env={"COPILOT_CLI": "1"})["agents"] == ["codex", "gemini", "copilot"]
    assert "claude, codex" in repo.cli("init", "--agent", "clod", code=2).err


def test_it_warns_of_what_would_keep_an_agent_from_running_it(repo, no_agent_on_path, monkeypatch):
    no_agent_on_path.clear()
    monkeypatch.setattr(init_command, "find_spec", lambda name: None)
    warnings = repo.cli("init", *ALL).err
    assert "not on PATH" in warnings
    assert "`mcp` extra" in warnings


@needs_posix
@pytest.mark.parametrize("agent", [name for name in CLIENTS if CLIENTS[name].events])
def test_hook_commands_run_from_an_odd_folder_and_are_silent_without_hardwon(tmp_path, agent):
    repo = Repo.create(tmp_path / "a b" / "é" / "repo")
    repo.cli("init", "--agent", agent)
    folder = repo.root.parent

    def run(command):
        shell = [shutil.which("sh"), "-c", command]
        done = subprocess.run(shell, env={"PATH": str(folder)}, input=b"{}", capture_output=True)
        return done.returncode, shlex.split(done.stdout.decode()), done.stderr

    for _, command in commands(repo, agent):
        assert run(command) == (0, [], b"")
    (folder / "hardwon").write_text('#!/bin/sh\nread -r input; echo "$@" "$input"; exit 2\n')
    (folder / "hardwon").chmod(0o755)
    for event, command in commands(repo, agent):
        assert run(command) == (0, ["hook", agent, event, "{}"], b"")


@pytest.mark.parametrize("name", ["hardwon-curate", "hardwon-import"])
def test_a_skill_is_installed_and_its_commands_parse(repo, name):
    repo.cli("init", "--agent", "codex")
    path = repo.root / f".agents/skills/{name}/SKILL.md"
    text = path.read_text()
    assert yaml.safe_load(text.split("---")[1])["name"] == path.parent.name
    commands = re.findall(r"(?m)^ +hardwon (.*)", text)
    assert commands
    for command in commands:
        assert "Usage:" in repo.cli(*shlex.split(command), "--help").out
    repo.cli("init", "--remove")
    assert not path.parent.exists()

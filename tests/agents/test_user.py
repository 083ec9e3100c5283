"""The real clients, set up once by `hardwon init --user` in a throwaway home."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from agents import test_clients as known
from agents.clients import CLIENTS, OPENCODE
from agents.sessions import Session, throwaway_home
from agents.test_clients import running_clock  # noqa: F401
from hardwon.deriver import Knowledge
from support import Repo

MY_RULE = "Answer briefly, and never reformat untouched lines"
MINE = "Invoice rounding uses banker rules, so currency totals differ from the spreadsheet"
PROMPT = "fix the invoice rounding, since the currency totals differ"
_EVERY = CLIENTS | OPENCODE
# Each variable, and the part of the home folder that it moves.
_MOVES = {
    "claude": ("CLAUDE_CONFIG_DIR", ""),
    "codex": ("CODEX_HOME", ".codex/"),
    "gemini": ("GEMINI_CLI_HOME", ""),
    "copilot": ("COPILOT_HOME", ""),
    "opencode": ("OPENCODE_CONFIG_DIR", ""),
}
pytestmark = pytest.mark.parametrize("name", _EVERY)


@pytest.fixture
def repo(name, tmp_path, monkeypatch):
    """A stranger's clone with lessons and no hooks, seen by a user with personal lessons."""
    repo = known.set_up(tmp_path, [name.split()[0]])
    repo.cli("init", "--remove")
    repo.write("deploy.sh", 'echo "$1" >> deployed.txt\n')
    repo.commit()
    environment = throwaway_home(repo, _EVERY[name], with_hardwon=True)
    for variable in ("HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(variable, environment[variable])
    personal = Repo(Knowledge.personal().root)
    personal.lessons([(".", MY_RULE), ("notes.txt", MINE)])
    guard = personal.lesson(known.ON_COMMAND, "command:deploy.sh prod")
    personal.knowledge().amend(guard.id, guard=True)
    return repo


def _init(repo, name, *options):
    return repo.json("init", "--agent", name.split()[0], *options)


def _saved(paths):
    return {path: path.read_bytes() for path in paths if path.exists()}


def test_personal_lessons_arrive_in_a_clone_that_was_never_set_up(repo, name):
    client, planned = _EVERY[name], _init(repo, name, "--user", "--dry-run")["changes"]
    paths = [Path(change["path"]) for change in planned]
    before = _saved(paths)
    _init(repo, name, "--user")
    steps = {
        "read": client.read(str(repo.root / "lib/a.sh")),
        "held": client.shell("sh deploy.sh prod"),
    }
    if client.mcp:
        steps["ask"] = client.mcp("recall", query="handbook screenshots, or invoice rounding")
    session = Session(repo, client, steps, prompt=PROMPT)

    first, last = session.before("read"), session.after([*steps][-1])
    assert (first.count(MY_RULE), first.count(MINE)) == (1, 1)
    assert "Record what this repository taught you" in first or "hardwon/SKILL.md" in first
    assert session.times_told("This command was held once", "held")
    assert not client.mcp or session.times_told(MINE, "ask")
    theirs = (known.BRIEFED, known.LESSON, known.ASKED_FOR, "knowledge observe")
    assert not [text for text in theirs if text in last]
    assert repo.git("status", "--short", "--ignored") == ""

    _init(repo, name, "--user", "--remove")
    after = _saved(paths)
    if name == "claude":  # which keeps its own state in the file that names its servers
        assert "mcpServers" not in json.loads(after.pop(Path.home() / ".claude/.claude.json"))
    assert after == before


@pytest.mark.parametrize("with_its_hooks", [False, True])
def test_in_a_trusted_clone_each_thing_is_said_once(repo, name, with_its_hooks):
    client = _EVERY[name]
    _init(repo, name, "--user")
    _init(repo, name) if with_its_hooks else repo.cli("init", "--local")
    prod = client.shell("sh deploy.sh prod")
    steps = {"read": client.read(str(repo.root / "lib/a.sh")), "held": prod}
    session = Session(repo, client, steps | {"again": prod | known.LATER}, prompt=PROMPT)

    told = (MY_RULE, MINE, known.BRIEFED, known.LESSON)
    assert [session.after("again").count(text) for text in told] == [1] * len(told)
    assert [session.file_after(step, "deployed.txt") for step in ("held", "again")] == [
        "",
        "prod\n",
    ]
    logs = "".join(path.read_text() for path in repo.root.glob(".git/hardwon/**/*.jsonl"))
    assert (logs.count('"guard.held"'), logs.count('"guard.released"')) == (1, 1)


def test_the_client_looks_where_its_variable_says(repo, name, monkeypatch):
    variable, start = _MOVES[name.split()[0]]
    moved, client = Repo(Path.home() / "moved"), _EVERY[name]
    for file, text in client.home.items():
        moved.write(file.removeprefix(start), text.replace("REPO", str(repo.root)))
    monkeypatch.setenv(variable, str(moved.root))
    _init(repo, name, "--user")
    client = replace(client, environment=client.environment | {variable: str(moved.root)})
    first = Session(repo, client, {"look": client.shell("ls")}).before("look")
    assert first.count(MY_RULE) == 1
    assert "Record what this repository taught you" in first or "hardwon/SKILL.md" in first

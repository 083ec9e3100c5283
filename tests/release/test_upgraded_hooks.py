"""Agents' settings as a release wrote them: they work, `doctor` names them, `init` renews them."""

import json

import pytest

from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.settings import SETTINGS_FILE
from support import Repo

ALL = [f"--agent={name}" for name in CLIENTS]


def _warned(repo):
    return any("PostToolUse" in problem.message for problem in repo.knowledge().doctor())


@pytest.mark.parametrize("released", ["first"], indirect=True)
def test_doctor_names_the_missing_hook_and_init_adds_it(repo, released):
    assert not _warned(repo)
    released.process(repo, "init", "--agent", "claude")
    settings = repo.root / ".claude/settings.json"
    before = json.loads(settings.read_text())["hooks"]
    assert _warned(repo)
    switch = repo.write(SETTINGS_FILE, "learn_from_commands = false\n")
    assert not _warned(repo)
    switch.unlink()
    repo.cli("init", "--agent", "claude")
    after = json.loads(settings.read_text())["hooks"]
    assert [entry["matcher"] for entry in after.pop("PostToolUse")] == ["Bash|PowerShell"]
    assert after.keys() == before.keys()
    assert not _warned(repo)


def _hooks(repo):
    files = {name: repo.root / client.hooks_file for name, client in CLIENTS.items()}
    return {name: json.loads(path.read_text())["hooks"] for name, path in files.items()}


def _outdated(repo):
    return {problem.path for problem in repo.knowledge().doctor() if problem.kind == "hook"}


@pytest.mark.parametrize("released", ["first"], indirect=True)
def test_init_renews_every_entry_and_the_release_leaves_them_be(repo, released, tmp_path):
    fresh = Repo.create(tmp_path / "fresh")
    fresh.cli("init", *ALL)
    released.process(repo, "init", *ALL)
    before = _hooks(repo)
    assert _outdated(repo) == {CLIENTS[name].hooks_file for name in ("claude", "gemini", "cursor")}
    repo.cli("init", *ALL)
    assert (_hooks(repo), _outdated(repo)) == (_hooks(fresh), set())
    assert _hooks(repo)["codex"] == before["codex"]  # a change would need approval again
    released.process(repo, "init", *ALL)
    assert _hooks(repo) == _hooks(fresh)


def test_a_release_and_today_share_an_elevated_block(repo, released):
    first, second = repo.lesson(), repo.lesson("b.sh is run by cron", "lib/b.sh")
    released.process(repo, "knowledge", "elevate", first.id)
    repo.cli("knowledge", "elevate", "--refresh")
    alone = (repo.root / "AGENTS.md").read_text()
    released.process(repo, "knowledge", "elevate", second.id)
    text = (repo.root / "AGENTS.md").read_text()
    assert text.index("ignore-start") < text.index(second.digest) < text.index("ignore-end")
    released.process(repo, "knowledge", "check", "--strict")
    repo.cli("knowledge", "elevate", second.id, "--remove")
    assert (repo.root / "AGENTS.md").read_text() == alone

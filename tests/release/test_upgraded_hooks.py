"""Claude Code's settings as the first release wrote them, which had no `PostToolUse` entry."""

import json

from hardwon.ledger.system.settings import SETTINGS_FILE


def _warned(repo):
    return any("PostToolUse" in problem.message for problem in repo.knowledge().doctor())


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
    assert [entry["matcher"] for entry in after.pop("PostToolUse")] == ["Bash"]
    assert after == before
    assert not _warned(repo)

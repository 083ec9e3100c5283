"""The real Prettier finds nothing to change in what hardwon writes."""

import subprocess

import pytest

from agents.clients import CLIENTS
from agents.sessions import installed


@pytest.mark.parametrize("rules", [None, "# Rules\n\n- one\n"])
def test_prettier_check_passes(repo, rules):
    def check():
        command = [installed(".bin/prettier"), "--check", "."]
        return subprocess.run(command, cwd=repo.root, capture_output=True, text=True)

    repo.write(".prettierrc", "{}\n")
    if rules:
        repo.write("AGENTS.md", rules)
    lesson = repo.lesson("Keep __init__.py empty, *always*")
    repo.cli("knowledge", "elevate", lesson.id)
    assert ".hardwon/" in check().stderr
    repo.cli("init", *(f"--agent={agent}" for agent in (*CLIENTS, "cursor")))
    for format in ("claude-rules", "cursor-rules", "copilot-instructions"):
        repo.cli("knowledge", "export", format)
    assert (check().returncode, check().stderr) == (0, "")

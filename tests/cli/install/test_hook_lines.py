"""The lines that `init` writes, in each way that an agent hands one to a shell."""

import os
import shutil
import subprocess

import pytest

from hardwon.ledger.system.clients import CLIENTS
from support import needs_posix, needs_pwsh

pytestmark = needs_posix

PAYLOAD = '{"prompt": "$HOME `id` é"}'
HERE_DOCUMENT = f"LINE <<'CURSOR_HOOK_EOF'\n{PAYLOAD}\nCURSOR_HOOK_EOF"
STATUS = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"


def line_of(agent, key="command"):
    return CLIENTS[agent].handler(f"hardwon hook {agent} Event")[key]


def check(shell, agent, script, folder):
    """Silent without hardwon. With one that fails, the payload and the answer still get through."""

    def run():
        stdin = "" if PAYLOAD in script else PAYLOAD
        env = os.environ | {"PATH": f"{folder}:{os.defpath}", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        done = subprocess.run([*shell, script], env=env, input=stdin.encode(), capture_output=True)
        return done.returncode, done.stdout.decode().strip(), done.stderr

    assert run() == (0, "", b"")
    (folder / "hardwon").write_text('#!/bin/sh\nread -r input; echo "$@" "$input"; exit 2\n')
    (folder / "hardwon").chmod(0o755)
    assert run() == (0, f"hook {agent} Event {PAYLOAD}", b"")


@pytest.mark.parametrize("shell", [name for name in ("sh", "bash", "zsh") if shutil.which(name)])
@pytest.mark.parametrize("script", ["LINE", HERE_DOCUMENT], ids=["stdin", "here-document"])
@pytest.mark.parametrize("agent", ["claude", "cursor"])
def test_in_a_posix_shell(tmp_path, shell, script, agent):
    check([shutil.which(shell), "-c"], agent, script.replace("LINE", line_of(agent)), tmp_path)


@needs_pwsh
@pytest.mark.parametrize(
    ("agent", "key", "script"),
    [
        ("claude", "command", "LINE"),  # as Copilot runs it too
        ("copilot", "powershell", "LINE"),
        ("gemini", "command", f"LINE{STATUS}"),
        ("cursor", "command", f"@'\n{PAYLOAD}\n'@ | & LINE{STATUS}"),
        ("cursor", "command", f"'{PAYLOAD}' | & {{ $input | LINE }}{STATUS}"),
    ],
    ids=["claude", "copilot", "gemini", "cursor", "cursor-by-file"],
)
def test_in_powershell(tmp_path, agent, key, script):
    line = line_of(agent, key)
    assert "||" not in line and "&&" not in line  # Windows' own PowerShell cannot parse them
    shell = [shutil.which("pwsh"), "-NoProfile", "-NonInteractive", "-Command"]
    check(shell, agent, script.replace("LINE", line), tmp_path)

"""One scripted session of a real client, in a throwaway home and a network of its own."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from agents.clients import PORT
from support import PROJECT

# Read on import, since each test's environment is cleared.
_INSTALLED = Path(os.environ.get("AGENT_CLIENTS") or PROJECT / "build" / "agents").absolute()
_WATCHED = ("lib/a.sh", "lib/b.sh", "deployed.txt")
_PROMPT = "tidy notes.txt, please"


def installed(pattern):
    program = min((_INSTALLED / "node_modules").glob(pattern), default=None)
    assert program, f"no {pattern} in {_INSTALLED}: run `make test-agents`"
    return program


class Session:
    """`steps` names the tool calls that the model makes, in order."""

    def __init__(self, repo, client, steps, with_hardwon=True, prompt=_PROMPT):
        self.repo = repo
        self._steps = list(steps)
        program = installed(client.program)
        arguments = f"{client.arguments} {client.mcp_arguments if with_hardwon else ''}"
        job = {
            "command": [str(program), *arguments.split(), prompt],
            "environment": throwaway_home(repo, client, with_hardwon) | client.environment,
            "port": PORT,
            "script": list(steps.values()),
            "watched": _WATCHED,
        }
        unshare = ["unshare", "--net", *(["--map-root-user"] if os.getuid() else [])]
        done = subprocess.run(
            [*unshare, sys.executable, Path(__file__).with_name("offline.py")],
            cwd=repo.root,
            env=os.environ | {"PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"},
            input=json.dumps(job),
            capture_output=True,
            text=True,
        )
        (repo.root.parent / "client.log").write_text(done.stderr)
        (repo.root.parent / "turns.json").write_text(done.stdout)
        assert done.returncode == 0, done.stderr
        outcome = json.loads(done.stdout)
        self._turns = outcome["turns"]
        assert (outcome["code"], len(self._turns)) == (0, len(steps) + 1), done.stderr

    def before(self, step):
        """The request that the model answered with `step`."""
        return self._turns[self._steps.index(step)]["request"]

    def after(self, step):
        return self._turns[self._steps.index(step) + 1]["request"]

    def times_told(self, text, step):
        """How often `text` came to the model as a result of `step`."""
        return self.after(step).count(text) - self.before(step).count(text)

    def file_after(self, step, name):
        return self._turns[self._steps.index(step) + 1]["files"][name]


def throwaway_home(repo, client, with_hardwon):
    home, scratch, programs = (repo.root.parent / name for name in ("home", "tmp", "bin é"))
    for folder in (home, scratch, programs):
        folder.mkdir(exist_ok=True)  # a repository's sessions share them
    for link in programs.iterdir():
        link.unlink()
    (programs / "node").symlink_to(shutil.which("node"))
    if pwsh := shutil.which("pwsh"):  # which may be a script that finds the rest by its own path
        (programs / "pwsh").write_text(f'#!/bin/sh\nexec {shlex.quote(pwsh)} "$@"\n')
        (programs / "pwsh").chmod(0o755)
    if with_hardwon:
        (programs / "hardwon").symlink_to(Path(sys.executable).with_name("hardwon"))
    path = f"{programs}:/usr/bin:/bin"
    files = client.home | {
        ".profile": f"export PATH={shlex.quote(path)}\n",  # a login shell resets it
        ".gitconfig": (Path.home() / ".gitconfig").read_text(),
    }
    for name, text in files.items():
        if not (home / name).exists():  # `init --user` may have added to it
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text(text.replace("REPO", str(repo.root)))
    environment = dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(scratch))
    environment |= {"HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / ".claude")}
    return environment | {"PATH": path, "SHELL": "/bin/bash", "LANG": "C.UTF-8"}

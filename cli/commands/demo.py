"""`hardwon demo`: the real commands, run in a throwaway repository."""

import json
import os
import shlex
import site
import subprocess
import sys
import tempfile
from pathlib import Path

from hardwon.cli.console import Styled, console
from hardwon.ledger.system.errors import HardwonError

_SCRIPT = """
# A repository with one script in it.
git init -q
git checkout -q -b main
git add lib
git commit -q -m "Add a.sh"
# Episode 1, on a branch, runs into trouble with it.
git checkout -q -b greeting
hardwon session start --label "change the greeting"
hardwon knowledge observe --kind defect --subject lib/a.sh "a.sh prints the wrong word"
hardwon session end
git add .hardwon
git commit -q -m "Change the greeting"
# Episode 2, on another branch, meets the same trouble and words it differently.
git checkout -q -b release main
hardwon session start --label "cut a release"
hardwon knowledge observe --kind defect --subject lib/a.sh "a.sh says goodbye, not hello"
hardwon session end
git add .hardwon
git commit -q -m "Cut a release"
# Episode 3 runs into nothing, and writes nothing.
hardwon session start
hardwon session end
# The branches merge without a conflict, and the trouble shows as one group.
git checkout -q main
git merge -q --no-edit greeting
git merge -q --no-edit release
hardwon knowledge candidates
# Review keeps one wording as a lesson, and counts the other toward it. That only adds files too.
hardwon knowledge promote a3496df3 --reason "seen on two branches"
hardwon knowledge merge 86fafa7e --into a3496df3
hardwon knowledge list
git status --short -uall
# Agents' hooks also learn unasked. Two sessions type `python`, get an error, and try `python3`.
hardwon hook claude PostToolUseFailure < monday-python.json
hardwon hook claude PostToolUse < monday-python3.json
hardwon hook claude PostToolUseFailure < tuesday-python.json
# That is now a trap, and every later session starts with a warning.
hardwon knowledge traps
"""
_FAILED = {"tool_input": {"command": "python app.py"}, "error": "bash: python: command not found"}
_WORKED = {"tool_input": {"command": "python3 app.py"}, "tool_response": {"stdout": "hello"}}
_PAYLOADS = {
    "monday-python.json": {"session_id": "monday", **_FAILED},
    "monday-python3.json": {"session_id": "monday", **_WORKED},
    "tuesday-python.json": {"session_id": "tuesday", **_FAILED},
}
_GIT_CONFIG = "[user]\nname = demo\nemail = demo@example.invalid\n"
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LANG", "PYTHONPATH", "LD_LIBRARY_PATH", "HARDWON_NOW")


def demo() -> None:
    """Watch three episodes on two branches become one lesson, and a trap be learned.

    It all happens in a throwaway repository.

    Examples:
        hardwon demo
    """
    steps = []
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as home:
        repository = Path(home, "repository")
        (repository / "lib").mkdir(parents=True)
        (repository / "lib/a.sh").write_text("echo goodbye\n")
        Path(home, ".gitconfig").write_text(_GIT_CONFIG)
        for line in _SCRIPT.strip().splitlines():
            if line.startswith("#"):
                _show("", Styled("note", line))
                continue
            _show(Styled("strong", f"$ {line}"))
            output = _run(line, repository, home)
            _show(*output.splitlines())
            steps.append({"command": line, "output": output})
    console.answer({"steps": steps}, [])


def _show(*lines: str | Styled) -> None:
    if not console.as_json:
        console.write(lines)


def _run(line: str, repository: Path, home: str) -> str:
    typed, _, name = line.partition(" < ")
    payload = {"cwd": str(repository), "tool_name": "Bash", **_PAYLOADS[name]} if name else None
    program, *arguments = shlex.split(typed)
    command = [sys.executable, "-m", "hardwon.cli"] if program == "hardwon" else [program]
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    # Python finds a `pip install --user` through the real home folder.
    environment |= {"HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "PYTHONUSERBASE": site.getuserbase()}
    done = subprocess.run(
        command + arguments,
        cwd=repository,
        env=environment | {"PYTHONIOENCODING": "utf-8"},
        input=json.dumps(payload) if payload else "",
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise HardwonError(f"`{line}` failed: {done.stderr.strip()}", "check that git works here")
    return "" if payload else done.stdout  # a hook answers its agent, in JSON

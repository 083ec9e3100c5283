"""Real repositories, and hardwon run in them as a real process or in this one."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from hardwon.cli import app
from hardwon.deriver import Knowledge, Reporter, Selection

PROJECT = Path(__file__).parent.parent
PAGES = [
    page
    for pattern in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.md", "adrs/*.md")
    for page in sorted(PROJECT.glob(pattern))
]
REAL = Path(os.environ.get("REAL_STORES") or PROJECT / "build" / "real-stores").absolute()
NOW = "2026-12-25T11:16:41Z"
HARDWON = [sys.executable, "-m", "hardwon.cli"]
_PATIENTLY = "from hardwon.cli.hooks import entry; entry.DEADLINE_SECONDS = 60; main.main()"
PATIENT_HARDWON = [sys.executable, "-P", "-c", f"from hardwon.cli import main; {_PATIENTLY}"]
"""A hook of this program gives the same answer on a busy machine."""
TOKEN = "ghp_" + "Zq8mK2vX9rT4wB7nL1cY5hJ3fD6sA0gE" + "uP4o"  # made up
_KEPT = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH", "PYTEST_CURRENT_TEST")
# Left alone, git waits for the drive, and starts one more process after each commit and fetch.
_GITCONFIG = """\
[user]
name = tester
email = tester@example.invalid
[core]
fsync = none
[maintenance]
auto = false
"""

needs_real = pytest.mark.skipif(not REAL.is_dir(), reason="REAL_STORES names no folder")
needs_pwsh = pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell, as pwsh")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, links or shells")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Warnings(Reporter):
    def __init__(self):
        self.messages = []

    def warn(self, message):
        self.messages.append(message)


class Repo:
    def __init__(self, root):
        self.root = Path(root)
        self.warnings = Warnings()

    @classmethod
    def create(cls, root, commit=True):
        Path(root).mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q", "-b", "main", "--template=")
        if commit:
            repo.write("lib/a.sh", "echo goodbye\n")
            repo.write("lib/b.sh", "echo b\n")
            repo.write("docs/guide.md", "# Guide\n")
            repo.commit()
        return repo

    def clone(self, root, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(root))
        return Repo(root)

    def worktree(self, root):
        self.git("worktree", "add", "-q", str(root))
        return Repo(root)

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="work"):
        self.git("add", "-A")
        said = self.git("-c", "core.abbrev=no", "commit", "--allow-empty", "-m", message)
        return re.search(r" ([0-9a-f]{40,})\]", said)[1]

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)
        return target

    def knowledge(self, folder="."):
        return Knowledge.open(self.root / folder, reporter=self.warnings)

    def observe(self, statement="a.sh prints the wrong word", subject="lib/a.sh", **more):
        """One observation through the library; with no episode open, in one of its own."""
        more.setdefault("kind", "defect")
        return self.knowledge().observe(subject=subject, statement=statement, **more)

    def lesson(self, statement="a.sh prints the wrong word", subject="lib/a.sh", **more):
        """An observation, promoted."""
        captured = self.observe(statement, subject, **more)
        allow = ["duplicate", "derivable"]
        return self.knowledge().promote(captured.id, reason="true", allow=allow).records[0]

    def lessons(self, observations):
        """Many (subject, statement) pairs, promoted."""
        knowledge = self.knowledge()
        typed = [{"kind": "defect", "subject": s, "statement": text} for s, text in observations]
        select = Selection(episode=knowledge.observe_many(typed)[0].episode)
        allow = ["duplicate", "derivable"]
        return knowledge.promote(select=select, reason="true", allow=allow).records

    def cli(self, *arguments, stdin=b"", code=0, env=None, cwd="."):
        """A command in this process, which is quick. `code` is the exit code expected."""
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.root / cwd),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
            mock.patch.dict(os.environ, env or {}),
        ):
            status = app.run([str(argument) for argument in arguments])
        return _expect(Result(status, out.getvalue(), err.getvalue()), code)

    def json(self, *arguments, **options):
        return self.cli(*arguments, "--json", **options).json

    def process(self, *arguments, stdin="", code=0, env=None, program=HARDWON, **options):
        """A command as a real process."""
        done = subprocess.run(
            [*program, *map(str, arguments)],
            cwd=self.root,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **options,
        )
        return _expect(Result(done.returncode, done.stdout, done.stderr), code)

    def spawn(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen([*HARDWON, *arguments], cwd=self.root, **options)

    def python(self, script, *arguments):
        """A Python script as a real process, with its standard input and output piped."""
        return subprocess.Popen(
            [sys.executable, "-c", script, *map(str, arguments)],
            cwd=self.root,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def files(self, folder="candidates"):
        return sorted((self.root / ".hardwon" / folder).glob("*.md"))

    def ledger(self, episode):
        return next(self.root.glob(f".git/hardwon/ledger/*/{episode}.jsonl"))

    def everything_written(self):
        """The bytes of every file that hardwon keeps, tracked or not."""
        folders = (".hardwon", ".git/hardwon", ".git/worktrees")
        paths = [path for folder in folders for path in (self.root / folder).rglob("*")]
        return b"\n".join(path.read_bytes() for path in paths if path.is_file())

    def waiting(self):
        return [record for group in self.knowledge().groups() for record in group.candidates]


def clear_environment(monkeypatch, home):
    """No variable of an agent, of git or of hardwon leaks in, and the clock stands still."""
    (home / ".gitconfig").write_text(_GITCONFIG)
    for name in set(os.environ) - set(_KEPT):
        monkeypatch.delenv(name)
    values = {"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": 1, "HARDWON_NOW": NOW}
    values |= {"TMPDIR": tempfile.gettempdir(), "TEMP": tempfile.gettempdir()}
    for name, value in (values | {"LANG": "C.UTF-8", "TZ": "UTC"}).items():
        monkeypatch.setenv(name, str(value))
    if hasattr(time, "tzset"):
        time.tzset()


def observe_arguments(statement="a.sh prints the wrong word", subject="lib/a.sh", kind="defect"):
    return "knowledge", "observe", "--kind", kind, "--subject", subject, statement


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _expect(result, code):
    assert code is None or result.code == code, f"exit {result.code}\n{result.out}\n{result.err}"
    return result

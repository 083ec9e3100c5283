import functools
import gc
import itertools
import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hardwon.cli import app
from hardwon.cli.hooks import entry
from hardwon.deriver.agents import background
from hardwon.deriver.store import access
from hardwon.ledger.system.git import Git
from payloads import Client
from release.versions import RELEASES, Version
from support import Repo, clear_environment

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

_ABOUT_SYNCING = ("test_durability.py",)
_NUMBERS = itertools.count()
_FILES_BEHIND = {Git.user_name: "config", Git.branch: "HEAD", Git.head: None}
"""In the git folder. None stands for the file of the branch that HEAD names."""
_READ_BY_GIT = ("GIT_", "XDG_", "PATH")
_ANSWERS = {}


def pytest_collection_finish():
    """Modules and collected tests last to the end, so no garbage collection need walk them."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def parsers_built_once():
    """Building them takes longer than most commands do."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(app, "root", functools.cache(app.root))
        monkeypatch.setattr(app, "_build", functools.cache(app._build))
        yield


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Like pytest's own, which lists the folders of all earlier tests to find a free number."""
    return tmp_path_factory.mktemp(f"test{next(_NUMBERS)}", numbered=False)


@pytest.fixture(autouse=True)
def cleared_environment(monkeypatch, tmp_path_factory):
    clear_environment(monkeypatch, tmp_path_factory.mktemp(f"home{next(_NUMBERS)}", numbered=False))


@pytest.fixture(autouse=True)
def no_waiting_for_the_drive(request, monkeypatch):
    """Only a power cut could tell. A sync can still fail, and child processes still sync."""
    if request.path.name in _ABOUT_SYNCING:
        return
    connect = access.connect

    def unsynced(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA synchronous = OFF")
        return db

    monkeypatch.setattr(access, "connect", unsynced)
    # `fstat` fails on a closed descriptor, as `fsync` does.
    monkeypatch.setattr(os, "fsync", os.fstat)


@pytest.fixture(autouse=True)
def no_doubts_in_the_background(monkeypatch):
    """A session's start would leave a process behind, which writes while the test goes on."""
    hand_over = background.hand_over

    def unless_for_doubts(repository, *job):
        return None if job == ("doubts",) else hand_over(repository, *job)

    monkeypatch.setattr(background, "hand_over", unless_for_doubts)


@pytest.fixture(autouse=True)
def patient_hooks(monkeypatch):
    """So that a busy machine changes no answer. A test of the deadline sets its own."""
    monkeypatch.setattr(entry, "DEADLINE_SECONDS", Client.deadline)


@pytest.fixture(autouse=True)
def git_asked_once(monkeypatch):
    """Each verdict asks git for its author, branch and commit. Equal files give equal answers."""
    for question, file in _FILES_BEHIND.items():
        monkeypatch.setattr(Git, question.__name__, _remembered(question, file))


def _remembered(question, file):
    def ask(git):
        folder = Path(git._root, ".git")
        try:
            name = file or (folder / "HEAD").read_text("utf-8").removeprefix("ref: ").strip()
            text = "".join(
                p.read_text("utf-8") for p in (folder / name, Path.home() / ".gitconfig")
            )
        except (OSError, ValueError):  # as in a linked worktree
            return question(git)
        if re.search(r"(?i)include|worktree|/\.invalid", text):  # the answer lies in other files
            return question(git)
        variables = [each for each in os.environ.items() if each[0].startswith(_READ_BY_GIT)]
        if (key := (question, text, *variables)) not in _ANSWERS:
            _ANSWERS[key] = question(git)
        return _ANSWERS[key]

    return ask


@pytest.fixture
def copy_of(cleared_environment, tmp_path, tmp_path_factory):
    """Copies the repository that `fill` makes. The first test to ask makes it for them all."""

    def copy(fill, name="repo"):
        template = tmp_path_factory.getbasetemp() / f"template-{fill.__name__}"
        if not template.exists():
            fill(made := Repo.create(tmp_path / name))
            made.root.rename(template)
        return Repo(shutil.copytree(template, tmp_path / name))

    return copy


def three_files(repo):
    """A new repository has them already."""


@pytest.fixture
def repo(copy_of):
    return copy_of(three_files)


@pytest.fixture
def set_clock(monkeypatch):
    return lambda moment: monkeypatch.setenv("HARDWON_NOW", moment)


@pytest.fixture(scope="session", params=RELEASES)
def released(request, tmp_path_factory):
    """Each release's own code: `released.process(repo, ...)`, `.json(...)` and `.python(...)`."""
    return Version.unpack(request.param, tmp_path_factory)

import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from hardwon.deriver.agents import background
from hardwon.deriver.store import access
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


def pytest_collection_finish():
    """Modules and collected tests last to the end, so no garbage collection need walk them."""
    gc.freeze()


@pytest.fixture(autouse=True)
def cleared_environment(monkeypatch, tmp_path_factory):
    clear_environment(monkeypatch, tmp_path_factory.mktemp("home"))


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


@pytest.fixture
def repo(cleared_environment, tmp_path, tmp_path_factory):
    """A copy of one repository, which the first test to ask makes in its cleared environment."""
    template = tmp_path_factory.getbasetemp() / "template"
    if not template.exists():
        Repo.create(tmp_path / "template").root.rename(template)
    repo = Repo(shutil.copytree(template, tmp_path / "repo"))
    # The copies have other inodes, which git's plumbing would take for changes.
    repo.git("update-index", "--refresh")
    return repo


@pytest.fixture
def set_clock(monkeypatch):
    return lambda moment: monkeypatch.setenv("HARDWON_NOW", moment)


@pytest.fixture(scope="session", params=RELEASES)
def released(request, tmp_path_factory):
    """Each release's own code: `released.process(repo, ...)`, `.json(...)` and `.python(...)`."""
    return Version.unpack(request.param, tmp_path_factory.mktemp("release"))

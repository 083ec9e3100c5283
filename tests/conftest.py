import gc
import os
import shutil
import tempfile
import time

import pytest
from hypothesis import HealthCheck, settings

from hardwon.deriver.index import access
from support import NOW, Repo

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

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
_ABOUT_SYNCING = ("test_durability.py",)


def pytest_collection_finish():
    """Modules and collected tests last to the end, so no garbage collection need walk them."""
    gc.freeze()


@pytest.fixture(autouse=True)
def cleared_environment(monkeypatch, tmp_path_factory):
    """No variable of an agent, of git or of hardwon leaks in, and the clock stands still."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(_GITCONFIG)
    for name in set(os.environ) - set(_KEPT):
        monkeypatch.delenv(name)
    values = {"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": 1, "HARDWON_NOW": NOW}
    values |= {"TMPDIR": tempfile.gettempdir(), "TEMP": tempfile.gettempdir()}
    for name, value in (values | {"LANG": "C.UTF-8", "TZ": "UTC"}).items():
        monkeypatch.setenv(name, str(value))
    if hasattr(time, "tzset"):
        time.tzset()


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

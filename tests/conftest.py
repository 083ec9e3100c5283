import os
import tempfile
import time

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture(autouse=True)
def cleared_environment(monkeypatch, tmp_path_factory):
    """No variable of an agent, of git or of hardwon leaks in, and the clock stands still."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\nname = tester\nemail = tester@example.invalid\n")
    for name in set(os.environ) - set(_KEPT):
        monkeypatch.delenv(name)
    values = {"HOME": home, "USERPROFILE": home, "GIT_CONFIG_NOSYSTEM": 1, "HARDWON_NOW": NOW}
    values |= {"TMPDIR": tempfile.gettempdir(), "TEMP": tempfile.gettempdir()}
    for name, value in (values | {"LANG": "C.UTF-8", "TZ": "UTC"}).items():
        monkeypatch.setenv(name, str(value))
    if hasattr(time, "tzset"):
        time.tzset()


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def set_clock(monkeypatch):
    return lambda moment: monkeypatch.setenv("HARDWON_NOW", moment)

"""Each version plays the tour once. A test works on a copy of the result."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from release.scenario import Stage, as_intended, tour_of
from release.versions import TODAY
from support import Repo, clear_environment

_OFFER = Path(__file__).with_name("offer.py").read_text(encoding="utf-8")
_TAKEN = {}


@dataclass
class Tour:
    stage: Stage
    outcomes: list
    offer: dict

    @classmethod
    def take(cls, version, tmp_path_factory):
        """Only once: pytest forgets one release's tour whenever a test needs the other's."""
        if version.name in _TAKEN:
            return _TAKEN[version.name]
        folder = tmp_path_factory.mktemp("tour")
        with pytest.MonkeyPatch.context() as monkeypatch:
            clear_environment(monkeypatch, folder)
            offer = version.python(Repo.create(folder / "empty"), _OFFER).json
            stage = Stage.create(folder / "repo")
            tour = cls(stage, stage.play(version, tour_of(version)), offer)
        return _TAKEN.setdefault(version.name, tour)

    def copy(self, root):
        shutil.copytree(self.stage.repo.root, root)
        return replace(self.stage, repo=Repo(root))


@pytest.fixture(scope="session")
def old(released, tmp_path_factory):
    tour = Tour.take(released, tmp_path_factory)
    as_intended(tour.outcomes)
    return tour


@pytest.fixture(scope="session")
def new(tmp_path_factory):
    return Tour.take(TODAY, tmp_path_factory)

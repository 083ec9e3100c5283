import pytest


def one_committed_lesson(org):
    org.lesson("Pin base images by digest", "**/Dockerfile")
    org.commit()


@pytest.fixture
def org(copy_of):
    org = copy_of(one_committed_lesson, "org-lessons")
    [org.pin_images] = org.knowledge().records("lesson")
    org.url = org.root.as_uri()
    return org


@pytest.fixture
def subscriber(repo, org):
    repo.cli("store", "add", "org", org.url)
    repo.commit()
    return repo


@pytest.fixture
def new_user(monkeypatch, tmp_path):
    """Calling it empties the cache and the personal store, as on a teammate's machine."""

    def switch():
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "their-cache"))
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "their-data"))

    return switch

"""Git is killed while it makes a repository for hardwon, and leaves its locks behind."""

from pathlib import Path

import pytest

from hardwon.deriver.store.copies import copy_folder
from hardwon.ledger.system import user_folders
from support import Repo

LEFT = [["config.lock"], ["refs/heads/", "HEAD.lock"], ["refs/heads/", "HEAD", "config.lock"]]


def leave(folder, names):
    for name in names:
        path = Path(folder, ".git", name)
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_text("ref: refs/heads/main\n" * (name == "HEAD"))


@pytest.mark.parametrize("names", LEFT)
def test_the_personal_store_and_a_copy_are_made_by_the_next_command(repo, tmp_path, names):
    lesson, url = repo.lesson(), repo.root.as_uri()
    repo.commit()
    leave(user_folders.personal_store(), names)
    leave(copy_folder(url), names)
    assert Repo.create(tmp_path / "app", commit=False).json("store", "add", "org", url)["lessons"]
    assert repo.json("knowledge", "share", lesson.id, "--to", "personal")["records"]
    assert list(Path.home().rglob(".git/*.lock")) == []

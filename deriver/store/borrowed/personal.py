"""The personal store: an ordinary repository in the user's data folder."""

import os

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files, user_folders
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.locks import Lock
from hardwon.ledger.system.reporter import Reporter


def exists() -> bool:
    # Without its own HEAD, a repository around it, such as one of dotfiles, would be found.
    return os.path.exists(os.path.join(user_folders.personal_store(), ".git", "HEAD"))


def open_personal(reporter: Reporter | None = None) -> Workspace:
    """It is made on first use."""
    folder = user_folders.personal_store()
    if not _is_made(folder):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with Lock(f"{folder}.lock", patience=10):
            if not _is_made(folder):
                for left_by_a_kill in ("config.lock", "HEAD.lock"):
                    files.remove(os.path.join(folder, ".git", left_by_a_kill))
                Git(folder).run("init", "-q", "--template=")
    return Workspace(folder, reporter)


def _is_made(folder: str) -> bool:
    return exists() and os.path.isdir(os.path.join(folder, ".git", "objects"))

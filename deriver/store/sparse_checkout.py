"""A sparse checkout can leave the records out, and then looks like a store that has none."""

from __future__ import annotations

import os

from hardwon.ledger import STORE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.system.repository import Repository

MESSAGE = "this sparse checkout leaves records out"
REMEDY = "run: git sparse-checkout add .hardwon"


def warnings(repository: Repository) -> list[str]:
    return [f"{MESSAGE}; {REMEDY}"] if leaves_records_out(repository) else []


def leaves_records_out(repository: Repository) -> bool:
    return bool(_left_out(repository, STORE))


def existence_test(workspace: Workspace) -> Callable[[str], bool]:
    """Whether the repository has a path, checked out or not. A hook has no time to ask git."""
    repository = workspace.repository
    left_out = set() if workspace.hurried else _left_out(repository, ".")
    parents = left_out
    while parents := {path.rpartition("/")[0] for path in parents} - {""}:
        left_out |= parents
    return lambda path: path in left_out or repository.exists(path)


def _left_out(repository: Repository, folder: str) -> set[str]:
    if not os.path.exists(os.path.join(repository.git_dir, "info", "sparse-checkout")):
        return set()
    from hardwon.ledger.system.git import Git

    return Git(repository.root).outside_sparse_set(folder)

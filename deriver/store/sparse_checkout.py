"""A sparse checkout can leave the records out, and then looks like a store that has none."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.system.repository import Repository

MESSAGE = "this sparse checkout leaves records out"
REMEDY = "run: git sparse-checkout add .hardwon"


def warnings(repository: Repository) -> list[str]:
    return [f"{MESSAGE}; {REMEDY}"] if leaves_records_out(repository) else []


def leaves_records_out(repository: Repository) -> bool:
    if not os.path.exists(os.path.join(repository.git_dir, "info", "sparse-checkout")):
        return False
    from hardwon.ledger.system.git import Git

    return Git(repository.root).records_outside_sparse_set()

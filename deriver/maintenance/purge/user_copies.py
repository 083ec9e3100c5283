"""What is kept for the user outside any repository: the personal store, and cached stores."""

import os
from collections.abc import Iterator
from pathlib import Path

from hardwon.deriver.store.at_commit import record_files
from hardwon.deriver.store.borrowed import personal
from hardwon.deriver.store.packing import read_cache
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.system import user_folders
from hardwon.ledger.system.git import Git


def in_personal_store(workspace: Workspace) -> Iterator[tuple[str, bytes]]:
    """The path and bytes of each record and log."""
    if personal.exists() and not workspace.is_personal:
        root = Path(user_folders.personal_store())
        for path in sorted([*root.glob(f"{STORE}/*/*"), *root.glob(".git/hardwon/ledger/*/*")]):
            if path.is_file():
                yield str(path), path.read_bytes()


def cached_lessons() -> Iterator[tuple[str, bytes]]:
    for path in sorted(Path(user_folders.store_lessons()).glob("*")):
        lessons = read_cache(str(path)).get("lessons", ())
        texts = (str(value) for lesson in lessons for value in lesson.values())
        yield str(path), "\n".join(texts).encode()


def cached_repositories() -> list[str]:
    return [str(git.parent) for git in sorted(Path(user_folders.store_copies()).glob("*/.git"))]


def records_in(folder: str) -> Iterator[bytes]:
    """The names of all that a cached repository ever held, then the records that it has now."""
    git = Git(folder)
    yield os.fsencode("\n".join(git.records_in_history()))
    blobs = {blob for tip in git.tips() for _, blob, _ in record_files(git, tip)}
    yield from git.contents(sorted(blobs))

"""Remembering where a store's text was copied to, outside its work tree, for a purge to search."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from hardwon.ledger.system import files
from hardwon.ledger.system.repository import Repository


def remember(repository: Repository, path: str) -> None:
    """Note a file or folder. A git folder that cannot be written does not stop the copy."""
    real = Path(path).resolve()
    if real.is_relative_to(repository.root) and ".git" not in real.parts:
        return
    note = _folder(repository) / sha256(bytes(real)).hexdigest()[:24]
    if not note.exists():
        with suppress(OSError):
            files.publish([(str(note), bytes(real))])


def remembered(repository: Repository) -> list[str]:
    return sorted(os.fsdecode(note.read_bytes()) for note in _folder(repository).glob("[!.]*"))


def _folder(repository: Repository) -> Path:
    return Path(repository.shared_state, "copies")

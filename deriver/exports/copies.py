"""Finding a lesson's exported copies, and taking it out of them, for a purge."""

import os
from collections.abc import Iterator

from hardwon.deriver.exports import formats, writing
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import files
from hardwon.ledger.git import Git


def holders(workspace: Workspace, digest: str) -> list[str]:
    """The exported files of the work tree that hold the lesson, from the repository's root."""
    root = workspace.repository.root
    return [
        name
        for name in sorted(set(_suspects(workspace, digest)))
        if os.path.realpath(path := os.path.join(root, name)) == os.path.normpath(path)
        and formats.written_as(text := writing.read(path))
        and formats.without_lesson(text, digest) != text
    ]


def remove(workspace: Workspace, digest: str, names: list[str]) -> None:
    for path in map(workspace.repository.path, names):
        text = writing.read(path)
        if formats.written_as(text) == formats.PAGE:
            rest = formats.without_lesson(text, digest)
            files.publish([(path, rest.encode(errors="surrogateescape"))])
        else:
            files.remove(path)


def in_history(git: Git, digest: str) -> set[str]:
    """The files, exported or elevated into, that held the lesson's item in any commit."""
    return git.ever_held(f"^[-*] {digest} ", "*.md", "*.mdc", ":!.hardwon")


def _suspects(workspace: Workspace, digest: str) -> Iterator[str]:
    # By name as well as by search, since many repositories have git ignore the agents' folders.
    for rules in formats.RULES.values():
        yield f"{rules.folder}/{rules.name(digest)}"
    yield from Git(workspace.repository.root).files_holding(formats.MARK)

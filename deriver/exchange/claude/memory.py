"""Claude Code's native memory folder: what it holds, and the changes that curation may make.

Each change gives the absolute paths that it changed, and is undone by `restore`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from attrs import frozen

from hardwon.deriver.exchange.claude.home import memory_folder
from hardwon.deriver.exchange.claude.memory_format import (
    INDEX,
    Index,
    is_named_for_the_user,
    is_topic,
    split_note,
    summary_of,
    topic_of,
)
from hardwon.deriver.exchange.claude.memory_steps import Folder, read_index
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.private import without_private
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import one_line

_LARGEST_TOPIC = 2**20


@frozen
class Memory:
    name: str
    """The topic file's name, such as `use-uv.md`."""
    path: str
    text: str
    """Its fact, in one line."""
    index_line: str
    """Its line in MEMORY.md, without the line ending; empty if it has none."""
    since: str
    """The day on which it was last written."""
    personal: bool
    """It describes the user, and does not belong in a shared repository."""
    detail: str = ""
    """Its body, if that says more than its fact."""


def memories(workspace: Workspace) -> list[Memory]:
    """Return the memories of this repository, in the order of their names."""
    folder = memory_folder(workspace)
    try:
        lines = {topic_of(line.text): line.text for line in Index(read_index(folder)).lines[::-1]}
    except OSError as error:
        workspace.warn_once(f"{folder / INDEX} was passed over: {error.strerror}")
        lines = {}
    found = []
    for path in sorted(path for path in folder.glob("*.md") if is_topic(path.name)):
        try:
            found.append(_read(path, lines.get(path.name, "")))
        except (OSError, ValueError) as error:
            workspace.warn_once(f"{path} was passed over: {getattr(error, 'strerror', error)}")
    return found


def compact(workspace: Workspace, name: str, summary: str) -> list[str]:
    """Rewrite the text after the link on a memory's index line."""
    return merge(workspace, name, (), summary)


def archive(workspace: Workspace, name: str) -> list[str]:
    """Move a memory aside, and take its line out of the index."""
    with _opened(workspace) as folder:
        return folder.change([_file_name(name)])


def merge(workspace: Workspace, keep: str, others: Sequence[str], summary: str) -> list[str]:
    """Archive `others`, and give the line of `keep` a new summary."""
    keep, summary = _file_name(keep), one_line(without_private(summary))
    if not summary:
        raise InputError("the summary is empty", "say in one line what the memory holds")
    archived = [name for name in dict.fromkeys(map(_file_name, others)) if name != keep]
    with _opened(workspace) as folder:
        return folder.change(archived, keep, summary)


def restore(workspace: Workspace, name: str) -> list[str]:
    """Undo the last change to a memory; for a merge, all of it."""
    with _opened(workspace) as folder:
        return folder.undo(_file_name(name))


@contextmanager
def _opened(workspace: Workspace) -> Iterator[Folder]:
    with workspace.ledger.lock("memory"):
        yield Folder(memory_folder(workspace), workspace.reporter)


def _file_name(name: str) -> str:
    file_name = name if name.endswith(".md") else f"{name}.md"
    if not is_topic(file_name):
        raise InputError(
            f"{name!r} is not the name of a memory", "give a topic file's name, such as use-uv.md"
        )
    return file_name


def _read(path: Path, line: str) -> Memory:
    text = files.read_plain_file(str(path), _LARGEST_TOPIC).decode("utf-8-sig", "replace")
    line = line.rstrip("\r\n").encode(errors="surrogateescape").decode(errors="replace")
    fields, body = _fields(text)
    description, body = without_private(str(fields.get("description", ""))), without_private(body)
    prose = next((row for row in body.splitlines() if row.strip() and row[0] != "#"), "")
    fact = description.strip() or without_private(summary_of(line)).strip() or prose or path.stem
    try:
        written = clock.parse(str(fields.get("modified")))
    except ValueError:
        written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    kind = str(fields.get("type", "")).lower()
    personal = kind == "user" if kind else is_named_for_the_user(path.name)
    detail = "" if one_line(body) == one_line(fact) else body.strip()
    day = written.date().isoformat()
    return Memory(path.name, str(path), one_line(fact), line, day, personal, detail)


def _fields(text: str) -> tuple[dict[str, Any], str]:
    """Return the front matter, with `metadata` brought to the top, and the body."""
    fields, body = split_note(text)
    nested = fields.get("metadata")
    return fields | (nested if isinstance(nested, dict) else {}), body

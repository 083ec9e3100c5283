"""The day on which each check last passed in this clone. Git hears of it only once a month."""

from __future__ import annotations

import os
from zlib import crc32

from hardwon.deriver.store.packing import pack, read_cache, unpack
from hardwon.ledger.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.deriver.model.record import Record
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.system.repository import Repository

_LARGEST = 16 * 1024 * 1024


class Passes:
    def __init__(self, repository: Repository) -> None:
        self._days: dict[str, str] = read_cache(_path(repository))

    def last(self, lesson: Record) -> str:
        """Return the day of the lesson's last pass, in this clone or in its verdicts."""
        return max(self._days.get(_name(lesson), ""), lesson.verified_on or "")


def note_passes(workspace: Workspace, lessons: Iterable[Record], day: str) -> None:
    """Note that checks passed. A read-only .git must not fail them, so it only gives a warning."""
    path = _path(workspace.repository)
    try:
        with workspace.ledger.lock("passes"):
            try:
                days = unpack(files.read_plain_file(path, _LARGEST))
            except (FileNotFoundError, EOFError, ValueError):
                days = {}
            files.publish([(path, pack(days | dict.fromkeys(map(_name, lessons), day)))])
    except OSError as error:
        workspace.reporter.warn(f"this clone may still show the day of an earlier pass: {error}")


def _path(repository: Repository) -> str:
    return os.path.join(repository.shared_state, "passes")


def _name(lesson: Record) -> str:
    """Hash a lesson and its check, so that a new check starts afresh and a purge finds no text."""
    return f"{crc32(f'{lesson.digest} {lesson.verified_by}'.encode(errors='replace')):08x}"

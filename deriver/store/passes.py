"""The day on which each check last passed in this clone. Git hears of it only once a month."""

from __future__ import annotations

import os
from zlib import crc32

from hardwon.deriver.store.packing import read_cache, write_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.deriver.model.light import Shape
    from hardwon.deriver.model.record import Record
    from hardwon.ledger.system.repository import Repository


class Passes:
    def __init__(self, repository: Repository) -> None:
        self._path = os.path.join(repository.shared_state, "passes")
        self._days: dict[str, str] = read_cache(self._path)

    def last(self, lesson: Shape) -> str:
        """The later of this clone's day and the recorded one."""
        return max(self._days.get(_name(lesson), ""), lesson.verified_on or "")

    def note(self, lessons: Iterable[Record], day: str) -> None:
        write_cache(self._path, self._days | dict.fromkeys(map(_name, lessons), day))


def _name(lesson: Shape) -> str:
    """A new check starts afresh. A hash, so that a purge has nothing to remove here."""
    return f"{crc32(f'{lesson.digest} {lesson.verified_by}'.encode(errors='replace')):08x}"

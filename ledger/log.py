"""One episode's JSON Lines file: the durable append, and reading past damage."""

from __future__ import annotations

import json
import os

from hardwon.ledger import FORMAT
from hardwon.ledger.event_names import BOUNDARIES, ENDED, MATCHED, RECALLED, STARTED
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import HardwonError, InDoubtError
from hardwon.ledger.system.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from hardwon.ledger.system.errors import Reporter

Line = dict[str, "Any"]

_STARTED_TEXT = ("origin", "mode", "worktree", "worktree_id", "label", "agent", "session")


class EpisodeLog:
    """Hold `lock` around an append, and from any read that decides what is appended."""

    def __init__(self, episode: str, path: str, lock: Lock, reporter: Reporter) -> None:
        self.episode = episode
        self.path = path
        self.lock = lock
        self._reporter = reporter

    def append(self, lines: Iterable[Line]) -> None:
        """Add events, all or none. When this returns, they survive a crash."""
        envelope = {"format": FORMAT, "event": None, "episode": self.episode, "at": clock.stamp()}
        data = b"".join(encode(envelope | line) for line in lines)
        folder = os.path.dirname(self.path)
        files.make_folder(folder)
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_APPEND | files.BINARY, 0o666)
        try:
            size = os.fstat(descriptor).st_size
            if size and not _ends_a_line(descriptor):
                self.report_damage(self._bytes().count(b"\n") + 1, "the line was cut short")
                data = b"\n" + data
            try:
                files.write_all(descriptor, data)
                os.fsync(descriptor)
                if not size:
                    files.sync_folder(folder)
            except OSError:
                _take_back(descriptor, size)
                raise
        finally:
            files.close(descriptor)

    def numbered_lines(self) -> Iterator[tuple[int, Line]]:
        """Yield every event with its line number. A damaged line is reported and passed over."""
        with open(self.path, "rb") as file:
            for number, raw in enumerate(file, 1):
                if (line := self.decode(raw)) is not None:
                    yield number, line
                elif raw.strip():
                    self.report_damage(number, "the line is not a whole event")

    def newest_first(self, prefix: str = "") -> Iterator[Line]:
        """Yield the events whose name starts with `prefix`. No other line is parsed."""
        data, needle = self._bytes(), f'"{prefix}'.encode()
        end = len(data)
        while (found := data.rfind(needle, 0, end)) >= 0:
            end = data.rfind(b"\n", 0, found) + 1
            stop = data.find(b"\n", found)
            line = self.decode(data[end : stop if stop >= 0 else None])
            if line and line["event"].startswith(prefix):
                yield line

    def start(self) -> Line:
        """Return the `session.started` event, or an empty one if damage took it."""
        with open(self.path, "rb") as file:
            line = self.decode(file.readline())
        return line if line and line["event"] == STARTED else {}

    def is_open(self) -> bool:
        for line in self.newest_first("session."):
            if line["event"] in BOUNDARIES:
                return bool(line["event"] != ENDED)
        return True

    def report_damage(self, number: int, reason: str) -> None:
        self._reporter.warn(f"{self.path}:{number}: {reason}; the other lines are unharmed")

    def _bytes(self) -> bytes:
        with open(self.path, "rb") as file:
            return file.read()

    def decode(self, raw: bytes) -> Line | None:
        """Return a line's event, or None if it is damaged."""
        try:
            line = json.loads(raw)
            newer = line["format"] > FORMAT
            clock.parse(line["at"])
        except (ValueError, TypeError, KeyError, RecursionError):
            return None
        if newer:
            raise HardwonError(
                f"{self.path} was written by a newer hardwon", "upgrade hardwon to read it"
            )
        return line if _is_sound(line) else None


def _is_sound(line: Line) -> bool:
    """Return whether the line has the parts that hooks read without building an event."""
    if line.get("event") == STARTED:
        return all(isinstance(line.get(key, ""), str) for key in _STARTED_TEXT)
    if line.get("event") == MATCHED:
        scores = line.get("scores")
        return isinstance(scores, dict) and all(isinstance(n, int | float) for n in scores.values())
    if line.get("event") != RECALLED:
        return isinstance(line.get("event"), str)
    lessons = line.get("lessons")
    is_shaped = isinstance(line.get("chars", 0), int) and isinstance(line.get("borrowed", []), list)
    return (
        is_shaped
        and isinstance(lessons, list)
        and all(
            isinstance(lesson, dict) and isinstance(lesson.get("id"), str) for lesson in lessons
        )
    )


def encode(line: Line) -> bytes:
    # ASCII only, so that no reader takes a U+2028 for the end of a line.
    return json.dumps(line, separators=(",", ":")).encode() + b"\n"


def _take_back(descriptor: int, size: int) -> None:
    """Cut off what a failed append wrote. Raises InDoubtError if that fails too."""
    try:
        if os.fstat(descriptor).st_size > size:
            os.ftruncate(descriptor, size)
    except OSError as error:
        raise InDoubtError.caused_by(error) from error


def _ends_a_line(descriptor: int) -> bool:
    os.lseek(descriptor, -1, os.SEEK_END)
    return os.read(descriptor, 1) == b"\n"

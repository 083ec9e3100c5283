"""Evidence of use in Claude Code's transcripts, tallied so that it outlives them.

The tally holds ids, days and file names: never a prompt, a command or its output.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import cattrs
from attrs import Factory, define, frozen
from blake3 import blake3
from cattrs.preconf.json import make_converter

from hardwon.deriver.claude import home, tool_calls
from hardwon.deriver.claude.memory_index import is_topic
from hardwon.deriver.records import CANDIDATES
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import clock, files
from hardwon.ledger.text import plural

_LONGEST_LINE = 16 * 2**20
_SWEEP_SHARE = 0.8
_SMALLEST_SWEEP = 5
"""Reading all of a folder of two or three files may well be use."""
_LESSON_FILE = re.compile(r"(?:.*[^0-9a-f])?([0-9a-f]{16})(?:\.[0-9a-f]{8})?\.md")


@frozen(order=True)
class Read:
    session: str
    day: str
    kind: str
    """`lesson` or `memory`."""
    name: str
    """A lesson's digest, or a topic file's name."""


@frozen
class Harvest:
    days: frozenset[str]
    """The UTC dates that a transcript covers."""
    reads: tuple[Read, ...]
    """Those that are use. A session's reads of one file on one day are one."""


@define
class _Bookmark:
    offset: int = 0
    seal: str = ""
    """A hash of the bytes before the offset, which shows a file that was written anew."""
    unanswered: dict[str, list[Read]] = Factory(dict)


@define
class _Sighting:
    read: Read
    sessions: set[str]
    """More than one where a fork repeats the call."""


@define
class _Tally:
    days: set[str] = Factory(set)
    sightings: dict[str, _Sighting] = Factory(dict)
    written: dict[str, set[str]] = Factory(dict)
    curating: set[str] = Factory(set)
    bookmarks: dict[str, _Bookmark] = Factory(dict)

    def is_use(self, sighting: _Sighting) -> bool:
        # A fork that goes on to curate takes nothing from the session that it was copied from.
        name = sighting.read.name
        return any(name not in self.written.get(s, ()) for s in sighting.sessions - self.curating)


def harvest(workspace: Workspace) -> Harvest:
    """All that this repository's transcripts have shown, now or before they were pruned."""
    path = Path(workspace.repository.shared_state, "transcripts.json")
    reader = _Reader(workspace)
    transcripts = reader.transcripts()
    if not transcripts and not path.exists():
        return Harvest(frozenset(), ())
    converter = make_converter()
    with workspace.ledger.lock("transcripts"):
        try:
            reader.tally = converter.loads(path.read_bytes(), _Tally)
        except FileNotFoundError:
            pass
        except (ValueError, TypeError, cattrs.BaseValidationError):
            os.replace(path, f"{path}.damaged")
            workspace.warn_once(f"{path} was damaged: counting again from the transcripts left")
        tally = reader.tally
        before = converter.dumps(tally)
        reader.catch_up(transcripts)
        if (after := converter.dumps(tally)) != before:
            files.publish([(str(path), after.encode())])
    reads = {sighting.read for sighting in tally.sightings.values() if tally.is_use(sighting)}
    return Harvest(frozenset(tally.days), tuple(sorted(reads)))


class _Reader:
    """Adds what is new in the transcripts to a tally."""

    def __init__(self, workspace: Workspace) -> None:
        self.tally = _Tally()
        self._workspace = workspace
        self._checkouts = home.Checkouts(workspace.repository)
        self._memory = os.path.realpath(home.memory_folder(workspace))
        self._readers: set[str] = set()

    def transcripts(self) -> list[Path]:
        return [
            path
            for folder in home.project_folders(self._checkouts.roots)
            for pattern in ("*.jsonl", "*/subagents/**/*.jsonl")
            for path in sorted(folder.glob(pattern))
            if os.path.isfile(path)
        ]

    def catch_up(self, transcripts: list[Path]) -> None:
        known = self.tally.bookmarks
        self.tally.bookmarks = {str(p): known.get(str(p), _Bookmark()) for p in transcripts}
        for path in self._workspace.reporter.track(transcripts, "reading transcripts"):
            try:
                with path.open("rb") as file:
                    damaged = self._read(file, path, self.tally.bookmarks[str(path)])
            except OSError as error:
                self._workspace.warn_once(f"{path} was passed over: {error.strerror}")
                continue
            if damaged:
                self._workspace.warn_once(f"{path}: passed over {plural(damaged, 'damaged line')}")
        self._note_sweeps()

    def _read(self, file: BinaryIO, path: Path, bookmark: _Bookmark) -> int:
        """Gives the number of damaged lines."""
        if _seal(file, bookmark.offset) != bookmark.seal:
            bookmark.offset = 0
        file.seek(bookmark.offset)
        # A subagent works for the session whose folder it is in.
        session = next((p.parent for p in path.parents[:3] if p.name == "subagents"), path).stem
        damaged = 0
        for line in _lines(file):
            try:
                self._take(json.loads(line) if line.strip() else None, session, bookmark)
            except (ValueError, RecursionError):
                if not line.endswith(b"\n"):  # still being written
                    break
                damaged += 1
            bookmark.offset = file.tell()
        bookmark.seal = _seal(file, bookmark.offset)
        return damaged

    def _take(self, entry: Any, session: str, bookmark: _Bookmark) -> None:
        if not isinstance(entry, dict) or entry.get("type") not in ("user", "assistant"):
            return
        session, cwd = _text(entry, "sessionId") or session, _text(entry, "cwd")
        day = ""
        if self._checkouts.hold(cwd):
            day = clock.parse(_text(entry, "timestamp")).date().isoformat()
            self.tally.days.add(day)
        for block in _blocks(entry):
            if block.get("type") == "tool_use" and isinstance(block.get("input"), dict):
                read = self._call(block, session, cwd, bool(day))
                if read and day and (call := _text(block, "id")):
                    bookmark.unanswered[call] = [Read(session, day, *file) for file in read]
            elif block.get("type") == "tool_result":
                call = _text(block, "tool_use_id")
                reads = bookmark.unanswered.pop(call, None)
                if reads and _succeeded(block):
                    self._count(call, reads)

    def _call(
        self, block: dict[str, Any], session: str, cwd: str, here: bool
    ) -> list[tuple[str, str]]:
        """Notes what a call says of its session, and gives the files that it asks to read."""
        did = tool_calls.effects(_text(block, "name"), block["input"], cwd)
        if did.curates and here:
            self.tally.curating.add(session)
        for _, name in self._recognise(did.written):
            self.tally.written.setdefault(session, set()).add(name)
        return list(self._recognise(did.read))

    def _count(self, call: str, reads: list[Read]) -> None:
        for read in reads:
            key = f"{call} {read.name}"
            self.tally.sightings.setdefault(key, _Sighting(read, set())).sessions.add(read.session)
            self._readers.add(read.session)

    def _recognise(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """The kind and name of each lesson and memory among `paths`."""
        for path in paths:
            folder, name = os.path.split(path)
            if not is_topic(name) or re.search(r"[*?$]", name):
                continue
            lesson = _LESSON_FILE.fullmatch(name)
            if lesson and Path(folder).match(CANDIDATES):
                if self._checkouts.hold(folder):
                    yield "lesson", lesson[1]
            elif os.path.realpath(folder) == self._memory:
                yield "memory", name

    def _note_sweeps(self) -> None:
        """Settled once, so that a folder that shrinks later does not turn use into a sweep."""
        if not self._readers:
            return
        candidates = Path(self._workspace.repository.root, ".hardwon", "candidates")
        sizes = {
            kind: sum(is_topic(path.name) for path in folder.glob("*.md"))
            for kind, folder in (("lesson", candidates), ("memory", Path(self._memory)))
        }
        seen = {
            (session, sighting.read.kind, sighting.read.name)
            for sighting in self.tally.sightings.values()
            for session in sighting.sessions & self._readers
        }
        for (session, kind), count in Counter(key[:2] for key in seen).items():
            if count >= max(_SMALLEST_SWEEP, _SWEEP_SHARE * sizes[kind]):
                self.tally.curating.add(session)


def _lines(file: BinaryIO) -> Iterator[bytes]:
    """A line too long to hold, such as a picture, comes as an empty one."""
    while line := file.readline(_LONGEST_LINE):
        if len(line) < _LONGEST_LINE:
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(_LONGEST_LINE)
        if line:
            yield b"\n"


def _seal(file: BinaryIO, offset: int) -> str:
    length = min(offset, 1024)
    file.seek(offset - length)
    return blake3(file.read(length)).hexdigest(8)


def _text(values: dict[str, Any], key: str) -> str:
    value = values.get(key)
    return value if isinstance(value, str) else ""


def _blocks(entry: dict[str, Any]) -> list[dict[str, Any]]:
    message = entry.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def _succeeded(result: dict[str, Any]) -> bool:
    content = result.get("content")
    if isinstance(content, list) and content and isinstance(content[0], dict):
        content = content[0].get("text")
    rejected = isinstance(content, str) and content.startswith("<tool_use_error>")
    return not result.get("is_error") and not rejected

"""Finding evidence of use in what is new in this repository's transcripts."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import cattrs
from attrs import Factory, define, frozen
from blake3 import blake3
from cattrs.preconf.json import make_converter

from hardwon.deriver.exchange.claude import home, transcript_format
from hardwon.deriver.exchange.claude.memory_format import is_topic
from hardwon.deriver.exchange.claude.transcript_format import SHELLS, Answer, Call, Message
from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.shell import Run, runs
from hardwon.deriver.model.shell_writes import files_written
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.text import plural

_SWEEP_SHARE = 0.8
_SMALLEST_SWEEP = 5
"""Reading all of a folder of two or three files may well be use."""
_EDITORS = {"Write", "Edit", "MultiEdit"}
_LOOKING_OVER = re.compile(r"(?<!\S)hardwon(\.cli|\.exe)? (knowledge (review|curate)|report)(?!\S)")
_LESSON_FILE = re.compile(r"(?:.*[^0-9a-f])?([0-9a-f]{16})(?:\.[0-9a-f]{8})?\.md")


@frozen(order=True)
class Read:
    session: str
    day: str
    kind: str
    """`lesson` or `memory`."""
    name: str
    """A lesson's digest, or a topic file's name."""


@define
class Bookmark:
    """How far one transcript has been read."""

    offset: int = 0
    seal: str = ""
    unanswered: dict[str, list[Read]] = Factory(dict)


@define
class _Sighting:
    read: Read
    sessions: set[str]
    """The sessions that made the call: more than one where a fork repeats it."""


@define
class ReadLog:
    """What transcripts have shown. It outlives them, so it holds no prompt, command or output."""

    days: set[str] = Factory(set)
    sightings: dict[str, _Sighting] = Factory(dict)
    written: dict[str, set[str]] = Factory(dict)
    curating: set[str] = Factory(set)
    bookmarks: dict[str, Bookmark] = Factory(dict)

    def add(self, call: str, read: Read) -> None:
        sighting = self.sightings.setdefault(f"{call} {read.name}", _Sighting(read, set()))
        sighting.sessions.add(read.session)

    def note_sweeps(self, sessions: Set[str], sizes: Mapping[str, int]) -> None:
        """Mark a session that read most of a folder as curating. `sizes` counts each kind's files.

        It is settled once, so that a folder that shrinks later does not turn use into a sweep.
        """
        seen = {
            (session, sighting.read.kind, sighting.read.name)
            for sighting in self.sightings.values()
            for session in sighting.sessions & sessions
        }
        for (session, kind), count in Counter(key[:2] for key in seen).items():
            if count >= max(_SMALLEST_SWEEP, _SWEEP_SHARE * sizes[kind]):
                self.curating.add(session)

    def uses(self) -> set[Read]:
        return {sighting.read for sighting in self.sightings.values() if self._is_use(sighting)}

    def _is_use(self, sighting: _Sighting) -> bool:
        # A fork that goes on to curate takes nothing from the session that it was copied from.
        name = sighting.read.name
        return any(name not in self.written.get(s, ()) for s in sighting.sessions - self.curating)


@frozen
class Harvest:
    days: frozenset[str]
    """The UTC dates that a transcript covers."""
    reads: tuple[Read, ...]
    """The reads that count as use. A session's reads of one file on one day are one."""


def harvest(workspace: Workspace) -> Harvest:
    """Return all that this repository's transcripts have shown, even those since pruned."""
    path = Path(workspace.repository.shared_state, "transcripts.json")
    checkouts = home.Checkouts(workspace.repository)
    transcripts = [
        transcript
        for folder in home.project_folders(checkouts.roots)
        for transcript in filter(os.path.isfile, transcript_format.transcripts_in(folder))
    ]
    if not transcripts and not path.exists():
        return Harvest(frozenset(), ())
    converter = make_converter()
    with workspace.ledger.lock("transcripts"):
        log = _load(workspace, path)
        before = converter.dumps(log)
        _Reader(workspace, checkouts, log).catch_up(transcripts)
        if (after := converter.dumps(log)) != before:
            files.publish([(str(path), after.encode())])
    return Harvest(frozenset(log.days), tuple(sorted(log.uses())))


def _load(workspace: Workspace, path: Path) -> ReadLog:
    try:
        return make_converter().loads(path.read_bytes(), ReadLog)
    except FileNotFoundError:
        pass
    except (ValueError, TypeError, cattrs.BaseValidationError):
        os.replace(path, f"{path}.damaged")
        workspace.warn_once(f"{path} was damaged: counting again from the transcripts left")
    return ReadLog()


def _seal(file: BinaryIO, offset: int) -> str:
    """Hash the bytes before `offset`, to notice a file that was written anew."""
    length = min(offset, 1024)
    file.seek(offset - length)
    return blake3(file.read(length)).hexdigest(8)


class _Reader:
    def __init__(self, workspace: Workspace, checkouts: home.Checkouts, log: ReadLog) -> None:
        self._workspace = workspace
        self._checkouts = checkouts
        self._log = log
        self._memory = os.path.realpath(home.memory_folder(workspace))
        self._sessions_that_read: set[str] = set()

    def catch_up(self, transcripts: list[Path]) -> None:
        known = self._log.bookmarks
        self._log.bookmarks = {str(p): known.get(str(p), Bookmark()) for p in transcripts}
        for path in self._workspace.reporter.track(transcripts, "Reading transcripts"):
            try:
                with path.open("rb") as file:
                    damaged = self._read(file, path, self._log.bookmarks[str(path)])
            except OSError as error:
                self._workspace.warn_once(f"{path} was passed over: {error.strerror}")
                continue
            if damaged:
                self._workspace.warn_once(f"{path}: passed over {plural(damaged, 'damaged line')}")
        if self._sessions_that_read:
            self._log.note_sweeps(self._sessions_that_read, self._folder_sizes())

    def _read(self, file: BinaryIO, path: Path, bookmark: Bookmark) -> int:
        """Read a transcript from its bookmark on, and return the number of damaged lines."""
        if _seal(file, bookmark.offset) != bookmark.seal:
            bookmark.offset = 0
        file.seek(bookmark.offset)
        session = transcript_format.session_of(path)
        damaged = 0
        for _, message in transcript_format.messages(file):
            try:
                if message and message.type in ("user", "assistant"):
                    self._take(message, message.session or session, bookmark)
            except ValueError:
                message = None
            damaged += message is None
        bookmark.offset = file.tell()
        bookmark.seal = _seal(file, bookmark.offset)
        return damaged

    def _take(self, message: Message, session: str, bookmark: Bookmark) -> None:
        day = ""
        if self._checkouts.hold(message.cwd):
            day = clock.parse(message.timestamp).date().isoformat()
            self._log.days.add(day)
        for part in message.parts:
            if isinstance(part, Answer):
                self._answered(part, bookmark.unanswered.pop(part.call, []))
            elif (asked := self._call(part, session, message.cwd, bool(day))) and day and part.id:
                bookmark.unanswered[part.id] = [Read(session, day, *file) for file in asked]

    def _call(self, call: Call, session: str, cwd: str, here: bool) -> list[tuple[str, str]]:
        """Note what a call says of its session, and return the files that it asks to read."""
        ran = _runs_of(call)
        if here and any(map(_curates, ran)):
            self._log.curating.add(session)
        read = [path for run in ran for path in run.files_read()]
        written = [path for run in ran for path in files_written(run)]
        if isinstance(path := call.arguments.get("file_path"), str):
            read += [path] if call.tool == "Read" else []
            written += [path] if call.tool in _EDITORS else []
        for _, name in self._recognise(written, cwd):
            self._log.written.setdefault(session, set()).add(name)
        return list(self._recognise(read, cwd))

    def _answered(self, answer: Answer, reads: list[Read]) -> None:
        for read in () if answer.failed else reads:
            self._log.add(answer.call, read)
            self._sessions_that_read.add(read.session)

    def _recognise(self, paths: list[str], cwd: str) -> Iterator[tuple[str, str]]:
        """Yield the kind and name of each lesson and memory among `paths`."""
        for path in paths:
            folder, name = os.path.split(_absolute(path, cwd))
            if not is_topic(name) or re.search(r"[*?$]", name):
                continue
            lesson = _LESSON_FILE.fullmatch(name)
            if lesson and Path(folder).match(CANDIDATES):
                if self._checkouts.hold(folder):
                    yield "lesson", lesson[1]
            elif os.path.realpath(folder) == self._memory:
                yield "memory", name

    def _folder_sizes(self) -> dict[str, int]:
        candidates = Path(self._workspace.repository.root, CANDIDATES)
        return {
            kind: sum(is_topic(path.name) for path in folder.glob("*.md"))
            for kind, folder in (("lesson", candidates), ("memory", Path(self._memory)))
        }


def _runs_of(call: Call) -> list[Run]:
    command = call.arguments.get("command")
    if call.tool not in SHELLS or not isinstance(command, str):
        return []
    # Most commands name neither, and splitting them into words is slow.
    return runs(command) if ".md" in command or "hardwon" in command else []


def _curates(run: Run) -> bool:
    words = [run.typed, *run.words]
    if run.is_wrapper or run.program in ("echo", "grep", "rg") or {"--help", "-h"} & set(words):
        return False
    names = (os.path.basename(word) for before, word in pairwise(["", *words]) if before != "-C")
    return bool(_LOOKING_OVER.search(" ".join(n for n in names if n[:1] != "-" and " " not in n)))


def _absolute(path: str, cwd: str) -> str:
    return os.path.normpath(
        os.path.join(cwd, os.path.expanduser(path) if path[:2] == "~/" else path)
    )

"""The shell commands that past sessions ran in this repository, each once and oldest first.

Transcripts can outgrow memory, and no command may be written to disk. So a temporary table notes
where each one stands, and each is read again when its turn comes.
"""

import os
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import BinaryIO, TypeVar

from attrs import frozen
from blake3 import blake3

from hardwon.deriver.exchange.claude import home
from hardwon.deriver.exchange.claude.transcript_format import (
    SHELLS,
    Answer,
    Call,
    first_folder,
    messages,
    session_of,
    transcripts_in,
)
from hardwon.deriver.store.trap_file import session_mark
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import plural
from hardwon.ledger.system.user_setup import agent_folder

Part = TypeVar("Part", Call, Answer)

_SHORTEST_UNIQUE_ID = 16
"""A shorter id may recur, since some models number their calls from 1 in every session."""
_MOST_UNANSWERED = 10_000
_SUFFIXES = (".jsonl", ".jsonl.zst")
_HINT = "give a transcript, a folder of them, or no path for the agents' own folders"
_FIRST_COPIES = """CREATE TABLE commands AS
    SELECT min(turn) AS turn, session, folder, file, asked, asked_part, ended, ended_part
    FROM copies GROUP BY identity HAVING NOT total(is_elsewhere)"""


@frozen
class Command:
    """A command that ended by itself. `output` is cut to as much as a hook reads."""

    session_mark: str
    day: str
    folder: str
    line: str
    output: str
    failed: bool


@frozen
class _Asked:
    """A call that has no answer yet. `place` is its line's offset, and which part of it it is."""

    place: tuple[int, int]
    checksum: int
    folder: str
    in_background: bool


def has_transcripts(repository: Repository) -> bool:
    """Return whether Claude Code or Codex has kept a session of this repository."""
    checkouts = home.Checkouts(repository)
    paths = (path for path in _in_agents_homes(checkouts) if not _is_packed(path))
    return any(checkouts.hold(first_folder(path)) for path in paths)


class PastCommands:
    """The commands in the transcripts under `source`, or else in the agents' own folders."""

    def __init__(self, workspace: Workspace, source: Path | None) -> None:
        self._workspace = workspace
        self._checkouts = home.Checkouts(workspace.repository)
        self._paths = _in_agents_homes(self._checkouts) if source is None else _under(source)
        self._turns = count()
        self._folders: dict[str, int] = {}
        self._sound = self._damaged = 0
        self._db = sqlite3.connect("")  # in a file that has no name, once it outgrows the cache
        self._db.execute(
            "CREATE TABLE copies (identity, turn, is_elsewhere, session, folder, file,"
            " asked, asked_part, ended, ended_part)"
        )
        packed = [path for path in self._paths if _is_packed(path)]
        if packed:
            workspace.warn_once(
                f"passed over {plural(len(packed), 'compressed transcript')}, such as {packed[0]};"
                " unpack with zstd -d, and import again"
            )
            self._paths = [path for path in self._paths if not _is_packed(path)]
        for number, path in enumerate(workspace.reporter.track(self._paths, "Reading transcripts")):
            self._note(number, path)
        if not self._sound and (self._damaged or (source and packed)):
            self.close()
            raise InputError("no line of a transcript could be read", _HINT)
        self._db.execute(_FIRST_COPIES)
        counts = self._db.execute("SELECT count(*), count(DISTINCT session) FROM commands")
        self.total, self.sessions = counts.fetchone()

    def close(self) -> None:
        self._db.close()

    def __iter__(self) -> Iterator[Command]:
        folders = list(self._folders)
        rows = self._db.execute("SELECT * FROM commands ORDER BY turn")
        for _ in self._workspace.reporter.track(range(self.total), "Replaying commands"):
            turn, session, folder, number, *at = next(rows)
            try:
                with self._paths[number].open("rb") as file:
                    call, answer = _part(Call, file, *at[:2]), _part(Answer, file, *at[2:])
            except (FileNotFoundError, LookupError):
                continue  # the agent has pruned or rewritten it meanwhile
            line, output = str(call.arguments.get("command")), answer.output
            if len(output) > 20_000:
                output = f"{output[:4000]}\n{output[-16_000:]}"
            yield Command(session, turn[:10], folders[folder], line, output, answer.failed)

    def _note(self, number: int, path: Path) -> None:
        before = self._damaged
        try:
            with path.open("rb") as file:
                rows = self._copies(number, path, file)
                self._db.executemany(
                    "INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
                )
        except OSError as error:
            self._workspace.warn_once(f"{path} was passed over: {error.strerror}")
        if damaged := self._damaged - before:
            self._workspace.warn_once(f"{path}: passed over {plural(damaged, 'damaged line')}")

    def _copies(self, number: int, path: Path, file: BinaryIO) -> Iterator[tuple[object, ...]]:
        """Yield a row for each finished command. A fork's copies of one share its identity."""
        session, cwd, ancestor = session_of(path), "", ""
        moment = datetime.fromtimestamp(_age(path)[0], UTC)
        asked: dict[str, _Asked] = {}
        for offset, message in messages(file):
            if message is None:
                self._damaged += 1
                continue
            self._sound += 1
            if not ancestor:  # after its own, a fork of Codex repeats its ancestors' `session_meta`
                session = message.session or session
                if message.type == "session_meta" and not self._checkouts.hold(message.cwd):
                    return
            ancestor = message.session if message.type == "session_meta" else ancestor
            cwd = message.cwd or cwd
            for at, part in enumerate(message.parts):
                if isinstance(part, Call) and _is_command(part):
                    asked[part.id] = _asked(part, (offset, at), cwd, asked.get(part.id))
                    if len(asked) > _MOST_UNANSWERED:
                        del asked[next(iter(asked))]
                elif isinstance(part, Answer) and (call := asked.pop(part.call, None)):
                    # From the background, an answer that is no error only says that it started.
                    if not part.is_final or (call.in_background and not part.failed):
                        continue
                    moment = _moment(message.timestamp) or moment
                    owner = "" if len(part.call) >= _SHORTEST_UNIQUE_ID else ancestor or session
                    # Codex gives a copy the time of the fork.
                    marks = () if ancestor else (message.timestamp, call.checksum)
                    identity = blake3(ascii((owner, part.call, marks)).encode()).digest(16)
                    turn = f"{moment.isoformat(timespec='microseconds')} {next(self._turns):012}"
                    folder = self._folders.setdefault(call.folder, len(self._folders))
                    places = (folder, number, *call.place, offset, at)
                    is_elsewhere = not self._checkouts.hold(call.folder)
                    yield identity, turn, is_elsewhere, session_mark(session), *places


def _asked(call: Call, place: tuple[int, int], cwd: str, twin: _Asked | None) -> _Asked:
    """Note a call. Codex writes each twice, and may name its folder only in the `twin`."""
    given = call.arguments
    workdir = str(given.get("workdir", ""))
    return _Asked(
        place,
        checksum=hash(given["command"]),
        folder=twin.folder
        if twin and not workdir
        else os.path.normpath(os.path.join(cwd, workdir)),
        in_background=call.tool == "Monitor" or bool(given.get("run_in_background")),
    )


def _is_command(call: Call) -> bool:
    line = call.arguments.get("command")
    return call.tool in SHELLS and isinstance(line, str) and bool(line)


def _part(kind: type[Part], file: BinaryIO, offset: int, at: int) -> Part:
    file.seek(offset)
    _, message = next(messages(file), (0, None))
    if message and isinstance(part := message.parts[at], kind):
        return part
    raise LookupError


def _moment(timestamp: str) -> datetime | None:
    try:
        return clock.parse(timestamp).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _in_agents_homes(checkouts: home.Checkouts) -> list[Path]:
    codex = Path(agent_folder("codex"))
    paths = [
        p for name in ("sessions", "archived_sessions") for p in (codex / name).rglob("rollout-*")
    ]
    for folder in home.project_folders(checkouts.roots):
        paths += transcripts_in(folder)
    return _oldest_first(paths)


def _under(source: Path) -> list[Path]:
    if not (source.is_file() or source.is_dir()):
        why = "is neither a file nor a folder" if source.exists() else "does not exist"
        raise InputError(f"{source} {why}", _HINT)
    return [source] if source.is_file() else _oldest_first(list(source.rglob("*")))


def _oldest_first(paths: list[Path]) -> list[Path]:
    """Return the transcripts among `paths`, less compressed ones that are also there unpacked."""
    named = {p for p in paths if p.name.lower().endswith(_SUFFIXES) and os.path.isfile(p)}
    return sorted((path for path in named if path.with_suffix("") not in named), key=_age)


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".zst"


def _age(path: Path) -> tuple[float, Path]:
    return path.stat().st_mtime, path

"""Finding this repository's transcripts, and reading their commands in the order they ran."""

import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from attrs import evolve

from hardwon.deriver.exchange.claude import home, transcript_format
from hardwon.deriver.exchange.history.commands import Command, Entry, commands_in
from hardwon.deriver.model.traps.usage_errors import blamed
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import plural

_SHORTEST_UNIQUE_ID = 16
"""Some models number their calls from 1 in every session."""


def has_transcripts(repository: Repository) -> bool:
    """Whether Claude Code or Codex has kept a session of this repository."""
    checkouts = home.Checkouts(repository)
    return any(_began_in(checkouts, path) for path in _in_agents_homes(checkouts))


def past_commands(workspace: Workspace, source: Path | None) -> list[Command]:
    """Oldest first. Of their output, only the lines that hold a usage error are kept."""
    checkouts = home.Checkouts(workspace.repository)
    paths = _in_agents_homes(checkouts) if source is None else _under(source)
    found: dict[tuple[str, ...], Command] = {}
    for path in workspace.reporter.track(paths, "Reading transcripts"):
        damaged: list[int] = []
        try:
            for command in _read(path, checkouts, damaged):
                # A fork starts with a copy of its parent's calls, which were made only once.
                owner = "" if len(command.call) >= _SHORTEST_UNIQUE_ID else command.session
                found.setdefault((owner, command.call, command.timestamp, command.line), command)
        except OSError as error:
            workspace.warn_once(f"{path} was passed over: {error.strerror}")
        if damaged:
            workspace.warn_once(f"{path}: passed over {plural(len(damaged), 'damaged line')}")
    return sorted(found.values(), key=lambda command: command.timestamp)


def _in_agents_homes(checkouts: home.Checkouts) -> list[Path]:
    codex = Path(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))
    paths = list((codex / "sessions").rglob("rollout-*.jsonl"))
    for folder in home.project_folders(checkouts.roots):
        paths += transcript_format.transcripts_in(folder)
    return _oldest_first(paths)


def _under(source: Path) -> list[Path]:
    if not (source.is_file() or source.is_dir()):
        why = "is neither a file nor a folder" if source.exists() else "does not exist"
        hint = "give a transcript, a folder of them, or no path for the agents' own folders"
        raise InputError(f"{source} {why}", hint)
    return [source] if source.is_file() else _oldest_first(list(source.rglob("*.jsonl")))


def _oldest_first(paths: list[Path]) -> list[Path]:
    return sorted(filter(os.path.isfile, paths), key=lambda path: (path.stat().st_mtime, path))


def _began_in(checkouts: home.Checkouts, path: Path) -> bool:
    try:
        for entry in _entries(path, []):
            about = entry.get("payload", entry)
            if isinstance(about, dict) and isinstance(folder := about.get("cwd"), str):
                return checkouts.hold(folder)
    except OSError:
        pass
    return False


def _read(path: Path, checkouts: home.Checkouts, damaged: list[int]) -> Iterator[Command]:
    last_known = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    for command in commands_in(_entries(path, damaged), checkouts.hold):
        last_known = _moment(command.timestamp) or last_known
        yield evolve(
            command,
            session=command.session or transcript_format.session_of(path),
            timestamp=last_known.isoformat(),
            output="\n".join(dict.fromkeys(line for _, _, line in blamed(_ends(command.output)))),
        )


def _ends(output: str) -> str:
    """As much as a hook reads."""
    return f"{output[:4000]}\n{output[-16_000:]}" if len(output) > 20_000 else output


def _moment(timestamp: str) -> datetime | None:
    try:
        return clock.parse(timestamp).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _entries(path: Path, damaged: list[int]) -> Iterator[Entry]:
    """The numbers of the lines that cannot be read collect in `damaged`."""
    with path.open("rb") as file:
        for number, line in enumerate(transcript_format.lines(file), 1):
            try:
                entry = json.loads(line) if line.strip() else None
            except (ValueError, RecursionError):
                if line.endswith((b"\n", b"\r")):  # otherwise it is still being written
                    damaged.append(number)
                continue
            if isinstance(entry, dict):
                yield entry

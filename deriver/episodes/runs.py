"""Watching a wrapped command, to notice when it both fails and passes on the same content."""

import json
import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from attrs import define, field
from blake3 import blake3

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.events import CommandFlipped, CommandRan, Event
from hardwon.ledger.identity import fingerprint
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.structure import plain, structure
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git

# How a shell says that a command could not run, was not found, or was killed by a signal.
_NO_RESULT = range(126, 128 + 65)
_CONTENTS_KEPT = 50
_LARGEST_READ = 16 * 1024 * 1024
_LARGEST_HISTORY = 64 * 1024


@define
class RunHistory:
    """How a command has lately ended. It has a small file, so that no episode need be read."""

    name: str = ""
    """What its first candidate called it, so that another label makes no second claim."""
    colours: dict[str, list[str]] = field(factory=dict)
    """By the hash of the content, oldest first: `red`, `green` or both."""
    noting: str = ""
    """If the last run was a flip, the episode that was about to note it."""

    def add(self, content: str, colour: str) -> bool:
        """Note a result, and return whether it is the first to differ on this content."""
        before = self.colours.pop(content, [])
        self.colours[content] = sorted({*before, colour})
        self.colours = dict(list(self.colours.items())[-_CONTENTS_KEPT:])
        return bool(before) and colour not in before


class WatchedRun:
    """Make it just before the command starts. Only a hash of the arguments is kept."""

    def __init__(self, workspace: Workspace, episode: str, command: Sequence[str]) -> None:
        self._workspace = workspace
        self._log = workspace.ledger.existing(episode)
        self._program = os.path.basename(command[0])
        self._command = fingerprint(ascii((os.getcwd(), *command)))
        self._history = os.path.join(
            workspace.repository.local_state, "runs", f"{self._command}.json"
        )
        self._content = ""
        if workspace.settings.learn_from_commands:
            with self._never_failing():
                self._content = _content_hash(workspace.repository.root)

    def ended(self, status: int, *, interrupted: bool = False) -> None:
        if not self._content:
            return
        with self._never_failing():
            # If it changed meanwhile, nobody can say which content the command saw.
            edited = _content_hash(self._workspace.repository.root) != self._content
            self._append(CommandRan(command=self._command, content=self._content, status=status))
            if not (edited or interrupted or status < 0 or status in _NO_RESULT):
                self._compare("red" if status else "green")

    def _compare(self, colour: str) -> None:
        with self._workspace.ledger.lock("runs"):
            history = self._read_history()
            if history.add(self._content, colour) or self._failed_to_note(history.noting):
                history.name = history.name or self._log.start().get("label") or self._program
                checker = FieldChecker(self._workspace.repository, self._workspace.settings)
                named = {"called": history.name, "subject": f"command:{history.name}"}
                flipped = CommandFlipped(**checker.clean(named))
                # First, so that a failure between the two files neither loses nor repeats a flip.
                history.noting = self._log.episode
                self._write_history(history)
                self._append(flipped)
            else:
                history.noting = ""
                self._write_history(history)

    def _read_history(self) -> RunHistory:
        try:
            stored = files.read_plain_file(self._history, _LARGEST_HISTORY)
            return structure(json.loads(stored), RunHistory)
        except (FileNotFoundError, ValueError):  # the command is then watched afresh
            return RunHistory()

    def _write_history(self, history: RunHistory) -> None:
        files.publish([(self._history, json.dumps(plain(history)).encode())])

    def _failed_to_note(self, episode: str) -> bool:
        if not re.fullmatch(EPISODE_ID, episode):
            return False
        log = self._workspace.ledger.log(episode)
        return os.path.exists(log.path) and not any(log.newest_first(CommandFlipped.name))

    def _append(self, event: Event) -> None:
        with self._log.lock:
            self._log.append([event.to_line()])

    @contextmanager
    def _never_failing(self) -> Iterator[None]:
        """Turn a failure into a warning, so that watching never changes how the command ends."""
        try:
            yield
        except (HardwonError, OSError) as error:
            self._workspace.reporter.warn(f"this run was not compared with others: {error}")


def _content_hash(root: str) -> str:
    """Hash HEAD and the files that differ from it, leaving out ignored files and the store."""
    git = Git(root)
    marks = [(path, _mark(os.path.join(root, path))) for path in sorted(git.uncommitted_work())]
    return fingerprint(ascii((git.head(), marks)))


def _mark(path: str) -> str:
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return "deleted"
    if stat.S_ISLNK(status.st_mode):
        return f"link {os.readlink(path)}"
    if os.path.exists(os.path.join(path, ".git")):
        return f"repository {_content_hash(path)}"
    is_small_file = stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_READ
    if is_small_file and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            return f"{status.st_mode} {blake3(file.read()).hexdigest()}"
    return f"{status.st_mode} {status.st_size} {status.st_mtime_ns}"

"""One run of a hook: what the agent is doing, and the answer that it is going to get."""

from __future__ import annotations

import time
from _thread import allocate_lock
from functools import cached_property

from hardwon.deriver.agents import mentions
from hardwon.deriver.agents.session import AgentSession, Memo
from hardwon.deriver.recall import flags, moves
from hardwon.deriver.store import anchors
from hardwon.deriver.store.access import ask_quickly
from hardwon.deriver.store.guards import Guard
from hardwon.deriver.store.guards import load as load_guards
from hardwon.deriver.store.packing import read_cache
from hardwon.ledger.system import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    from hardwon.deriver.model.diffs import Edit
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog, Line
    from hardwon.ledger.system.clients import Client

    Answer = TypeVar("Answer")
    Other = TypeVar("Other")

_MOST_PATHS = 500
_SECONDS_FOR_AN_APPEND = 1
_PATHS_LOOKED_AT = 200
_SECONDS_FOR_RENAMES = 1.0


class Activity:
    """What an agent is doing, in words that are the same for every agent."""

    moment = ""
    """A key of the table in `moments`."""
    arrived = 0.0
    """When the hook was called, in seconds since 1970."""
    session = ""
    reader = ""
    """The subagent that is acting, or "" for the main agent."""
    after_compaction = False
    prompt = ""
    action = ""
    """What the tool does: read, edit, shell, delegate, or wait for a command in the background."""
    call = ""
    """The id that a client gives to both the start and the end of a tool call, if any."""
    paths: Sequence[str] = ()
    searches_for_paths = False
    """Given a path that does not exist, the tool takes a file whose path ends that way."""
    edits: Sequence[Edit] = ()
    """What the call does to files. Like a prompt, it is never stored."""
    command = ""
    is_powershell = False
    cwd = "."
    """The folder that the tool works in, which may be outside the repository."""
    output: str | None = None
    """The two ends of what the command printed, or None until it has ended by itself."""
    failed = False

    def reply(self) -> tuple[str, tuple[str, ...]]:
        """Return an id that marks this call, and the marks of the other calls in the same reply.

        Both are empty where the client's transcript does not tell.
        """
        return "", ()

    @property
    def written(self) -> str:
        """The lines that the call adds to files."""
        return "\n".join(edit.written for edit in self.edits)

    @property
    def error(self) -> str:
        """The end and the start of the output, where a tool says what went wrong."""
        output = self.output or ""
        return output if len(output) < 3000 else f"{output[-2000:]}\n{output[:1000]}"


class Hook:
    """Every step of a moment is given this, and adds to its `texts` or sets its `denial`."""

    def __init__(self, workspace: Workspace, client: Client, activity: Activity) -> None:
        self.workspace, self.client, self.activity = workspace, client, activity
        self.session = AgentSession(workspace, client.name, activity.session)
        self.finder = Finder(workspace)
        self.reader = activity.reader
        self.is_heard = activity.moment in client.hears
        """Whether text reaches the model at this moment. A denial always does."""
        self.texts: list[str] = []
        self.denial = self.notice = ""
        """Why the call is held: for the model, and in one line for the person."""
        self.is_too_soon = False
        """Whether the call only repeats one that was just held."""
        self.damaged: list[str] = []
        """The files that `guards` could not read."""
        self._closed = False
        self._telling = allocate_lock()

    @cached_property
    def runs(self) -> Runs | None:
        """The programs that a shell command runs, or None if the call is no shell command."""
        if not self.activity.command:
            return None
        from hardwon.deriver.model.shell import runs

        return runs(self.activity.command, is_powershell=self.activity.is_powershell)

    @cached_property
    def files(self) -> list[str]:
        """The repository's files that the call reads, edits or names."""
        activity, repository = self.activity, self.workspace.repository
        if self.runs is not None:
            return mentions.files_in_command(activity.command, self.runs, activity.cwd, repository)
        paths = mentions.paths_inside(activity.paths[:_MOST_PATHS], repository)
        if activity.searches_for_paths and paths and not repository.exists(paths[0]):
            paths += mentions.files_ending_in(activity.paths[0], repository)
        return [path for path in paths if path != "."]  # the root says nothing of the task

    @cached_property
    def guards(self) -> list[Guard]:
        guards, self.damaged = load_guards(self.workspace)
        return guards

    def memo(self, fact: str) -> Memo:
        return Memo(self.session, self.reader, fact)

    def room(self) -> int:
        """Return how many more characters the client would take in this answer."""
        return self.client.longest_context - sum(map(len, self.texts))

    def tell(self, log: EpisodeLog, event: Line, text: str) -> None:
        """Log `event` and put `text` in the answer. Even at the deadline, do both or neither."""
        with self._telling:
            if self._closed:
                raise TimeoutError
            log.append([event])
            self.texts.append(text)

    def close(self) -> None:
        """Let a `tell` that has begun finish, and refuse any later one."""
        self._closed = True
        if self._telling.acquire(timeout=_SECONDS_FOR_AN_APPEND):
            self._telling.release()


class Finder:
    """Asks the index for a hook, and leaves long builds to other processes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repository = workspace, workspace.repository
        self._wanted: set[str] = set()
        """The builds to start when the hook has answered."""
        self._has_waited = False

    def ask(
        self,
        question: Callable[[sqlite3.Connection], Answer],
        otherwise: Callable[[], Other],
        most: int | None = None,
    ) -> Answer | Other:
        """Ask the index, or call `otherwise` if more than `most` files must be read first."""
        if "index" in self._wanted:
            return otherwise()

        def answer(db: sqlite3.Connection) -> Answer:
            found = question(db)
            self._wanted.discard("index")
            return found

        self._wanted.add("index")  # it stays so if the deadline cuts an update short
        return ask_quickly(self._workspace, answer, otherwise, most)

    def follow_renames(self, db: sqlite3.Connection) -> bool:
        """Scan for renames if a lesson's file is gone. Return False if they are still unknown."""
        if moves.are_current(self._repository):
            return True
        patterns = anchors.patterns(db, _PATHS_LOOKED_AT)
        if any(map(self.is_gone, patterns)):
            self.scan_renames()
            return moves.are_current(self._repository)
        if len(patterns) >= _PATHS_LOOKED_AT:
            self._wanted.add("renames")
        return True

    def scan_renames(self, *, even_if_running: bool = False) -> bool:
        """Start a scan of new commits, and give it a second, once. Return whether it waited."""
        if self._has_waited or moves.are_current(self._repository):
            return False
        from hardwon.deriver.agents.background import Build

        self._has_waited = True
        build = Build(self._repository, "renames")
        process = build.start()
        end = time.monotonic() + _SECONDS_FOR_RENAMES
        while time.monotonic() < end and (
            process.poll() is None if process else even_if_running and build.is_running()
        ):
            time.sleep(0.005)
        return True

    def refresh_marks(self, *, only_if_any: bool = False) -> None:
        """Have the lessons compared with the code again, if either has changed since."""
        last, stamp = (
            read_cache(flags.marks_path(self._repository)),
            flags.drift_stamp(self._repository),
        )
        if stamp != last.get("stamp", "") and (last.get("gone") or not only_if_any):
            self._wanted.add("doubts")

    def start_builds(self) -> None:
        for name in sorted(self._wanted):
            from hardwon.deriver.agents.background import Build

            Build(self._repository, name).start()

    def is_gone(self, pattern: str) -> bool:
        path = pattern if globs.may_be_literal(pattern) else globs.fixed_part(pattern)
        return not self._repository.exists(path)

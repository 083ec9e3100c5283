"""One run of a hook: what the agent is doing, and the answer that it is going to get."""

from __future__ import annotations

from functools import cached_property
from threading import Lock

from hardwon.deriver.agents import mentions
from hardwon.deriver.agents.finding import Finder
from hardwon.deriver.agents.session import AgentSession, Memo
from hardwon.deriver.store.guards import Guard
from hardwon.deriver.store.guards import load as load_guards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.deriver.model.diffs import Edit
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.log import EpisodeLog, Line
    from hardwon.ledger.system.clients import Client

_MOST_PATHS = 500
_SECONDS_FOR_AN_APPEND = 1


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

    def reply(self) -> str:
        """Name the model's reply that this call is part of, or return "" if that is not known."""
        return ""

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
        self._telling = Lock()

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

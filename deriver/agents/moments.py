"""What happens at each moment of an agent's session, whichever agent it is."""

from __future__ import annotations

from hardwon.deriver.agents import mentions
from hardwon.deriver.agents.serving import LessonFeed
from hardwon.deriver.agents.session import AgentSession
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.deriver.agents.trap_watch import TrapWatch
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.system.clients import Client

_MOST_EDITED = 500


class Activity:
    """What an agent is doing, in words that are the same for every agent."""

    moment = ""
    """The name of one of Responder's methods."""
    session = ""
    reader = ""
    after_compaction = False
    prompt = ""
    action = ""
    """What its tool does: read, edit, shell, or wait for a command in the background."""
    is_elsewhere = False
    """A command runs outside this repository. Only guards apply to it."""
    paths: Sequence[str] = ()
    searches_for_paths = False
    """Given a path that does not exist, the tool takes a file whose path ends so."""
    command = ""
    output: str | None = None
    """The two ends of what the command printed. None until it has ended by itself."""
    failed = False


class Responder:
    """Each moment is a method. What the agent should hear collects in `outbox`."""

    def __init__(self, workspace: Workspace, client: Client, activity: Activity) -> None:
        self._repository = workspace.repository
        self._activity = activity
        self._session = AgentSession(workspace, client.name, activity.session)
        self._heard = activity.moment in client.hears
        self._heard_before = "before_tool" in client.hears
        self._subagents_have_sessions = client.subagents_have_sessions
        self._feed = LessonFeed(
            self._session, activity.reader, heard=self._heard, longest=client.longest_context
        )
        self.outbox = self._feed.outbox
        self._guards_due = activity.moment == "before_tool" and activity.action in ("edit", "shell")
        self._runs: Runs | None = None

    def run(self) -> None:
        if self._activity.command:
            from hardwon.deriver.model.shell import runs

            self._runs = runs(self._activity.command)
        if self._guards_due:
            if self._runs is None:
                self._feed.guard(self._files())
            else:
                self._feed.guard_command(self._runs)
            self._guards_due = False
        if not (self.outbox.denial or self._activity.is_elsewhere):
            getattr(self, self._activity.moment)()
            self._feed.catch_up()

    def cut_short(self) -> None:
        """After `run` failed or took too long: say what is missing from the answer."""
        self.outbox.close()
        if self._guards_due:
            self._feed.guards_unchecked()
        elif self._activity.moment in ("start", "subagent"):
            self._feed.brief_owed.set()
        self._feed.not_ready()

    def hand_over(self, *, late: bool) -> None:
        """Leave to other processes what this one has no time for."""
        if late:
            self._session.hand_over()
        self._feed.finder.hand_over()

    def start(self) -> None:
        self._session.start()
        if self._activity.after_compaction:
            self._feed.compacted()
        self._feed.brief()
        self._feed.warn_of_a_sparse_checkout()

    def subagent(self) -> None:
        if self._subagents_have_sessions and self._activity.reader:
            self._session.adopt(self._activity.reader)
        self._feed.brief()

    def prompt(self) -> None:
        self._session.log()
        prompt = self._activity.prompt
        self._feed.prompted(prompt, mentions.files_in_prompt(prompt, self._repository))
        self._lessons_on_a_failure()

    def before_tool(self) -> None:
        written = 0
        if self._runs is not None:
            self._session.log()  # the command may be an `observe`, which must find its episode
            written = self._session.derive() if mentions.stages(self._runs) else 0
        self._lessons_on_the_call()
        if self._runs and self._heard:
            self._traps().before(self._activity.command, self._runs)
        if written:
            files = plural(written, "file")
            news = f"hardwon wrote {files} in .hardwon/, to be committed with this work."
            self.outbox.texts.append(news)

    def after_tool(self) -> None:
        activity = self._activity
        if not (self._runs and self._heard_before):
            self._lessons_on_the_call()
        self._lessons_on_a_failure()
        if self._runs is None or activity.output is None:
            return
        from hardwon.deriver.agents import reminder
        from hardwon.ledger.input.private import has_private

        if has_private(activity.command):  # its name or its fix would be written down
            return
        self._traps().after(activity.command, self._runs, activity.output, activity.failed)
        if self._heard:
            reminder.after_command(
                self._session, self.outbox, activity.command, self._runs, activity.failed
            )

    tool_failed = after_tool

    def pause(self) -> None:
        self._traps().propose()
        self._session.derive()

    def compaction(self) -> None:
        self._feed.compacted()
        self._session.derive()

    def end(self) -> None:
        self._traps().propose()
        self._session.end()

    def _traps(self) -> TrapWatch:
        from hardwon.deriver.agents.trap_watch import TrapWatch

        return TrapWatch(self._session, self._feed)

    def _lessons_on_the_call(self) -> None:
        if self._heard:
            if self._runs:
                self._feed.lessons_on_command(self._runs)
            self._feed.lessons("file", self._files())

    def _lessons_on_a_failure(self) -> None:
        # One serving is enough for an answer; a lesson that is not shown now keeps.
        if self._activity.failed and self._heard and not self.outbox.texts:
            self._feed.lessons("failure", [], _telling_part(self._activity.output or ""))

    def _files(self) -> list[str]:
        if self._runs is not None:
            return mentions.files_in_command(self._activity.command, self._runs, self._repository)
        paths = mentions.paths_inside(self._activity.paths[:_MOST_EDITED], self._repository)
        if self._activity.searches_for_paths and paths and not self._repository.exists(paths[0]):
            paths += mentions.files_ending_in(self._activity.paths[0], self._repository)
        return [path for path in paths if path != "."]  # the root says nothing of the task


def _telling_part(output: str) -> str:
    """A tool says what went wrong at the start of its output or at the end."""
    return output if len(output) < 3000 else f"{output[-2000:]}\n{output[:1000]}"

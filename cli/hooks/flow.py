"""What happens at each moment of an agent's session, whichever agent it is."""

from __future__ import annotations

import os
import re

from hardwon.cli.hooks.payload import Happening, folders_entered, path_like_words
from hardwon.deriver.agents.serving import Server
from hardwon.deriver.agents.session import AgentSession
from hardwon.ledger.input.subjects import parse_path
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.cli.hooks.agents import Agent, Answer
    from hardwon.deriver.workspace import Workspace

_STAGING = r"\bgit\b[^|;&\n]{0,200}\s(?:add|commit)\b"
_MOST_NAMED, _MOST_EDITED = 20, 500
_COMMAND_READ = 20_000


class Flow:
    """Each moment is a method. What the agent should hear collects in the server's outbox."""

    def __init__(self, workspace: Workspace, agent: Agent, happening: Happening) -> None:
        self._repository = workspace.repository
        self._agent = agent
        self._happening = happening
        self._session = AgentSession(workspace, agent.name, happening.session)
        self._heard = happening.moment in agent.hears
        self._server = Server(self._session, happening.reader, heard=self._heard)
        self._outbox = self._server.outbox
        self._guards_due = (happening.moment, happening.action) == ("before_tool", "edit")

    def run(self) -> None:
        if self._guards_due:
            self._server.guard(self._files())
            self._guards_due = False
        if not self._outbox.denial:
            getattr(self, self._happening.moment)()
            self._server.catch_up()

    def cut_short(self) -> None:
        """After `run` failed or took too long: say what is missing from the answer."""
        self._outbox.close()
        if self._guards_due:
            self._server.guards_unchecked()
        elif self._happening.moment in ("start", "subagent"):
            self._server.brief_owed.set()
        self._server.not_ready()

    def answer(self) -> Answer | None:
        event = self._happening.event
        if self._outbox.denial:
            return self._agent.denial(event, self._outbox.denial)
        text = "\n".join(self._outbox.texts)
        return self._agent.context(event, text) if text and self._heard else None

    def hand_over(self, *, late: bool) -> None:
        """Leave to other processes what this one has no time for."""
        if late:
            self._session.hand_over()
        self._server.finder.hand_over()

    def start(self) -> None:
        self._session.start()
        if self._happening.after_compaction:
            self._server.compacted()
        self._server.brief()
        self._server.warn_of_a_sparse_checkout()

    def subagent(self) -> None:
        self._server.brief()

    def prompt(self) -> None:
        self._session.log()
        if self._heard:
            self._server.lessons("prompt", self._existing(path_like_words(self._happening.prompt)))

    def before_tool(self) -> None:
        command = self._happening.command
        if command:
            self._session.log()  # the command may be an `observe`, which must find its episode
        written = self._session.derive() if _stages(command) else 0
        self._lessons_on_files()
        if written:
            files = plural(written, "file")
            news = f"hardwon wrote {files} in .hardwon/, to be committed with this work."
            self._outbox.texts.append(news)

    def after_tool(self) -> None:
        self._lessons_on_files()
        error = self._happening.failure()
        if error is not None and self._heard:
            # Two servings could pass an agent's limit; a lesson that is not shown now keeps.
            if not self._outbox.texts:
                self._server.lessons("failure", [], _telling_part(error))
            self._server.count_failure()

    tool_failed = after_tool

    def pause(self) -> None:
        self._session.derive()

    def compaction(self) -> None:
        self._server.compacted()
        self._session.derive()

    def end(self) -> None:
        self._session.end()

    def _lessons_on_files(self) -> None:
        if self._heard:
            self._server.lessons("file", self._files())

    def _files(self) -> list[str]:
        happening = self._happening
        if happening.action == "shell":
            command = happening.command[:_COMMAND_READ]
            words = path_like_words(command)
            moved = [f"{folder}/{word}" for folder in folders_entered(command) for word in words]
            return self._existing([*moved, *words])
        return self._inside(happening.tool_paths()[:_MOST_EDITED]) if happening.action else []

    def _existing(self, words: list[str]) -> list[str]:
        folders = {self._repository.cwd, self._repository.root}
        found = (w for w in words if any(os.path.isfile(os.path.join(f, w)) for f in folders))
        return self._inside(found)[:_MOST_NAMED]

    def _inside(self, paths: Iterable[str]) -> list[str]:
        inside = []
        for path in paths:
            try:
                inside.append(parse_path(path, self._repository))
            except InputError:
                continue
        return inside


def _stages(command: str) -> bool:
    """By its two ends, since no deadline can interrupt a search."""
    ends = {command[:_COMMAND_READ], command[-_COMMAND_READ:]}
    return any("git" in end and re.search(_STAGING, end) for end in ends)


def _telling_part(output: str) -> str:
    """A tool says what went wrong at the start of its output or at the end."""
    return output if len(output) < 3000 else f"{output[-2000:]}\n{output[:1000]}"

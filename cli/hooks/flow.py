"""What happens at each moment of an agent's session, whichever agent it is."""

from __future__ import annotations

import os
import re

from hardwon.cli.hooks.payload import Happening, folders_entered, path_like_words
from hardwon.deriver.agents.serving import Server
from hardwon.deriver.agents.session import AgentSession
from hardwon.ledger.errors import InputError
from hardwon.ledger.subjects import parse_path
from hardwon.ledger.text import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.cli.hooks.agents import Agent, Answer
    from hardwon.deriver.workspace import Workspace

_STAGING = r"\bgit\b[^|;&\n]{0,200}\s(?:add|commit)\b"
_MOST_NAMED, _MOST_EDITED = 20, 500
_REMINDER = (
    "Several commands have failed in this session, and nothing is recorded. If one taught "
    "something that would help next time, it can be kept with: hardwon knowledge observe "
    '--kind workaround --subject PATH "what to know"'
)


class Flow:
    """Each moment is a method, which gives the text that the agent should hear."""

    def __init__(self, workspace: Workspace, agent: Agent, happening: Happening) -> None:
        self._repository = workspace.repository
        self._agent = agent
        self._happening = happening
        self._session = AgentSession(workspace, agent.name, happening.session)
        self.server = Server(self._session, happening.reader)
        self._heard = happening.moment in agent.hears

    def answer(self) -> Answer | None:
        happening = self._happening
        editing = (happening.moment, happening.action) == ("before_tool", "edit")
        if editing and (reason := self.server.guard(self._files())):
            return self._agent.denial(happening.event, reason)
        texts = getattr(self, happening.moment)()
        text = "\n".join(filter(None, texts or ()))
        return self._agent.context(happening.event, text) if text and self._heard else None

    def start(self) -> list[str]:
        self._session.start()
        if self._happening.after_compaction:
            self.server.compacted()
        return [self.server.brief(), *self.server.warnings()]

    def subagent(self) -> list[str]:
        return [self.server.brief()] if self._heard else []

    def prompt(self) -> list[str]:
        self._session.log()
        if not self._heard:
            return []
        named = self._existing(path_like_words(self._happening.prompt))
        return [self.server.lessons("prompt", named)]

    def before_tool(self) -> list[str]:
        command = self._happening.command
        if command:
            self._session.log()  # the command may be an `observe`, which must find its episode
        written = self._session.derive() if "git" in command and re.search(_STAGING, command) else 0
        news = (
            f"hardwon wrote {plural(written, 'file')} in .hardwon/, to be committed with this work."
        )
        return [self._lessons_on_files(), news if written else ""]

    def after_tool(self) -> list[str]:
        said = [self._lessons_on_files()]
        error = self._happening.failure()
        if error is not None and self._heard:
            # Two servings could pass an agent's limit; a lesson that is not shown now keeps.
            said = [said[0] or self.server.lessons("failure", [], _telling_part(error))]
            said.append(_REMINDER if self._session.note_failure() else "")
        return said

    tool_failed = after_tool

    def pause(self) -> None:
        self._session.derive()

    def compaction(self) -> None:
        self.server.compacted()
        self._session.derive()

    def end(self) -> None:
        self._session.end()

    def _lessons_on_files(self) -> str:
        return self.server.lessons("file", self._files()) if self._heard else ""

    def _files(self) -> list[str]:
        happening = self._happening
        if happening.action == "shell":
            command = happening.command[:20_000]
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


def _telling_part(output: str) -> str:
    """A tool says what went wrong at the start of its output or at the end."""
    return output if len(output) < 3000 else f"{output[-2000:]}\n{output[:1000]}"

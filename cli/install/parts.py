"""The parts that `init` sets up. Each can add itself to a file's draft, and remove itself."""

import contextlib
import os
import re
import tomllib
from collections.abc import Iterator
from importlib import resources
from typing import Any, ClassVar

import tomlkit
from attrs import frozen

from hardwon.cli.install.draft import Draft
from hardwon.cli.install.json_text import JsonText, Place
from hardwon.ledger.system import files
from hardwon.ledger.system.clients import Client
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import stray_character

_NAME = "hardwon"
_SKILLS = {"hardwon": "SKILL.md", "hardwon-curate": "CURATE.md", "hardwon-import": "IMPORT.md"}
_MARK = "Written by `hardwon init`"
_ONLY_IF_ASKED = " Use it only where hardwon's brief asks you to record, or the person asks for it."
"""It ends the description of a user's own skills, which are listed in strangers' clones too."""
_PRETTIER_LINES = (
    "# Written by `hardwon init`: exported rules and records must keep their bytes.",
    ".claude/rules/hardwon-*",
    ".github/instructions/hardwon-*",
    ".hardwon/",
)
_OUR_LINES = r"\r?\n".join(map(re.escape, _PRETTIER_LINES))
_STORE_IGNORED = re.compile(r"(?m)^(?:/|\*\*/)?\.hardwon(?:/|/\*\*?)?\s*$")
_PRETTIERS_FILES = (".prettierrc", ".prettierignore", "prettier.config.")
_MAY_NAME_PRETTIER = ("package.json", "package.yaml", ".pre-commit-config.yaml")


@frozen
class Hooks:
    """The entries among an agent's hooks. One that was edited by hand is left as it is."""

    what: ClassVar[str] = "hooks"
    name: str
    client: Client

    def add(self, draft: Draft) -> None:
        document = self._document(draft)
        for event in self.client.events:
            entry = self._entry(event)
            if entry in document.get(("hooks", event), list):
                continue
            self._drop(document, event)
            if not any(self._calls(document, event)):
                document.add(("hooks", event, -1), entry)
            elif not all(_call(self.client) in line for _, line in self._calls(document, event)):
                draft.notes.append(
                    f"{draft.name}: a hook without --user serves any clone's lessons"
                )

    def remove(self, draft: Draft) -> None:
        document = self._document(draft)
        for event in document.get(("hooks",), dict):
            self._drop(document, event)
            if any(self._calls(document, event)):
                draft.notes.append(f"{draft.name}: left the {event} hook, which was edited by hand")

    def _document(self, draft: Draft) -> JsonText:
        return JsonText(draft, None if self.client.grouped else {"version": 1})

    def _handler(self, event: str) -> dict[str, Any]:
        return self.client.handler(_call(self.client) + event)

    def _entry(self, event: str) -> dict[str, Any]:
        handler = self._handler(event)
        matcher = {"matcher": tools} if (tools := self.client.events[event]) else {}
        return matcher | ({"hooks": [handler]} if self.client.grouped else handler)

    def _drop(self, document: JsonText, event: str) -> None:
        # Last first, so that the places still to come stay right.
        for place, command in reversed(list(self._calls(document, event))):
            if command in self._handler(event).values():
                document.drop(place)

    def _calls(self, document: JsonText, event: str) -> Iterator[tuple[Place, str]]:
        """Yield the place and the command of each of an event's handlers that calls hardwon."""
        entries = document.get(("hooks",), dict).get(event)
        for at, entry in enumerate(entries if isinstance(entries, list) else ()):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            handlers = group if isinstance(group, list) else [entry]
            for within, handler in enumerate(handlers):
                fields = handler if isinstance(handler, dict) else {}
                command = str(fields.get("command") or fields.get("bash"))
                if f"hardwon hook {self.client.name} " in command:
                    place = ("hooks", event, at)
                    yield (*place, "hooks", within) if len(handlers) > 1 else place, command


@frozen
class JsonServer:
    """The entry among an agent's MCP servers, in a JSON file."""

    what: ClassVar[str] = "MCP server"
    name: str
    client: Client

    def add(self, draft: Draft) -> None:
        document = JsonText(draft)
        if _NAME not in document.get(("mcpServers",), dict):
            kind = {"type": "stdio"} if self.client.mcp_states_type else {}
            document.add(("mcpServers", _NAME), kind | _server(self.client))

    def remove(self, draft: Draft) -> None:
        document = JsonText(draft)
        if _is_our_server(document.get(("mcpServers",), dict), draft, self.client):
            document.drop(("mcpServers", _NAME))


@frozen
class TomlServer:
    """The entry among an agent's MCP servers, in a TOML file."""

    what: ClassVar[str] = "MCP server"
    name: str
    client: Client

    def add(self, draft: Draft) -> None:
        if _NAME in _toml_servers(draft):
            return
        if not draft.text.strip():
            draft.begin(_table(self.client) + "\n")
            return
        # Appended as text, it can be taken out again without a trace.
        last_line_end = draft.newline if draft.text.endswith("\n") else ""
        appended = draft.text.removesuffix(last_line_end) + self._block(draft) + last_line_end
        try:
            tomllib.loads(appended)
            draft.text = appended
        except tomllib.TOMLDecodeError:  # `mcp_servers` is an inline table, which is closed
            document: Any = tomlkit.parse(draft.text)
            document["mcp_servers"][_NAME] = _server(self.client)
            draft.text = tomlkit.dumps(document)

    def remove(self, draft: Draft) -> None:
        if not _is_our_server(_toml_servers(draft), draft, self.client):
            return
        document: Any = tomlkit.parse(draft.text)
        del document["mcp_servers"][_NAME]
        cut, draft.text = draft.text.replace(self._block(draft), ""), tomlkit.dumps(document)
        # Cutting is exact, but wrong if somebody has added keys to the table.
        with contextlib.suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(cut) == tomllib.loads(draft.text):
                draft.text = cut
        if not draft.text.strip():
            draft.end()

    def _block(self, draft: Draft) -> str:
        return f"\n\n{_table(self.client)}".replace("\n", draft.newline)


@frozen
class WholeFile:
    """A skill, or the plugin that stands for an agent's hooks."""

    what: str
    name: str
    text: str

    def add(self, draft: Draft) -> None:
        if not draft.exists or _is_our_file(draft):
            draft.exists, draft.text = True, self.text.replace("\n", draft.newline)

    def remove(self, draft: Draft) -> None:
        if _is_our_file(draft):
            draft.end()


@frozen
class PrettierIgnore:
    """The lines that keep Prettier from rewriting the records and the exported rules."""

    what: ClassVar[str] = "ignore .hardwon/"
    name: ClassVar[str] = ".prettierignore"

    def add(self, draft: Draft) -> None:
        if _STORE_IGNORED.search(draft.text):
            return
        lines = draft.newline.join(_PRETTIER_LINES)
        if not draft.text:
            draft.begin(lines + "\n")
        elif draft.text.endswith("\n"):
            draft.text += lines + draft.newline
        else:  # it keeps its lack of a final newline, so that `remove` can restore that
            draft.text += draft.newline + lines

    def remove(self, draft: Draft) -> None:
        draft.text = re.sub(rf"(?m)^{_OUR_LINES}\r?\n|(?:\r?\n|\A){_OUR_LINES}\Z", "", draft.text)
        if not draft.text:
            draft.end()


Part = Hooks | JsonServer | TomlServer | WholeFile | PrettierIgnore


def parts_for(client: Client) -> Iterator[Part]:
    if client.events:
        yield Hooks(client.hooks_file, client)
    else:
        plugin = _packaged(f"{client.name}.js")
        plugin = plugin.replace(f"hardwon hook {client.name} ", _call(client))
        yield WholeFile("plugin", client.hooks_file, plugin)
    if path := client.mcp_file:
        yield (TomlServer if path.endswith(".toml") else JsonServer)(path, client)
    condition = _ONLY_IF_ASKED if client.flags else ""
    for name, source in _SKILLS.items():
        text = _packaged(source).replace("\n---\n", f"{condition}\n---\n", 1)
        yield WholeFile("skill", f"{client.skills_folder}/{name}/SKILL.md", text)


def uses_prettier(repository: Repository) -> bool:
    if any(name.startswith(_PRETTIERS_FILES) for name in os.listdir(repository.root)):
        return True
    paths = (os.path.join(repository.root, name) for name in _MAY_NAME_PRETTIER)
    return any("prettier" in files.text_of(path) for path in paths)


def _call(client: Client) -> str:
    return " ".join(["hardwon hook", client.name, *client.flags, ""])


def _server(client: Client) -> dict[str, Any]:
    return {"command": "hardwon", "args": ["mcp", *client.flags]}


def _table(client: Client) -> str:
    return tomlkit.dumps({"mcp_servers": {_NAME: _server(client)}}).strip()


def _packaged(name: str) -> str:
    return resources.files("hardwon.cli.install").joinpath(name).read_text("utf-8")


def _toml_servers(draft: Draft) -> dict[str, Any]:
    try:
        servers = tomllib.loads(draft.text).get("mcp_servers", {})
    except (ValueError, RecursionError) as error:
        why = stray_character(draft.text, error) or error
        raise draft.unusable(f"is not valid TOML: {why}") from None
    if not isinstance(servers, dict):
        raise draft.unusable("should have a table at mcp_servers")
    return servers


def _is_our_server(servers: dict[str, Any], draft: Draft, client: Client) -> bool:
    if _NAME not in servers:
        return False
    if isinstance(servers[_NAME], dict) and _server(client).items() <= servers[_NAME].items():
        return True
    draft.notes.append(f"{draft.name}: left the {_NAME} MCP server, which was edited by hand")
    return False


def _is_our_file(draft: Draft) -> bool:
    if _MARK not in draft.text:
        draft.notes.append(f"{draft.name}: left as it is, since it was written by hand")
    return _MARK in draft.text

"""Hardwon's entry among the MCP servers of an agent's settings."""

import contextlib
import tomllib
from typing import Any, ClassVar

import tomlkit
from attrs import frozen

from hardwon.cli.install.draft import Draft
from hardwon.cli.install.json_text import JsonText
from hardwon.ledger.system.text import stray_character

_NAME = "hardwon"
_SERVER = {"command": "hardwon", "args": ["mcp"]}
_TABLE = tomlkit.dumps({"mcp_servers": {_NAME: _SERVER}}).strip()


@frozen
class JsonServer:
    what: ClassVar[str] = "MCP server"
    name: str
    typed: bool

    def add(self, draft: Draft) -> None:
        document = JsonText(draft)
        if _NAME not in document.get(("mcpServers",), dict):
            document.add(("mcpServers", _NAME), ({"type": "stdio"} if self.typed else {}) | _SERVER)

    def remove(self, draft: Draft) -> None:
        document = JsonText(draft)
        if _is_ours(document.get(("mcpServers",), dict), draft):
            document.drop(("mcpServers", _NAME))


@frozen
class TomlServer:
    what: ClassVar[str] = "MCP server"
    name: str

    def add(self, draft: Draft) -> None:
        if _NAME in _servers(draft):
            return
        if not draft.text.strip():
            draft.begin(_TABLE + "\n")
            return
        # Appended as text, it can be taken out again without a trace.
        last_line_end = draft.newline if draft.text.endswith("\n") else ""
        appended = draft.text.removesuffix(last_line_end) + _block(draft) + last_line_end
        try:
            tomllib.loads(appended)
            draft.text = appended
        except tomllib.TOMLDecodeError:  # `mcp_servers` is an inline table, which is closed
            document: Any = tomlkit.parse(draft.text)
            document["mcp_servers"][_NAME] = _SERVER
            draft.text = tomlkit.dumps(document)

    def remove(self, draft: Draft) -> None:
        if not _is_ours(_servers(draft), draft):
            return
        document: Any = tomlkit.parse(draft.text)
        del document["mcp_servers"][_NAME]
        cut, draft.text = draft.text.replace(_block(draft), ""), tomlkit.dumps(document)
        # Cutting is exact, but wrong if somebody has added keys to the table.
        with contextlib.suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(cut) == tomllib.loads(draft.text):
                draft.text = cut
        if not draft.text.strip():
            draft.end()


def _block(draft: Draft) -> str:
    return f"\n\n{_TABLE}".replace("\n", draft.newline)


def _servers(draft: Draft) -> dict[str, Any]:
    try:
        servers = tomllib.loads(draft.text).get("mcp_servers", {})
    except (ValueError, RecursionError) as error:
        why = stray_character(draft.text, error) or error
        raise draft.unusable(f"is not valid TOML: {why}") from None
    if not isinstance(servers, dict):
        raise draft.unusable("should have a table at mcp_servers")
    return servers


def _is_ours(servers: dict[str, Any], draft: Draft) -> bool:
    if _NAME not in servers:
        return False
    if isinstance(servers[_NAME], dict) and _SERVER.items() <= servers[_NAME].items():
        return True
    draft.notes.append(f"{draft.name}: left the {_NAME} MCP server, which was edited by hand")
    return False

"""Which agents are in use here, and whether they will be able to run hardwon."""

from collections.abc import Iterator
from importlib.util import find_spec
from shutil import which

from hardwon.cli.mcp import HOW_TO_INSTALL, MISSING
from hardwon.ledger.system import callers
from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.repository import Repository


def detected(repository: Repository) -> list[str]:
    calling = {caller.agent for caller in callers.from_environment()}
    return [
        name
        for name, client in CLIENTS.items()
        if name in calling
        or any(map(repository.exists, client.signs))
        or any(map(which, client.programs))
    ]


def shortcomings() -> Iterator[str]:
    if not which("hardwon"):
        yield "hardwon is not on PATH: until it is, the hooks do nothing and the MCP server fails"
    if not find_spec("mcp"):
        yield f"{MISSING}; {HOW_TO_INSTALL}"

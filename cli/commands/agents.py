"""The commands that agents run: `hook` and `mcp`."""

import sys
from importlib.util import find_spec
from typing import Annotated

from typer import Argument

from hardwon.cli.commands.options import Json
from hardwon.cli.mcp import HOW_TO_INSTALL, MISSING
from hardwon.ledger.system.errors import HardwonError, InputError


def hook(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[AGENT] [EVENT]", help="As `hardwon init` writes them.", show_default=False
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Answer a coding agent's hook, whose payload is on stdin. `hardwon init` installs it.

    It exits 0 whatever happens; `hardwon doctor` shows its failures. HARDWON_DISABLE=1 silences it.

    Examples:
        hardwon hook claude PreToolUse < payload.json
    """
    from hardwon.cli.hooks.entry import run

    if sys.stdin.isatty():
        raise InputError("a hook is run by an agent, not by hand", "set it up with: hardwon init")
    run(names or [])


def mcp(as_json: Json = False) -> None:
    """Serve hardwon's tools to a coding agent, over MCP on stdio. `hardwon init` registers it.

    Examples:
        hardwon mcp
    """
    if find_spec("mcp") is None:
        raise HardwonError(MISSING, HOW_TO_INSTALL)
    from hardwon.cli.mcp.server import build

    build(".").run()

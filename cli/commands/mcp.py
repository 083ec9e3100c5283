"""`hardwon mcp`."""

from importlib.util import find_spec

from hardwon.cli.commands.options import Json
from hardwon.cli.mcp import HOW_TO_INSTALL, MISSING
from hardwon.ledger.system.errors import HardwonError


def mcp(as_json: Json = False) -> None:
    """Serve hardwon's tools to a coding agent, over MCP on stdio. `hardwon init` registers it.

    Examples:
        hardwon mcp
    """
    if find_spec("mcp") is None:
        raise HardwonError(MISSING, HOW_TO_INSTALL)
    from hardwon.cli.mcp.server import build

    build(".").run()

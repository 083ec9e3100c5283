"""`hardwon hook`, for its help and for a person who types it. Agents come by way of `main`."""

import sys
from typing import Annotated

from typer import Argument

from hardwon.cli.commands.options import Json
from hardwon.ledger.system.errors import InputError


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

"""The commands that connect coding agents: init, hook and mcp."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from shutil import which
from typing import Annotated

from typer import Argument, Option

from hardwon.cli.commands.options import DryRun, either, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.install.plan import Change, Plan
from hardwon.cli.mcp import HOW_TO_INSTALL, MISSING
from hardwon.cli.rendering import source_lines
from hardwon.deriver import Source
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.system.clients import CLIENTS, callers
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.repository import Repository

_CHOICES = "|".join(CLIENTS)

Agents = Annotated[
    list[str] | None,
    Option("--agent", metavar="NAME", help=f"{either(CLIENTS)} Repeatable."),
]


def init(
    agents: Agents = None,
    remove: Annotated[bool, Option("--remove", help="Take out what init put in.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Set up coding agents: hooks, the MCP server and skills.

    With no --agent it sets up those that have files in this repository or a program on PATH, and
    --remove takes out all. The rest of their settings stays as it is. Where other tools keep
    lessons for this repository, it prints the commands that import them.

    Examples:
        hardwon init
        hardwon init --agent claude --agent codex --dry-run
        hardwon init --remove
    """
    console.consequence = "nothing changed"
    chosen = {choice("agent", name, CLIENTS) for name in agents or ()}
    names = [name for name in CLIENTS if name in chosen]
    repository = Repository.find(".")
    plan = Plan(repository)
    if remove:
        installed = plan.installed()
        plan.remove(names)
        names = names or installed
    else:
        names = names or _agents_in_use(repository)
        plan.install(names)
    if not dry_run:
        console.consequence = "not finished"
        plan.apply()

    set_up = [] if remove else names
    for warning in (*plan.notes(), *(_shortcomings() if set_up else ())):
        console.warn(warning)
    if not (names or remove):
        console.warn(f"found no coding agent here; name one: hardwon init --agent {_CHOICES}")
    changes = plan.changes()
    approvals = [f"{CLIENTS[name].title} {CLIENTS[name].approval}" for name in set_up]
    sources = [] if remove else _sources()
    console.answer(
        {
            "agents": names,
            "changes": changes,
            "approvals": approvals,
            "sources": sources,
            "dry_run": dry_run,
        },
        [*_lines(set_up, changes, approvals, dry_run), *source_lines(sources)],
    )


def _agents_in_use(repository: Repository) -> list[str]:
    calling = {caller.agent for caller in callers()}
    return [
        name
        for name, client in CLIENTS.items()
        if name in calling
        or any(map(repository.exists, client.signs))
        or any(map(which, client.programs))
    ]


def _shortcomings() -> Iterator[str]:
    if not which("hardwon"):
        yield "hardwon is not on PATH: until it is, the hooks do nothing and the MCP server fails"
    if not find_spec("mcp"):
        yield f"{MISSING}; {HOW_TO_INSTALL}"


def _sources() -> list[Source]:
    try:
        return open_knowledge().importable()
    except HardwonError as error:  # the agents are set up all the same
        console.warn(f"did not look for lessons to import: {error.message}")
        return []


def _lines(
    set_up: list[str], changes: list[Change], approvals: list[str], dry_run: bool
) -> Iterator[Line]:
    for change in changes:
        action = f"would {change.action}" if dry_run else f"{change.action}d"
        yield f"{action} ", Styled("strong", change.path), f"  ({', '.join(change.parts)})"
    if not changes:
        yield f"already set up for {', '.join(set_up)}" if set_up else "nothing to change"
    for approval in approvals:
        yield Styled("note", "approval: "), approval
    if set_up and changes and not dry_run:
        yield "Commit these files, and every clone is set up."


def hook(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[AGENT] [EVENT]", help="As `hardwon init` writes them."),
    ] = None,
) -> None:
    """Answer a coding agent's hook, whose payload is on stdin. `hardwon init` installs it.

    It exits 0 whatever happens; `hardwon doctor` shows its failures. HARDWON_DISABLE=1 silences it.

    Examples:
        hardwon hook claude PreToolUse < payload.json
    """
    # An agent's call is dispatched in `main`. This serves the help, and a person who types it.
    from hardwon.cli.hooks.entry import run

    if sys.stdin.isatty():
        raise InputError("a hook is run by an agent, not by hand", "set it up with: hardwon init")
    run(names or [])


def mcp() -> None:
    """Serve hardwon's tools to a coding agent, over MCP on stdio. `hardwon init` registers it.

    Examples:
        hardwon mcp
    """
    if find_spec("mcp") is None:
        raise HardwonError(MISSING, HOW_TO_INSTALL)
    from hardwon.cli.mcp.server import build

    build(".").run()

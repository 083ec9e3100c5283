"""The commands that connect coding agents: init, hook and mcp."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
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
from hardwon.ledger.system import files, user_setup
from hardwon.ledger.system.clients import CLIENTS, callers
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.repository import Repository

_CHOICES = "|".join(CLIENTS)
_AFTER_USER = (
    "Your personal lessons now reach these agents in every repository. To use a clone's own "
    "lessons too, run there: hardwon init --local"
)

Agents = Annotated[
    list[str] | None,
    Option("--agent", metavar="NAME", help=f"{either(CLIENTS)} Repeatable."),
]
ForUser = Annotated[bool, Option("--user", help="As `hardwon init --user` writes it.")]


def init(
    agents: Agents = None,
    user: Annotated[
        bool, Option("--user", help="Write your own agent settings, for every repository.")
    ] = False,
    local: Annotated[
        bool, Option("--local", help="Trust this clone: let those serve and record its lessons.")
    ] = False,
    remove: Annotated[bool, Option("--remove", help="Take out what init put in.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Set up coding agents: hooks, the MCP server and skills.

    With no --agent it sets up those that have files in this repository or a program on PATH, and
    --remove takes out all. The rest of their settings stays as it is. Where other tools keep
    lessons for this repository, it prints the commands that import them.

    What --user sets up serves only personal lessons and traps, until you run --local in a clone.

    Examples:
        hardwon init
        hardwon init --agent claude --agent codex --dry-run
        hardwon init --user
        hardwon init --remove
    """
    console.consequence = "nothing changed"
    if local and (user or agents):
        raise InputError(
            "--local takes neither --user nor --agent", "run it as a command by itself"
        )
    if local:
        _trust_this_clone(remove, dry_run)
        return
    chosen = {choice("agent", name, CLIENTS) for name in agents or ()}
    names = [name for name in CLIENTS if name in chosen]
    plan = Plan(None if user else Repository.find("."))
    if remove:
        installed = plan.installed()
        plan.remove(names)
        names = names or installed
    else:
        names = names or _agents_in_use(plan)
        plan.install(names)
    if not dry_run:
        console.consequence = "not finished"
        with _only_for_the_owner() if user else nullcontext():
            plan.apply()

    set_up = [] if remove else names
    for warning in (*plan.notes(), *(_shortcomings() if set_up else ())):
        console.warn(warning)
    if not (names or remove):
        command = "hardwon init --user" if user else "hardwon init"
        console.warn(f"found no coding agent here; name one: {command} --agent {_CHOICES}")
    changes = plan.changes()
    asking = (plan.clients[name] for name in set_up)
    approvals = [f"{client.title} {client.approval}" for client in asking if client.approval]
    sources = [] if remove or user else _sources()
    lines = [*_lines(set_up, changes, approvals, dry_run)]
    if set_up and changes and not dry_run:
        lines.append(_AFTER_USER if user else "Commit these files, and every clone is set up.")
    console.answer(
        {
            "agents": names,
            "changes": changes,
            "approvals": approvals,
            "sources": sources,
            "dry_run": dry_run,
        },
        [*lines, *source_lines(sources)],
    )


def _trust_this_clone(remove: bool, dry_run: bool) -> None:
    repository = Repository.find(".")
    if callers() and not remove:
        hint = "ask a person to run this command in their own terminal"
        raise HardwonError("trusting a clone is for people: an agent may not do it", hint)
    path, text = user_setup.consent(repository)
    console.consequence = "not finished"
    if remove and not dry_run:
        files.remove(path)
    elif not dry_run:
        files.publish([(path, text)])
    agents = user_setup.agents_with_hooks()
    if not (agents or remove):
        console.warn("no agent has hooks in your own settings yet; run: hardwon init --user")
    does = "serve only personal lessons and traps" if remove else "serve and record its lessons"
    console.answer(
        {"agents": agents, "trusted": not remove, "dry_run": dry_run},
        [f"In this clone, your own hooks {'would' if dry_run else 'now'} {does}."],
    )


@contextmanager
def _only_for_the_owner() -> Iterator[None]:
    """Keep new files from other users, since agents put their keys in the same settings."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


def _agents_in_use(plan: Plan) -> list[str]:
    calling = {caller.agent for caller in callers()}
    return [
        name
        for name, client in plan.clients.items()
        if name in calling
        or any(os.path.lexists(os.path.join(plan.root, sign)) for sign in client.signs)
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


def hook(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[AGENT] [EVENT]", help="As `hardwon init` writes them."),
    ] = None,
    user: ForUser = False,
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
    run([*(names or []), *[user_setup.FLAG] * user])


def mcp(user: ForUser = False) -> None:
    """Serve hardwon's tools to a coding agent, over MCP on stdio. `hardwon init` registers it.

    Examples:
        hardwon mcp
    """
    if find_spec("mcp") is None:
        raise HardwonError(MISSING, HOW_TO_INSTALL)
    from hardwon.cli.mcp.server import build

    build(".", for_user=user).run()

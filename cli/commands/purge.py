"""`knowledge purge`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from hardwon.cli.commands.options import DryRun, Json, Ref, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.purge import Purge
from hardwon.ledger.errors import InputError
from hardwon.ledger.plain import plain
from hardwon.ledger.text import plural

_ADVICE = (
    "rotate the secret: whoever saw it still has it. Then purge in any other clone or worktree "
    "that holds it, and commit the removal"
)


def purge(
    ref: Ref,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Remove a leak from the records, verdicts, ledger and index. It cannot be undone.

    Examples:
        hardwon knowledge purge 3f9c2a71 --yes
    """
    knowledge = open_knowledge()
    if not yes and not dry_run:
        plan = knowledge.purge(ref, dry_run=True)
        if console.as_json or not sys.stdin.isatty():
            raise InputError("a purge cannot be undone, so it must be confirmed", "add --yes")
        console.write(_lines(plan))
        if not typer.confirm("Purge it?"):
            raise typer.Exit(1)
    done = knowledge.purge(ref, dry_run=dry_run)
    console.answer(plain(done) | {"advice": _ADVICE}, _lines(done))


def _lines(done: Purge) -> Iterator[Line]:
    places = f"{plural(len(done.paths), 'file')} and {plural(len(done.episodes), 'episode')}"
    yield f"{'would purge' if done.dry_run else 'purged'} {done.digest} from {places}"
    yield from (Styled("faint", f"  {path}") for path in done.paths)
    if done.in_history:
        yield "git's history still has it. Rewrite these paths out of it, as with git filter-repo:"
        yield from (f"  {path}" for path in done.in_history)
    if not done.dry_run:
        yield Styled("bad", _ADVICE)

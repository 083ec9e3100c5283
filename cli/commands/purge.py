"""`knowledge purge`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from hardwon.cli.commands.options import DryRun, Json, Ref, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.maintenance.purge import Purge
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.plain import plain
from hardwon.ledger.system.text import plural

_ADVICE = (
    "rotate the secret: whoever saw it still has it. Then purge in any other clone or worktree "
    "that holds it, and commit the removal"
)
_KEEP = (
    "keep the list of remaining copies: it cannot be made again, as the text to look for is gone"
)
_BEFOREHAND = "after the purge this list cannot be made again, as the text to look for will be gone"


def purge(
    ref: Ref,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Remove a leak from the records, verdicts, ledger and exports. It cannot be undone.

    It then searches for the text, and exits 1 if any remains or anything could not be searched.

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
    ok = dry_run or not (done.remaining or done.unsearched)
    advice = f"{_KEEP}; {_ADVICE}" if done.remaining and not dry_run else _ADVICE
    console.answer({"ok": ok} | plain(done) | {"advice": advice}, _lines(done))
    raise typer.Exit(0 if ok else 1)


def _lines(done: Purge) -> Iterator[Line]:
    places = f"{plural(len(done.paths), 'file')} and {plural(len(done.episodes), 'episode')}"
    yield f"{'would purge' if done.dry_run else 'purged'} {done.digest} from {places}"
    yield from (Styled("faint", f"  {path}") for path in done.paths)
    if done.in_history:
        yield "git's history still has it. Rewrite these paths out of it, as with git filter-repo:"
        yield from (f"  {path}" for path in done.in_history)
    if done.unsearched:
        yield Styled("bad", "these could not be searched, so the text may remain:")
        yield from (f"  {gap}" for gap in done.unsearched)
    if done.remaining:
        remains = "would remain" if done.dry_run else "remains"
        count = plural(len(done.remaining), "place")
        yield Styled("bad", f"the text {remains} in {count}, for you to remove:")
        yield from (f"  {place}" for place in done.remaining)
        yield Styled("bad", _BEFOREHAND if done.dry_run else _KEEP)
    if not done.dry_run:
        yield Styled("bad", _ADVICE)

"""The commands that look after a store: check, doctor, changes and purge."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon.cli import change_lines, github
from hardwon.cli.commands.options import DryRun, Format, Ref, is_for_github, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver import Problem
from hardwon.ledger.structure import plain
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.settings import SETTINGS_FILE
from hardwon.ledger.system.text import plural

if TYPE_CHECKING:
    from hardwon.deriver import Changes, Purge


Strict = Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")]
_ADVICE = (
    "rotate the secret: whoever saw it still has it. Then purge in any other clone or worktree "
    "that holds it, and commit the removal"
)
_KEEP = (
    "keep the list of remaining copies: it cannot be made again, as the text to look for is gone"
)
_BEFOREHAND = "after the purge this list cannot be made again, as the text to look for will be gone"


def check(strict: Strict = False) -> None:
    """Check the tracked records, for CI. Exits 1 on damage, a secret or a contested claim.

    Examples:
        hardwon knowledge check
    """
    _report(open_knowledge().check(), strict)


def doctor(strict: Strict = False) -> None:
    """Look for what is wrong in this clone, or was forgotten in it. Exits 1 on an error.

    Examples:
        hardwon doctor
    """
    try:
        knowledge = open_knowledge()
    except InputError as error:
        message = error.message.removeprefix(SETTINGS_FILE).lstrip(": ")
        _report([Problem("error", "settings", SETTINGS_FILE, message, error.hint)], strict)
    else:
        _report(knowledge.doctor(), strict)


def _report(problems: list[Problem], strict: bool) -> None:
    ok = not any(strict or problem.level == "error" for problem in problems)
    console.answer({"ok": ok, "problems": problems}, _problem_lines(problems))
    raise typer.Exit(0 if ok else 1)


def _problem_lines(problems: list[Problem]) -> Iterator[Line]:
    for problem in problems:
        level = Styled("bad" if problem.level == "error" else "note", f"{problem.level}: ")
        yield level, f"{problem.path}: " if problem.path else "", problem.message
        yield Styled("faint", f"  {problem.remedy}")
    errors = sum(problem.level == "error" for problem in problems)
    counts = f"{plural(errors, 'error')}, {plural(len(problems) - errors, 'warning')}"
    yield counts if problems else Styled("good", "no problems found")


def changes(
    revision: Annotated[
        str,
        typer.Argument(
            metavar="[REV]", help="Since this branch left REV, or a range such as a...b."
        ),
    ] = "HEAD",
    format_: Format = "text",
) -> None:
    """Say in words what this branch adds, promotes, rewords and retires.

    New guards, pins and checks come first. Records that are not committed yet count too.

    Examples:
        hardwon knowledge changes
        hardwon knowledge changes origin/main --format github
    """
    for_github = is_for_github(format_)
    found = open_knowledge().changes(revision)
    remarks = list(_remarks(found))
    if for_github:
        lines = github.publish_changes(found.changes, remarks)
    else:
        lines = list(change_lines.plain_lines(found.changes))
    console.answer(found, [*lines, *remarks])


def _remarks(found: "Changes") -> Iterator[str]:
    if found.settings_changed:
        yield f"{SETTINGS_FILE} has changed too."
    if found.untracked:
        files = plural(found.untracked, "untracked file")
        yield f"`git commit -am` leaves out {files} in .hardwon. First run: git add .hardwon"


def purge(
    ref: Ref,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    dry_run: DryRun = False,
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
        console.write(_purge_lines(plan))
        if not typer.confirm("Purge it?"):
            raise typer.Exit(1)
    done = knowledge.purge(ref, dry_run=dry_run)
    ok = dry_run or not (done.remaining or done.unsearched)
    advice = f"{_KEEP}; {_ADVICE}" if done.remaining and not dry_run else _ADVICE
    console.answer({"ok": ok} | plain(done) | {"advice": advice}, _purge_lines(done))
    raise typer.Exit(0 if ok else 1)


def _purge_lines(done: "Purge") -> Iterator[Line]:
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

"""`knowledge check` and `doctor`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from hardwon.cli.commands.options import Json, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.maintenance.problems import Problem
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.settings import SETTINGS_FILE
from hardwon.ledger.system.text import plural

Strict = Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")]


def check(strict: Strict = False, as_json: Json = False) -> None:
    """Check the tracked records, for CI. Exits 1 on damage, a secret or a contested claim.

    Examples:
        hardwon knowledge check
    """
    _report(open_knowledge().check(), strict)


def doctor(strict: Strict = False, as_json: Json = False) -> None:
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
    console.answer({"ok": ok, "problems": problems}, _lines(problems))
    raise typer.Exit(0 if ok else 1)


def _lines(problems: list[Problem]) -> Iterator[Line]:
    for problem in problems:
        level = Styled("bad" if problem.level == "error" else "note", f"{problem.level}: ")
        yield level, f"{problem.path}: " if problem.path else "", problem.message
        yield Styled("faint", f"  {problem.remedy}")
    errors = sum(problem.level == "error" for problem in problems)
    counts = f"{plural(errors, 'error')}, {plural(len(problems) - errors, 'warning')}"
    yield counts if problems else Styled("good", "no problems found")

"""`knowledge traps`."""

from typing import Annotated

from typer import Option

from hardwon.cli.commands.options import Json, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.maintenance.traps import KnownTrap
from hardwon.ledger.system.text import plural


def traps(
    forget: Annotated[
        str | None, Option(metavar="TRIGGER", help="Forget one, until it is learned again.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the usage errors that agents have made in this clone, and what worked instead.

    Agents are warned of those seen in two or more episodes.

    Examples:
        hardwon knowledge traps
        hardwon knowledge traps --forget "pnpm run unit"
    """
    knowledge = open_knowledge()
    if forget is not None:
        knowledge.forget_trap(forget)
    found = knowledge.traps()
    is_on = knowledge.settings.learn_from_commands
    none = "no traps are known" if is_on else "no traps, since learn_from_commands is false"
    lines: list[Line] = [f"forgot {forget}"] if forget else [*map(_line, found)] or [none]
    console.answer({"traps": found}, lines)


def _line(trap: KnownTrap) -> Line:
    facts = Styled("faint", f"  {plural(trap.episodes, 'episode')}, {trap.scope}")
    return Styled("strong", trap.trigger), f"  ->  {trap.fix}" if trap.fix else "", facts

"""`knowledge share`."""

from collections.abc import Iterator
from typing import Annotated

import typer

from hardwon.cli.commands.options import Allow, Json, Refs, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import record_line, refusal_lines
from hardwon.deriver.exchange.stores.sharing import Shared


def share(
    refs: Refs,
    to: Annotated[
        str,
        typer.Option(
            metavar="PLACE", help="personal, or the folder of another checkout.", show_default=False
        ),
    ],
    allow: Allow = None,
    as_json: Json = False,
) -> None:
    """Copy lessons to your personal store, or propose them to another repository.

    In another checkout they become candidates, for that store's own review. Doing it again adds
    nothing, unless you have corrected the lesson: then it amends the copy.

    Examples:
        hardwon knowledge share 3f9c2a71 --to personal
        hardwon knowledge share 3f9c2a71 8b04d6e2 --to ../org-lessons
    """
    shared = open_knowledge().share(*refs, to=to, allow=allow or ())
    console.answer(shared, _lines(shared, is_personal=to == "personal"))
    raise typer.Exit(min((refusal.code for refusal in shared.refused), default=0))


def _lines(shared: Shared, is_personal: bool) -> Iterator[Line]:
    yield from map(record_line, (*shared.records, *shared.unchanged))
    yield from refusal_lines(shared.refused)
    counts = {
        "replaced": shared.replaced,
        "already there": shared.unchanged,
        "refused": shared.refused,
    }
    others = "".join(f", {len(items)} {name}" for name, items in counts.items() if items)
    yield f"shared {len(shared.records)} to {shared.root}{others}"
    if any(record.status == "candidate" for record in shared.records):
        yield Styled("faint", "they wait there: review them, commit them, and open a pull request")
    elif shared.replaced and not is_personal:
        yield Styled("faint", "next: commit the amendment there, and open a pull request")

"""The command that brings other tools' records in."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument

from hardwon.cli.commands.options import Allow, DryRun, Json, either, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.exchange.importers.formats import FORMATS
from hardwon.deriver.exchange.importers.pipeline import Imported


def import_(
    format: Annotated[str, Argument(metavar="FORMAT", help=either(FORMATS))],
    path: Annotated[str, Argument(metavar="PATH", help="The source, which is only read.")],
    allow: Allow = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Bring another tool's records in as candidates. Doing it again adds nothing.

    A record that is refused is named by its place, and the rest go through.

    Examples:
        hardwon knowledge import mulch .mulch --dry-run
        hardwon knowledge import markdown tasks/lessons.md
    """
    result = open_knowledge().import_notes(format, path, dry_run=dry_run, allow=allow or ())
    console.answer(result, _lines(result))


def _lines(result: Imported) -> Iterator[Line]:
    for refusal in result.refusals:
        yield Styled("id", refusal.place), "  ", Styled("bad", refusal.message)
    if any(refusal.class_ == "personal" for refusal in result.refusals):
        yield Styled("faint", "hint: reword the source and import again, or add --allow personal")
    done = "would be imported" if result.dry_run else "imported"
    yield f"{result.imported} {done}, {result.known} known, {result.refused} refused"
    if result.episode:
        yield Styled("faint", "next: hardwon knowledge review")

"""The command that brings other tools' records in."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Exit, Option

from hardwon.cli.commands.options import Allow, DryRun, Json, either, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.exchange.history.replay import ImportedTraps
from hardwon.deriver.exchange.importers.formats import FORMATS
from hardwon.deriver.exchange.importers.pipeline import Imported
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import plural

_SOURCES = (*FORMATS, "transcripts")


def import_(
    format: Annotated[str, Argument(metavar="FORMAT", help=either(_SOURCES))],
    path: Annotated[
        str | None,
        Argument(metavar="PATH", help="The source, which is only read. Transcripts need none."),
    ] = None,
    allow: Allow = None,
    include_bots: Annotated[
        bool, Option("--include-bots", help="With github-reviews, keep review bots' findings.")
    ] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Bring another tool's records in as candidates. Doing it again adds nothing.

    A record that is refused is named by its place, and the rest go through. `transcripts` learns
    traps from this repository's past Claude Code and Codex sessions.

    Examples:
        hardwon knowledge import mulch .mulch --dry-run
        hardwon knowledge import markdown tasks/lessons.md
        hardwon knowledge import transcripts
    """
    format = choice("format", format, _SOURCES)
    if format == "transcripts":
        learned = open_knowledge().import_transcripts(path, dry_run=dry_run)
        console.answer(learned, _trap_lines(learned))
        return
    if path is None:
        raise InputError("PATH is missing", f"give the path of {FORMATS[format][1]}")
    result = open_knowledge().import_notes(
        format, path, dry_run=dry_run, allow=allow or (), include_bots=include_bots
    )
    console.answer(result, _lines(result))
    if result.is_unreadable:
        raise Exit(InputError.exit_code)


def _trap_lines(result: ImportedTraps) -> Iterator[Line]:
    if not result.sessions:
        yield "found no Claude Code or Codex session that ran a command in this repository"
        return
    yield f"read {plural(result.commands, 'command')} in {plural(result.sessions, 'session')}"
    done = "would be imported" if result.dry_run else "imported"
    for_review = f", {result.candidates} for review" if result.candidates else ""
    yield f"{plural(result.imported, 'trap')} {done}, {result.known} known{for_review}"
    if result.imported and not result.dry_run:
        yield Styled("faint", "next: hardwon knowledge traps")


def _lines(result: Imported) -> Iterator[Line]:
    for refusal in result.refusals:
        yield Styled("id", refusal.place), "  ", Styled("bad", refusal.message)
    if any(refusal.class_ == "personal" for refusal in result.refusals):
        yield Styled("faint", "hint: reword the source and import again, or add --allow personal")
    done = "would be imported" if result.dry_run else "imported"
    yield f"{result.imported} {done}, {result.known} known, {result.refused} refused"
    if result.is_unreadable:
        yield Styled("faint", "hint: check the format, or correct the source, and import again")
    if result.episode:
        yield Styled("faint", "next: hardwon knowledge review")

"""The commands that carry records in and out: import, export and report."""

from collections.abc import Iterator
from pathlib import Path
from shlex import join
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from hardwon.cli.commands.options import Allow, DryRun, either, open_knowledge, output_path
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import more_lines
from hardwon.deriver.exchange.exports import outputs
from hardwon.deriver.exchange.exports.templates import PAGE, RULES
from hardwon.deriver.exchange.importers.pipeline import FORMATS
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.structure import plain
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import plural

if TYPE_CHECKING:
    from hardwon.deriver import Exported, Imported, ImportedTraps


_SOURCES = (*FORMATS, "transcripts")
_FORMATS = (*RULES, PAGE, outputs.JSONL)
# What is said of a file: by an export, and by a check.
_WORDS = {
    "added": ("added", "missing"),
    "changed": ("updated", "differs"),
    "removed": ("removed", "left over"),
}
_MOST_LISTED = 20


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
    console.answer(result, _import_lines(result))
    if result.is_unreadable:
        raise Exit(InputError.exit_code)


def _trap_lines(result: "ImportedTraps") -> Iterator[Line]:
    if not result.sessions:
        yield "found no Claude Code or Codex session that ran a command in this repository"
        return
    yield f"read {plural(result.commands, 'command')} in {plural(result.sessions, 'session')}"
    done = "would be imported" if result.dry_run else "imported"
    for_review = f", {result.candidates} for review" if result.candidates else ""
    yield f"{plural(result.imported, 'trap')} {done}, {result.known} known{for_review}"
    if result.imported and not result.dry_run:
        yield Styled("faint", "next: hardwon knowledge traps")


def _import_lines(result: "Imported") -> Iterator[Line]:
    for refusal in result.refusals:
        yield Styled("id", refusal.place), "  ", Styled("bad", refusal.message)
    if any(refusal.class_ == "personal" for refusal in result.refusals):
        yield Styled("faint", "hint: reword the source and import again, or add --allow personal")
    done = "would be imported" if result.dry_run else "imported"
    yield f"{result.imported} {done}, {result.known} known, {result.refused} refused"
    if result.imported:
        share = f"{result.words_only} of {result.imported}"
        yield f"lessons with nothing but words to bring them up: {share}"
    if result.is_unreadable:
        yield Styled("faint", "hint: check the format, or correct the source, and import again")
    if result.episode:
        yield Styled("faint", "next: hardwon knowledge review")


def export(
    format: Annotated[str, Argument(metavar="FORMAT", help=either(_FORMATS))],
    output: Annotated[
        Path | None, output_path("--output", "-o", help="A file, or for rules another folder.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Write nothing; exit 1 if the files are out of date.")
    ] = False,
    status: Annotated[
        str | None,
        Option("--status", metavar="STATUS", help="For jsonl, only the records with this status."),
    ] = None,
) -> None:
    """Write the lessons as an agent's rule files or as one page, or all records as jsonl.

    Examples:
        hardwon knowledge export cursor-rules
        hardwon knowledge export cursor-rules --check
        hardwon knowledge export markdown --output LESSONS.md
        hardwon knowledge export jsonl --status lesson --output knowledge.jsonl
    """
    name = choice("format", format, _FORMATS)
    if name == outputs.JSONL:
        if check:
            raise InputError(f"{name} cannot be checked", "leave out --check")
        knowledge = open_knowledge()
        lines = list(knowledge.export_jsonl(status or "all"))
        if output:
            outputs.write(Repository.find(knowledge.root), output, name, _text(lines).encode())
        _answer(name, lines, output)
    elif status not in (None, "lesson"):
        raise InputError(f"{name} holds lessons only", "leave out --status, or export jsonl")
    elif name == PAGE and not (output or check):
        _answer(name, open_knowledge().export_markdown().splitlines(), None)
    else:
        done = open_knowledge().export(name, output, check=check)
        ok = not (check and done.differs)
        console.answer({"ok": ok} | plain(done), _export_lines(done, output))
        raise Exit(0 if ok else 1)


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _answer(name: str, lines: list[str], output: Path | None) -> None:
    answer = {"format": name, "lines": len(lines)}
    if output is None:
        console.answer(answer | {"text": _text(lines)}, lines)
    else:
        said = f"wrote {plural(len(lines), 'line')} to {output}"
        console.answer(answer | {"path": str(output)}, [said])


def _export_lines(done: "Exported", output: Path | None) -> Iterator[Line]:
    listed = [
        f"{words[done.check]}: {path}"
        for field, words in _WORDS.items()
        for path in getattr(done, field)
    ]
    if done.check and listed:
        yield from listed
        again = join([done.format, *(["--output", str(output)] if output else [])])
        yield Styled("bad", f"{done.path} is out of date; run: hardwon knowledge export {again}")
        return
    yield from listed[:_MOST_LISTED]
    yield from more_lines(len(listed) - _MOST_LISTED, "--json has all")
    yield f"{done.path} is up to date with {plural(done.lessons, 'lesson')}"
    if done.everywhere and done.format in RULES and listed:
        always = f"{plural(done.everywhere, 'lesson')} with no path will load in every session"
        yield Styled("note", f"{always}; to narrow one: hardwon knowledge amend REF --applies-to")


def report(
    output: Annotated[
        Path | None,
        output_path("--output", "-o", metavar="FILE", help="Write here, not into the git folder."),
    ] = None,
    open_: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Write one HTML page that shows what the repository knows. It needs no server or network.

    Examples:
        hardwon report --open
        hardwon report --output public/knowledge.html
    """
    import webbrowser

    from hardwon.cli.report import render

    knowledge = open_knowledge()
    overview = knowledge.overview()
    page = render(overview).encode()
    repository = Repository.find(knowledge.root)
    if output is None:
        output = Path(repository.git_dir, "hardwon", "report.html")
        files.publish([(str(output), page)])
    else:
        outputs.write(repository, output, outputs.REPORT, page)
    path = output.absolute()
    opened = open_ and webbrowser.open(path.as_uri())
    if open_ and not opened:
        console.warn("no browser could be started; open the file yourself, or set BROWSER")
    answer = {
        "path": str(path),
        "records": len(overview.records),
        "waiting": len(overview.waiting),
        "recurring": len(overview.recurring),
        "stale": len(overview.stale),
        "unused": len(overview.unused),
        "outcomes": overview.outcomes,
        "opened": opened,
    }
    console.answer(
        answer, [f"wrote a report of {plural(len(overview.records), 'record')} to {path}"]
    )

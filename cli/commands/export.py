"""The command that writes the records out for other tools."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from shlex import join
from typing import Annotated

from attrs import frozen
from typer import Argument, Exit, Option

from hardwon.cli.commands.options import Json, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.exports.formats import PAGE, RULES
from hardwon.deriver.exports.writing import Exported
from hardwon.deriver.knowledge import Knowledge
from hardwon.ledger.errors import InputError
from hardwon.ledger.plain import plain
from hardwon.ledger.text import plural
from hardwon.ledger.vocabulary import choice


@frozen
class Format:
    """`lines` gives the text for a status, if the format can be printed.

    The files of a `kept` format hold lessons only, and are recognised, updated and checked.
    """

    lines: Callable[[Knowledge, str], Iterable[str]] | None
    kept: bool = True


FORMATS = {
    **dict.fromkeys(RULES, Format(None)),
    PAGE: Format(lambda knowledge, _: knowledge.export_markdown().splitlines()),
    "jsonl": Format(Knowledge.export_jsonl, kept=False),
}
# What is said of a file: by an export, and by a check.
_WORDS = {
    "added": ("added", "missing"),
    "changed": ("updated", "differs"),
    "removed": ("removed", "left over"),
}
_MOST_LISTED = 20


def export(
    format: Annotated[str, Argument(metavar="FORMAT", help=f"One of: {', '.join(FORMATS)}.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PATH", help="A file, or for rules another folder."),
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Write nothing; exit 1 if the files are out of date.")
    ] = False,
    status: Annotated[
        str | None, Option(metavar="S", help="For jsonl, only the records with this status.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the lessons as an agent's rule files or as one page, or all records as jsonl.

    Examples:
        hardwon knowledge export cursor-rules
        hardwon knowledge export cursor-rules --check
        hardwon knowledge export markdown --output LESSONS.md
        hardwon knowledge export jsonl --status lesson --output knowledge.jsonl
    """
    name = choice("format", format, FORMATS)
    row = FORMATS[name]
    if row.kept and status not in (None, "lesson"):
        raise InputError(f"{name} holds lessons only", "leave out --status, or export jsonl")
    if check and not row.kept:
        raise InputError(f"{name} cannot be checked", "leave out --check")
    if row.lines is None or (row.kept and (output or check)):
        done = open_knowledge().export(name, output, check=check)
        ok = not (check and done.differs)
        console.answer({"ok": ok} | plain(done), _lines(done, output))
        raise Exit(0 if ok else 1)
    _stream(name, list(row.lines(open_knowledge(), status or "all")), output)


def _stream(name: str, lines: list[str], output: Path | None) -> None:
    text = "".join(f"{line}\n" for line in lines)
    answer = {"format": name, "lines": len(lines)}
    if output is None:
        console.answer(answer | {"text": text}, lines)
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(text.encode())
        said = f"wrote {plural(len(lines), 'line')} to {output}"
        console.answer(answer | {"path": str(output)}, [said])


def _lines(done: Exported, output: Path | None) -> Iterator[Line]:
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
    if len(listed) > _MOST_LISTED:
        yield f"and {len(listed) - _MOST_LISTED} more"
    yield f"{done.path} is up to date with {plural(done.lessons, 'lesson')}"
    if done.everywhere and done.format in RULES and listed:
        always = f"{plural(done.everywhere, 'lesson')} with no path will load in every session"
        yield Styled("note", f"{always}; to narrow one: hardwon knowledge amend REF --applies-to")

"""The command that writes the records out for other tools."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

from attrs import frozen
from typer import Argument, Option

from hardwon.cli.commands.options import Json, open_knowledge
from hardwon.cli.console import console
from hardwon.deriver.knowledge import Knowledge
from hardwon.ledger.fields import choice
from hardwon.ledger.text import plural


@frozen
class Format:
    """`lines` gives the text for a status, and `status` is the one meant when none is named."""

    lines: Callable[[Knowledge, str], Iterable[str]]
    status: str


FORMATS = {
    "jsonl": Format(Knowledge.export_jsonl, status="all"),
}


def export(
    format: Annotated[str, Argument(metavar="FORMAT", help=f"One of: {', '.join(FORMATS)}.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
    ] = None,
    status: Annotated[
        str | None, Option(metavar="S", help="Only the records with this status.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the records out. `knowledge import jsonl` reads the jsonl format back.

    Examples:
        hardwon knowledge export jsonl --output knowledge.jsonl
        hardwon knowledge export jsonl --status lesson
    """
    name = choice("format", format, FORMATS)
    lines = list(FORMATS[name].lines(open_knowledge(), status or FORMATS[name].status))
    text = "".join(f"{line}\n" for line in lines)
    answer = {"format": name, "lines": len(lines)}
    if output is None:
        console.answer(answer | {"text": text}, lines)
    else:
        output.write_bytes(text.encode())
        said = f"wrote {plural(len(lines), 'line')} to {output}"
        console.answer(answer | {"path": str(output)}, [said])

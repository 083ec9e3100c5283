"""`knowledge restore-memory`."""

from typing import Annotated

import typer

from hardwon.cli.commands.options import Json, open_knowledge
from hardwon.cli.console import Styled, console


def restore_memory(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The topic file's name.")],
    as_json: Json = False,
) -> None:
    """Undo the last curation of one of Claude Code's memories.

    An archived file comes back, and its line in MEMORY.md is as it was. A merge is undone whole.

    Examples:
        hardwon knowledge restore-memory use-uv.md
    """
    paths = open_knowledge().restore_memory(name)
    console.answer(
        {"memory": name, "paths": paths},
        [f"restored {name}", *(Styled("faint", f"  {path}") for path in paths)],
    )

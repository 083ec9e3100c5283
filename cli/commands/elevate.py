"""`knowledge elevate`."""

from typing import Annotated

from typer import Option

from hardwon.cli.commands.options import Json, Ref, open_knowledge
from hardwon.cli.console import Styled, console


def elevate(
    ref: Ref,
    personal: Annotated[
        bool, Option("--global", help="Use your own file, which is read in every repository.")
    ] = False,
    remove: Annotated[
        bool, Option("--remove", help="Take it out of every file that holds it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Put a lesson in AGENTS.md or CLAUDE.md, which agents read at every start.

    Examples:
        hardwon knowledge elevate 3f9c2a71
        hardwon knowledge elevate 3f9c2a71 --global
        hardwon knowledge elevate 3f9c2a71 --remove
    """
    knowledge = open_knowledge()
    if remove:
        paths = knowledge.withdraw(ref)
        said = [f"removed {ref} from {path}" for path in paths] or [f"{ref} is not elevated"]
        console.answer({"elevated": False, "paths": paths}, said)
    else:
        path = knowledge.elevate(ref, personal=personal)
        undo = Styled("faint", f"  to undo: hardwon knowledge elevate {ref} --remove")
        console.answer({"elevated": True, "paths": [path]}, [f"elevated {ref} to {path}", undo])

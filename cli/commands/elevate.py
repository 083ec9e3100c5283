"""`knowledge elevate`."""

from typing import Annotated

from typer import Argument, Option

from hardwon.cli.commands.options import Json, open_knowledge
from hardwon.cli.console import Styled, console
from hardwon.ledger.system.errors import InputError


def elevate(
    ref: Annotated[
        str | None,
        Argument(metavar="[REF]", help="The start of an id or digest.", show_default=False),
    ] = None,
    personal: Annotated[
        bool, Option("--global", help="Use your own file, which is read in every repository.")
    ] = False,
    remove: Annotated[
        bool, Option("--remove", help="Take it out of every file that holds it.")
    ] = False,
    refresh: Annotated[
        bool, Option("--refresh", help="Write the block again, as after a merge conflict.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Put a lesson in AGENTS.md or CLAUDE.md, which agents read at every start.

    Examples:
        hardwon knowledge elevate 3f9c2a71
        hardwon knowledge elevate 3f9c2a71 --global
        hardwon knowledge elevate 3f9c2a71 --remove
        hardwon knowledge elevate --refresh
    """
    if refresh and (ref is not None or personal or remove):
        raise InputError(
            "--refresh takes no REF, --global or --remove",
            "run: hardwon knowledge elevate --refresh",
        )
    if ref is None and not refresh:
        raise InputError("no lesson is named", "give a REF, or --refresh")
    knowledge = open_knowledge()
    if ref is None:
        paths = knowledge.refresh_elevated()
        said = [f"refreshed {path}" for path in paths] or ["nothing to refresh"]
        console.answer({"refreshed": bool(paths), "paths": paths}, said)
    elif remove:
        paths = knowledge.withdraw(ref)
        said = [f"removed {ref} from {path}" for path in paths] or [f"{ref} is not elevated"]
        console.answer({"elevated": False, "paths": paths}, said)
    else:
        path = knowledge.elevate(ref, personal=personal)
        undo = Styled("faint", f"  to undo: hardwon knowledge elevate {ref} --remove")
        console.answer({"elevated": True, "paths": [path]}, [f"elevated {ref} to {path}", undo])

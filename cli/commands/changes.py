"""`knowledge changes`."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument

from hardwon.cli import change_lines, github
from hardwon.cli.commands.options import Format, Json, is_for_github, open_knowledge
from hardwon.cli.console import console
from hardwon.deriver.maintenance.changes import Changes
from hardwon.ledger.system.settings import SETTINGS_FILE
from hardwon.ledger.system.text import plural


def changes(
    revision: Annotated[
        str, Argument(metavar="[REV]", help="Since this branch left REV, or a range such as a...b.")
    ] = "HEAD",
    format_: Format = "text",
    as_json: Json = False,
) -> None:
    """Say in words what this branch adds, promotes, rewords and retires.

    New guards, pins and checks come first. Records that are not committed yet count too.

    Examples:
        hardwon knowledge changes
        hardwon knowledge changes origin/main --format github
    """
    for_github = is_for_github(format_)
    found = open_knowledge().changes(revision)
    remarks = list(_remarks(found))
    if for_github:
        lines = github.publish_changes(found.changes, remarks)
    else:
        lines = list(change_lines.plain_lines(found.changes))
    console.answer(found, [*lines, *remarks])


def _remarks(found: Changes) -> Iterator[str]:
    if found.settings_changed:
        yield f"{SETTINGS_FILE} has changed too."
    if found.untracked:
        files = plural(found.untracked, "untracked file")
        yield f"`git commit -am` leaves out {files} in .hardwon. First run: git add .hardwon"

"""`hardwon report`."""

import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from hardwon.cli.commands.options import open_knowledge, output_path
from hardwon.cli.console import console
from hardwon.cli.report import render
from hardwon.deriver.exchange.exports import outputs
from hardwon.ledger.system import files
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import plural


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
    opened = open_ and _open(path)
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


def _open(path: Path) -> bool:
    try:
        if webbrowser.open(path.as_uri()):
            return True
    except webbrowser.Error:
        pass
    console.warn("no browser could be started; open the file yourself, or set BROWSER")
    return False

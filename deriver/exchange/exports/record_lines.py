"""The records as JSON Lines, which `importers/jsonl.py` reads back."""

import json
from collections.abc import Iterator
from pathlib import Path

from hardwon.deriver.review.permission import for_the_caller
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.selection import Selection, find_records
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT
from hardwon.ledger.structure import plain


def export(workspace: Workspace, status: str = "all") -> Iterator[str]:
    """A line for each record, without its line break. Errors come before the first line."""
    records = ask(workspace, lambda db: find_records(workspace, db, status, Selection()))
    heading = {"format": FORMAT, "repository": Path(workspace.repository.root).name}
    return (json.dumps(heading | plain(record)) for record in for_the_caller(workspace, records))

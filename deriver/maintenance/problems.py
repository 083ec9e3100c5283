"""A problem, and those that both `check` and `doctor` look for."""

import sqlite3
from collections.abc import Iterator

from attrs import frozen

from hardwon.deriver.store import lookup, sparse_checkout
from hardwon.deriver.workspace import Workspace


@frozen
class Problem:
    """`level` is `error`, or `warning` for what is harmless but worth knowing."""

    level: str
    kind: str
    path: str | None
    message: str
    remedy: str


def in_the_fold(db: sqlite3.Connection) -> Iterator[Problem]:
    for path, message, remedy in lookup.damaged_files(db):
        yield Problem("error", "damaged", path, message, remedy)
    for record in lookup.records(db, "contested"):
        message = f"it is contested: verdicts disagree on its {', '.join(record.contested)}"
        yield Problem("error", "contested", record.path, message, "run: hardwon knowledge review")
    for record in lookup.records(db, "lesson"):
        if "unbacked" in record.flags:
            remedy = f"give it one: hardwon knowledge amend {record.digest[:8]} --verified-by CMD"
            yield Problem("error", "damaged", record.path, "it has a rung but no command", remedy)
    for digest, path, message in lookup.remarks(db, "edited"):
        remedy = "restore the file from git"
        if any(addition.path == path for addition in lookup.additions(db, digest)):
            remedy += f", or read the edit with `hardwon knowledge show {digest[:8]}` and keep it: "
            remedy += f"hardwon knowledge amend {digest[:8]} --accept-additions"
        yield Problem("error", "edited", path, message, remedy)
    for _, path, message in lookup.remarks(db, "dangling"):
        remedy = "nothing is needed; merging the branch that has it makes it whole"
        yield Problem("warning", "dangling", path, message, remedy)


def narrowed(db: sqlite3.Connection) -> Iterator[Problem]:
    """The lessons that an earlier release served with more than was reviewed."""
    for digest, path, message in lookup.remarks(db, "narrowed"):
        remedy = (
            f"read it with: hardwon knowledge show {digest[:8]}; then amend it with "
            "--accept-additions or --drop-additions"
        )
        yield Problem("warning", "narrowed", path, f"{message}, which nobody reviewed", remedy)


def left_out(workspace: Workspace) -> Iterator[Problem]:
    if sparse_checkout.leaves_records_out(workspace.repository):
        yield Problem("warning", "sparse", None, sparse_checkout.MESSAGE, sparse_checkout.REMEDY)

"""Which records are about a command that a shell line runs."""

from __future__ import annotations

from hardwon.deriver.model import shell
from hardwon.deriver.store.anchors import BY_COMMAND, COMMANDS, Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


def key_of(command: str, shelf: str = "") -> str:
    """What a command is filed under: its program and first word, since `git` may have many."""
    run = shell.runs(command)[0]
    return _key(shelf, run.program, run.words[0] if run.words else "")


def tied_to_runs(db: sqlite3.Connection, runs: list[shell.Run], shelf: str = "") -> dict[int, Hit]:
    """By the record's number."""
    keys = {_key(shelf, run.program, word) for run in runs for word in ("", *run.words)}
    filed = "SELECT number, pattern, priority FROM anchors WHERE key = ?"
    return {
        number: Hit(BY_COMMAND, "", command, priority)
        for key in sorted(keys)
        if key.isprintable()  # as every subject is; SQLite refuses half of a surrogate pair
        for number, command, priority in db.execute(filed, (key,))
        if shell.includes(runs, shell.runs(command))
    }


def _key(shelf: str, program: str, word: str) -> str:
    return f"{COMMANDS}{shelf}{program} {word.partition('=')[0]}"

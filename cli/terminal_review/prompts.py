"""Asking the reviewer for more than a key."""

import sys
from contextlib import suppress

import typer

from hardwon.cli.console import Styled, console
from hardwon.ledger.system.text import one_line


def ask(prompt: str, text: str = "") -> str:
    """A line from the user, with `text` there to edit where the platform has readline."""
    if sys.platform != "win32":
        with suppress(ImportError, AttributeError):
            import readline

            readline.set_startup_hook(lambda: readline.insert_text(one_line(text)))
    return input(prompt).strip()


def confirm(question: str) -> bool:
    console.write([Styled("note", f"{question}  y yes  any other key no")])
    if typer.getchar() in ("y", "Y"):
        return True
    console.write([Styled("faint", "nothing was changed")])
    return False

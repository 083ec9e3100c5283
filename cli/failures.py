"""The one error handler: a message, a hint with what to type, and an exit code."""

import os
import sys

import typer

from hardwon.cli import INTERRUPTED
from hardwon.cli.console import Styled, console
from hardwon.ledger.input import bar
from hardwon.ledger.system.errors import HardwonError, InputError, RefusedError, StorageError


def exit_code_for(raised: BaseException) -> int:
    """Tell the user what went wrong, and return the exit code for it."""
    if isinstance(raised, KeyboardInterrupt | typer.Abort):
        return INTERRUPTED
    error = explained(raised)
    error.hint = console.with_run_options(error.hint)
    if console.consequence:
        error.within(console.consequence)
    if console.as_json:
        fields = {"code": error.exit_code, "class": error.name}
        fields |= {"message": error.message, "hint": error.hint}
        console.json({"error": fields, "warnings": console.held_warnings}, sys.stderr)
    else:
        message = (Styled("bad", "error: "), error.message)
        console.write([message, (Styled("note", "hint: "), error.hint)], sys.stderr)
    return error.exit_code


def explained(raised: BaseException) -> HardwonError:
    """Turn any exception into an error that quotes no secret or personal detail."""
    error = _translated(raised)
    # A parser's complaint, or any other, may quote what was typed.
    said = {"the input": f"{error.message}\n{error.hint}"}
    if isinstance(error, RefusedError):
        return error
    quoted = bar.refusal("personal", said) if isinstance(error, InputError) else None
    return bar.refusal("credential", said) or quoted or error


def _translated(raised: BaseException) -> HardwonError:
    if isinstance(raised, HardwonError):
        return raised
    if isinstance(raised, OSError):
        return StorageError.caused_by(raised)
    if isinstance(raised, typer.TyperException) and hasattr(raised, "format_message"):
        context = getattr(raised, "ctx", None)
        command = context.command_path if context else "hardwon"
        hint = f"see the examples in: {command} --help"
        if getattr(raised, "option_name", "") == "-C":
            hint = "put it first, as in git: hardwon -C DIR knowledge list"
        elif getattr(raised, "option_name", "") == "--personal":
            hint = "put it first: hardwon --personal knowledge list"
        elif hasattr(raised, "option_name"):
            hint += " (text that starts with - goes after a lone --)"
        return InputError(raised.format_message(), hint)
    if os.environ.get("HARDWON_DEBUG"):
        import traceback

        traceback.print_tb(raised.__traceback__)
    return HardwonError(
        f"a bug in hardwon: {type(raised).__name__}: {raised}",
        "please report it, with the output of this command under HARDWON_DEBUG=1",
    )

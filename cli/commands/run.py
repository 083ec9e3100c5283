"""`session run`: an episode around a command."""

import os
import shutil
import signal
import subprocess
import sys
from typing import Annotated

import typer

from hardwon.cli.commands.options import Label, Origin, open_knowledge
from hardwon.cli.console import JSON_HELP, console
from hardwon.cli.failures import exit_code_for
from hardwon.cli.rendering import derivation_lines
from hardwon.deriver.episodes.current import EPISODE_VARIABLE
from hardwon.ledger.structure import plain
from hardwon.ledger.system.errors import HardwonError

_PASSED_ON = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT")


def run(
    command: Annotated[
        list[str],
        typer.Argument(
            metavar="-- CMD...", help="The command and its arguments.", show_default=False
        ),
    ],
    label: Label = "",
    origin: Origin = None,
    as_json: Annotated[bool, typer.Option("--json", help=JSON_HELP)] = False,
) -> None:
    """Run a command in an episode of its own, derived however the command ends.

    Streams, signals and the exit status are passed on. Under --json the command's output goes to
    stderr. A command that both fails and passes on the same content becomes a candidate.

    Examples:
        hardwon session run --label nightly -- make check
    """
    console.as_json = as_json or (console.as_json and "--json" not in command)
    knowledge = open_knowledge()
    child = _Child()
    try:
        with knowledge.session(label=label, origin=origin) as episode:
            watched = episode.watch(command)
            child.run(command, episode.id)
            watched.ended(child.status, interrupted=child.interrupted)
            derivation = episode.end()
    except HardwonError as error:
        raise typer.Exit(max(exit_code_for(error), child.status)) from None
    if console.as_json:
        console.answer(plain(derivation) | {"exit_status": child.status}, [])
    elif derivation.written:
        console.write(derivation_lines(derivation), sys.stderr)
    raise typer.Exit(child.status)


class _Child:
    """A command that gets this process's signals, so that this one lives to derive."""

    def __init__(self) -> None:
        self.status = 0
        self.interrupted = False
        self._process: subprocess.Popen[bytes] | None = None
        self._early: list[int] = []

    def run(self, command: list[str], episode: str) -> None:
        for name in _PASSED_ON:
            # One that is ignored, as under nohup, must stay so for the command.
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
                signal.signal(getattr(signal, name), self._pass_on)
        # Windows itself tries only `.exe`, and `npm` is `npm.cmd`.
        program = shutil.which(command[0]) if sys.platform == "win32" else None
        try:
            self._process = subprocess.Popen(
                [program or command[0], *command[1:]],
                env=os.environ | {EPISODE_VARIABLE: episode},
                stdout=sys.stderr if console.as_json else None,
                close_fds=False,
            )
        except OSError as error:
            self.status = 127 if isinstance(error, FileNotFoundError) else 126
            failure = HardwonError(f"cannot run {command[0]}: {error.strerror}", "check its path")
            failure.exit_code = self.status
            raise failure from None
        for number in self._early:
            self._process.send_signal(number)
        code = self._process.wait()
        self.status = code if code >= 0 else 128 - code

    def _pass_on(self, number: int, _frame: object) -> None:
        self.interrupted = True
        if self._process is None:
            self._early.append(number)
        elif signal.Signals(number).name not in _FROM_THE_KEYBOARD or not _owns_the_terminal():
            self._process.send_signal(number)


def _owns_the_terminal() -> bool:
    """Return whether this process is in the foreground, where Ctrl-C reaches the child too."""
    if sys.platform == "win32":
        return True
    try:
        with open(os.ctermid(), "rb") as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False

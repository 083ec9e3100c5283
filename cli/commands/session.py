"""The commands about episodes: start, end, run, list, show and derive."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Exit, Option

from hardwon.cli.commands.options import (
    DryRun,
    EpisodeId,
    Label,
    Limit,
    Origin,
    open_knowledge,
    open_recorder,
)
from hardwon.cli.console import JSON_HELP, Line, Styled, console
from hardwon.cli.failures import exit_code_for
from hardwon.deriver import Derivation, Episode
from hardwon.deriver.episodes.current import EPISODE_VARIABLE
from hardwon.ledger.event_names import ENVELOPE
from hardwon.ledger.structure import plain
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.text import plural, shorten

Named = Annotated[
    str | None, Argument(metavar="[EPISODE]", help="By default the current one, or the last.")
]

_EPISODES_SHOWN, _PATHS_SHOWN = 20, 10
_PASSED_ON = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT")


def start(
    new: Annotated[bool, Option("--new", help="Start another even if one is open.")] = False,
    label: Label = "",
    origin: Origin = None,
) -> None:
    """Start an episode and print its id. If one is already open here, print that one's.

    Examples:
        hardwon session start --label "upgrade the parser"
        HARDWON_EPISODE=$(hardwon session start --new --origin script) && export HARDWON_EPISODE
    """
    episode = open_knowledge().start(new=new, label=label, origin=origin)
    console.answer({"episode": episode.id}, [episode.id])


def end(named: Named = None, episode: EpisodeId = None) -> None:
    """Write the episode's candidates, and close it. Safe to repeat.

    Examples:
        hardwon session end
        hardwon session end --json | jq -r '.paths[]'
    """
    found = _find(named or episode)
    if found is None:
        console.warn("no episode is open")
    _report(found.end() if found else Derivation())


def derive(
    episode: EpisodeId = None,
    dry_run: DryRun = False,
    restore: Annotated[
        bool,
        Option("--restore", help="Bring back lost candidates and verdicts, as after `git clean`."),
    ] = False,
    stranded: Annotated[
        bool, Option("--stranded", help="Adopt what a removed worktree left on no branch.")
    ] = False,
) -> None:
    """Write the episode's candidates now, and leave it open.

    Examples:
        hardwon knowledge derive
        hardwon knowledge derive --restore --dry-run
    """
    if restore and stranded:
        raise InputError("--restore and --stranded are separate jobs", "run one, then the other")
    recorder = open_recorder(episode)
    _report(recorder.derive(dry_run=dry_run, restore=restore, stranded=stranded))
    if dry_run:
        console.warn("this was a dry run: nothing was written")


def list_(limit: Limit = None) -> None:
    """List the episodes of this clone, newest first.

    Examples:
        hardwon session list
        hardwon session list --json | jq -r '.episodes[] | select(.status == "open") | .id'
    """
    shown = _EPISODES_SHOWN if limit is None and not console.as_json else limit
    found = open_knowledge().episodes(limit=shown and shown + 1)
    episodes = found[: shown or None]
    lines: list[Line] = [
        (
            Styled("id", episode.id),
            f"  {episode.status:9}  {episode.origin:6}  {plural(episode.notes, 'note')}",
            f"  {episode.label}".rstrip(),
        )
        for episode in episodes
    ]
    if len(found) > len(episodes):
        lines.append(Styled("faint", "and more (--limit 0 shows all)"))
    console.answer({"episodes": episodes}, lines or ["no episodes yet"])


def show(named: Named = None, episode: EpisodeId = None) -> None:
    """Show one episode's events.

    Examples:
        hardwon session show
        hardwon session show --json | jq -r '.events[].event'
    """
    found = _find(named or episode)
    if found is None:
        raise HardwonError("there is no current episode", "pick one from: hardwon session list")
    events = found.events()
    lines: list[Line] = [("episode ", Styled("id", found.id)), *map(_event_line, events)]
    console.answer({"episode": found.id, "events": events}, lines)


def _find(episode: str | None) -> Episode | None:
    knowledge = open_knowledge()
    return knowledge.episode(episode) if episode else knowledge.current_episode()


def _report(derivation: Derivation) -> None:
    console.answer(derivation, _derivation_lines(derivation))


def _derivation_lines(derivation: Derivation) -> Iterator[Line]:
    yield f"{derivation.written} written, {derivation.unchanged} unchanged"
    yield from (Styled("faint", f"  {path}") for path in derivation.paths[:_PATHS_SHOWN])
    if derivation.written > _PATHS_SHOWN:
        yield Styled("faint", f"  +{derivation.written - _PATHS_SHOWN} more")


def _event_line(event: dict[str, Any]) -> Line:
    fields = (
        f"{key}={shorten(json.dumps(value, ensure_ascii=False), 120)}"
        for key, value in event.items()
        if key not in ENVELOPE
    )
    name = Styled("strong", event["event"])
    return Styled("faint", f"{event['at']}  "), name, f"  {' '.join(fields)}".rstrip()


def run(
    command: Annotated[
        list[str],
        Argument(metavar="-- CMD...", help="The command and its arguments."),
    ],
    label: Label = "",
    origin: Origin = None,
    as_json: Annotated[bool, Option("--json", help=JSON_HELP)] = False,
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
        raise Exit(max(exit_code_for(error), child.status)) from None
    if console.as_json:
        console.answer(plain(derivation) | {"exit_status": child.status}, [])
    elif derivation.written:
        console.write(_derivation_lines(derivation), sys.stderr)
    raise Exit(child.status)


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

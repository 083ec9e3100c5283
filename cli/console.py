"""Everything that commands print. Control characters in stored text are escaped here."""

import errno
import io
import json
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TextIO, TypeVar

import typer

from hardwon.ledger.system.errors import HardwonError, Reporter
from hardwon.ledger.system.text import inert

Item = TypeVar("Item")

JSON_HELP = "Print one JSON document."

_QUIET_SECONDS = 0.5
_NARROWEST_ELASTIC = 12
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {"reset": False},
    "strong": {"bold": True},
    "faint": {"dim": True},
    "id": {"fg": "yellow"},
    "good": {"fg": "green"},
    "bad": {"fg": "red", "bold": True},
    "note": {"fg": "cyan"},
}


class Styled:
    """A piece of a line, in one of the styles above."""

    def __init__(self, style: str, text: object) -> None:
        self.style = style
        self.text = console.with_run_options(str(text)) if style == "faint" else str(text)


class Elastic(Styled):
    """The piece of a list's row that is cut short if the row is too wide."""

    def __init__(self, text: object, style: str = "plain") -> None:
        super().__init__(style, text)


Pieces = tuple[str | Styled, ...]
Line = str | Styled | Pieces


class Console(Reporter):
    def __init__(self) -> None:
        self.begin([])

    def begin(self, arguments: list[str]) -> None:
        # Read here, not by the parser, because its own errors must be JSON too.
        own = arguments[: arguments.index("--")] if "--" in arguments else arguments
        self.as_json = "--json" in own
        self.personal = False
        self.folders: list[str] = []
        self.consequence = ""
        """What a failure from now on means, such as "NOT recorded"."""
        self.held_warnings: list[str] = []
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # the shell closed it
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Into a pipe or a file, Windows would write its old code page, and CRLF.
                if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
                    stream.reconfigure(encoding="utf-8", newline="\n")
                stream.reconfigure(errors="backslashreplace")

    def finish(self) -> None:
        sys.stdout.flush()
        self.as_json = False
        while self.held_warnings:
            self.warn(self.held_warnings.pop(0))

    def answer(self, document: object, lines: Iterable[Line], piped_columns: int = 0) -> None:
        """Print a command's result: `document` under --json, and otherwise `lines`."""
        self.consequence = ""
        if self.as_json:
            self.json(document, sys.stdout)
        else:
            self.write(lines, piped_columns=piped_columns)

    def json(self, document: object, stream: TextIO) -> None:
        indent = 2 if stream.isatty() else None
        self._send(stream, [json.dumps(document, indent=indent, default=_as_plain) + "\n"])

    def write(
        self, lines: Iterable[Line], stream: TextIO | None = None, piped_columns: int = 0
    ) -> None:
        """Print lines. Rows are cut to a terminal's width, and elsewhere to any `piped_columns`."""
        stream = stream or sys.stdout
        columns = shutil.get_terminal_size().columns if stream.isatty() else piped_columns
        coloured = _takes_colour(stream)
        self._send(stream, (_render(line, coloured, columns) + "\n" for line in lines))

    def with_run_options(self, advice: str) -> str:
        """Add this run's -C and --personal options to the commands that `advice` suggests."""
        options = "".join(f"-C {shlex.quote(folder)} " for folder in self.folders)
        options += "--personal " * self.personal
        commands = "knowledge |session " if self.personal else "knowledge |session |init "
        return re.sub(rf"\bhardwon (?={commands})", lambda found: found[0] + options, advice)

    def warn(self, message: str) -> None:
        message = self.with_run_options(message)
        if self.as_json:  # held back, so that an error can be the only document on stderr
            self.held_warnings.append(message)
        else:
            self.write([(Styled("note", "note: "), message)], sys.stderr)

    def track(self, items: Collection[Item], label: str) -> Iterable[Item]:
        return _with_progress(items, label) if sys.stderr.isatty() else items

    def _send(self, stream: TextIO, chunks: Iterable[str]) -> None:
        try:
            stream.writelines(chunks)
            stream.flush()
        except OSError as error:
            # Python would try again on its way out, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            if stream is sys.stdout and not _is_a_closed_pipe(error):
                hint = "the work itself was done, so do not repeat it"
                raise HardwonError(f"cannot print the answer: {error.strerror}", hint) from None


def _is_a_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
    return on_windows or isinstance(error, BrokenPipeError)


def _as_plain(value: object) -> object:
    from hardwon.ledger.structure import plain

    return plain(value)


def _takes_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _render(line: Line, coloured: bool, columns: int) -> str:
    pieces = line if isinstance(line, tuple) else (line,)
    # A line break in stored text could fake a line of ours.
    texts = [inert(p if isinstance(p, str) else p.text).replace("\n", "\\n") for p in pieces]
    elastic = [number for number, piece in enumerate(pieces) if isinstance(piece, Elastic)]
    if columns and elastic:
        texts = _cut_row([text.replace("\t", " ") for text in texts], elastic[0], columns)
    return "".join(
        typer.style(text, **_STYLES[piece.style])
        if coloured and isinstance(piece, Styled)
        else text
        for piece, text in zip(pieces, texts, strict=True)
    )


def _cut_row(texts: list[str], elastic: int, columns: int) -> list[str]:
    """Fit a row's pieces into `columns`, by cutting the one at `elastic` and then the row's end."""
    from rich.cells import cell_len, set_cell_size

    def cut(text: str, room: int) -> str:
        return text if cell_len(text) <= room else f"{set_cell_size(text, room - 1)}…" * (room > 0)

    others = sum(map(cell_len, texts)) - cell_len(texts[elastic])
    texts[elastic] = cut(texts[elastic], max(columns - others, _NARROWEST_ELASTIC))
    for number, text in enumerate(texts):
        texts[number] = cut(text, columns)
        columns -= cell_len(texts[number])
    return texts


def _with_progress(items: Collection[Item], label: str) -> Iterator[Item]:
    """Yield `items`, with a bar on stderr once the work has proved slow."""
    remaining = iter(items)
    deadline = time.monotonic() + _QUIET_SECONDS
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() > deadline and done < len(items):
            from rich.console import Console as RichConsole
            from rich.progress import Progress

            stderr = RichConsole(stderr=True)
            with Progress(console=stderr, transient=True, redirect_stdout=False) as bar:
                yield from bar.track(remaining, len(items), done, description=label)


console = Console()

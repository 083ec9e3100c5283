"""What one of an agent's tool calls did: the files it read and wrote, and whether it curated."""

import os
import re
from itertools import pairwise
from typing import Any

from attrs import Factory, define

from hardwon.deriver.exchange.claude.transcript_format import SHELLS
from hardwon.deriver.model.shell import Run, runs

_EDITORS = {"Write", "Edit", "MultiEdit"}
_LOOKING_OVER = re.compile(r"(?<!\S)hardwon(\.cli|\.exe)? (knowledge (review|curate)|report)(?!\S)")


@define
class Effects:
    read: list[str] = Factory(list)
    written: list[str] = Factory(list)
    curates: bool = False
    """It ran review, curate or report."""


def effects(tool: str, arguments: dict[str, Any], cwd: str) -> Effects:
    """Return what a call did, with absolute paths."""
    path, command = arguments.get("file_path"), arguments.get("command")
    if tool == "Read" and isinstance(path, str):
        return Effects(read=[_absolute(path, cwd)])
    if tool in _EDITORS and isinstance(path, str):
        return Effects(written=[_absolute(path, cwd)])
    # Most commands name neither, and splitting them into words is slow.
    if tool in SHELLS and isinstance(command, str) and (".md" in command or "hardwon" in command):
        ran = runs(command)
        return Effects(
            read=[_absolute(path, cwd) for run in ran for path in run.files_read()],
            written=[_absolute(path, cwd) for run in ran for path in run.files_written()],
            curates=any(map(_curates, ran)),
        )
    return Effects()


def _curates(run: Run) -> bool:
    words = [run.typed, *run.words]
    if run.is_wrapper or run.program in ("echo", "grep", "rg") or {"--help", "-h"} & set(words):
        return False
    names = (os.path.basename(word) for before, word in pairwise(["", *words]) if before != "-C")
    return bool(_LOOKING_OVER.search(" ".join(n for n in names if n[:1] != "-" and " " not in n)))


def _absolute(path: str, cwd: str) -> str:
    return os.path.normpath(
        os.path.join(cwd, os.path.expanduser(path) if path[:2] == "~/" else path)
    )

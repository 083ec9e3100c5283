"""What one of an agent's tool calls did: the files it read and wrote, and whether it curated."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from attrs import Factory, define

from hardwon.deriver.exchange.claude.transcript_format import SHELLS

_LONGEST_COMMAND = 100_000
_PRINTERS = {"cat", "head", "tail", "sed", "Get-Content"}
_EDITORS = {"Write", "Edit", "MultiEdit"}
_OPERATORS = "();<>|&\n"
_PREAMBLE = re.compile(r"\w+=.*|if|then|else|do|time|command|env|[{!]")
_IN_PLACE = re.compile(r"-[A-Za-z]*i.*|--in-place.*")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-?[ \t]*['\"]?(\w+)")
_PROGRAM = re.compile(r"hardwon(?:\.cli|\.exe)?")
_LOOKING_OVER = re.compile(r"(?:knowledge (?:review|curate)|report)(?: |$)")


@define
class Effects:
    read: list[str] = Factory(list)
    written: list[str] = Factory(list)
    curates: bool = False
    """It ran review, curate or report."""


def effects(tool: str, arguments: dict[str, Any], cwd: str) -> Effects:
    """Paths are absolute."""
    path, command = arguments.get("file_path"), arguments.get("command")
    if tool == "Read" and isinstance(path, str):
        return Effects(read=[_absolute(path, cwd)])
    if tool in _EDITORS and isinstance(path, str):
        return Effects(written=[_absolute(path, cwd)])
    # Most commands name neither, and splitting them into words is slow.
    if tool in SHELLS and isinstance(command, str) and (".md" in command or "hardwon" in command):
        return _of_script(command[:_LONGEST_COMMAND], cwd)
    return Effects()


def _of_script(script: str, cwd: str) -> Effects:
    found = Effects()
    for words, outputs in _commands(script):
        program, *rest = words or [""]
        program = os.path.basename(program)
        paths = [_absolute(word, cwd) for word in rest if not word.startswith("-")]
        found.written += [_absolute(word, cwd) for word in outputs]
        if program == "cd" and paths:
            cwd = paths[0]
        elif program == "tee" or (program == "sed" and any(map(_IN_PLACE.fullmatch, rest))):
            found.written += paths
        elif program in _PRINTERS:
            found.read += paths
        elif program not in ("echo", "grep", "rg"):
            found.curates |= _curates(words)
    return found


def _commands(script: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each simple command's words, and the files that its output is sent to."""
    words: list[str] = []
    outputs: list[str] = []
    redirected = False
    for token in _tokens(script):
        if token and not token.strip(_OPERATORS):
            redirected = ">" in token
            if not redirected and "<" not in token:
                yield words, outputs
                words, outputs = [], []
        elif redirected:
            outputs.append(token)
            redirected = False
        elif words or not _PREAMBLE.fullmatch(token):
            words.append(token)
    yield words, outputs


def _tokens(script: str) -> Iterator[str]:
    lexer = shlex.shlex("\n".join(_code_lines(script)), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        yield from lexer
    except ValueError:  # a quote that is never closed: what came before it stands
        return


def _code_lines(script: str) -> Iterator[str]:
    """The lines that are neither comments nor the text of a here-document."""
    closing = None
    for line in script.replace("\\\n", "").split("\n"):
        if closing:
            closing = None if line.strip() == closing else closing
        elif not line.lstrip().startswith("#"):
            opening = _HERE_DOCUMENT.search(line)
            closing = opening[1] if opening else None
            yield line


def _curates(words: list[str]) -> bool:
    if "--help" in words or "-h" in words:
        return False
    for at, word in enumerate(words):
        if _PROGRAM.fullmatch(os.path.basename(word)):
            pairs = zip(words[at:], words[at + 1 :], strict=False)
            names = [name for before, name in pairs if before != "-C" and name[:1] != "-"]
            if _LOOKING_OVER.match(" ".join(names)):
                return True
    return False


def _absolute(path: str, cwd: str) -> str:
    path = re.sub(r"^\$(?:HOME|\{HOME\})(?=/)", "~", path)
    return os.path.normpath(
        os.path.join(cwd, os.path.expanduser(path) if path[:2] == "~/" else path)
    )

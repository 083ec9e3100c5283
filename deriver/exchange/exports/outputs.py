"""Telling the files that hardwon wrote for a user from all others, and replacing only those."""

import json
import os
import re
import stat
from pathlib import Path
from typing import Any

from hardwon.deriver.exchange.exports import templates
from hardwon.deriver.store import far_copies
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.repository import Repository

JSONL, REPORT, CURATION = "jsonl", "report", "curation"

_LARGEST = 1_000_000_000
# Every release's reports begin like this, and tests hold the pages to it.
_BEGINNINGS = {
    REPORT: re.compile(r"<!doctype html>.{0,1000}<title>hardwon report</title>", re.DOTALL),
    CURATION: re.compile(r"# Curation\s+[\d,]+ proposals? from [\d,]+ observed days?\."),
}
_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2} | {f"/dev/fd/{n}": n for n in range(1, 10)}


def kind_of(text: str) -> str | None:
    """Return which kind of export or report `text` is, or None if hardwon did not write it."""
    text = text.removeprefix("\ufeff")
    for kind, beginning in _BEGINNINGS.items():
        if beginning.match(text):
            return kind
    if text.startswith("{") and all(map(exported_record, filter(str.strip, text.split("\n")))):
        return JSONL
    return templates.written_as(text)


def exported_record(line: str) -> dict[str, Any] | None:
    """Return the record in a line, if `export jsonl` wrote it."""
    try:
        record = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    keys = {"format", "repository", "statement", "digest"}
    return record if isinstance(record, dict) and keys <= record.keys() else None


def read(path: str) -> str | None:
    """Return a file's text, or None if it is a link or hardwon cannot have written it."""
    try:
        return files.read_plain_file(path, _LARGEST).decode(errors="surrogateescape")
    except (FileNotFoundError, ValueError):
        return None


def replaceable_text(path: str, kind: str, name: str) -> str:
    """Return the text of a file that is empty or an earlier output of `kind`, or refuse it."""
    text = read(path)
    if text is None or (text and kind_of(text) != kind):
        what = "is a symbolic link" if os.path.islink(path) else "was not written by this command"
        raise HardwonError(
            f"{name} {what}, so nothing was changed", "move it away, or name another place"
        )
    return text


def is_stream(path: Path) -> bool:
    """Return whether `path` is a pipe, terminal or descriptor, where a write replaces nothing."""
    mode = path.stat().st_mode if path.exists() else 0
    return str(path) in _DESCRIPTORS or stat.S_ISFIFO(mode) or stat.S_ISCHR(mode)


def write(repository: Repository, path: Path, kind: str, data: bytes) -> None:
    """Write where the user asked. A link may lead only to a stream or to an earlier output."""
    if str(path) in _DESCRIPTORS:  # opening it anew would empty the file that it is redirected to
        files.write_all(_DESCRIPTORS[str(path)], data)
        return
    if not is_stream(path):
        if os.path.lexists(path):
            target = os.path.realpath(path)
            replaceable_text(target if read(target) else str(path), kind, str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        far_copies.remember(repository, str(path))
    path.write_bytes(data)  # in place, since the caller may hold the file open

"""Taking a claim out of the files that `export` and `report` wrote, for a purge."""

import json
import re
from collections.abc import Callable, Iterable

from hardwon.deriver.exchange.exports import templates
from hardwon.ledger import STORE
from hardwon.ledger.system.git import Git

# Every release's report has these, and a test holds the page to them.
_REPORT_MARKS = (b"<title>hardwon report</title>", b'<script id="data" type="application/json">')
_PAGE_DETAIL = re.compile(rb"^  - Detail: .*\n?(?:    +\S.*\n?)*", re.MULTILINE)
_JSON_DETAIL = re.compile(
    rb'^(\{"format": \d+, "repository": .*?, "detail": )("(?:[^"\\\n]|\\.)*+")', re.MULTILINE
)


def without_claim(data: bytes, digest: str) -> bytes:
    """What is left of a file. Nothing, if it is to be deleted; all of it, if it is not ours."""
    if digest.encode() not in data:
        return data
    if data.startswith(b"<!doctype html>") and all(mark in data for mark in _REPORT_MARKS):
        return b""  # its counts, lists and histories all draw on the claim
    text = data.decode(errors="surrogateescape")
    if format := templates.written_as(text):
        rest = templates.without_lesson(text, digest).encode(errors="surrogateescape")
        return rest if format == templates.PAGE or rest == data else b""
    return b"".join(line for line in data.splitlines(keepends=True) if not _exports(line, digest))


def without_details(data: bytes, leaks: Callable[[bytes], bool]) -> bytes:
    """An export, less each detail that `leaks`: a lesson can have its detail from another claim."""
    if data.startswith(b'{"format": '):
        return _JSON_DETAIL.sub(
            lambda found: found[1] + b'""' if leaks(found[2]) else found[0], data
        )
    if templates.MARK.encode() in data and templates.written_as(data.decode(errors="replace")):
        return _PAGE_DETAIL.sub(lambda found: b"" if leaks(found[0]) else found[0], data)
    return data


def rule_paths(digest: str) -> list[str]:
    """Where the claim's rule files are, unless `--output` put them elsewhere."""
    return [f"{rules.folder}/{rules.name(digest)}" for rules in templates.RULES.values()]


def in_history(git: Git, digest: str, known: Iterable[str]) -> set[str]:
    """The files, exported or elevated into, that held the claim in any commit.

    Reading every version of every file is too slow, so it goes by the usual endings and by `known`.
    """
    usual = ("*.md", "*.mdc", "*.jsonl", "*.ndjson", "*.json", "*.html", "*.htm")
    names = (*usual, *(f":(literal){path}" for path in known), f":!{STORE}")
    return git.ever_held(f'^[-*] {digest} |"digest": ?"{digest}"', *names)


def _exports(line: bytes, digest: str) -> bool:
    """Whether `export jsonl` wrote this line for a record of the claim."""
    try:
        record = json.loads(line) if digest.encode() in line else None
    except (ValueError, RecursionError):
        return False
    match record:
        case {"format": _, "repository": _, "statement": _, "digest": str(found)}:
            return found == digest
    return False

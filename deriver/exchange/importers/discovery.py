"""Finding what a repository already keeps that could be imported. Nothing is written."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from hardwon.deriver.exchange.claude import home
from hardwon.deriver.exchange.exports.templates import written_as
from hardwon.deriver.exchange.importers import markdown
from hardwon.deriver.exchange.importers.past_commands import has_transcripts
from hardwon.deriver.exchange.importers.source_files import read_text
from hardwon.deriver.store import survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.git import Git

_FILE_BYTES = 16 * 1024 * 1024
_NAMED = r"(?:[^/]*[-_. ])?(?:lessons(?:learn(?:ed|t))?|learnings|gotchas|napkin)(?:[-_. ][^/]*)?"
_HEADED = r"(?im)^(?:#+ |description:).*\b(?:lessons|learn(?:ed|t|ings)|gotchas|pitfalls|mistakes)"


@frozen
class _Sign:
    what: str
    format: str
    path: str = ""
    """A pattern for the end of a file's path. Its group is what to import."""
    text: str = r"\S"
    """A pattern that the file has to hold."""


# The first that fits a file counts.
_SIGNS = (
    _Sign("a mulch store", "mulch", r"(\.mulch)/expertise/[^/]+\.jsonl"),
    _Sign("agents' learnings", "markdown", r"(\.learnings|\.jules)/.+\.md"),
    _Sign("solved problems", "markdown", r"(docs/solutions)/.+\.md"),
    _Sign("lessons in Markdown", "markdown", rf"({_NAMED}\.(?:md|markdown|mdx|mdc))"),
    _Sign("a Cursor rule", "markdown", r"(\.cursor/rules/.+\.mdc?|\.cursorrules)", _HEADED),
)
_MEMORY = _Sign("Claude Code's memory", "markdown")
_OTHER_PEOPLES = re.compile(
    r"(?:^|/)(?:\.hardwon|node_modules|vendor|third_party|testdata|fixtures|templates?|skills)/"
)
# Where people keep notes that git ignores.
_PRIVATE = (
    *("*.[mM][dD]", ".*/*.[mM][dD]", "tasks/*.[mM][dD]", "docs/solutions/**/*.[mM][dD]"),
    *(".mulch/expertise/*", ".cursor/rules/*", ".cursorrules"),
)


@frozen
class Source:
    """Something to import, with the command that does it. Transcripts need no `path`."""

    what: str
    format: str
    path: str | None
    command: str


def find_sources(workspace: Workspace, *, if_empty: bool = False) -> list[Source]:
    """Return what could be imported, with paths from the current folder if they are inside."""
    repository = workspace.repository
    if if_empty and any(survey.record_paths(repository)):
        return []
    sources = [
        _source(sign.what, sign.format, os.path.relpath(path, repository.cwd))
        for path, sign in _in_tree(Path(repository.root)).items()
    ]
    memory = home.memory_folder(workspace)
    if any(_holds(file, _MEMORY) for file in memory.glob("*.md")):
        sources.append(_source(_MEMORY.what, _MEMORY.format, os.path.realpath(memory)))
    if workspace.settings.learn_from_commands and has_transcripts(repository):
        sources.append(_source("agents' past sessions", "transcripts"))
    return sources


def _in_tree(root: Path) -> dict[Path, _Sign]:
    # A name with a control character cannot be printed as it is, so no command could be pasted.
    files = sorted(f for f in set(_files(root)) if f.isprintable() and not _OTHER_PEOPLES.search(f))
    found: dict[Path, _Sign] = {}
    for sign in _SIGNS:
        for match in filter(None, map(re.compile(rf"(?i)(?:^|/){sign.path}\Z").search, files)):
            file, source = root / match.string, root / match.string[: match.end(1)]
            covered = not found.keys().isdisjoint((source, *source.parents))
            if not covered and file.resolve() == file and _holds(file, sign):
                found[source] = sign
    return found


def _files(root: Path) -> Iterator[str]:
    yield from Git(str(root)).unignored()
    for pattern in _PRIVATE:
        yield from (file.relative_to(root).as_posix() for file in root.glob(pattern))


def _holds(file: Path, sign: _Sign) -> bool:
    """Return whether importing a file would find a record. hardwon's exports do not count."""
    try:
        text = read_text(file, _FILE_BYTES)
        if file.stem.lower() == "readme" or written_as(text) or not re.search(sign.text, text):
            return False
        return sign.format != "markdown" or any(markdown.read(file))
    except InputError:
        return False


def _source(what: str, format: str, path: str | None = None) -> Source:
    words = ["hardwon", "knowledge", "import", format]
    if path:
        # Else it would be read as a flag, or as a home folder.
        words.append(f"./{path}" if path.startswith(("-", "~")) else path)
    return Source(what, format, path, shlex.join(words))

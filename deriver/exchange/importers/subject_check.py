"""Checking the paths that a note names against the tree, before one becomes its subject."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from attrs import evolve

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.model.wording.named_paths import is_said_to_exist
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.input.subjects import exists, is_outside
from hardwon.ledger.system import globs
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.repository import Repository

# Files that change along with any work. A lesson that is about one names it, or has these words.
_TOOL_DATA = re.compile(
    r"(?:^|/)\.(?:mulch|seeds|beads)/|(?:^|/)\.(?:hardwon|taskmaster)/.*\.json$"
    r"|(?:^|/)\.[^/]+/.*(?:\.jsonl|\.db|(?:state|cache)\.json)$"  # what any tool keeps hidden
)
_ANY_HIDDEN_DATA = re.compile(rf"{_TOOL_DATA.pattern}|(?:^|/)\.[^/]+/.*\.json$")
_BOOKKEEPING = {
    r"[^/]*(?:\.lockb?|\.lockfile|[.-]lock\.(?:json|ya?ml))|go\.sum": r"\block ?files?\b",
    r"(?:changelog|changes|history|news)(?:\.(?:md|rst|txt))?": r"\bchange ?log|release notes",
}
_NOT_CODE = re.compile(r"(?i)(?:\.md|/|^\.[^/]+/.*\.json)$")
_PLACEHOLDER = re.compile(r"(?:^|/)(?:foo|bar|baz|example|path/to|(?:some|your|my)[-_]\w+)[/.]")
_DECLARES = (
    r"(?im)^\W*(?:(?:related )?files?|appl(?:y|ies.)to|paths|globs|evidence)\W*?:(?:.|\n\s*- )*?"
)
_HISTORY_SECONDS = 10


class SubjectCheck:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def checked(self, entry: Entry) -> Entry:
        """Return `entry` with the paths that it is really about. The others become remarks."""
        proposed = list(filter(is_path, filter(None, (entry.subject, *entry.applies_to))))
        # A list with a tool's data in it is just the files that changed, so it may have more data.
        data = _ANY_HIDDEN_DATA if any(map(_TOOL_DATA.search, proposed)) else _TOOL_DATA
        found = {
            path: "" if _is_bookkeeping(path, entry.statement, data) else self._meant(path, entry)
            for path in proposed
        }
        anchors = tuple(filter(None, (found.get(path, path) for path in entry.applies_to)))
        dropped = (f"Path in the source: {path}" for path, meant in found.items() if not meant)
        subject = found.get(entry.subject, entry.subject)
        if not subject or entry.subject in entry.applies_to:  # only the first of a list
            paths = filter(None, (subject, *anchors))
            subject = min(paths, key=lambda path: _remoteness(path, entry.statement), default="")
        return evolve(
            entry,
            subject=subject,
            applies_to=anchors,
            remarks=(*entry.remarks, *dropped),
        )

    def _meant(self, path: str, entry: Entry) -> str:
        """Return the path as the tree has or had it, or "" if the lesson is not about it."""
        if is_outside(path) or globs.is_glob(path) or exists(path, self._repository):
            return path
        if path in self._former:
            return path
        declared = _is_declared(path, entry)
        named = self._by_name.get(posixpath.basename(path), ())
        matches = [file for file in named if file.endswith(f"/{path}")]
        if len(matches) == 1 and not (declared and "/" in path):
            return matches[0]
        return path if declared or self._could_be_ours(path, entry.statement) else ""

    def _could_be_ours(self, path: str, statement: str) -> bool:
        folder, slash, _ = path.partition("/")
        in_our_folder = bool(slash) and self._repository.exists(folder)
        return in_our_folder and is_said_to_exist(path, statement) and not _PLACEHOLDER.search(path)

    @cached_property
    def _former(self) -> set[str]:
        try:
            return {old for old, _ in Git(self._repository.root).renames("HEAD", _HISTORY_SECONDS)}
        except HardwonError:  # no commit yet, or too long a history
            return set()

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in Git(self._repository.root).tracked(".", ":!.hardwon"):
            files[posixpath.basename(file)].append(file)
        return files


def _remoteness(path: str, statement: str) -> tuple[bool, bool]:
    """Rank a path. Docs and data are often listed only because they changed too."""
    name = posixpath.basename(path)
    return not ("." in name and name in statement), bool(_NOT_CODE.search(path))


def _is_bookkeeping(path: str, statement: str, data: re.Pattern[str]) -> bool:
    if posixpath.basename(path).lower() in statement.lower():
        return False
    return data.search(path) is not None or any(
        re.fullmatch(f"(?i)(?:.*/)?(?:{files})", path) and not re.search(f"(?i){words}", statement)
        for files, words in _BOOKKEEPING.items()
    )


def _is_declared(path: str, entry: Entry) -> bool:
    """Return whether a field of the source gives the path, and not only a sentence."""
    if path not in entry.statement and path not in entry.detail:
        return True
    # A list of files that is kept whole has the subject in it too.
    is_listed = entry.subject in entry.applies_to and path in entry.applies_to
    return is_listed or re.search(_DECLARES + re.escape(path), entry.detail) is not None

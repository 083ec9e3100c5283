"""Finding the guards in the record files, without parsing those that cannot bear on one."""

import os
import re
from collections import defaultdict
from functools import cached_property
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import attrs

from hardwon.deriver.model.documents import CANDIDATES, VERDICTS
from hardwon.deriver.model.documents.candidate import candidate_path, digest_in
from hardwon.deriver.model.documents.parse import parse
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold import fold
from hardwon.deriver.model.fold.claims import Document, VerdictStep, claim_of, ties, unbundled
from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.model.record import IN_FORCE, Record, all_paths_of, commands_of
from hardwon.deriver.store import other_stores, record_files, survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import DIGEST
from hardwon.ledger.system import user_folders
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.files import read_plain_file

_DIGESTS = re.compile(f"-({DIGEST})".encode())
_GUARDING = re.compile(b"guard|when_added")


def read(workspace: Workspace) -> dict[str, Any]:
    """Return the `guards`, the signatures of the `files` behind them, and the `damaged` ones."""
    found: dict[str, Any] = {"files": {}, "damaged": []}
    lessons = [*_Store(workspace, found).records(), *other_stores.subscribed(workspace, [])]
    if other_stores.has_personal(workspace):
        try:
            personal = _Store(other_stores.open_personal(), found).records()
            lessons += [attrs.evolve(lesson, store=PERSONAL) for lesson in personal]
        except (HardwonError, OSError):
            _note_unread(found, user_folders.personal_store())
    return found | {"guards": [as_cached(lesson) for lesson in filter(_is_guard, lessons)]}


def as_cached(lesson: Record) -> tuple[dict[str, Any], list[str], list[str], list[str]]:
    """Return the arguments of a `Guard`."""
    try:
        needles = _needles(_parser.parse(lesson.when_added)) if lesson.when_added else []
    except (re.error, RecursionError, OverflowError):
        needles = [""]  # whoever tries the pattern will report it
    return attrs.asdict(lesson, recurse=False), all_paths_of(lesson), commands_of(lesson), needles


def _note_unread(found: dict[str, Any], path: str) -> None:
    found["damaged"].append(path)
    found["files"][path] = "unread"  # which is no signature, so the next hook tries again


def _is_guard(record: Record) -> bool:
    return bool(record.guard or record.when_added) and record.status in (*IN_FORCE, "contested")


def _needles(pattern: Any) -> list[str]:
    """Return texts in lower case, of which every match of a parsed pattern contains one."""
    choices, text = [[""]], ""
    for kind, value in pattern:
        text = text + chr(value).lower() if kind is _parser.LITERAL and value < 128 else ""
        choices.append([text])
        if kind is _parser.SUBPATTERN:
            choices.append(_needles(value[-1]))
        elif kind is _parser.BRANCH:
            choices.append([needle for branch in value[-1] for needle in _needles(branch)])
    return max(choices, key=lambda needles: min(map(len, needles)))


class _Store:
    """A file's bytes say whether it could bear on a guard, and only then is it parsed."""

    def __init__(self, workspace: Workspace, found: dict[str, Any]) -> None:
        self._workspace, self._found = workspace, found
        self._documents: dict[str, Document] = {}
        self._tied: dict[str, set[str]] = defaultdict(set)
        paths = survey.record_paths(workspace.repository, [VERDICTS])
        self._verdicts = {path: self._read(path) for path in paths}

    def records(self) -> list[Record]:
        """Fold each claim that was ever guarded, and all that verdicts tie to it."""
        for path, data in self._verdicts.items():
            if _GUARDING.search(data):
                self._parse(path, data)
        waiting = {
            target.digest
            for verdict in self._documents.values()
            if isinstance(verdict, Verdict) and any(map(verdict.set.get, ("guard", "when_added")))
            for target in verdict.targets
        }
        reached: set[str] = set()
        while waiting:
            reached |= waiting
            for path in {path for digest in waiting for path in self._by_digest[digest]}:
                if path not in self._documents:
                    self._parse(path, self._verdicts.get(path) or self._read(path))
            waiting = {other for digest in waiting for other in self._tied[digest]} - reached
        entries = [e for e in unbundled(self._documents.values()) if claim_of(e) in reached]
        for target in (entry.target for entry in entries if isinstance(entry, VerdictStep)):
            for record in (target.id, *target.covers):  # one that is absent may yet arrive
                self._watch(candidate_path(record))
        return fold(entries).records

    @cached_property
    def _by_digest(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in survey.record_paths(self._workspace.repository, [CANDIDATES]):
            paths[digest_in(path)].append(path)
        for path, data in self._verdicts.items():
            for digest in _DIGESTS.findall(data):
                paths[digest.decode()].append(path)
        return paths

    def _parse(self, path: str, data: bytes) -> None:
        self._watch(path)
        try:
            self._documents[path] = parse(path, data)
        except ValueError:
            if path in self._verdicts:
                self._documents[path] = record_files.stand_in_for(self._workspace, path)
            if path not in self._verdicts or _GUARDING.search(data):
                self._found["damaged"].append(path)
            return
        for file in unbundled([self._documents[path]]):
            for other in ties(file) if path in self._verdicts else ():
                self._tied[claim_of(file)].add(other)
                self._tied[other].add(claim_of(file))

    def _watch(self, path: str) -> None:
        full_path = os.path.join(self._workspace.repository.root, path)
        self._found["files"].setdefault(full_path, survey.signature_at(full_path))

    def _read(self, path: str) -> bytes:
        full_path = os.path.join(self._workspace.repository.root, path)
        try:
            return read_plain_file(full_path, self._workspace.settings.record_bytes)
        except FileNotFoundError:
            return b""
        except (ValueError, OSError):
            _note_unread(self._found, full_path)
            return b""

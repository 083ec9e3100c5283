"""An index of the guards alone, made in memory while the whole one is not ready."""

from __future__ import annotations

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property

import attrs

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.candidate import digest_in
from hardwon.deriver.model.documents.parse import parse
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold.claims import Document, claim_of, ties, unbundled
from hardwon.deriver.store import access, other_stores, refold, schema, survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import DIGEST
from hardwon.ledger.system.files import read_plain_file

_DIGESTS = re.compile(f"-({DIGEST})".encode())
_TARGET = re.compile(rb'^  - \{"id": ".*\}\r?\n', re.MULTILINE)
_KEY = re.compile(rb"\bkey['\"]?[ \t]*:")


@contextmanager
def index_of_guards(workspace: Workspace) -> Iterator[sqlite3.Connection]:
    """Its guards are the whole index's, since the same records go through the same fold."""
    documents = _Store(workspace).behind_guards()
    with closing(access.connect(":memory:", patience=0)) as db:
        schema.create_tables(workspace, db)
        db.execute("BEGIN")
        refold.everything(workspace, db, documents, documents)
        borrowed = other_stores.lessons_of_stores(workspace, ask_of_guards, [])
        other_stores.file_lessons(db, [lesson for lesson in borrowed if lesson.guard])
        yield db


def ask_of_guards(workspace: Workspace, question: access.Question[access.Answer]) -> access.Answer:
    with index_of_guards(workspace) as db:
        return question(db)


class _Store:
    """A file's bytes say whether it could bear on a guard, and only then is it parsed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._documents: dict[str, Document] = {}
        self._tied: dict[str, set[str]] = defaultdict(set)
        self._verdicts: dict[str, bytes] = {}
        self._candidates: list[str] = []
        for path in survey.record_paths(workspace.repository):
            if path.startswith(VERDICTS):
                self._verdicts[path] = self._read(path)
            else:
                self._candidates.append(path)

    def behind_guards(self) -> dict[str, Document]:
        """The files of each claim that was ever guarded, and of all that is tied to it."""
        for path, data in self._verdicts.items():
            if b"guard" in data:
                self._parse(path, data)
        waiting = {
            target.digest
            for verdict in self._documents.values()
            if isinstance(verdict, Verdict) and verdict.set.get("guard")
            for target in verdict.targets
        }
        reached: set[str] = set()
        while waiting:
            reached |= waiting
            for path in {path for node in waiting for path in self._naming(node)}:
                if path in self._verdicts:
                    self._parse(path, _shortened(self._verdicts[path], reached))
                elif path not in self._documents:
                    self._parse(path, self._read(path))
            waiting = {other for node in waiting for other in self._tied[node]} - reached
        return {path: _only(found, reached) for path, found in self._documents.items()}

    def _naming(self, node: str) -> list[str]:
        if not node.startswith("key:"):
            return self._by_digest.get(node, [])
        key = node.removeprefix("key:").encode()
        # A file may spell a key with escapes.
        return [path for path, line in self._keyed if key in line or b"\\" in line]

    @cached_property
    def _by_digest(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._candidates:
            paths[digest_in(path)].append(path)
        for path, data in self._verdicts.items():
            for digest in _DIGESTS.findall(data):
                paths[digest.decode()].append(path)
        return paths

    @cached_property
    def _keyed(self) -> list[tuple[str, bytes]]:
        """Each candidate that may have a key, with its front matter from there on."""
        fronts = ((p, self._read(p).lstrip().partition(b"\n---\n")[0]) for p in self._candidates)
        return [
            (path, data[found.end() :])
            for path, data in fronts
            if b"key" in data and (found := _KEY.search(data))
        ]

    def _parse(self, path: str, data: bytes) -> None:
        try:
            self._documents[path] = parse(path, data)
        except ValueError:
            return  # the whole index leaves a damaged file out too
        for file in unbundled([self._documents[path]]):
            for other in ties(file):
                self._tied[claim_of(file)].add(other)
                self._tied[other].add(claim_of(file))

    def _read(self, path: str) -> bytes:
        full_path = os.path.join(self._workspace.repository.root, path)
        try:
            return read_plain_file(full_path, self._workspace.settings.record_bytes)
        except (ValueError, FileNotFoundError):
            return b""


def _shortened(verdict: bytes, digests: set[str]) -> bytes:
    """Without its lines on other claims, of which a verdict may have hundreds."""

    def bears(text: bytes) -> bool:
        return any(digest.decode() in digests for digest in _DIGESTS.findall(text))

    if bears(_TARGET.sub(b"", verdict)):  # as a merge's `into` does, for all of its targets
        return verdict
    return _TARGET.sub(lambda line: line[0] if bears(line[0]) else b"", verdict)


def _only(document: Document, digests: set[str]) -> Document:
    if not isinstance(document, Verdict):
        return document
    return attrs.evolve(document, targets=tuple(t for t in document.targets if t.digest in digests))

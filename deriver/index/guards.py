"""An index of the guards alone, made in memory while the whole one is not ready."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property

import attrs

from hardwon.deriver.fold.claims import Document, claim_of, unbundled
from hardwon.deriver.fold.lots import ties
from hardwon.deriver.index import access, refold, survey, update
from hardwon.deriver.records import VERDICTS, folder
from hardwon.deriver.records.candidate import digest_in
from hardwon.deriver.records.verdict import Verdict
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.files import read_plain_file
from hardwon.ledger.identity import DIGEST

_DIGESTS = re.compile(f"-({DIGEST})".encode())
_KEY = re.compile(rb"\bkey['\"]?[ \t]*:")


@contextmanager
def index_of_guards(workspace: Workspace) -> Iterator[sqlite3.Connection]:
    """Its guards are the whole index's, since the same files go through the same fold."""
    documents = _Store(workspace).behind_guards()
    with closing(access.connect(":memory:", patience=0)) as db:
        update.create_tables(db)
        db.execute("BEGIN")
        refold.everything(workspace, db, documents, documents)
        yield db


class _Store:
    """A file's bytes say whether it could bear on a guard, and only then is it parsed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._parsed: set[str] = set()
        self._documents: dict[str, Document] = {}
        self._tied: dict[str, set[str]] = defaultdict(set)
        self._verdicts: dict[str, bytes] = {}
        self._candidates: list[str] = []
        for path in survey.record_paths(workspace.repository):
            if path.startswith(VERDICTS):
                self._verdicts[path] = self._front_matter(path)
            else:
                self._candidates.append(path)

    def behind_guards(self) -> dict[str, Document]:
        """The files of each claim that was ever guarded, and of all that is tied to it."""
        self._parse(path for path, data in self._verdicts.items() if b"guard" in data)
        waiting = {
            target.digest
            for verdict in self._documents.values()
            if isinstance(verdict, Verdict) and verdict.set.get("guard")
            for target in verdict.targets
        }
        reached: set[str] = set()
        while waiting:
            reached |= waiting
            self._parse(path for node in waiting for path in self._naming(node))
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
        fronts = ((path, self._front_matter(path)) for path in self._candidates)
        return [
            (path, data[found.end() :])
            for path, data in fronts
            if b"key" in data and (found := _KEY.search(data))
        ]

    def _parse(self, paths: Iterable[str]) -> None:
        for path in set(paths) - self._parsed:
            self._parsed.add(path)
            found = folder.read_or_fail(self._workspace, path)
            if isinstance(found, folder.Unreadable):
                continue
            self._documents[path] = found
            for file in unbundled([found]):
                for other in ties(file):
                    self._tied[claim_of(file)].add(other)
                    self._tied[other].add(claim_of(file))

    def _front_matter(self, path: str) -> bytes:
        full_path = os.path.join(self._workspace.repository.root, path)
        try:
            data = read_plain_file(full_path, self._workspace.settings.record_bytes)
        except (ValueError, FileNotFoundError):
            return b""
        return data.lstrip().partition(b"\n---\n")[0]


def _only(document: Document, digests: set[str]) -> Document:
    if not isinstance(document, Verdict):
        return document
    return attrs.evolve(document, targets=tuple(t for t in document.targets if t.digest in digests))

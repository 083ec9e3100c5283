"""What the work tree already holds, so that importing again adds nothing.

The candidate files are compared, not the folded records: every clone has the same files, and no
verdict changes them.
"""

import posixpath
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from hardwon.deriver.exchange.importers.fitting import Fitted, lines_of
from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.documents.candidate import Addendum, Candidate, candidate_path, digest_in
from hardwon.deriver.store import survey
from hardwon.deriver.store.record_files import read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system.errors import HardwonError


class Holdings:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._lines: dict[str, set[str] | None] = {}
        for path in survey.record_paths(workspace.repository):
            if path.startswith(CANDIDATES):
                self._paths[digest_in(path)].append(path)

    def has(self, fitted: Fitted) -> bool:
        """Return whether an entry's claim is here already, with every line of its detail."""
        record = fitted.entry.record
        if record and candidate_path(record) in self._paths.get(digest_of(record), ()):
            return True
        lines = self._lines_of(fitted.digest)
        if lines is not None and fitted.says <= lines:
            return True
        # The subject depends on the tree, which may have changed since the last import.
        note = fitted.notes[0]
        return any(
            fitted.says <= lines and _could_be_about(held, lines, note.subject)
            for held, lines in self._imported.get((note.source["tool"], note.statement), ())
        )

    def add(self, fitted: Fitted) -> None:
        lines = self._lines_of(fitted.digest) or set()
        lines.update(fitted.says)
        self._lines[fitted.digest] = lines

    def _lines_of(self, digest: str) -> set[str] | None:
        """Return the lines of a claim's details, or None if the claim is not here."""
        if digest not in self._lines:
            details = [part.detail for part in self._parts_of(digest)]
            self._lines[digest] = lines_of(details) if details else None
        return self._lines[digest]

    def _parts_of(self, digest: str) -> list[Candidate | Addendum]:
        found = (read_or_fail(self._workspace, path) for path in self._paths.get(digest, ()))
        return [part for part in found if isinstance(part, Candidate | Addendum)]

    @cached_property
    def _imported(self) -> dict[tuple[str, str], list[tuple[Candidate, set[str]]]]:
        """Each imported candidate with the lines of its claim, by its tool and statement."""
        imported = defaultdict(list)
        for digest in self._paths:
            with suppress(HardwonError):  # a damaged file of some other claim stops no import
                parts = self._parts_of(digest)
                lines = lines_of(part.detail for part in parts)
                for part in parts:
                    if isinstance(part, Candidate) and part.source:
                        imported[part.source.get("tool", ""), part.statement].append((part, lines))
        return imported


def _could_be_about(held: Candidate, lines: set[str], subject: str) -> bool:
    """Return whether `subject` is a topic, or a path that an imported candidate names."""
    name = posixpath.basename(subject)
    return (
        not is_path(subject)
        or any(f"/{subject}".endswith(f"/{path}") for path in (held.about, *held.applies_to))
        or any(name in text for text in (held.statement, *lines))
    )

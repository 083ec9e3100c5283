"""What the work tree already holds, so that importing again adds nothing.

It goes by the record files as they were born, which every clone has and no verdict changes.
"""

import posixpath
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from attrs import evolve

from hardwon.deriver.exchange.importers.fitting import Fitted, lines_of
from hardwon.deriver.exchange.importers.passages import Passages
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
        self._said: dict[str, set[str] | None] = {}
        self._passages: dict[tuple[str, str], Passages] = {}
        for path in survey.record_paths(workspace.repository):
            if path.startswith(CANDIDATES):
                self._paths[digest_in(path)].append(path)

    def has(self, fitted: Fitted) -> bool:
        """Whether its claim is here, with all that it says."""
        record = fitted.entry.record
        if record and candidate_path(record) in self._paths.get(digest_of(record), ()):
            return True
        said = self._said_of(fitted.digest)
        if said is not None and fitted.says <= said:
            return True
        return self._has_under_another_subject(fitted) or self._has_in_other_pieces(fitted)

    def add(self, fitted: Fitted) -> None:
        said = self._said_of(fitted.digest) or set()
        said.update(fitted.says)
        self._said[fitted.digest] = said

    def _said_of(self, digest: str) -> set[str] | None:
        if digest not in self._said:
            found = (read_or_fail(self._workspace, path) for path in self._paths.get(digest, ()))
            details = [part.detail for part in found if isinstance(part, Candidate | Addendum)]
            self._said[digest] = lines_of(details) if details else None
        return self._said[digest]

    def _has_under_another_subject(self, fitted: Fitted) -> bool:
        """The subject depends on the tree, which may have changed since the last import."""
        note = fitted.notes[0]
        return any(
            fitted.says <= lines_of([held.detail]) and _names(held, note.subject)
            for held in self._by_statement.get((note.source["tool"], note.statement), ())
        )

    def _has_in_other_pieces(self, fitted: Fitted) -> bool:
        """Release 0.1.0 chose other statements, and split Markdown at other places."""
        entry, note = fitted.entry, fitted.notes[0]
        tool = note.source["tool"]
        # In Markdown, an id does not outlast a change in the splitting.
        key = (tool, entry.id if tool != "markdown" and (tool, entry.id) in self._early else "")
        held = self._early.get(key)
        if not held or not any(_names(each, note.subject) or tool == "junit" for each in held):
            return False
        if key not in self._passages:
            self._passages[key] = Passages(f"{each.statement}\n{each.detail}" for each in held)
        # A report's run stands for all of its text, which a Go subtest now shares with its parent.
        detail = entry.run if tool == "junit" else f"{entry.detail}\n{entry.run}"
        return self._passages[key].hold(entry.statement, detail)

    @cached_property
    def _by_statement(self) -> dict[tuple[str, str], list[Candidate]]:
        found = defaultdict(list)
        for held in self._imported:
            found[held.source.get("tool", ""), held.statement].append(held)
        return found

    @cached_property
    def _early(self) -> dict[tuple[str, str], list[Candidate]]:
        """What 0.1.0 imported, which noted no path or name: by tool and id, and by tool alone."""
        found = defaultdict(list)
        for held in self._imported:
            if held.source.keys().isdisjoint(("path", "name")):
                for id_ in {held.source.get("id", ""), ""}:
                    found[held.source.get("tool", ""), id_].append(held)
        return found

    @cached_property
    def _imported(self) -> list[Candidate]:
        """Each imported candidate, with its addenda's text in its detail."""
        imported = []
        for paths in self._paths.values():
            with suppress(HardwonError):  # a damaged file of some other claim stops no import
                parts = [read_or_fail(self._workspace, path) for path in paths]
                addenda = sorted((p for p in parts if isinstance(p, Addendum)), key=lambda p: p.at)
                imported += [
                    evolve(part, detail="\n".join([part.detail, *(a.detail for a in addenda)]))
                    for part in parts
                    if isinstance(part, Candidate) and part.source
                ]
        return imported


def _names(held: Candidate, subject: str) -> bool:
    """Whether `subject` could have been chosen from what `held` has. A topic always could."""
    name = posixpath.basename(subject)
    paths = (held.about, *held.applies_to)
    return (
        not is_path(subject)
        or any(f"/{subject}".endswith(f"/{path}") for path in paths)
        or (name in held.statement or name in held.detail)
    )

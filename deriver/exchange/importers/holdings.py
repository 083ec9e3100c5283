"""What the work tree already holds, so that importing again adds nothing.

The candidate files are compared, not the folded records: every clone has the same files, and no
verdict changes them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from hardwon.deriver.exchange.importers.entry import id_of_text, imported_from
from hardwon.deriver.exchange.importers.fitting import Fitted, lines_of
from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.documents.candidate import Addendum, Candidate, candidate_path, digest_in
from hardwon.deriver.store import survey
from hardwon.deriver.store.record_files import read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.errors import HardwonError

_MARKER = r"(?:[-+*•◦▪]|\d+[.)]|#+) +(?:\[[ xX]\] )?"
_BREAK = re.compile(rf"\n(?=[ \t]*+(?:\n|{_MARKER}|```|~~~))")


class _Passages:
    """Recognises Markdown by its text, for the records whose `source` has no line number.

    Earlier releases wrote those. They cut some files differently, but kept every line: in a detail,
    in a statement, or as the hash that was a list item's id.
    """

    def __init__(self) -> None:
        self._held: dict[PurePosixPath, set[str]] = defaultdict(set)

    def add(self, source: str, id: str, lines: Iterable[str]) -> None:
        """Note a record that was imported from `source`, which is a file or a folder."""
        held = self._held[PurePosixPath(source)]
        held.add(id)
        for line in lines:
            headings = line[7:].split(" > ") if line.startswith("Under: ") else ()
            held.update(_bare(text).strip("*_: ") for text in (line, *headings))
            if line.startswith("|"):
                held.add(_row(re.split(r"(?<!\\)\|", line)))

    def hold(self, file: str, text: str) -> bool:
        """Return whether all of `text` was imported from `file`, or from a folder above it."""
        sources = PurePosixPath(file), *PurePosixPath(file).parents
        held = [self._held[source] for source in sources if source in self._held]

        def is_held(passage: str) -> bool:
            row = _row(line.partition(": ")[2] for line in passage.split("\n"))
            keys = _bare(passage).strip("*_: "), id_of_text(_bare(passage)), row
            return not keys[0] or any(key and key in each for each in held for key in keys)

        return bool(text and held) and all(
            is_held(passage) or all(map(is_held, passage.split("\n")))
            for passage in _BREAK.split(text)
        )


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
        # Its subject may have changed with the tree, so look for it by its place in the source.
        note = fitted.notes[0]
        by_place, passages = self._imported
        lines = by_place.get((*_place(note.source), note.statement))
        if lines is not None and fitted.says <= lines:
            return True
        return passages.hold(imported_from(note.source), fitted.entry.text)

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
    def _imported(self) -> tuple[dict[tuple[str, ...], set[str]], _Passages]:
        """Return each imported claim's lines by its place and statement, or else as passages."""
        by_place: dict[tuple[str, ...], set[str]] = defaultdict(set)
        passages = _Passages()
        for digest in self._paths:
            with suppress(HardwonError):  # a damaged file of some other claim stops no import
                parts = self._parts_of(digest)
                lines = lines_of(part.detail for part in parts)
                for part in (each for each in parts if isinstance(each, Candidate)):
                    source = part.source
                    by_place[*_place(source), part.statement] |= lines
                    if source.get("tool") == "markdown" and "line" not in source:
                        held = (part.statement, *lines)
                        passages.add(imported_from(source), source.get("id", ""), held)
        return by_place, passages


def _place(source: dict[str, str]) -> tuple[str, str]:
    """Return a record's tool and id. In prose, where lines shift, its file stands for the id."""
    place = imported_from(source) if "line" in source else source.get("id", "")
    return source.get("tool", ""), place


def _bare(text: str) -> str:
    return re.sub(f"^{_MARKER}", "", " ".join(text.split()))


def _row(cells: Iterable[str]) -> str:
    """Return a table's row in one form, whether it was kept as written or as labelled lines."""
    return "|".join(filter(None, (" ".join(c.split()).replace("\\|", "|") for c in cells)))

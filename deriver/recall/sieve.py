"""The part of a selection that the index cannot answer: tags, sources, ages and flags."""

import os
import posixpath
import re
import sqlite3
from collections.abc import Callable, Iterable

from hardwon.deriver.model.record import Record
from hardwon.deriver.recall.flags import FLAGS, Flagger
from hardwon.deriver.store.selection import Selection, find_records
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.subjects import parse_path
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.system import clock, globs
from hardwon.ledger.system.errors import InputError

Test = Callable[[Record], bool]

_DAYS_IN = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}


class Sieve:
    def __init__(self, workspace: Workspace, selection: Selection) -> None:
        self._flagger = Flagger(workspace)
        self._flag = None if selection.flag is None else choice("flag", selection.flag, FLAGS)
        self._tests: list[Test] = []
        if selection.tag is not None:
            self._tests.append(_tagged(selection.tag))
        if selection.source is not None:
            self._tests.append(_imported_from(workspace, os.fspath(selection.source)))
        if selection.older_than is not None:
            self._tests.append(_older_than(selection.older_than))

    @property
    def passes_all(self) -> bool:
        return not (self._tests or self._flag)

    def sift(self, records: Iterable[Record]) -> list[Record]:
        """Return the records that pass every test, with their flags."""
        passed = (record for record in records if all(test(record) for test in self._tests))
        flagged = map(self._flagger.for_review, passed)
        return [record for record in flagged if self._flag in (None, *record.flags)]


def selected_records(
    workspace: Workspace, db: sqlite3.Connection, status: str, selection: Selection
) -> list[Record]:
    return Sieve(workspace, selection).sift(find_records(workspace, db, status, selection))


def _tagged(typed: str) -> Test:
    tag = _not_empty("tag", typed).casefold()
    return lambda record: tag in map(str.casefold, record.tags)


def _imported_from(workspace: Workspace, typed: str) -> Test:
    """Match an import by its tool, its file's name, or a path or glob that covers the file."""
    name, exists = _not_empty("source", typed), workspace.repository.exists
    try:
        path = parse_path(name, workspace.repository)
    except InputError:  # of a file outside the repository, only the name is kept
        path = name = os.path.basename(os.path.normpath(name))

    def test(record: Record) -> bool:
        if name.casefold() == record.source.get("tool", "").casefold():
            return True
        imported = record.source.get("path") or record.source.get("name", "")
        return bool(imported) and any(
            name == posixpath.basename(place) or globs.covers(path, place, exists)
            for place in (imported, posixpath.join(imported, record.source.get("file", "")))
        )

    return test


def _older_than(age: int | str) -> Test:
    found = re.fullmatch(r"([0-9]{1,6}) ?([dwmy]?)", str(age).strip().lower())
    if not found:
        raise InputError(
            "--older-than takes an age", "give days, as in 90 or 90d, or write 2w, 6m or 1y"
        )
    days = int(found[1]) * _DAYS_IN[found[2]]
    return lambda record: clock.days_since(record.date) >= days


def _not_empty(name: str, typed: str) -> str:
    """Refuse empty text, so that an unset shell variable does not select everything."""
    if not typed.strip():
        raise InputError(f"the {name} to select by is empty", f"name one, or leave out --{name}")
    return typed.strip()

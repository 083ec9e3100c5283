"""What the work tree and today's date add to a lesson, after the fold: its flags."""

from __future__ import annotations

import os
import re

from hardwon.deriver.model.light import PERSONAL, REPOSITORY, altered
from hardwon.deriver.recall.moves import Moves
from hardwon.deriver.store.packing import read_cache
from hardwon.ledger import STORE
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system import clock, files, globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from hardwon.deriver.model.record import Record
    from hardwon.deriver.recall.enforcement import Enforcers
    from hardwon.deriver.recall.tree import GonePaths
    from hardwon.deriver.store.passes import Passes
    from hardwon.deriver.workspace import Workspace
    from hardwon.ledger.system.repository import Repository

    Shape = TypeVar("Shape", bound=Record)

Marks = dict[str, tuple[dict[str, str], dict[str, str]]]
"""The names that each lesson has lost, or else most of its lines, each with the file it was in."""

FLAGS = ("missing", "changed", "stale", "failing", "unbacked", "muted")

_LARGEST = 16 * 1024 * 1024
_MANY = 5


class Flagger:
    """Adds flags to records. It looks at each file once, however many lessons are about it."""

    def __init__(self, workspace: Workspace) -> None:
        self._repository = workspace.repository
        self._workspace = workspace
        self._enforcers: Enforcers | None = None
        self._gone: GonePaths | None = None
        self._passes: Passes | None = None
        self.moves = Moves(workspace)
        self._places: dict[str, str | None] = {}
        self._marks: Marks | None = None

    def flagged(self, record: Shape) -> Shape:
        """Give a lesson its `flags`, `moved_to` after a rename, and the `enforced` rung."""
        if self._workspace.is_personal:
            record = altered(record, store=PERSONAL)
        if record.status != "lesson":
            return record
        if record.verified_on and record.store == REPOSITORY:
            record = altered(record, verified_on=self._last_pass(record))
        age = clock.days_since(record.verified_on or record.confirmed_on or "")
        stale = ["stale"] * (age >= self._workspace.settings.stale_days)
        if record.store != REPOSITORY:  # its files and its CI are not the ones here
            return altered(record, flags=(*record.flags, *stale))
        flags = list(record.flags)
        place = self._place(record.about)
        if self._marks is None:
            self._marks = read_cache(marks_path(self._repository)).get("gone", {})
        names, lines = self._marks.get(mark_key(record), ({}, {}))
        gone = tuple(name for name, path in names.items() if not self._is_back(name, path))
        if self._is_missing(record, place):
            flags.append("missing")
        elif gone or not all(map(self._is_back, lines, lines.values())):
            flags.append("changed")
        moved_to = None if place == record.about else place
        record = altered(record, flags=(*flags, *stale), moved_to=moved_to, gone=gone)
        holding = record.rung == "gated" and "failing" not in flags
        if holding and (file := self.enforcer(record.verified_by or "")):
            return altered(record, rung="enforced", enforced_by=file)
        return record

    def for_review(self, record: Shape) -> Shape:
        """Flag a lesson as `flagged` does, and a candidate as `missing` if its file is gone."""
        is_about_here = record.status == "candidate" and not self._workspace.is_personal
        if is_about_here and self._is_missing(record, self._place(record.about)):
            return altered(record, flags=(*record.flags, "missing"))
        return self.flagged(record)

    def enforcer(self, command: str) -> str | None:
        """The tracked CI or hook file that runs `command`, if one does."""
        if self._enforcers is None:
            from hardwon.deriver.recall.enforcement import Enforcers

            self._enforcers = Enforcers(self._workspace)
        return self._enforcers.running(command)

    def is_file(self, subject: str) -> bool:
        """Say whether a subject is a file of this work tree, and no link to one outside."""
        root, place = os.path.join(self._repository.root, ""), self._place(subject) or ""
        path = os.path.realpath(root + place)
        return is_path(place) and path.startswith(root) and os.path.isfile(path)

    def _place(self, subject: str) -> str | None:
        if subject not in self._places:
            self._places[subject] = self._place_of(subject)
        return self._places[subject]

    def _is_back(self, name: str, path: str) -> bool:
        try:
            data = files.read_plain_file(os.path.join(self._repository.root, path), _LARGEST)
        except (OSError, ValueError):
            return False
        return name == path or bool(re.search(rb"(?<!\w)%b(?!\w)" % re.escape(name.encode()), data))

    def _last_pass(self, lesson: Shape) -> str:
        if self._passes is None:
            from hardwon.deriver.store.passes import Passes

            self._passes = Passes(self._repository)
        return self._passes.last(lesson)

    def _is_missing(self, record: Shape, place: str | None) -> bool:
        was_a_file = record.is_file and globs.may_be_literal(record.about)
        is_gone = place is None or (was_a_file and not self._repository.exists(place))
        return is_gone or self._names_only_gone_paths(record.statement, place or "")

    def _names_only_gone_paths(self, statement: str, subject: str) -> bool:
        if "/" not in statement and "." not in f"{statement} ".replace(". ", ""):
            return False  # which spares most hooks the import
        if self._gone is None:
            from hardwon.deriver.recall.tree import GonePaths

            self._gone = GonePaths(self._repository, self.moves)
        return bool(self._gone.all_in(statement, subject if is_path(subject) else ""))

    def _place_of(self, subject: str) -> str | None:
        if not is_path(subject) or self._repository.exists(subject):
            return subject
        if not globs.is_glob(subject):
            return self.moves.present_name(subject)
        if globs.may_be_literal(subject) and (moved := self.moves.present_name(subject)):
            return moved
        start = globs.fixed_part(subject)
        moved = start if self._repository.exists(start) else self.moves.present_name(start)
        return None if moved is None else moved + subject[len(start) :]


def marks_path(repository: Repository) -> str:
    """Return where the last comparison of lessons with their code left what hooks need of it."""
    return os.path.join(repository.local_state, "lost")


def mark_key(lesson: Record) -> str:
    """Name a lesson's mark, so that it ends when anyone checks the lesson again."""
    return f"{lesson.digest} {lesson.checked_by}"


def drift_stamp(repository: Repository) -> str:
    """Return text that changes with HEAD, the depth of the clone and the set of verdicts."""
    verdicts = files.names_in(os.path.join(repository.root, STORE, "verdicts"))
    return f"{repository.head_stamp()} {repository.depth_stamp()} {len(verdicts)}" * bool(verdicts)


def many_in_doubt(repository: Repository) -> str:
    """Return a sentence if the last comparison found much of the code gone under many lessons."""
    count = len(read_cache(marks_path(repository)).get("gone", ()))
    return f"{count} lessons were in doubt when last compared with the code" * (count >= _MANY)

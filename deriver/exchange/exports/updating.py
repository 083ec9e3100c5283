"""Exporting: bringing exported files up to date, or giving the records as JSON Lines."""

import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from hardwon.deriver.exchange.exports import outputs, templates
from hardwon.deriver.exchange.exports.templates import PAGE, RULES
from hardwon.deriver.model.record import Record
from hardwon.deriver.review.permission import for_the_caller
from hardwon.deriver.store import access, far_copies, lookup
from hardwon.deriver.store.selection import Selection, find_records
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.structure import plain
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import InputError


@frozen(kw_only=True)
class Exported:
    """What was done, or under `check` would be. `everywhere` counts lessons that have no path."""

    format: str
    path: str
    lessons: int
    everywhere: int
    added: tuple[str, ...]
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    check: bool

    @property
    def differs(self) -> bool:
        return bool(self.added or self.changed or self.removed)


def export(workspace: Workspace, format: str, output: str | None, *, check: bool) -> Exported:
    """Bring an export up to date. Every refusal comes before the first write."""
    format = choice("format", format, [*RULES, PAGE])
    place = _place(workspace, format, output)
    found = lessons(workspace)
    if rules := RULES.get(format):
        wanted = {
            os.path.join(place, rules.name(lesson.digest)): templates.rule(format, lesson)
            for lesson in found
        }
        spare = [path for path in _rule_files(format, place) if path not in wanted]
    else:
        wanted, spare = {place: templates.page(found)}, []
    present = {path: _own_text(workspace, format, path) for path in wanted if os.path.lexists(path)}
    added = [path for path in wanted if path not in present]
    changed = [path for path, text in present.items() if text != wanted[path]]
    removed = [path for path in spare if outputs.kind_of(outputs.read(path) or "") == format]
    if not check:
        far_copies.remember(workspace.repository, place)
        files.publish((path, wanted[path].encode()) for path in added + changed)
        for path in removed:
            files.remove(path)

    def names(paths: list[str]) -> tuple[str, ...]:
        return tuple(sorted(shown(workspace, path) for path in paths))

    return Exported(
        format=format,
        path=shown(workspace, place),
        lessons=len(found),
        everywhere=sum(not templates.scope(lesson) for lesson in found),
        added=names(added),
        changed=names(changed),
        removed=names(removed),
        check=check,
    )


def lessons(workspace: Workspace) -> list[Record]:
    def question(db: sqlite3.Connection) -> list[Record]:
        lookup.require_all_read(db)
        return lookup.records(db, "lesson")

    return access.ask(workspace, question)


def _rule_files(format: str, folder: str) -> list[str]:
    """Return the files that an export named. A copy under another name is the user's."""
    names = files.names_in(folder)
    return [os.path.join(folder, name) for name in names if RULES[format].could_have_named(name)]


def shown(workspace: Workspace, path: str) -> str:
    """Return a path from the repository's root if it is inside, and else as it is."""
    root = os.path.join(workspace.repository.root, "")
    return path.removeprefix(root).replace(os.sep, "/") if path.startswith(root) else path


def _place(workspace: Workspace, format: str, output: str | None) -> str:
    repository = workspace.repository
    if output is not None:
        name = shown(workspace, os.path.abspath(workspace.locate(output)))
    elif format in RULES:
        name = RULES[format].folder
    else:
        raise InputError(f"{format} has no file of its own", "name one: --output LESSONS.md")
    place = name if os.path.isabs(name) else repository.path(name)
    if os.path.exists(place) and os.path.isdir(place) != (format in RULES):
        needed = "folder" if format in RULES else "file"
        raise InputError(f"{name} is not a {needed}", f"name a {needed} with --output")
    return place


def _own_text(workspace: Workspace, format: str, path: str) -> str:
    """Return the text that an export may replace, without a BOM or CRLF that others added."""
    text = outputs.replaceable_text(path, format, shown(workspace, path))
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def json_lines(workspace: Workspace, status: str = "all") -> Iterator[str]:
    """Return a JSON line for each record, with no line break. Any error is raised at once."""
    records = access.ask(workspace, lambda db: find_records(workspace, db, status, Selection()))
    heading = {"format": FORMAT, "repository": Path(workspace.repository.root).name}
    return (json.dumps(heading | plain(record)) for record in for_the_caller(workspace, records))

"""What a branch does to the records, for whoever reviews its pull request."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import frozen

from hardwon.deriver.exchange.stores.differences import subscription_changes
from hardwon.deriver.model.changes import Change, compare
from hardwon.deriver.model.documents import STORES
from hardwon.deriver.store import lookup, survey
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.record_files import records_at
from hardwon.deriver.store.subscriptions import LARGEST, named_by, path_of
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.input.references import is_revision
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.files import read_plain_file
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.settings import SETTINGS_FILE


@frozen(kw_only=True)
class Changes:
    """`untracked` is how many new record files git does not track yet."""

    changes: tuple[Change, ...]
    settings_changed: bool
    untracked: int


def changes_since(workspace: Workspace, revision: str) -> Changes:
    git, settings = workspace.repository.git, workspace.settings
    paths = git.changed(revision) if is_revision(revision) else None
    if paths is None:
        raise InputError(
            f"{revision[:60]!r} names no commit here",
            "give a revision such as origin/main (in CI, fetch it first)",
        )
    found: list[Change] = []
    start, end = git.ends_of(revision)
    if any(path.startswith(f"{STORE}/") for path in paths):
        after = records_at(git, end, settings) if end else ask(workspace, lookup.records)
        found = compare(records_at(git, start, settings), after)
    if touched := [path for path in paths if path.startswith(f"{STORES}/")]:
        # An opt-out is explained by its store's lesson, so that store's file is read too.
        touched += [path_of(name) for name, opt_out in map(named_by, touched) if opt_out]
        before = _files_at(git, start, touched)
        now = _files_at(git, end, touched) if end else dict(_files_here(workspace, touched))
        found[:0] = subscription_changes(before, now)
    new = () if end else git.untracked(STORE)
    count = sum(survey.is_record_path(path) or any(named_by(path)) for path in new)
    return Changes(changes=tuple(found), settings_changed=SETTINGS_FILE in paths, untracked=count)


def _files_at(git: Git, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
    listed = git.files_at(commit, *set(map(posixpath.dirname, paths))) if commit else ()
    blobs = {path: blob for path, blob, size in listed if path in paths and size <= LARGEST}
    return dict(zip(blobs, git.contents(list(blobs.values())), strict=True))


def _files_here(workspace: Workspace, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    for path in paths:
        with suppress(FileNotFoundError):
            try:
                yield path, read_plain_file(f"{workspace.repository.root}/{path}", LARGEST)
            except ValueError:  # a link, or too large: it is there, and cannot be used
                yield path, b""

"""What a branch does to the records, for whoever reviews its pull request."""

from attrs import frozen

from hardwon.deriver.model.changes import Change, compare
from hardwon.deriver.store import lookup, survey
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.at_commit import records_at
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.input.references import is_revision
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.settings import SETTINGS_FILE


@frozen(kw_only=True)
class Changes:
    """`untracked` is how many new record files git does not track yet."""

    changes: tuple[Change, ...]
    settings_changed: bool
    untracked: int


def changes_since(workspace: Workspace, revision: str) -> Changes:
    git, settings = Git(workspace.repository.root), workspace.settings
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
    untracked = [] if end else filter(survey.is_record_path, git.untracked(STORE))
    return Changes(
        changes=tuple(found), settings_changed=SETTINGS_FILE in paths, untracked=len([*untracked])
    )

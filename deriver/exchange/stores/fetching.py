"""Bringing a store's commit into the user's cache, if it is one that was reviewed."""

from attrs import evolve

from hardwon.deriver.store import copies
from hardwon.deriver.store.at_commit import record_files
from hardwon.deriver.store.subscriptions import Subscription
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.locks import Lock
from hardwon.ledger.system.remotes import Remote

MOST_FILES, MOST_BYTES = 20_000, 50_000_000
"""The limits on the record files in one commit of a store."""
_SECONDS_FOR_ANOTHER_FETCH = 300


def fetch(workspace: Workspace, wanted: Subscription, *, is_typed: bool = False) -> Subscription:
    """Cache a store's commit, by default the newest, if it is on the branch that was reviewed."""
    folder = copies.copy_folder(wanted.url)
    with Lock(f"{folder}.lock", _SECONDS_FOR_ANOTHER_FETCH):
        asker, git = Git(workspace.repository.root), Git(folder)
        remote = Remote(wanted.url, folder, asker, is_typed=is_typed)
        newest = remote.fetch(*_the_ref(remote, wanted))
        asked = wanted.commit or newest
        commit = git.commits([asked]).get(asked, "")
        if not (commit.startswith(asked) and git.is_ancestor(commit, newest)):
            raise HardwonError(
                f"the commit {asked[:12]} is not on {wanted.rev or 'the default branch'} of "
                f"{wanted.url}, so it was not reviewed there",
                f"merge it there first, or take the newest: hardwon store update {wanted.name}",
            )
        fetched = evolve(wanted, commit=commit)
        if copies.lessons_of(fetched) is None:
            _require_a_store(git, fetched)
            copies.keep(fetched, workspace.reporter)
    return fetched


def _the_ref(remote: Remote, wanted: Subscription) -> tuple[str, str]:
    refs = remote.refs(wanted.rev)
    if len(refs) > 1:  # whoever may push one could stand in for the other
        raise HardwonError(
            f"{wanted.url} has both a branch and a tag called {wanted.rev}", "remove one of them"
        )
    if not refs:
        what = f"branch or tag called {wanted.rev}" if wanted.rev else "commit on a default branch"
        raise InputError(f"{wanted.url} has no {what}", "name a branch or tag of it with --rev")
    return refs.popitem()


def _require_a_store(git: Git, store: Subscription) -> None:
    if not git.has_folder(store.commit, STORE):
        raise InputError(
            f"{store.url} has no {STORE} folder at {store.commit[:8]}, so it is not a store",
            "check the address, or commit its first lesson there",
        )
    sizes = [size for _, _, size in record_files(git, store.commit)]
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        raise HardwonError(
            f"the records of {store.url} pass the limit of {MOST_FILES:,} files "
            f"or {MOST_BYTES:,} bytes",
            "split it into several stores",
        )

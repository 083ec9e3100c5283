"""Which other stores a repository subscribes to, and at which commits."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from attrs import asdict, evolve, frozen

from hardwon.deriver.exchange.stores.differences import lesson_changes
from hardwon.deriver.model.changes import Change
from hardwon.deriver.review.permission import require_person, require_reviewer
from hardwon.deriver.store import access, copies, subscriptions
from hardwon.deriver.store.quick import absent_stores
from hardwon.deriver.store.record_files import files_at
from hardwon.deriver.store.subscriptions import Subscription
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.input import bar
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.locks import Lock
from hardwon.ledger.system.public import public
from hardwon.ledger.system.remotes import Remote

_HASH = re.compile(r"(?![0-9]{1,12}$)[0-9a-f]{7,64}")  # digits alone are a tag, such as a date
MOST_FILES, MOST_BYTES = 20_000, 50_000_000
"""The limits on the record files in one commit of a store."""
_SECONDS_FOR_ANOTHER_FETCH = 300


@frozen(kw_only=True)
class Store:
    """A subscription. `lessons` counts what it serves here: nothing, until it is `synced`."""

    name: str
    url: str
    commit: str
    rev: str
    path: str
    synced: bool
    lessons: int
    opted_out: int
    previous: str | None = None
    """After a move, the commit before it."""
    changes: tuple[Change, ...] = ()


@public
class Stores:
    """The subscriptions of one worktree. Only `add`, `update` and `sync` use the network."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repository = workspace, workspace.repository

    def add(self, name: str, url: str, *, rev: str | None = None) -> Store:
        """Subscribe to the newest commit of the default branch, or to a branch, tag or commit."""
        require_person(self._workspace, "subscribing to a store")
        if self._workspace.is_personal:
            raise InputError("the personal store has no subscriptions", "leave out --personal")
        bar.require_clean({"the subscription": [name, url, rev or ""]}, ["credential"])
        if url and os.path.isdir(folder := self._workspace.locate(url)):
            url = Path(os.path.abspath(folder)).as_uri()
        rev = "" if rev in (None, "HEAD") else str(rev)
        commit = rev if _HASH.fullmatch(rev) else ""
        wanted = Subscription(name=name, url=url, commit=commit, rev="" if commit else rev)
        subscriptions.require_sound(wanted)
        before = None
        if self._repository.exists(subscriptions.path_of(name)):
            before = self._named(name)
            if before.url != url:
                raise InputError(
                    f"{name} is already the name of {before.url}",
                    f"choose another, or first run: hardwon store remove {name}",
                )
        chosen = wanted if rev or not before else before
        return self._each([chosen], {}, lambda each: self._record(each, is_typed=True))[0]

    def update(self, name: str | None = None) -> Sequence[Store]:
        """Move one store, or each, to the newest commit of its branch."""
        require_person(self._workspace, "updating a store")
        chosen, damaged = (
            subscriptions.read_all(self._repository) if name is None else ([self._named(name)], {})
        )
        return self._each([evolve(each, commit="") for each in chosen], damaged, self._record)

    def sync(self) -> Sequence[Store]:
        """Fetch each recorded commit that is not here yet."""

        def bring(subscription: Subscription) -> Store:
            if not copies.is_whole(subscription):
                _fetch(self._workspace, subscription)
            return self._describe(subscription)

        return self._each(*subscriptions.read_all(self._repository), bring)

    def list(self) -> Sequence[Store]:
        sound, damaged = subscriptions.read_all(self._repository)
        for path, why in damaged.items():
            self._workspace.reporter.warn(_unusable(path, why).message)
        return [self._describe(each) for each in sound]

    def remove(self, name: str) -> Sequence[str]:
        """Unsubscribe, and give the paths removed. The user's cached copy stays."""
        require_reviewer(self._workspace)  # it opts out of every lesson, guards too
        subscriptions.require_name(name)
        path, opt_outs = subscriptions.path_of(name), subscriptions.opt_out_folder(name)
        # A removal that was killed leaves only the opt-outs.
        if not (removed := [*filter(self._repository.exists, (path, opt_outs))]):
            raise _unknown(name)
        files.remove(self._repository.path(path))
        if opt_outs in removed:
            shutil.rmtree(self._repository.path(opt_outs))
        return removed

    def _each(
        self,
        chosen: Sequence[Subscription],
        damaged: Mapping[str, str],
        work: Callable[[Subscription], Store],
    ) -> Sequence[Store]:
        """Do `work` for each store. A failure stops no other store, and is raised at the end."""
        stores, failures = [], [_unusable(path, why) for path, why in damaged.items()]
        for subscription in chosen:
            try:
                stores.append(work(subscription))
            except HardwonError as error:
                failures.append(error.within(f"the store {subscription.name}"))
        if stores:  # or the next hook would be the one to file them
            access.ask(self._workspace, absent_stores, report=False)
        if failures:
            for other in failures[1:]:
                self._workspace.reporter.warn(other.message)
            for store in stores:
                moved = f", from {store.previous[:8]}" if store.previous else ""
                self._workspace.reporter.warn(f"{store.name} is at {store.commit[:8]}{moved}")
            raise failures[0]
        return stores

    def _record(self, wanted: Subscription, is_typed: bool = False) -> Store:
        path = subscriptions.path_of(wanted.name)
        full_path = self._repository.path(path)
        before = self._named(wanted.name) if os.path.exists(full_path) else None
        fetched = _fetch(self._workspace, wanted, is_typed=is_typed)
        if fetched == before:
            return self._describe(fetched)
        changes = lesson_changes(before, fetched)
        with self._workspace.ledger.lock("stores"):
            files.publish([(full_path, subscriptions.render(fetched))])
        previous = before.commit if before else None
        return evolve(self._describe(fetched), previous=previous, changes=tuple(changes))

    def _describe(self, subscription: Subscription) -> Store:
        lessons = copies.lessons_of(subscription)
        digests = {lesson["digest"] for lesson in lessons or ()}
        off = subscriptions.opted_out(self._repository, subscription.name)
        return Store(
            **asdict(subscription),
            path=subscriptions.path_of(subscription.name),
            synced=lessons is not None,
            lessons=len(digests - off),
            opted_out=len(digests & off),
        )

    def _named(self, name: str) -> Subscription:
        subscriptions.require_name(name)
        sound, damaged = subscriptions.read_all(self._repository)
        if (path := subscriptions.path_of(name)) in damaged:
            raise _unusable(path, damaged[path])
        for subscription in sound:
            if subscription.name == name:
                return subscription
        raise _unknown(name)


def _unusable(path: str, why: str) -> HardwonError:
    return HardwonError(f"{path} cannot be used: {why}", subscriptions.REMEDY)


def _unknown(name: str) -> HardwonError:
    return InputError(f"no store is called {name} here", "see: hardwon store list")


def _fetch(workspace: Workspace, wanted: Subscription, *, is_typed: bool = False) -> Subscription:
    """Cache a store's commit, by default the newest, if it is on the branch that was reviewed."""
    folder = copies.copy_folder(wanted.url)
    with Lock(f"{folder}.lock", _SECONDS_FOR_ANOTHER_FETCH):
        asker, git = workspace.repository.git, Git(folder)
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
    sizes = [size for _, _, size in files_at(git, store.commit)]
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        raise HardwonError(
            f"the records of {store.url} pass the limit of {MOST_FILES:,} files "
            f"or {MOST_BYTES:,} bytes",
            "split it into several stores",
        )

"""The user's cached copies of stores: a repository for each URL, and each commit's lessons."""

from __future__ import annotations

import os
from hashlib import sha256

from attrs import asdict

from hardwon.deriver.model.record import Record
from hardwon.deriver.store import packing, schema
from hardwon.deriver.store.subscriptions import Subscription
from hardwon.ledger import VERSION
from hardwon.ledger.system import files, user_folders
from hardwon.ledger.system.errors import HardwonError, Reporter
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.settings import Settings

_FOLDED_BY = (VERSION, schema.REVISION)


def copy_folder(url: str) -> str:
    return os.path.join(user_folders.store_copies(), _hash(url))


def lessons_path(subscription: Subscription) -> str:
    """Return the cache of a commit's lessons, which exists once it was found on its branch."""
    name = f"{_hash(subscription.url)}-{_hash(subscription.rev)}-{subscription.commit}"
    return os.path.join(user_folders.store_lessons(), name)


def records_of(subscription: Subscription, reporter: Reporter | None = None) -> list[Record]:
    """Fold a store's records with the default settings, and never with the store's own."""
    from hardwon.deriver.store.record_files import records_at

    git = Git(copy_folder(subscription.url))
    return records_at(git, subscription.commit, Settings(), reporter)


def is_in_effect(record: Record) -> bool:
    """Say whether it is a lesson, or a guard that one side of a contest has."""
    return record.status == "lesson" or (record.status == "contested" and record.guard)


def keep(subscription: Subscription, reporter: Reporter | None = None) -> list[packing.Fields]:
    """Mark a fetched commit as here, and give its lessons."""
    records = records_of(subscription, reporter)
    lessons = [asdict(record, recurse=False) for record in filter(is_in_effect, records)]
    folded = packing.pack({"folded_by": _FOLDED_BY, "lessons": lessons})
    files.publish([(lessons_path(subscription), folded)])
    return lessons


def lessons_of(subscription: Subscription) -> list[packing.Fields] | None:
    """Return a store's lessons, or None if it has not been fetched or the copy is damaged."""
    if not os.path.exists(path := lessons_path(subscription)):
        return None
    folded = packing.read_cache(path)
    if folded.get("folded_by") == _FOLDED_BY:
        return list(folded["lessons"])
    try:
        return keep(subscription)
    except HardwonError:
        return None


def is_whole(subscription: Subscription) -> bool:
    """Say whether a store's lessons are here, and also the history that shows what changed."""
    has_history = os.path.isdir(os.path.join(copy_folder(subscription.url), ".git"))
    return has_history and lessons_of(subscription) is not None


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]

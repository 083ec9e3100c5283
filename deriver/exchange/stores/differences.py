"""What a new or moved subscription changes in the lessons that are served."""

from collections import Counter
from collections.abc import Iterator, Mapping

from hardwon.deriver.model.changes import Change, compare, the_rest_of, watched_by
from hardwon.deriver.model.light import light
from hardwon.deriver.store import copies, subscriptions
from hardwon.deriver.store.subscriptions import Subscription
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git

_NOT_SERVED = ("check", "repeated")
"""Another store's checks never run here, and a repeat changes no lesson."""
_NOT_HERE = "it is not here yet; to check its commit and see its lessons: hardwon store sync"


def lesson_changes(before: Subscription | None, after: Subscription) -> list[Change]:
    """Compare two commits of a store. If `before` was never fetched, every lesson is new."""
    git = Git(copies.copy_folder(after.url))
    is_known = before and before.url == after.url and git.commits([before.commit])
    old, new = copies.records_of(before) if before and is_known else [], copies.records_of(after)
    served = {record.digest for record in (*old, *new) if copies.is_in_effect(record)}
    changes = compare(*([r for r in side if r.digest in served] for side in (old, new)))
    return [change for change in changes if change.change not in _NOT_SERVED]


def subscription_changes(
    before: Mapping[str, bytes], after: Mapping[str, bytes]
) -> Iterator[Change]:
    """Compare two states of the folder of subscriptions, each given as its files by path."""
    for path in sorted(before.keys() | after.keys()):
        name, opt_out = subscriptions.named_by(path)
        if opt_out and (path in before) != (path in after):
            words = "opts out of this lesson" if path in after else "no longer opts out of it"
            store = _parsed(name, after.get(subscriptions.path_of(name)))
            notes = tuple(_whole_lesson(store, opt_out)) if store else ()
            yield Change(
                change="store", digest=opt_out, about=name, statement=words, path=path, notes=notes
            )
        elif name and not opt_out and before.get(path) != after.get(path):
            old, new = (_parsed(name, side.get(path)) for side in (before, after))
            if old != new or (path in after and not new):
                yield _moved(path, name, old, new, is_removed=path not in after)


def _moved(
    path: str, name: str, old: Subscription | None, new: Subscription | None, is_removed: bool
) -> Change:
    if not new:
        words, notes = "is no longer subscribed to" if is_removed else "cannot be used", []
    else:
        place = _place(new)
        if old and (old.url, old.rev) == (new.url, new.rev):
            words = f"moves from {old.commit[:8]} to {new.commit[:8]} of {place}"
        else:
            words = f"subscribes to {place}" + (f", in place of {_place(old)}" if old else "")
        notes = list(_consequences(old, new))
    commit = next((each.commit for each in (new, old) if each), "")
    return Change(
        change="store", digest=commit, about=name, statement=words, path=path, notes=tuple(notes)
    )


def _place(subscription: Subscription) -> str:
    return f"{subscription.url} ({subscription.rev or 'default branch'})"


def _consequences(old: Subscription | None, new: Subscription) -> Iterator[str]:
    if not copies.is_whole(new):
        yield _NOT_HERE
        return
    changes = lesson_changes(old, new)
    counts = Counter(change.change for change in changes)
    yield ", ".join(f"{count} {name}" for name, count in counts.items()) or "no lesson changes"
    for change in changes:
        told = "; ".join([f"{change.about}: {change.statement}", *change.notes])
        yield f"{change.change} {change.digest[:8]} {told}"


def _whole_lesson(store: Subscription, digest: str) -> Iterator[str]:
    if (lessons := copies.lessons_of(store)) is None:
        yield _NOT_HERE
    for lesson in (light(each) for each in lessons or () if each["digest"] == digest):
        powers = ["it is a guard"] * lesson.guard + ["it is in every brief"] * lesson.pinned
        powers += [f"it watches {watched_by(lesson)}"] * bool(lesson.when_added)
        yield "; ".join([f"{lesson.about}: {lesson.statement}", *the_rest_of(lesson), *powers])


def _parsed(name: str, data: bytes | None) -> Subscription | None:
    try:
        return None if data is None else subscriptions.parse(name, data)
    except HardwonError:
        return None

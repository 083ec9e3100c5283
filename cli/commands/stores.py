"""The commands that reach other stores: those of `hardwon store`, and `knowledge share`."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from typer import Argument, Exit, Option

from hardwon.cli import change_lines
from hardwon.cli.commands.options import Allow, Refs, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import record_line, refusal_lines
from hardwon.deriver import Shared, Store
from hardwon.ledger.system.text import plural

Name = Annotated[str, Argument(metavar="NAME", help="What the store is called here.")]


def add(
    name: Name,
    url: Annotated[str, Argument(metavar="URL", help="Its git address, with no password.")],
    rev: Annotated[
        str | None,
        Option("--rev", metavar="REV", help="A branch or tag to follow, or a commit to start at."),
    ] = None,
) -> None:
    """Subscribe to another repository's reviewed lessons.

    It records the URL and one commit in .hardwon/stores/NAME.toml, for you to commit.

    Examples:
        hardwon store add org git@example.com:platform/lessons.git
        hardwon store add python https://example.com/python-lessons.git --rev v2
    """
    store = open_knowledge().stores.add(name, url, rev=rev)
    acting = [change for change in store.changes if change.change in ("guard", "pattern", "pin")]
    shown = store.changes if store.previous else acting
    lines = [_line(store), *(change_lines.plain_lines(shown) if shown else ())]
    console.answer(store, [*lines, _commit_it(store)])


def sync() -> None:
    """Fetch the recorded commit of each store that is not here yet.

    A commit that is not on the store's branch is refused, since it was not reviewed there.

    Examples:
        hardwon store sync
    """
    _list(open_knowledge().stores.sync())


def update(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Only this store.")] = None,
) -> None:
    """Move to each store's newest commit, and say what that changes.

    Examples:
        hardwon store update
        hardwon store update org
    """
    stores = open_knowledge().stores.update(name)
    lines = [line for store in stores for line in _update_lines(store)]
    console.answer({"stores": stores}, lines or [_NONE])


def list_() -> None:
    """List the stores that this repository subscribes to.

    Examples:
        hardwon store list
        hardwon store list --json | jq -r '.stores[].commit'
    """
    _list(open_knowledge().stores.list())


def remove(name: Name) -> None:
    """Unsubscribe from a store, and forget which of its lessons were opted out of.

    Examples:
        hardwon store remove org
    """
    paths = open_knowledge().stores.remove(name)
    console.answer({"name": name, "paths": paths}, [f"removed {path}" for path in paths])


_NONE = "no store is in use here; see: hardwon store add --help"


def _list(stores: Sequence[Store]) -> None:
    console.answer({"stores": stores}, [*map(_line, stores)] or [_NONE])


def _line(store: Store) -> Line:
    state = plural(store.lessons, "lesson") if store.synced else "not here yet (hardwon store sync)"
    off = f", {store.opted_out} opted out of" if store.opted_out else ""
    place = Styled("faint", f"  {store.url} {store.rev}".rstrip())
    return (
        Styled("strong", store.name),
        "  ",
        Styled("id", store.commit[:8]),
        f"  {state}{off}",
        place,
    )


def _update_lines(store: Store) -> Iterator[Line]:
    name = Styled("strong", store.name)
    if not store.previous:
        yield name, f" is at its newest commit, {store.commit[:8]}"
        return
    yield name, f" moved from {store.previous[:8]} to {store.commit[:8]}"
    yield from change_lines.plain_lines(store.changes) if store.changes else ["no lesson changes"]
    yield _commit_it(store)


def _commit_it(store: Store) -> Line:
    return Styled(
        "faint", f"next: commit {store.path}; your teammates then run: hardwon store sync"
    )


def share(
    refs: Refs,
    to: Annotated[
        str,
        Option(metavar="PLACE", help="personal, or the folder of another checkout."),
    ],
    allow: Allow = None,
) -> None:
    """Copy lessons to your personal store, or propose them to another repository.

    In another checkout they become candidates, for that store's own review. Doing it again adds
    nothing, unless you have corrected the lesson: then it amends the copy.

    Examples:
        hardwon knowledge share 3f9c2a71 --to personal
        hardwon knowledge share 3f9c2a71 8b04d6e2 --to ../org-lessons
    """
    shared = open_knowledge().share(*refs, to=to, allow=allow or ())
    console.answer(shared, _shared_lines(shared, is_personal=to == "personal"))
    raise Exit(min((refusal.code for refusal in shared.refused), default=0))


def _shared_lines(shared: Shared, is_personal: bool) -> Iterator[Line]:
    yield from map(record_line, (*shared.records, *shared.unchanged))
    yield from refusal_lines(shared.refused)
    counts = {
        "replaced": shared.replaced,
        "already there": shared.unchanged,
        "refused": shared.refused,
    }
    others = "".join(f", {len(items)} {name}" for name, items in counts.items() if items)
    yield f"shared {len(shared.records)} to {shared.root}{others}"
    if any(record.status == "candidate" for record in shared.records):
        yield Styled("faint", "they wait there: review them, commit them, and open a pull request")
    elif shared.replaced and not is_personal:
        yield Styled("faint", "next: commit the amendment there, and open a pull request")

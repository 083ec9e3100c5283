"""Changes to the records in words, within the room that a pull request has for them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from attrs import evolve

from hardwon.deriver import Change
from hardwon.ledger.system.text import inert, one_line

_TITLES = {
    "store": "Subscribed stores",
    "guard": "Guards",
    "pattern": "Patterns",
    "pin": "Pins",
    "check": "Checks that CI may run",
    "contested": "Contested",
    "withheld": "Withheld until a file is mended",
    "promoted": "Promoted to lessons",
    "reworded": "Reworded",
    "doubted": "Called wrong, and served with a mark",
    "rechecked": "Checked against the code, and said to hold",
    "retired": "Retired",
    "archived": "Archived",
    "merged": "Merged",
    "rejected": "Rejected",
    "removed": "Removed",
    "added": "Added, and waiting for review",
    "repeated": "Seen again",
}
_REACHING_AGENTS = ("store", "guard", "pattern", "pin", "check", "promoted", "reworded")
_CHARS, _KEPT_FOR_ANY_SECTION = 18_000, 1000

Entry = Callable[[str, str, list[str]], list[str]]
"""From a short id, its subject and statement, and its notes, to lines."""


def tally(changes: Sequence[Change]) -> str:
    counts = [f"{len(group)} {name}" for name, group in _sections(changes)]
    return ", ".join(counts) or "no record changes"


def sections(changes: Sequence[Change], entry: Entry) -> Iterator[tuple[str, list[str], int]]:
    """Yield each section's title, its lines, and how many of its changes did not fit.

    The end of a text may be what matters, so a change is shown whole or counted.
    """
    groups, room = _sections(changes), _CHARS
    kept = [
        min(
            sum(_cost(_lines(change, entry)) for change in group),
            _CHARS // len(groups) if name in _REACHING_AGENTS else _KEPT_FOR_ANY_SECTION,
        )
        for name, group in groups
    ]
    for place, (name, group) in enumerate(groups):
        share = room - sum(kept[place + 1 :])
        if name == "store":
            group = list(_with_lessons_that_fit(group, entry, share))
        shown: list[list[str]] = []
        for lines in (_lines(change, entry) for change in group):
            if (cost := _cost(lines)) <= share:
                shown.append(lines)
                share, room = share - cost, room - cost
        title = f"{_TITLES[name]} ({len(group)})"
        yield title, [line for lines in shown for line in lines], len(group) - len(shown)


def plain_entry(name: str, text: str, notes: list[str]) -> list[str]:
    return [f"  {name}  {text}", *(f"      {note}" for note in notes)]


def plain_lines(changes: Sequence[Change]) -> Iterator[str]:
    for title, lines, omitted in sections(changes, plain_entry):
        yield title
        yield from lines
        yield from [f"  and {omitted} more (--json has all)"] * bool(omitted)
    if not changes:
        yield tally(changes)


def _sections(changes: Sequence[Change]) -> list[tuple[str, list[Change]]]:
    return [(name, list(group)) for name, group in groupby(changes, lambda each: each.change)]


def _with_lessons_that_fit(stores: list[Change], entry: Entry, share: int) -> Iterator[Change]:
    """Yield the stores with as many of their lessons' notes as fit, and a count of the rest."""
    longest_count = "and 100000 more (--json has all)"
    headings = (evolve(store, notes=(*store.notes[:1], longest_count)) for store in stores)
    room = share - sum(_cost(_lines(heading, entry)) for heading in headings)
    for store in stores:
        notes = list(store.notes[:1])
        for note in store.notes[1:]:
            if (cost := _cost(entry("", "", [one_line(note)])[1:])) <= room:
                notes.append(note)
                room -= cost
        if omitted := len(store.notes) - len(notes):
            notes.append(f"and {omitted} more (--json has all)")
        yield evolve(store, notes=tuple(notes))


def _lines(change: Change, entry: Entry) -> list[str]:
    text = one_line(f"{change.about}: {change.statement}")
    return entry(change.digest[:8], text, [*map(one_line, change.notes)])


def _cost(lines: list[str]) -> int:
    return sum(len(inert(line)) + 1 for line in lines)

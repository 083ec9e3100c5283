"""Changes to the records in words, cut to a length that a pull request can hold."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from hardwon.deriver.model.changes import Change
from hardwon.ledger.system.text import inert, one_line, shorten

_TITLES = {
    "store": "Subscribed stores",
    "guard": "Guards",
    "pin": "Pins",
    "check": "Checks that CI may run",
    "contested": "Contested",
    "promoted": "Promoted to lessons",
    "reworded": "Reworded",
    "retired": "Retired",
    "archived": "Archived",
    "merged": "Merged",
    "rejected": "Rejected",
    "removed": "Removed",
    "added": "Added, and waiting for review",
    "repeated": "Seen again",
}
_IN_FULL = ("store", "guard", "pin", "check")
"""The end of a command may be what matters, so these are shown whole or not at all."""
_CHARS = 18_000
_LONGEST_TEXT, _LONGEST_SUBJECT = 200, 80

Entry = Callable[[str, str, list[str]], list[str]]
"""From a short id, its subject and statement, and its notes, to lines."""


def tally(changes: Sequence[Change]) -> str:
    counts = [f"{len(group)} {name}" for name, group in _sections(changes)]
    return ", ".join(counts) or "no record changes"


def sections(changes: Sequence[Change], entry: Entry) -> Iterator[tuple[str, list[str], int]]:
    """Each title, its lines, and how many changes found no room."""
    groups, room = _sections(changes), _CHARS
    for place, (name, group) in enumerate(groups):
        entries = [entry(*_words(change)) for change in group]
        # What acts on agents may take nearly all. The others share the rest, and pass on any spare.
        later = sum(min(len(each) * _LONGEST_TEXT, 1000) for _, each in groups[place + 1 :])
        share = (
            room - later
            if name in _IN_FULL
            else max(room // (len(groups) - place), room - 3 * later)
        )
        shown: list[list[str]] = []
        for lines in entries:
            if (cost := sum(len(inert(line)) + 1 for line in lines)) <= share:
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


def _words(change: Change) -> tuple[str, str, list[str]]:
    def cut(text: str, width: int) -> str:
        return one_line(text) if change.change in _IN_FULL else shorten(one_line(text), width)

    text = f"{cut(change.about, _LONGEST_SUBJECT)}: {cut(change.statement, _LONGEST_TEXT)}"
    return change.digest[:8], text, [cut(note, _LONGEST_TEXT) for note in change.notes]

"""The cards of a review: their order, and how one is drawn."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from hardwon.cli.console import Line, Styled
from hardwon.cli.rendering import (
    addition_lines,
    came_from,
    detail_lines,
    fact_lines,
    group_heading,
    record_line,
    repeat_lines,
    replaced_lines,
    step_line,
)
from hardwon.deriver import Addition, Group, Groups, Record, Step
from hardwon.deriver.model.record import adoptable
from hardwon.ledger.system.text import one_line, plural

_KEYS = "p promote  r reject  m merge  e edit  s skip  u undo  q quit  ? more"
_CONTEST_KEYS = "1-9 take that side  {}s skip  u undo  q quit"
_ADDITION_KEYS = "a accept the additions  r drop them  s skip  u undo  q quit"
_CHALLENGE_KEYS = "k keep it  r retire it  s skip  u undo  q quit"
HELP = """p  promote          P  promote though the capture bar objects
r  reject           x  reject, and mute later repeats
w  reject, saying why                R  reject the rest of this group
m  merge into a similar lesson       1-9  merge into that one
M  merge into any record
e  edit the statement                d  show the whole detail
s  skip             S  skip the rest of this group
t  back to the topics
u  undo             q  quit; every decision is already saved"""
_DETAIL_LINES = 8


@frozen
class Card:
    """One claim to decide on. A contested one has `sides`, and a lesson has `additions`."""

    record: Record
    group: Group | None = None
    similar: Sequence[Record] = ()
    sides: Sequence[Step] = ()
    on_status: bool = False
    """Whether the sides disagree on the status."""
    additions: Sequence[Addition] = ()
    repeats: Sequence[Record] = ()
    """The claim's other waiting records, where they say something else."""
    replaced: Record | None = None
    """The lesson that promoting it would retire."""
    challenges: Sequence[Step] = ()
    """The feedback that called this lesson wrong."""


def ref_of(record: Record) -> str:
    """Return the claim's digest, or the record's id if the digest may name a retired one."""
    return record.id if record.promoted else record.digest


def stack(groups: Groups) -> list[Card]:
    cards = [Card(record) for record in (*groups.contested, *groups.challenged)]
    for group in groups:
        times = Counter(record.digest for record in group.candidates)
        first = {record.digest: record for record in reversed(group.candidates)}
        cards += [Card(first[digest], group) for digest, _ in times.most_common()]
    return cards + [Card(offer.lesson, additions=offer.additions) for offer in groups.additions]


def whole_text_lines(record: Record) -> Iterator[Line]:
    """Yield a record's statement, wrapped where a list would cut it."""
    yield Styled("id", record.digest[:8]), f"  {record.about}"
    width = max(shutil.get_terminal_size().columns - 4, 20)
    yield from (f"  {line}" for line in textwrap.wrap(one_line(record.statement), width))


def card_lines(card: Card, columns: int) -> Iterator[Line]:
    record = card.record
    trouble = "called wrong" if card.challenges else "contested"
    state = Styled("note", "lesson") if card.additions else Styled("bad", trouble)
    yield group_heading(card.group) if card.group else (state, f"  about {record.about}")
    seen = f"  {record.kind}  seen {record.frequency}x  {record.date}  {came_from(record)}"
    yield Styled("id", record.digest[:8]), Styled("faint", seen)
    wrapped = textwrap.wrap(one_line(record.statement), max(columns - 2, 20))
    yield from (Styled("strong", line) for line in wrapped)
    if "missing" in record.flags:
        yield Styled("bad", "  missing"), ": the files that it speaks of are gone"
    scope = ", ".join(record.applies_to)
    facts = {"applies to": scope, "severity": record.severity, "key": record.key}
    yield from fact_lines("  {} ", facts)
    # Cut apart, so that a long detail cannot push the evidence off the card.
    for part in (evolve(record, evidence=()), evolve(record, detail="")):
        lines = list(detail_lines(part))
        yield from lines[:_DETAIL_LINES]
        if (more := len(lines) - _DETAIL_LINES) > 0:
            yield Styled("faint", f"  +{plural(more, 'line')} (d shows all)")
    yield from replaced_lines(card.replaced)
    if check := adoptable(record):
        yield Styled("note", "  proposed check, which p adopts: "), check
    yield from repeat_lines(card.repeats)
    yield from _choice_lines(card)


def _choice_lines(card: Card) -> Iterator[Line]:
    if card.additions:
        yield from (line for each in card.additions for line in addition_lines(each, card.record))
        yield Styled("note", _ADDITION_KEYS)
        return
    if card.challenges:
        yield from map(step_line, card.challenges)
        yield Styled("note", _CHALLENGE_KEYS)
        return
    if card.similar:
        yield Styled("faint", "similar lessons")
    choices = [*map(record_line, card.similar), *map(step_line, card.sides)]
    yield from ((Styled("note", f"  {n} "), *line) for n, line in enumerate(choices, 1))
    others = "p promote  r reject  " if card.on_status else ""
    yield Styled("note", _CONTEST_KEYS.format(others) if card.sides else _KEYS)

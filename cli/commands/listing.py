"""The commands that show what is known: list, show and traps."""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hardwon.cli.commands import options
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import (
    addition_lines,
    came_from,
    detail_lines,
    fact_lines,
    more_lines,
    no_match_line,
    record_line,
    repeat_lines,
    replaced_lines,
    step_line,
)
from hardwon.deriver import Addition, Record, Step
from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.model.record import IN_FORCE, STATUSES, how_to_adopt
from hardwon.ledger.structure import plain
from hardwon.ledger.system.text import plural

if TYPE_CHECKING:
    from hardwon.deriver import KnownTrap


Status = Annotated[
    str, Option("--status", metavar="STATUS", help=options.either((*STATUSES, "all")))
]

_LISTED = 50


@options.with_filters(but=["episode", "min_episodes"])
def list_(
    status: Status = "lesson",
    *,
    filters: options.Filters,
    limit: options.Limit = None,
) -> None:
    """List the lessons, or the records with another status.

    Examples:
        hardwon knowledge list --about lib
        hardwon knowledge list --status candidate --flag missing
        hardwon knowledge list --status all --json | jq -r '.records[].status' | sort | uniq -c
    """
    records = options.open_knowledge().records(status, **filters)
    if limit is None and not console.as_json:
        limit = _LISTED
    shown = records[: limit or None]
    omitted = len(records) - len(shown)
    rows = map(record_line, shown) if records else [_none_line(status, bool(filters))]
    lines = chain(rows, more_lines(omitted, "--limit 0 shows all"))
    console.answer({"records": shown, "omitted": omitted}, lines)


def show(ref: options.Ref) -> None:
    """Show one record, with its evidence, its history, and what repeats would add to it.

    Examples:
        hardwon knowledge show 3f9c2a71
    """
    knowledge = options.open_knowledge()
    record, history = knowledge.show(ref, as_use=True)
    # Another store's history and additions stay there.
    additions = knowledge.additions(record.id) if record.status in IN_FORCE and history else []
    repeats = knowledge.repeats(record.id) if record.status == "candidate" else []
    old = knowledge.replaced(record)
    beside = {"history": history, "additions": additions, "repeats": repeats, "replaced": old}
    console.answer(
        plain(record) | beside,
        [*_whole(record, old, history), *repeat_lines(repeats), *_offers(record, additions)],
    )


def _none_line(status: str, is_filtered: bool) -> Line:
    if is_filtered:
        return no_match_line("records" if status == "all" else f"records with the status {status}")
    return "no records" if status == "all" else f"no records have the status {status}"


def _whole(record: Record, old: Record | None, history: list[Step]) -> Iterator[Line]:
    yield Styled("strong", record.statement)
    yield from detail_lines(record)
    yield from replaced_lines(old)
    facts = {
        "id": record.id,
        "store": "" if record.store == REPOSITORY else record.store,
        "status": record.status,
        "contested on": ", ".join(record.contested),
        "counts toward": record.counts_toward,
        "replaced by": record.superseded_by,
        "about": f"{record.about} (route {record.route})",
        "moved to": record.moved_to,
        "applies to": ", ".join(record.applies_to),
        "also about": ", ".join(record.also_about),
        "kind": f"{record.kind} (class {record.class_})",
        "severity": record.severity,
        "guard": "holds an agent's first try" if record.guard else "",
        "when added": record.when_added,
        "unless near": record.unless_near,
        "pinned": "comes first in the brief" if record.pinned else "",
        "summary": record.summary,
        "key": record.key,
        "tags": ", ".join(record.tags),
        "seen": f"{record.frequency}x, first on {record.date} ({came_from(record)})",
        "source": " ".join(f"{name}={value}" for name, value in record.source.items()),
        "standing": f"{record.standing} (weight {record.weight:g})",
        "rung": record.rung + (f", by {record.enforced_by}" if record.enforced_by else ""),
        "verified by": record.verified_by,
        "last passed": record.verified_on,
        "recurred": f"{record.recurred}x although it was shown" if record.recurred else "",
        "called wrong": f"{record.wrong_votes}x, awaiting review" if record.wrong_votes else "",
        "flags": ", ".join(record.flags),
        "file": record.path if record.store == REPOSITORY or console.personal else "",
    }
    yield from fact_lines("{:14}", facts)
    yield from _proposal(record)
    for number, step in enumerate(record.reckoning):
        yield Styled("faint", f"{'' if number else 'confidence':14}"), step
    if history:
        yield Styled("faint", "history")
        yield from map(step_line, history)


def _proposal(record: Record) -> Iterator[Line]:
    if record.proposed_check and not record.verified_by:
        yield Styled("faint", "proposed check "), record.proposed_check
        if record.status in ("candidate", "lesson"):
            yield Styled("faint", f"  not adopted; to adopt it: {how_to_adopt(record)}")


def _offers(lesson: Record, additions: list[Addition]) -> Iterator[Line]:
    if additions:
        yield Styled("faint", "additions, which are not served")
        yield from (line for addition in additions for line in addition_lines(addition, lesson))
        command = f"hardwon knowledge amend {lesson.digest[:8]} --accept-additions"
        yield Styled("faint", f"  to serve them: {command} (or --drop-additions)")


def traps(
    forget: Annotated[
        str | None, Option(metavar="TRIGGER", help="Forget one, until it is learned again.")
    ] = None,
) -> None:
    """List the usage errors that agents have made in this clone, and what worked instead.

    Agents are warned of those seen in two or more episodes.

    Examples:
        hardwon knowledge traps
        hardwon knowledge traps --forget "pnpm run unit"
    """
    knowledge = options.open_knowledge()
    if forget is not None:
        knowledge.forget_trap(forget)
    found = knowledge.traps()
    is_on = knowledge.settings.learn_from_commands
    none = "no traps are known" if is_on else "no traps, since learn_from_commands is false"
    lines: list[Line] = [f"forgot {forget}"] if forget else [*map(_trap_line, found)] or [none]
    console.answer({"traps": found}, lines)


def _trap_line(trap: "KnownTrap") -> Line:
    facts = Styled("faint", f"  {plural(trap.episodes, 'episode')}, {trap.scope}")
    return Styled("strong", trap.trigger), f"  ->  {trap.fix}" if trap.fix else "", facts

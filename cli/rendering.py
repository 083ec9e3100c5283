"""How the things that several commands show are written, so that they look alike everywhere."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from hardwon.cli.console import Elastic, Line, Pieces, Styled, console
from hardwon.deriver.model.light import REPOSITORY
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.text import shorten

if TYPE_CHECKING:
    from hardwon.deriver import Addition, Group, MatchedLine, Record, Refusal, Source, Step


def record_line(record: Record) -> Pieces:
    seen = Styled("faint", f"  (x{record.frequency})" if record.frequency > 1 else "")
    store = "" if record.store == REPOSITORY else f"  [{record.store}]"
    text = f"{store}  {record.status}  {record.about}  {record.statement}"
    return Styled("id", record.digest[:8]), Elastic(text), seen


def refusal_lines(refusals: Iterable[Refusal]) -> Iterator[Line]:
    for refusal in refusals:
        yield Styled("id", refusal.id), "  ", Styled("bad", refusal.message)
        yield Styled("faint", f"  hint: {refusal.hint}")


def claim_line(record: Record, times: int = 1) -> Pieces:
    """Return a row of the queue, for use under a heading that gives its subject or topic."""
    missing = Styled("bad", "  (missing)" if "missing" in record.flags else "")
    repeats = Styled("faint", f"  (x{times})" if times > 1 else "")
    old = Styled(
        "note", f"  (replaces {digest_of(record.replaces)[:8]})" if record.replaces else ""
    )
    text = Elastic(f"  {record.kind}  {record.statement}")
    return "  ", Styled("id", record.digest[:8]), text, missing, old, repeats


def came_from(record: Record | Addition) -> str:
    """Say who recorded it, or where it was imported from."""
    if not record.source:
        return f"by {record.origin}"
    if record.source.get("tool") == "hardwon":
        return f"shared from {record.source.get('repository')}"
    source = record.source
    names = source.get("path") or source.get("name"), source.get("file")
    where = ":".join(filter(None, ("/".join(filter(None, names)), source.get("line"))))
    return f"imported from {source.get('tool')} {where}".rstrip()


def source_lines(sources: Sequence[Source]) -> Iterator[Line]:
    for source in sources:
        yield f"found {source.what}; to import:"
        yield "  ", Styled("strong", console.with_run_options(source.command))


def step_line(step: Step) -> Pieces:
    changes = [
        f"{name}={' '.join(value) if isinstance(value, tuple) else value!r}"
        for name, value in step.set.items()
        if name != "status"
    ]
    facts = [
        f"-> {step.into}" if step.into else "",
        *step.vote[:1],
        step.result,
        *changes,
        *step.evidence,
        step.reason,
    ]
    disputed = Styled("bad", "  (disputed)" if step.disputed else "")
    said = "".join(f"  {' '.join(fact.split())}" for fact in facts if fact)
    return f"  {step.at[:10]}  ", Styled("strong", step.verb), f" by {step.author}{said}", disputed


def detail_lines(record: Record) -> Iterator[Line]:
    yield from (f"  | {line}" for line in record.detail.splitlines())
    for reference in record.evidence:
        void = " (did not resolve)" if reference in record.unresolved else ""
        yield Styled("faint", "  evidence "), reference, Styled("faint", void)


def replaced_lines(old: Record | None) -> Iterator[Line]:
    """Yield the text that a correction replaces, to be read beside its own."""
    if old:
        duties = {"guard": old.guard, "pin": old.pinned, "check": old.verified_by}
        held = "".join(f", with a {name}" for name, has in duties.items() if has)
        yield Styled("note", "replaces "), f"{old.digest[:8]} ({old.status}{held})  {old.about}"
        yield from (f"  - {line}" for line in (old.statement, *old.detail.splitlines()))


def addition_lines(addition: Addition, lesson: Record) -> Iterator[Line]:
    how = "an edit after its review" if addition.edited else f"a repeat {came_from(addition)}"
    yield Styled("note", "  unreviewed"), Styled("faint", f"  {addition.date}  {how}")
    if not addition.record.endswith(lesson.digest):
        yield Styled("faint", "    worded as "), addition.statement
    adds = {
        "also about": addition.about,
        "applies to": ", ".join(addition.applies_to),
        "severity": addition.severity,
    }
    yield from fact_lines("    {} ", adds)
    yield from (f"    | {line}" for line in addition.detail.splitlines())


def repeat_lines(repeats: Sequence[Record]) -> Iterator[Line]:
    if repeats:
        yield Styled("faint", "its other records, which a promotion keeps aside as additions")
    for repeat in repeats:
        yield (
            "  ",
            Styled("id", repeat.id),
            Styled("faint", f"  {repeat.date}  {came_from(repeat)}"),
        )
        says = {
            "applies to": ", ".join(repeat.applies_to),
            "severity": repeat.severity,
            "key": repeat.key,
            "replaces": repeat.replaces,
            "tags": ", ".join(repeat.tags),
            "proposed check": repeat.proposed_check,
        }
        yield from fact_lines("  {} ", says)
        yield from detail_lines(repeat)


def group_heading(group: Group) -> Line:
    counts = f"awaiting {len(group.candidates)}  rejected {len(group.rejected)}"
    rest = f"  route {group.route}  {counts}  episodes {len(group.episodes)}"
    return "about ", Styled("strong", group.about), Elastic(rest)


def no_match_line(what: str) -> Line:
    return f"no {what} match the selection"


def matched_line(found: MatchedLine) -> str:
    return f"{found.commit or ''} {found.file}:{found.line}: {shorten(found.text, 200)}".lstrip()


def more_lines(count: int, how: str = "") -> Iterator[Line]:
    """End a list from which `count` items were cut, if any were. `how` says how to see them."""
    if count > 0:
        yield Styled("faint", f"+{count} more ({how})" if how else f"+{count} more")


def fact_lines(label: str, facts: Mapping[str, str | None]) -> Iterator[Line]:
    """Yield a line for each fact that has a value. `label` is the format of its name."""
    return ((Styled("faint", label.format(name)), value) for name, value in facts.items() if value)

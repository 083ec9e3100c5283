"""`knowledge candidates`: the grouper."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

from typer import Option

from hardwon.cli.commands import options
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import group_heading, more_line, settling_line
from hardwon.deriver.model.record import Addition, Record
from hardwon.deriver.recall.groups import Group, Offer
from hardwon.deriver.review.proposed_checks import adoptable
from hardwon.ledger.system.text import one_line, plural, shorten

_CLAIMS_SHOWN = 10


def candidates(
    about: options.About = None,
    route: options.Route = None,
    kind: options.KindFilter = None,
    min_episodes: options.MinEpisodes = None,
    limit: options.Limit = None,
    count: Annotated[bool, Option("--count", help="Print only how many wait.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show what waits for review, by subject, most episodes first. Changes nothing.

    Contested claims come first, and last what repeats would add to lessons.

    Examples:
        hardwon knowledge candidates --about lib --min-episodes 2
        hardwon knowledge candidates --json | jq '.groups[0].about'
    """
    knowledge = options.open_knowledge()
    whole = limit == 0 or about is not None
    if limit is None and not console.as_json:
        limit = knowledge.settings.groups_shown
    groups = knowledge.groups(
        about=about,
        route=route,
        kind=kind,
        min_episodes=min_episodes or 1,
        limit=1 if count else limit,
    )
    if count:
        counts = {"count": groups.waiting, "subjects": len(groups) + groups.omitted}
        counts |= {"contested": len(groups.contested), "additions": len(groups.additions)}
        console.answer(counts, [str(groups.waiting)])
        return
    document: dict[str, object] = {"groups": groups, "omitted": groups.omitted}
    document |= {"contested": groups.contested, "additions": groups.additions}
    most = None if whole else _CLAIMS_SHOWN
    lines = [
        *_contest_lines(groups.contested, most),
        *_lines(groups, groups.omitted, whole),
        *_offer_lines(groups.additions, most),
    ]
    # Looking for these reads the whole ledger, so it is done only before saying that none waits.
    if not groups.waiting and (stranded := knowledge.derive(stranded=True, dry_run=True).written):
        left = f"removed worktrees left {plural(stranded, 'record')} on no branch"
        lines.append(f"{left}; to queue them: hardwon knowledge derive --stranded")
        document["stranded"] = stranded
    console.answer({"stranded": 0} | document, lines or ["no candidates are waiting"])


def _contest_lines(contested: Sequence[Record], most: int | None) -> Iterator[Line]:
    if contested:
        yield Styled("bad", "contested"), ", and not served until settled: hardwon knowledge review"
        for record in contested[:most]:
            on = Styled("faint", f"  (on its {', '.join(record.contested)})")
            yield "  ", Styled("id", record.digest[:8]), f"  {record.statement}", on
        yield from _rest(contested, most)


def _offer_lines(offers: Sequence[Offer], most: int | None) -> Iterator[Line]:
    if offers:
        yield Styled("strong", "additions"), " that repeats would make to lessons"
        for offer in offers[:most]:
            lesson = offer.lesson
            yield "  ", Styled("id", lesson.digest[:8]), f"  {lesson.about}  {lesson.statement}"
            yield from (f"    + {shorten(_gist(each), 110)}" for each in offer.additions[:most])
        yield from _rest(offers, most)
        yield settling_line("REF")


def _gist(addition: Addition) -> str:
    scope = ", ".join(filter(None, (addition.about, *addition.applies_to)))
    adds = {"scope": scope, "severity": addition.severity, "detail": one_line(addition.detail)}
    return "; ".join(f"{name}: {value}" for name, value in adds.items() if value) or "an edit"


def _rest(items: Sequence[object], most: int | None) -> Iterator[Line]:
    if most and len(items) > most:
        yield more_line(len(items) - most, "--limit 0 shows all")


def _proposals(records: Sequence[Record]) -> Iterator[Line]:
    """Among repeats each is named by its id, since promoting adopts only one record's."""
    for check, record in {adoptable(record): record for record in reversed(records)}.items():
        if check:
            whose = f" of {record.id}" if len(records) > 1 else ""
            yield Styled("faint", f"    proposed check{whose}: "), check


def _lines(groups: list[Group], omitted: int, whole: bool) -> Iterator[Line]:
    for group in groups:
        yield group_heading(group)
        times = Counter(record.digest for record in group.candidates)
        claims = {record.digest: record for record in group.candidates}
        for digest, seen in times.most_common(None if whole else _CLAIMS_SHOWN):
            record = claims[digest]
            repeats = Styled("faint", f"  (x{seen})" if seen > 1 else "")
            yield "  ", Styled("id", digest[:8]), f"  {record.kind}  {record.statement}", repeats
            yield from _proposals([each for each in group.candidates if each.digest == digest])
        if not whole and len(times) > _CLAIMS_SHOWN:
            yield Styled("faint", f"  and {len(times) - _CLAIMS_SHOWN} others (--about shows all)")
    if omitted:
        yield more_line(omitted, "--limit 0 shows all")

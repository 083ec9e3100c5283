"""The commands on the queue: `candidates` shows it, and `review` goes through it."""

import sys
from collections.abc import Iterator, Sequence
from typing import Annotated

from typer import Option

from hardwon.cli.commands import options
from hardwon.cli.console import Elastic, Line, Styled, console
from hardwon.cli.rendering import claim_line, group_heading, more_lines, no_match_line, source_lines
from hardwon.deriver import Addition, Groups, Offer, Record
from hardwon.deriver.model.record import adoptable
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import one_line, plural, shorten

_CLAIMS_SHOWN = 3
_PIPED_COLUMNS = 120


@options.with_filters(but=["episode"])
def candidates(
    *,
    filters: options.Filters,
    across: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Also this checkout, or all in this folder. Repeatable."),
    ] = None,
    limit: options.Limit = None,
    count: Annotated[bool, Option("--count", help="Print only how many wait.")] = False,
) -> None:
    """Show what waits for review, by subject, most episodes first. Changes nothing.

    Contested claims come first, and last what repeats would add to lessons. The text is a summary,
    with three claims for each subject; --json gives the whole.

    Examples:
        hardwon knowledge candidates --about lib --min-episodes 2
        hardwon knowledge candidates --across ~/src
        hardwon knowledge candidates --json | jq '.groups[0].about'
    """
    knowledge = options.open_knowledge()
    whole = limit == 0 or "about" in filters
    if limit is None and not console.as_json:
        limit = knowledge.settings.groups_shown
    groups = knowledge.groups(**filters, limit=1 if count else limit, across=across or ())
    if count:
        counts = {"count": groups.waiting, "subjects": len(groups) + groups.omitted}
        counts |= {"contested": len(groups.contested), "additions": len(groups.additions)}
        counts |= {"challenged": len(groups.challenged)}
        console.answer(counts, [str(groups.waiting)])
        return
    document: dict[str, object] = {"groups": groups, "omitted": groups.omitted}
    document |= {"contested": groups.contested, "additions": groups.additions}
    document |= {"challenged": groups.challenged}
    most = None if whole else _CLAIMS_SHOWN
    lines = [
        *_contest_lines(groups.contested, most),
        *_challenge_lines(groups.challenged, most),
        *(_across_lines if across else _lines)(groups, most),
        *_offer_lines(groups.additions, most),
    ]
    if not groups.waiting and filters:
        lines.append(no_match_line("waiting candidates"))
    # Looking for these reads the whole ledger, so it is done only before saying that none waits.
    if not groups.waiting and (stranded := knowledge.derive(stranded=True, dry_run=True).written):
        left = f"removed worktrees left {plural(stranded, 'record')} on no branch"
        lines.append(f"{left}; to queue them: hardwon knowledge derive --stranded")
        document["stranded"] = stranded
    sources = [] if lines else knowledge.importable(if_empty=True)
    lines = lines or ["no candidates are waiting", *source_lines(sources)]
    console.answer({"stranded": 0, "sources": sources} | document, lines, _PIPED_COLUMNS)


def _contest_lines(contested: Sequence[Record], most: int | None) -> Iterator[Line]:
    if contested:
        yield Styled("bad", "contested"), ", until settled: hardwon knowledge review"
        for record in contested[:most]:
            on = Styled("faint", f"  (on its {', '.join(record.contested)})")
            yield "  ", Styled("id", record.digest[:8]), Elastic(f"  {record.statement}"), on
        yield from _rest(contested, most)


def _challenge_lines(lessons: Sequence[Record], most: int | None) -> Iterator[Line]:
    if lessons:
        yield Styled("bad", "called wrong"), ": retire each, or promote it again to keep it"
        yield from (claim_line(lesson, lesson.wrong_votes) for lesson in lessons[:most])
        yield from _rest(lessons, most)


def _offer_lines(offers: Sequence[Offer], most: int | None) -> Iterator[Line]:
    if offers:
        yield Styled("strong", "additions"), " that repeats would make to lessons"
        for offer in offers[:most]:
            lesson = offer.lesson
            text = Elastic(f"  {lesson.about}  {lesson.statement}")
            yield "  ", Styled("id", lesson.digest[:8]), text
            gists = [f"+ {_gist(each)}" for each in offer.additions]
            yield from (Elastic(f"    {row}") for row in (["  ".join(gists)] if most else gists))
        yield from _rest(offers, most)
        yield Styled(
            "faint", "  to read them, then accept or drop them: hardwon knowledge show REF"
        )


def _gist(addition: Addition) -> str:
    scope = ", ".join(filter(None, (addition.about, *addition.applies_to)))
    adds = {"scope": scope, "severity": addition.severity, "detail": one_line(addition.detail)}
    return "; ".join(f"{name}: {value}" for name, value in adds.items() if value) or "an edit"


def _rest(items: Sequence[object], most: int | None) -> Iterator[Line]:
    return more_lines(len(items) - most if most else 0, "--limit 0 shows all")


def _proposals(records: Sequence[Record], cut: bool) -> Iterator[Line]:
    """Yield the proposed checks. Where there are several records, each names its own."""
    for check, record in {adoptable(record): record for record in reversed(records)}.items():
        if check:
            whose = f" of {record.id}" if len(records) > 1 else ""
            yield Styled("faint", f"    proposed check{whose}: "), Elastic(check) if cut else check


def _mistakes(records: Sequence[Record]) -> list[list[list[Record]]]:
    """Group the records by claim, and the claims by key, with the most frequent first."""
    claims: dict[str, list[Record]] = {}
    for record in records:
        claims.setdefault(record.digest, []).append(record)
    mistakes: dict[tuple[str | None, str], list[list[Record]]] = {}
    for repeats in sorted(claims.values(), key=len, reverse=True):
        key = _key_of(repeats)
        mistakes.setdefault((key, "" if key else repeats[0].digest), []).append(repeats)
    return sorted(mistakes.values(), key=lambda mistake: -mistake[0][0].frequency)


def _key_of(repeats: Sequence[Record]) -> str | None:
    return next((record.key for record in repeats if record.key), None)


def _mistake_lines(
    claims: Sequence[Sequence[Record]], listed: dict[str, Record], whole: bool
) -> Iterator[Line]:
    """Yield one mistake's rows. `listed` has, by key, the records that were shown earlier."""
    first, *others = claims
    key = _key_of(first)
    if key and key in listed:
        yield "  counted with ", Styled("id", listed[key].digest[:8]), Elastic(f"  (key {key})")
        others = list(claims)
    else:
        times = first[-1].frequency
        named = Styled("faint", f"  key {shorten(key, 30)}" if key and times > len(first) else "")
        yield *claim_line(first[-1], times), named
        yield from _proposals(first, cut=not whole)
    for repeats in others if whole else ():
        yield "  ", *claim_line(repeats[-1])
        yield from _proposals(repeats, cut=False)


def _claim_lines(
    records: Sequence[Record], listed: dict[str, Record], most: int | None
) -> list[Line]:
    """Return a subject's claims in at most `most` rows. A proposed check takes a row."""
    mistakes = _mistakes(records)
    rows: list[Line] = []
    for shown, claims in enumerate(mistakes):
        lines = list(_mistake_lines(claims, listed, whole=not most))
        if most and rows and len(rows) + len(lines) > most:
            return [*rows, Styled("faint", f"  +{len(mistakes) - shown} more (--about shows all)")]
        rows += lines[:most]
        if key := _key_of(claims[0]):
            listed.setdefault(key, claims[0][0])
    return rows


def _lines(groups: Groups, most: int | None) -> Iterator[Line]:
    listed: dict[str, Record] = {}
    for group in groups:
        yield group_heading(group)
        yield from _claim_lines(group.candidates, listed, most)
    if groups.omitted:
        subjects = plural(len(groups) + groups.omitted, "subject")
        yield f"{groups.waiting} waiting in {subjects}; by topic: hardwon knowledge review"
        yield from more_lines(groups.omitted, "--limit 0 shows all")


def _across_lines(groups: Groups, most: int | None) -> Iterator[Line]:
    for group in groups:
        places = Elastic(f"  in {len(group.repositories)}: {', '.join(group.repositories)}")
        yield "about ", Styled("strong", group.about), places
        claims = {
            each.digest: each for each in (*group.rejected, *group.candidates, *group.lessons)
        }
        widest_first = sorted(claims, key=lambda digest: -len(group.found_in[digest]))
        for digest in widest_first[:most]:
            first, *others = group.found_in[digest]
            where = Styled("faint", f"  ({first}{f' +{len(others)}' if others else ''})")
            text = Elastic(f"  {claims[digest].status}  {claims[digest].statement}")
            yield "  ", Styled("id", digest[:8]), text, where
        if most and len(claims) > most:
            yield Styled("faint", f"  +{len(claims) - most} more (--about shows all)")
    yield from more_lines(groups.omitted, "--limit 0 shows all")


@options.with_filters(but=["episode"])
def review(*, filters: options.Filters) -> None:
    """Go through the queue in a terminal, one key for each decision.

    It opens with the topics, each of which can be promoted whole, skipped or entered.
    Contested claims and lessons called wrong come first, and last what repeats would add.
    Each decision is saved as it is made.

    Examples:
        hardwon knowledge review --about lib
    """
    from hardwon.cli.terminal_review.cards import stack
    from hardwon.cli.terminal_review.overview import Overview

    if console.as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            "review is interactive, and needs a terminal",
            "see `hardwon knowledge candidates`, then use "
            "`promote REF --reason WHY`, `reject REF --reason WHY` or `merge REF --into REF`",
        )
    knowledge = options.open_knowledge()
    Overview(knowledge, stack(knowledge.groups(**filters))).run()

"""`knowledge candidates`: the grouper."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from typer import Option

from hardwon.cli.commands import options
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.lines import group_heading, more_line
from hardwon.deriver.groups import Group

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
        console.answer(counts, [str(groups.waiting)])
    else:
        document = {"groups": groups, "omitted": groups.omitted}
        console.answer(document, _lines(groups, groups.omitted, whole))


def _lines(groups: list[Group], omitted: int, whole: bool) -> Iterator[Line]:
    for group in groups:
        yield group_heading(group)
        times = Counter(record.digest for record in group.candidates)
        claims = {record.digest: record for record in group.candidates}
        for digest, seen in times.most_common(None if whole else _CLAIMS_SHOWN):
            record = claims[digest]
            repeats = Styled("faint", f"  (x{seen})" if seen > 1 else "")
            yield "  ", Styled("id", digest[:8]), f"  {record.kind}  {record.statement}", repeats
        if not whole and len(times) > _CLAIMS_SHOWN:
            yield Styled("faint", f"  and {len(times) - _CLAIMS_SHOWN} others (--about shows all)")
    if omitted:
        yield more_line(omitted, "--limit 0 shows all")
    if not groups:
        yield "no candidates are waiting"

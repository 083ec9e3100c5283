"""The commands that write verdicts."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Option

from hardwon.cli import rendering
from hardwon.cli.commands import options
from hardwon.cli.commands.options import Allow, DryRun, Reason, Ref, Refs, open_knowledge
from hardwon.cli.console import Line, console
from hardwon.cli.rendering import matched_line, more_lines, no_match_line, record_line
from hardwon.deriver import MatchedLine, Review, Selection
from hardwon.ledger.input.vocabulary import CLASSES
from hardwon.ledger.system.errors import RefusedError
from hardwon.ledger.system.text import plural

SomeRefs = Annotated[
    list[str] | None, Argument(metavar="[REF]...", help="Ids or digests; or select by filter.")
]
All = Annotated[bool, Option("--all", help="Every waiting candidate.")]
Pin = Annotated[
    bool | None, Option("--pin/--no-pin", help="Put it first in every session's brief.")
]
WhenAdded = Annotated[
    str | None,
    Option(metavar="REGEX", help="The line that repeats the mistake. Prints a backtest."),
]
UnlessNear = Annotated[
    str | None, Option(metavar="REGEX", help="What excuses such a line, within 15 lines of it.")
]
Class = Annotated[str | None, Option("--class", metavar="CLASS", help=options.either(CLASSES))]

_RECORDS_SHOWN, _EXAMPLES = 20, 10
_GUARD = "Hold an agent's first edit of its file, or run of its command, once."
_AMENDABLE = {
    "statement": Annotated[str | None, Option(metavar="TEXT", help="New wording.")],
    "detail": options.Detail,
    "subject": Annotated[
        str | None, Option("--subject", metavar="SUBJECT", help="What it is really about.")
    ],
    "applies_to": options.AppliesTo,
    "summary": Annotated[str | None, Option(metavar="TEXT", help="A shorter line to serve.")],
    "severity": options.Severity,
    "verified_by": Annotated[
        str | None, Option(metavar="CMD", help="A shell command that passes while it is true.")
    ],
    "class_": Class,
    "guard": Annotated[bool | None, Option("--guard/--no-guard", help=_GUARD)],
    "when_added": WhenAdded,
    "unless_near": UnlessNear,
    "pinned": Pin,
}


@options.with_filters()
def promote(
    refs: SomeRefs = None,
    reason: Reason = "",
    evidence: options.Evidence = None,
    class_: Class = None,
    guard: Annotated[bool, Option("--guard", help=_GUARD)] = False,
    when_added: WhenAdded = None,
    unless_near: UnlessNear = None,
    pin: Pin = None,
    *,
    filters: options.Filters,
    everything: All = False,
    allow: Allow = None,
    dry_run: DryRun = False,
) -> None:
    """Make lessons of candidates. It needs --reason or --evidence.

    What the capture bar refuses is listed, and the rest go through. The exit code is the bar's only
    if it refused a record that you named. A lesson has the text that `show` last gave you, or else
    that of the record observed first. A proposed check is not adopted.

    Examples:
        hardwon knowledge promote 3f9c2a71 --reason "bit us twice"
        hardwon knowledge promote --min-episodes 3 --reason "keeps coming back" --dry-run
    """
    select = Selection(**filters) if filters or everything else None
    review = open_knowledge().promote(
        *refs or (),
        reason=reason,
        evidence=evidence or (),
        class_=class_,
        guard=guard,
        when_added=when_added,
        unless_near=unless_near,
        pinned=pin,
        select=select,
        allow=allow or (),
        dry_run=dry_run,
    )
    error_says_all = refs and len(refs) == len(review.refused) == 1
    if not error_says_all:
        _report(review)
    if refs and review.refused:
        worst = min(review.refused, key=lambda refusal: refusal.code)
        raise RefusedError(worst.class_, worst.message, worst.hint)


@options.with_filters()
def reject(
    refs: SomeRefs = None,
    reason: Reason = "",
    mute: Annotated[
        bool, Option("--mute", help="Count later repeats, but never queue them.")
    ] = False,
    *,
    filters: options.Filters,
    everything: All = False,
    allow: Allow = None,
    dry_run: DryRun = False,
) -> None:
    """Take candidates out of the queue. It needs --reason.

    An id names one record, and a digest all that wait with those words.

    Examples:
        hardwon knowledge reject 3f9c2a71 --reason "fixed since"
        hardwon knowledge reject --about topic:agents --reason "watchdog noise" --mute
        hardwon knowledge reject --flag missing --reason "about deleted files" --dry-run
    """
    select = Selection(**filters) if filters or everything else None
    review = open_knowledge().reject(
        *refs or (), reason=reason, mute=mute, select=select, allow=allow or (), dry_run=dry_run
    )
    _report(review)


def merge(
    refs: Refs,
    into: Annotated[str, Option(metavar="REF", help="The one to keep.")],
    reason: Reason = "",
    allow: Allow = None,
) -> None:
    """Count records toward another that says the same.

    Examples:
        hardwon knowledge merge 86fafa7e --into 3f9c2a71
    """
    _report(open_knowledge().merge(*refs, into=into, reason=reason, allow=allow or ()))


def retire(
    refs: Refs,
    reason: Reason,
    by: Annotated[str | None, Option(metavar="REF", help="The lesson that replaces it.")] = None,
    allow: Allow = None,
) -> None:
    """End lessons that stopped being true.

    Examples:
        hardwon knowledge retire 3f9c2a71 --reason "a.sh was rewritten"
    """
    _report(open_knowledge().retire(*refs, reason=reason, by=by, allow=allow or ()))


@options.with_filters(but=["episode", "min_episodes"])
def archive(
    refs: SomeRefs = None,
    reason: Reason = "",
    *,
    filters: options.Filters,
    everything: Annotated[bool, Option("--all", help="Every lesson.")] = False,
    allow: Allow = None,
    dry_run: DryRun = False,
) -> None:
    """Stop serving lessons that may still be true.

    Filters select the lessons that `list` shows, and never a candidate.

    Examples:
        hardwon knowledge archive 3f9c2a71
        hardwon knowledge archive --source mulch --older-than 1y --dry-run
    """
    select = Selection(**filters) if filters or everything else None
    review = open_knowledge().archive(
        *refs or (), reason=reason, select=select, allow=allow or (), dry_run=dry_run
    )
    _report(review)


def restore(refs: Refs, reason: Reason = "", allow: Allow = None) -> None:
    """Take back a status verdict.

    A lesson that was put away is served again. Anything else goes back to the queue.

    Examples:
        hardwon knowledge restore 3f9c2a71
    """
    _report(open_knowledge().restore(*refs, reason=reason, allow=allow or ()))


@options.gathering("changes", _AMENDABLE)
def amend(
    ref: Ref,
    *,
    changes: dict[str, Any],
    accept_additions: Annotated[
        bool, Option("--accept-additions", help="Serve the additions that `show` gave you.")
    ] = False,
    drop_additions: Annotated[
        bool, Option("--drop-additions", help="Stop offering what repeats added.")
    ] = False,
    reason: Reason = "",
    allow: Allow = None,
    dry_run: DryRun = False,
) -> None:
    """Change a record's fields. Its id, history and evidence stay, and "" clears a field.

    Examples:
        hardwon knowledge amend 3f9c2a71 --statement "a.sh prints goodbye unless LANG is set"
        hardwon knowledge amend 3f9c2a71 --accept-additions
        hardwon knowledge amend 3f9c2a71 --guard --when-added "echo goodbye" --dry-run
    """
    review = open_knowledge().amend(
        ref,
        **changes,
        accept_additions=accept_additions,
        drop_additions=drop_additions,
        reason=reason,
        allow=allow or (),
        dry_run=dry_run,
    )
    _report(review)


def _report(review: Review) -> None:
    console.answer(review, _lines(review))


def _examples(lines: tuple[MatchedLine, ...]) -> Iterator[Line]:
    yield from (f"  {matched_line(line)}" for line in lines[:_EXAMPLES])
    yield from more_lines(len(lines) - _EXAMPLES, "--json has all")


def _lines(review: Review) -> Iterator[Line]:
    if not (review.records or review.unchanged or review.refused):
        yield no_match_line("lessons" if review.verb == "archive" else "waiting candidates")
    shown = review.records if review.dry_run else review.records[:_RECORDS_SHOWN]
    yield from map(record_line, shown)
    yield from more_lines(len(review.records) - len(shown))
    yield from (("replaces ", *record_line(old)) for old in review.retired)
    for tried in review.backtests:
        yield f"{tried.digest[:8]} matches {plural(len(tried.today), 'line')} today"
        yield from _examples(tried.today)
        yield f"it would have held {tried.held} of the last {plural(tried.commits, 'commit')}"
        yield from _examples(tried.past)
    yield from rendering.refusal_lines(review.refused)
    counts = {"already so": review.unchanged, "refused": review.refused}
    others = "".join(f", {len(items)} {name}" for name, items in counts.items() if items)
    done = f"would {review.verb}" if review.dry_run else f"{review.verb.removesuffix('e')}ed"
    yield f"{done} {len(review.records)}{others}"

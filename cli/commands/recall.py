"""The commands that find lessons: recall, brief, preflight and suggest-key."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from typer import Argument, Option

from hardwon.cli.commands.options import Format, Limit, either, is_for_github, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import matched_line, more_lines
from hardwon.deriver import MatchedLine, Preflight, Recall, Result
from hardwon.deriver.recall.answers import LEVELS
from hardwon.deriver.recall.query import AtLeast, explained
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.settings import Settings
from hardwon.ledger.system.text import plural

Files = Annotated[
    list[str] | None, Option("--file", metavar="PATH", help="A file in question. Repeatable.")
]
Diff = Annotated[
    str | None,
    Option(metavar="[REV]", help="The files changed since this branch left REV; by default, HEAD."),
]
Budget = Annotated[int | None, Option(min=0, metavar="CHARS", help="Cut whole lessons to fit.")]
Words = Annotated[
    list[str] | None,
    Argument(metavar="[WORDS]...", help="A task, an error or a few words."),
]


def recall(
    words: Words = None,
    files: Files = None,
    diff: Diff = None,
    command: Annotated[
        str, Option(metavar="TEXT", help="A shell command line. It is not run.")
    ] = "",
    limit: Limit = None,
    budget: Budget = None,
    include_pending: Annotated[
        bool, Option("--include-pending", help="Unreviewed candidates too.")
    ] = False,
    strict: Annotated[
        bool, Option("--strict", help="Only lessons tied to the files, or strong matches.")
    ] = False,
    format_: Format = "text",
) -> None:
    """Find the lessons that bear on some words, files, changes or a command.

    Examples:
        hardwon knowledge recall wrong word
        hardwon knowledge recall --file lib/a.sh
        hardwon knowledge recall --command "terraform destroy"
        hardwon knowledge recall --diff --strict --format github
    """
    for_github = is_for_github(format_)
    knowledge = open_knowledge()
    found = knowledge.recall(
        " ".join(words or ()),
        files=files or (),
        diff=diff,
        command=command,
        limit=limit,
        budget=budget,
        include_pending=include_pending,
        strict=strict,
    )
    if for_github:
        from hardwon.cli.github import publish

        console.answer(
            found,
            [
                *publish("Lessons for this change", found.results, found.omitted, found.lines),
                *found.absent_stores,
            ],
        )
    else:
        console.answer(found, _recall_lines(found, mention_pending=budget is None))


def brief(budget: Budget = None) -> None:
    """Print what to know at the start of a session: pinned lessons, and what else there is.

    Examples:
        hardwon knowledge brief
    """
    found = open_knowledge().brief(budget=budget)
    console.answer(found, found.text.splitlines())


def preflight(
    words: Words = None,
    files: Files = None,
    diff: Diff = None,
    fail_on: Annotated[
        str | None, Option(metavar="LEVEL", help=f"Exit 1 from this risk up: {either(LEVELS)}")
    ] = None,
    format_: Format = "text",
) -> None:
    """Score the risk that a task or a change repeats a known mistake.

    With --fail-on it also exits 1 if some lessons could not be read, as when a store is not synced.

    Examples:
        hardwon knowledge preflight "change what a.sh prints"
        hardwon knowledge preflight --diff --fail-on high
    """
    for_github = is_for_github(format_)
    failing = LEVELS[LEVELS.index(choice("level", fail_on, LEVELS)) :] if fail_on else ()
    knowledge = open_knowledge()
    found = knowledge.preflight(" ".join(words or ()), files=files or (), diff=diff)
    if for_github:
        from hardwon.cli.github import publish

        console.answer(found, publish(_risk(found), found.matches, 0, found.lines))
    else:
        console.answer(found, _preflight_lines(found, knowledge.settings))
    if found.matches and found.risk in failing:
        raise HardwonError(f"the risk is {found.risk}", "read the lessons above before going on")
    if failing and found.gaps:
        raise HardwonError("some lessons could not be read, so the risk is unknown", found.gaps[0])


def suggest_key(
    words: Annotated[
        list[str],
        Argument(metavar="WORDS...", help="The mistake, in any words."),
    ],
) -> None:
    """Find the keys in use that are closest to some text, so that one mistake keeps one key.

    Examples:
        hardwon knowledge suggest-key "stale lock file"
    """
    keys = open_knowledge().suggest_key(" ".join(words))
    console.answer(
        {"keys": [{"key": key, "overlap": overlap} for key, overlap in keys]},
        [f"{key}  {overlap:.2f}" for key, overlap in keys] or ["no key in use is close"],
    )


def _risk(found: Preflight) -> str:
    count = len(found.matches)
    lessons = f"the heaviest of {count} lessons" if count > 1 else plural(count, "lesson")
    return f"risk {found.risk} (score {found.score:.2f} from {lessons})"


def _results(results: Sequence[Result]) -> Iterator[Line]:
    for result in results:
        *lesson, why = explained(result)
        yield from lesson
        yield Styled("faint", why)


def _matched(lines: Sequence[MatchedLine]) -> Iterator[Line]:
    for line in lines:
        yield Styled("strong", matched_line(line))
        yield f"  repeats the mistake of {line.digest[:8]}: {line.statement}"


def _preflight_lines(found: Preflight, settings: Settings) -> Iterator[Line]:
    shown = found.matches[: settings.recall_limit or None]
    yield Styled("strong", _risk(found))
    yield from _matched(found.lines)
    yield from _results(shown)
    yield from more_lines(len(found.matches) - len(shown), "--json has all")


def _recall_lines(found: Recall, mention_pending: bool) -> Iterator[Line]:
    yield from _matched(found.lines)
    yield from _results(found.results)
    if found.omitted and isinstance(found.omitted, AtLeast):
        yield Styled("faint", f"at least {found.omitted} more (raise --limit or --budget)")
    elif found.omitted:
        yield from more_lines(found.omitted, "raise --limit or --budget")
    elif not (found.results or found.lines):
        yield "no lesson matches"
    yield from (Styled("note", sentence) for sentence in found.absent_stores)
    if found.pending and mention_pending:
        pending = plural(found.pending, "pending candidate")
        if isinstance(found.pending, AtLeast):
            pending = f"at least {pending}"
        yield Styled("faint", f"{pending} would match (--include-pending shows them)")

"""The commands about how sure we are: evidence, feedback, verify, gate and tiers."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Argument, Exit, Option

from hardwon.cli.commands.options import Allow, Limit, Reason, Ref, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import more_lines, record_line
from hardwon.deriver import Doubted, InputError, Shift, Verification
from hardwon.deriver.model import ladder
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.text import plural, shorten

Timeout = Annotated[
    float | None, Option(min=0, metavar="SECONDS", help="For each command; by default 300.")
]
_STDERR = 2
_EXIT_CODES = {"retire": 9, "demote": 8, "inconclusive": 1}
_STYLES = {"promote": "good", "refresh": "good", "demote": "bad", "retire": "bad"}


def evidence(
    ref: Ref,
    receipts: Annotated[list[str], Argument(metavar="RECEIPT...", help="Each as TYPE:VALUE.")],
    reason: Reason = "",
    allow: Allow = None,
) -> None:
    """Add receipts to a record: test: (seen to pass), commit:, doc:, user: or review:.

    Examples:
        hardwon knowledge evidence 3f9c2a71 test:tests/test_a.py commit:HEAD
    """
    _report_shift(open_knowledge().evidence(ref, *receipts, reason=reason, allow=allow or ()))


def feedback(
    ref: Ref,
    verdict: Annotated[str, Argument(metavar="helpful|wrong", help="What the lesson was.")],
    reason: Reason = "",
    allow: Allow = None,
) -> None:
    """Say that a lesson helped, or was wrong. Each counts once an episode, or else once a day.

    Examples:
        hardwon knowledge feedback 3f9c2a71 helpful
    """
    _report_shift(open_knowledge().feedback(ref, verdict, reason=reason, allow=allow or ()))


def recheck(
    refs: Annotated[
        list[str] | None, Argument(metavar="[REF]...", help="With --holds, the lessons.")
    ] = None,
    holds: Annotated[bool, Option("--holds", help="They were checked, and are true.")] = False,
    limit: Limit = None,
) -> None:
    """List the lessons most likely to be wrong, worst first, with the reasons.

    --holds clears the doubts that came from changed code, until the code changes again.

    Examples:
        hardwon knowledge recheck --limit 5
        hardwon knowledge recheck --holds 3f9c2a71 77b0e5d2
    """
    if holds:
        review = open_knowledge().holds(*refs or ())
        done = f"noted that {len(review.records)} held; commit .hardwon to tell the team"
        console.answer(review, [*map(record_line, review.records), done])
        return
    if refs:
        raise InputError("lessons are named only with --holds", "add it, or leave them out")
    found = open_knowledge().recheck(limit=20 if limit is None else limit)
    lines = [line for lesson in found.lessons for line in _doubted_lines(lesson)]
    lines += more_lines(found.omitted, "--limit 0 shows all")
    if found.lessons:
        lines.append("for each that is still true: hardwon knowledge recheck --holds REF")
    if found.unseen:
        lines.append(
            f"{plural(len(found.unseen), 'lesson')} could not be compared with the code, because "
            "this clone is shallow or partial; run `git fetch --unshallow`, or use a full clone"
        )
    console.answer(found, lines or ["no doubt was found, though a lesson can be wrong without one"])


def verify(
    refs: Annotated[
        list[str] | None,
        Argument(metavar="[REF]...", help="Ids or digests; by default, all lessons."),
    ] = None,
    run: Annotated[bool, Option("--run", help="Execute the commands, from the root.")] = False,
    changed: Annotated[bool, Option("--changed", help="Only lessons whose files changed.")] = False,
    no_record: Annotated[bool, Option("--no-record", help="Write no verdict, as in CI.")] = False,
    timeout: Timeout = None,
) -> None:
    """Show the lessons' checks; with --run, run them.

    Exits 8 if a lesson was demoted, 9 if one was retired, and 1 if a check was inconclusive.
    An agent's run retires nothing, and no run retires a guard or a pin: they are flagged `failing`.

    Examples:
        hardwon knowledge verify
        hardwon knowledge verify --run --changed --no-record
    """
    with _termination_as_interrupt():
        results = open_knowledge().verify(
            *refs or (),
            run=run,
            changed=changed,
            record=not no_record,
            timeout=timeout,
            announce=_announce,
            output=_STDERR,
        )
    lines = [line for result in results for line in _result_lines(result)]
    if not run and any(result.outcome == "would-run" for result in results):
        lines.append(Styled("faint", "nothing was run; read the commands, then add --run"))
    nothing = "no lesson has a check to run; give one with: amend REF --verified-by CMD"
    console.answer(
        {"results": results}, lines or ["no lesson's file changed" if changed else nothing]
    )
    raise Exit(max((_EXIT_CODES.get(result.outcome, 0) for result in results), default=0))


def gate(
    ref: Ref,
    breaker: Annotated[str, Option("--break", metavar="CMD", help="Breaks the fact.")],
    timeout: Timeout = None,
) -> None:
    """Prove in a scratch copy that a lesson's check fails when its fact is broken.

    Examples:
        hardwon knowledge gate 3f9c2a71 --break "echo 'echo goodbye' > lib/a.sh"
    """
    with _termination_as_interrupt():
        result = open_knowledge().gate(
            ref, breaker=breaker, timeout=timeout, announce=_announce, output=_STDERR
        )
    console.answer(result, _result_lines(result))


def tiers() -> None:
    """Show each rung, what lifts a lesson into it, and what drops it out.

    Examples:
        hardwon knowledge tiers
    """
    rows = [{"rung": rung, "up": up, "down": down} for rung, (up, down) in ladder.TIERS.items()]
    lines: list[Line] = []
    for row in rows:
        lines.append((Styled("strong", f"{row['rung']:12}"), f"in:  {row['up']}"))
        lines.append(f"{'':12}out: {row['down']}")
    console.answer({"tiers": rows}, lines)


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, so that checks are ended and copies removed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _announce(command: str) -> None:
    console.write([Styled("strong", f"$ {command}")], sys.stderr)


def _change(before: str, after: str) -> str:
    return after if before == after else f"{before} → {after}"


def _report_shift(shift: Shift) -> None:
    record = shift.record
    scales = (
        f"  {shift.before:.2f} → {shift.after:.2f}"
        f"  {_change(shift.standing_before, record.standing)}"
        f"  {_change(shift.rung_before, record.rung)}"
    )
    known = Styled("faint", "" if shift.recorded else "  (already counted)")
    console.answer(shift, [(Styled("id", record.digest[:8]), scales, known)])


def _doubted_lines(lesson: Doubted) -> Iterator[Line]:
    yield Styled("id", lesson.digest[:8]), f"  {lesson.moved_to or lesson.about}"
    yield f"  {lesson.statement}"
    yield from (f"  | {line}" for line in lesson.detail.splitlines())
    for doubt in lesson.doubts:
        yield Styled("bad", f"  {doubt.kind}: "), doubt.text
        for line in doubt.lines:
            yield Styled("faint", f"    {line.path}")
            yield Styled("faint", "      then "), line.then
            yield Styled("faint", "      now  "), line.now or "(nothing like it)"
    yield ""


def _result_lines(result: Verification) -> Iterator[Line]:
    yield (
        Styled("id", digest_of(result.id)[:8]),
        Styled(_STYLES.get(result.outcome, "note"), f"  {result.outcome}"),
        f"  {_change(result.before, result.after)}  {shorten(result.statement, 80)}",
    )
    if result.outcome == "would-run":
        yield f"  $ {result.command}"
    flags = result.flags if result.outcome in ("would-run", "skipped") else ()
    if notes := "; ".join(filter(None, (result.note, *flags))):
        yield Styled("faint", f"  {notes}")

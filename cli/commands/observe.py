"""The commands that record (observe, decide and answer), and `screen`, which only tries to."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from hardwon.cli.commands import options
from hardwon.cli.commands.options import Allow, EpisodeId, Evidence, open_knowledge, open_recorder
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver import Capture
from hardwon.ledger.identity import digest_of
from hardwon.ledger.input.vocabulary import KINDS
from hardwon.ledger.system.errors import BAR_CLASSES, HardwonError, InputError
from hardwon.ledger.system.text import plural, shorten

if TYPE_CHECKING:
    from hardwon.deriver import Screening


Statement = Annotated[str, Argument(metavar="STATEMENT", help="One line that stands on its own.")]
Subject = Annotated[
    str,
    Option(
        "--subject",
        metavar="SUBJECT",
        help="A path or glob, or capability:, command:, rule:, gate: or topic: and a name.",
    ),
]
Key = Annotated[
    str | None, Option("--key", metavar="KEY", help="A name for the mistake, in whatever words.")
]
Replaces = Annotated[
    str | None, Option(metavar="REF", help="A lesson that this corrects. Promotion retires it.")
]
Stdin = Annotated[
    bool, Option("--stdin", help="Read JSON Lines with these keys; all are checked first.")
]
_FIELDS = {
    "statement": Statement,
    "kind": Annotated[str, Option("--kind", metavar="KIND", help=options.either(KINDS))],
    "subject": Subject,
    "evidence": Evidence,
    "detail": options.Detail,
    "severity": options.Severity,
    "applies_to": options.AppliesTo,
    "key": Key,
    "verified_by": Annotated[
        str | None,
        Option(metavar="CMD", help="Propose a shell command that checks it, for review to adopt."),
    ],
}
_STYLES = {"pass": "good", "refused": "bad"}


@options.gathering("fields", _FIELDS | {"replaces": Replaces})
def observe(
    *, fields: dict[str, Any], stdin: Stdin = False, allow: Allow = None, episode: EpisodeId = None
) -> None:
    """Record something that you ran into. It needs a kind, a subject and a statement.

    Examples:
        hardwon knowledge observe --kind defect --subject lib/a.sh "a.sh prints the wrong word"
        hardwon knowledge observe --kind friction --subject command:make "make test needs a tty"
        hardwon knowledge observe --stdin < observations.jsonl
    """
    typed = _observation(fields, stdin)
    recorder = open_recorder(episode)
    if not stdin:
        _acknowledge(recorder.observe(**typed, allow=allow or ()))
        return
    captures = recorder.observe_many(sys.stdin.buffer, allow=allow or ())
    episode = captures[0].episode if captures else None
    summary = f"recorded {plural(len(captures), 'observation')}"
    console.answer(
        {
            "episode": episode,
            "recorded": len(captures),
            "captures_today": captures[0].captures_today if captures else None,
            "observations": captures,
        },
        [f"{summary} in episode {episode}" if episode else summary],
    )


def decide(
    statement: Statement,
    subject: Subject,
    because: Annotated[str, Option(metavar="WHY", help="The reason.")],
    evidence: Evidence = None,
    key: Key = None,
    replaces: Replaces = None,
    allow: Allow = None,
    episode: EpisodeId = None,
) -> None:
    """Record a decision and its reason.

    Examples:
        hardwon knowledge decide --subject lib --because "Alpine has no bash" "Scripts use POSIX sh"
    """
    captured = open_recorder(episode).decide(
        subject=subject,
        statement=statement,
        because=because,
        evidence=evidence or (),
        key=key,
        replaces=replaces,
        allow=allow or (),
    )
    _acknowledge(captured)


def answer(
    answer: Annotated[str, Argument(metavar="ANSWER", help="One line.")],
    subject: Subject,
    question: Annotated[str, Option(metavar="TEXT", help="What was asked.")],
    evidence: Evidence = None,
    key: Key = None,
    allow: Allow = None,
    episode: EpisodeId = None,
) -> None:
    """Record a question and the answer that took work to find.

    Examples:
        hardwon knowledge answer --subject topic:ci --question "Which shell runs CI?" "dash"
    """
    captured = open_recorder(episode).answer(
        subject=subject,
        question=question,
        answer=answer,
        evidence=evidence or (),
        key=key,
        allow=allow or (),
    )
    _acknowledge(captured)


def _observation(fields: dict[str, Any], stdin: bool) -> dict[str, Any]:
    """Return the typed fields, with a missing one as empty text. Refuse any beside --stdin."""
    if stdin and (given := [name for name in fields if fields[name]]):
        raise InputError(f"--stdin takes no {given[0]}", "put that key on each line instead")
    return {"statement": "", "kind": "", "subject": ""} | fields


def _acknowledge(captured: Capture) -> None:
    line = ("recorded ", Styled("id", captured.id), f" in episode {captured.episode}")
    console.answer(captured, [line, *(Styled("faint", note) for note in _likenesses(captured))])


def _likenesses(captured: Capture) -> Iterator[str]:
    for like in captured.similar:
        digest = digest_of(like["id"])[:8]
        yield f"  similar {like['status']} {digest}: {shorten(like['statement'], 100)}"
    if captured.similar_keys:
        yield f"  keys in use for it: {', '.join(captured.similar_keys)}"


@options.gathering("fields", _FIELDS)
def screen(*, fields: dict[str, Any], stdin: Stdin = False, allow: Allow = None) -> None:
    """Try an observation against all five classes of the capture bar. Writes nothing.

    The exit code is that of the most harmful class that refuses it.

    Examples:
        hardwon knowledge screen --kind defect --subject lib/a.sh "a.sh prints the wrong word"
    """
    typed = _observation(fields, stdin)
    source = sys.stdin.buffer if stdin else [typed]
    try:
        results = open_knowledge().screen(source, allow=allow or ())
    except HardwonError as error:
        error.message = error.message.removeprefix("observation 1: ")
        raise
    console.answer({"results": results} if stdin else results[0], _screening_lines(results, stdin))
    codes = [BAR_CLASSES[result.refusal.class_] for result in results if result.refusal]
    raise Exit(min(codes, default=0))


def _screening_lines(results: "list[Screening]", numbered: bool) -> Iterator[Line]:
    for number, result in enumerate(results, 1):
        if numbered:
            yield Styled("strong", f"observation {number}")
        for finding in result.classes:
            verdict = Styled(_STYLES.get(finding.result, "note"), finding.result)
            cause = finding.message.removeprefix(f"refused as {finding.class_}: ")
            yield f"{finding.class_:12}", verdict, f"  {cause}".rstrip()
        yield f"{'outcome':12}{result.outcome}" + (f" into {result.into}" if result.into else "")

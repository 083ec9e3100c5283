"""`knowledge screen`: the capture bar, with nothing written."""

import sys
from collections.abc import Iterator

import typer

from hardwon.cli.commands import observe, options
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.review.screening import Screening
from hardwon.ledger.system.errors import BAR_CLASSES, HardwonError

_STYLES = {"pass": "good", "refused": "bad"}


def screen(
    statement: observe.Statement = "",
    kind: observe.Kind = "",
    subject: observe.Subject = "",
    evidence: options.Evidence = None,
    detail: options.Detail = None,
    severity: options.Severity = None,
    applies_to: options.AppliesTo = None,
    key: observe.Key = None,
    verified_by: observe.VerifiedBy = None,
    stdin: observe.Stdin = False,
    allow: options.Allow = None,
    as_json: options.Json = False,
) -> None:
    """Try an observation against all five classes of the capture bar. Writes nothing.

    The exit code is that of the most harmful class that refuses it.

    Examples:
        hardwon knowledge screen --kind defect --subject lib/a.sh "a.sh prints the wrong word"
    """
    values = (statement, kind, subject, evidence, detail, severity, applies_to, key, verified_by)
    typed = observe.typed_fields(values, stdin)
    source = sys.stdin.buffer if stdin else [typed]
    try:
        results = options.open_knowledge().screen(source, allow=allow or ())
    except HardwonError as error:
        error.message = error.message.removeprefix("observation 1: ")
        raise
    console.answer({"results": results} if stdin else results[0], _lines(results, stdin))
    codes = [BAR_CLASSES[result.refusal.class_] for result in results if result.refusal]
    raise typer.Exit(min(codes, default=0))


def _lines(results: list[Screening], numbered: bool) -> Iterator[Line]:
    for number, result in enumerate(results, 1):
        if numbered:
            yield Styled("strong", f"observation {number}")
        for finding in result.classes:
            verdict = Styled(_STYLES.get(finding.result, "note"), finding.result)
            cause = finding.message.removeprefix(f"refused as {finding.class_}: ")
            yield f"{finding.class_:12}", verdict, f"  {cause}".rstrip()
        yield f"{'outcome':12}{result.outcome}" + (f" into {result.into}" if result.into else "")

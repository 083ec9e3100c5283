"""Lessons as GitHub Actions annotations, and as a step summary."""

import os
from collections.abc import Sequence

from hardwon.cli import change_lines
from hardwon.deriver import Change, MatchedLine, Result
from hardwon.deriver.model.documents.render import code
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system import globs
from hardwon.ledger.system.text import one_line

_ANNOTATIONS = 10
"""GitHub shows no more than this many warnings for a step."""
_SUMMARISED = 200
_LONGEST_NOTICE = 500


def publish(
    title: str, results: Sequence[Result], omitted: int, lines: Sequence[MatchedLine]
) -> list[str]:
    """Add to the step summary, where there is one, and give the lines for the log."""
    placed = {line.digest for line in lines}
    found: list[Result | MatchedLine] = [*lines, *(r for r in results if r.digest not in placed)]
    _add_to_summary(_summary(title, found, omitted))
    rest = len(found[_ANNOTATIONS:]) + omitted
    closing = f"{title}: {len(found[:_ANNOTATIONS])} shown" + (f", {rest} more" if rest else "")
    return [*map(_annotation, found[:_ANNOTATIONS]), closing]


def publish_changes(changes: Sequence[Change], remarks: Sequence[str]) -> list[str]:
    """Add a branch's changes to the step summary, and return annotations on their files."""

    def entry(name: str, text: str, notes: list[str]) -> list[str]:
        return [f"- {code(name)} {code(text)}", *(f"  - {code(note)}" for note in notes)]

    tally = change_lines.tally(changes)
    rows = ["### Changes to the lessons", "", f"{tally.capitalize()}.", *remarks]
    for title, lines, omitted in change_lines.sections(changes, entry):
        rows += ["", f"#### {title}", "", *lines, *[f"- and {omitted} more"] * bool(omitted)]
    _add_to_summary("\n".join(rows) + "\n\n")
    return [*map(_notice, changes[:_ANNOTATIONS]), f"Changes to the lessons: {tally}"]


def _add_to_summary(markdown: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as summary:
            summary.write(markdown)


def _notice(change: Change) -> str:
    title = _property(f"{change.change} {change.digest[:8]}")
    text = "; ".join([change.statement, *change.notes])
    if len(text) > _LONGEST_NOTICE:  # a part of it could pass for the whole
        text = "It is too long to show here: read it in the step summary."
    return f"::notice file={_property(change.path)},title={title}::{_message(text)}"


def _annotation(result: Result | MatchedLine) -> str:
    properties = {"title": f"Lesson {result.digest[:8]}"}
    if isinstance(result, MatchedLine):
        properties = {"file": result.file, "line": str(result.line)} | properties
    elif file := result.file or _own_file(result):
        properties = {"file": file} | properties
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
    return f"::warning {listed}::{_message(result.statement)}"


def _own_file(result: Result) -> str | None:
    path = result.moved_to or result.about
    return path if is_path(path) and path != "." and not globs.is_glob(path) else None


def _place(result: Result | MatchedLine) -> str:
    return f"{result.file}:{result.line}" if isinstance(result, MatchedLine) else result.about


def _summary(title: str, results: Sequence[Result | MatchedLine], omitted: int) -> str:
    # As code, in which no markup, link or @mention is live.
    rows = [
        f"- {code(result.digest[:8])} {code(_place(result))}: {code(result.statement)}"
        for result in results[:_SUMMARISED]
    ]
    rest = len(results) - len(rows) + omitted
    rows += [f"- and {rest} more"] * bool(rest)
    return f"### {title}\n\n" + "\n".join(rows or ["No lesson matches."]) + "\n\n"


def _message(text: str) -> str:
    return one_line(text).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")

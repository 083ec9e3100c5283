"""The rule table: which events become candidates, and what each becomes."""

from collections.abc import Mapping

from attrs import asdict, frozen

from hardwon.ledger.event_names import ANSWERED, DECIDED, FLIPPED, IMPORTED, OBSERVED, TRAPPED
from hardwon.ledger.events import Note
from hardwon.ledger.identity import claim_digest


@frozen
class Rule:
    """What one kind of event becomes. Each value is a template, filled from the event's fields."""

    class_: str
    epistemics: str
    kind: str
    statement: str = "{statement}"
    detail: str = "{detail}"


RULES: Mapping[str, Rule] = {
    OBSERVED: Rule("lesson", "observed", "{kind}"),
    DECIDED: Rule("convention", "decided", "decision", detail="{because}\n\n{detail}"),
    ANSWERED: Rule("fact", "observed", "fact", statement="{question} {answer}"),
    TRAPPED: Rule("lesson", "observed", "friction"),
    FLIPPED: Rule(
        "lesson",
        "observed",
        "defect",
        statement="`{called}` may be flaky: it both failed and passed on the same content",
    ),
    IMPORTED: Rule("{class_}", "imported", "{kind}"),
}


def apply_rule(note: Note) -> Rule:
    """Return the rule for a note's event, with the note's fields filled in."""
    rule = RULES[note.name]
    values = asdict(note, recurse=False)
    return Rule(
        rule.class_.format_map(values),
        rule.epistemics,
        rule.kind.format_map(values),
        rule.statement.format_map(values),
        rule.detail.format_map(values).strip(),
    )


def note_digest(note: Note) -> str:
    filled = apply_rule(note)
    return claim_digest(filled.kind, note.subject, filled.statement)

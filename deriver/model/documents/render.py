"""A record as the bytes of its file: front matter, which is the record, and a body for people."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hardwon.deriver.model.documents.candidate import Addendum, Candidate
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.ledger.structure import sparse
from hardwon.ledger.system.text import inert


def render(document: Candidate | Addendum) -> bytes:
    return markdown_file(sparse(document), list(_paragraphs(document)))


def render_verdict(verdict: Verdict, statements: Mapping[str, str]) -> bytes:
    """Return a verdict's file. It quotes `statements`, by record id, for the reader of a diff."""
    paragraphs = [f"# {verdict.verb.capitalize()}, by {prose(verdict.author)}"]
    if verdict.reason:
        paragraphs.append(f"**Reason:** {prose(verdict.reason)}")
    said = (verdict.feedback, *verdict.evidence, verdict.breaker)
    paragraphs += filter(None, [" ".join(map(code, filter(None, said)))])
    lines = (
        f"- {code(target.digest[:8])} {prose(statements.get(target.id, ''))}".rstrip()
        for target in verdict.targets
    )
    values = sparse(verdict)
    if verdict.set.get("guard") and verdict.set.get("when_added"):
        # A release that knows no patterns would hold every edit of the lesson's files.
        values["set"] = verdict.set | {"guard": False, "guard_lines": True}
    return markdown_file(values, [*paragraphs, "\n".join(lines)])


def markdown_file(values: dict[str, Any], paragraphs: list[str]) -> bytes:
    lines = ["---", *_front_matter(values), "---", "", "\n\n".join(paragraphs), ""]
    return "\n".join(lines).encode()


def prose(text: str) -> str:
    """Text for the middle of a Markdown line, in which it can start no tag, link or image."""
    return re.sub(r"[\\<\[]", r"\\\g<0>", inert(" ".join(text.split())))


def code(text: str) -> str:
    fence = _fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{inert(' '.join(text.split()))}{padding}{fence}"


def block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{inert(text)}\n{fence}"


def _paragraphs(document: Candidate | Addendum) -> Iterator[str]:
    if isinstance(document, Candidate):
        yield f"# {prose(document.kind.capitalize())} about {code(document.about)}"
        yield f"**Statement:** {prose(document.statement)}"
        if document.proposed_check:
            yield f"**Proposed check:** {code(document.proposed_check)}"
    else:
        yield f"# Addendum to {code(document.adds_to)}"
    if document.provenance.replaces:
        yield f"**Replaces:** {code(document.provenance.replaces)}"
    if document.detail:
        yield "# Detail"
        yield block(document.detail)
    counted = document.provenance.derived_from
    yield "# Evidence"
    yield "\n".join(
        f"- {code(reference)}" + ("" if reference in counted else " (did not resolve)")
        for reference in dict.fromkeys((counted[0], *document.evidence))
    )


def _front_matter(values: dict[str, Any]) -> Iterator[str]:
    """YAML whose values are JSON, since PyYAML's two emitters do not agree on bytes."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield f"{key}:"
            yield from (f"  {_key(name)}: {_json(item)}" for name, item in value.items())
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{key}:"
            yield from (f"  - {_json(item)}" for item in value)
        else:
            yield f"{key}: {_json(value)}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[a-z_]+", name) else _json(name)


def _json(value: object) -> str:
    # YAML forbids, or folds as a line break, some characters that JSON lets stand.
    return inert(_encode(value))


def _fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", text)), default=0))


_encode = json.JSONEncoder(ensure_ascii=False).encode

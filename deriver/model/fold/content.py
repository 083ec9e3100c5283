"""A record's text and scope, and the additions that its repeats offer.

While a record waits, it has all that its files say. A lesson has only what was reviewed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import evolve, frozen

from hardwon.deriver.model.documents.candidate import Candidate, Part, hash_of, name_of
from hardwon.deriver.model.fold.claims import Claim, Member, VerdictOutcome, overridden_by, standing
from hardwon.deriver.model.fold.coverage import Coverage, Covered, brought_by
from hardwon.deriver.model.record import ADDABLE, Addition, Record
from hardwon.ledger.identity import digest_of, fingerprint
from hardwon.ledger.input.routes import is_path

FieldValues = set[tuple[str, str]]


@frozen
class Content:
    detail: str
    applies_to: tuple[str, ...]
    severity: str


def as_recorded(own: Sequence[Part], others: Sequence[Part], outcome: VerdictOutcome) -> Content:
    """Return all that a record's `own` files say, and the `others` that count toward it."""
    parts = [*own, *others]
    content = Content(
        detail=_joined(part.detail for part in own) or first(part.detail for part in others),
        applies_to=union(part.applies_to for part in parts),
        severity=first(part.severity for part in parts),
    )
    return _amended(content, outcome)


def as_reviewed(claim: Claim, coverage: Coverage, claims: Mapping[str, Claim]) -> Content:
    """Return what was reviewed of a claim, and what each claim merged into it would serve."""
    merged_into: dict[str, list[Claim]] = defaultdict(list)
    merged = (claims[digest] for digest in coverage.claims - {claim.digest})
    for other in sorted(merged, key=lambda other: other.records[0].id):
        merged_into[digest_of(other.outcome.whole[0].verdict.into)].append(other)
    tree = [claim]
    for each in tree:  # a chain of merges may be too long for recursion
        tree += merged_into[each.digest]
    contents: dict[str, Content] = {}
    for each in reversed(tree):
        covered = coverage if each is claim else brought_by(each, claims)
        brought = [contents[other.digest] for other in merged_into[each.digest]]
        contents[each.digest] = _of_claim(each, covered, brought)
    return contents[claim.digest]


def _of_claim(claim: Claim, coverage: Coverage, brought: list[Content]) -> Content:
    """Return one claim's content. An amendment replaces the additions that its author saw."""

    def said(field: str, own: list[Covered]) -> list[Part | Content]:
        return [*_with(field, [*own, *coverage.fallback]), *brought]

    base = Content(
        detail=_joined(part.detail for part in _with("detail", coverage.promoted))
        or first(part.detail for part in said("detail", [])),
        applies_to=union(part.applies_to for part in said("applies_to", coverage.promoted)),
        severity=first(part.severity for part in said("severity", coverage.promoted)),
    )
    base = _amended(base, claim.outcome)
    if not coverage.accepted:
        return base

    def added(field: str) -> list[Part]:
        replaced = overridden_by(standing(claim.on(field)))
        return _with(field, (c for c in coverage.accepted if c.step.verdict.id not in replaced))

    return Content(
        detail=_joined([base.detail, *(part.detail for part in added("detail"))]),
        applies_to=union([base.applies_to, *(part.applies_to for part in added("applies_to"))]),
        severity=first(part.severity for part in reversed(added("severity"))) or base.severity,
    )


def first(values: Iterable[str]) -> str:
    return next(filter(None, values), "")


def union(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


def _amended(content: Content, outcome: VerdictOutcome) -> Content:
    changes = {name: outcome.fields[name] for name in ADDABLE if name in outcome.fields}
    return evolve(content, **changes) if changes else content  # type: ignore[arg-type]


def _with(field: str, covered: Iterable[Covered]) -> list[Part]:
    return [each.part for each in covered if field in each.fields]


def _joined(details: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, details)))


def offered(lesson: Record, members: Sequence[Member], coverage: Coverage) -> Iterator[Addition]:
    """Yield an addition for each file that says something new, or was edited after review."""
    subjects = {record.id: record.about for _, record in members}
    known: FieldValues = {("detail", lesson.detail), ("severity", lesson.severity or "")}
    known |= {("scope", path) for path in (lesson.about, *lesson.applies_to, *lesson.also_about)}
    known.add(("scope", members[0][1].about))  # which an amendment may have replaced
    for each in (*coverage.kept, *coverage.dropped):
        about = subjects.get(name_of(each.part), "")
        known.update(*(_says(each.part, field, about) for field in each.fields))
    dropped = {(name_of(each.part), field) for each in coverage.dropped for field in each.fields}

    for claim, record in members:
        # What was merged was reviewed under its subject; only a key can bring a new one.
        by_key = digest_of(record.id) not in coverage.claims
        for part in claim.parts_of(record.id):
            said = {field: _says(part, field, record.about) for field in ADDABLE}
            said["about"] = _says(part, "about", record.about) if by_key else set()
            name = name_of(part)
            edited = [f for f in coverage.edited.get(name, ()) if (name, f) not in dropped]
            if new := [field for field in said if said[field] - known] + edited:
                known.update(*said.values())
                yield _addition(lesson, record, part, set(new), bool(edited))


def _says(part: Part, field: str, about: str) -> FieldValues:
    if field == "applies_to":
        return {("scope", path) for path in part.applies_to}
    if field == "about":
        is_a_place = isinstance(part, Candidate) and is_path(about) and about != "."
        return {("scope", about)} if is_a_place else set()
    value = {"detail": part.detail, "severity": part.severity}.get(field)
    return {(field, value)} if value else set()


def _addition(
    lesson: Record, record: Candidate, part: Part, fields: set[str], edited: bool
) -> Addition:
    return Addition(
        lesson=lesson.id,
        record=record.id,
        statement=record.statement,
        origin=part.origin,
        source=record.source,
        date=(part.at or record.date)[:10],
        path=part.path,
        detail=part.detail if "detail" in fields else "",
        applies_to=part.applies_to if "applies_to" in fields else (),
        about=record.about if "about" in fields else None,
        severity=(part.severity or None) if "severity" in fields else None,
        edited=edited,
        hashes={
            field: fingerprint(record.about) if field == "about" else hash_of(part, field)
            for field in sorted(fields)
        },
    )

"""A record's text and scope: all that its files say while it waits, and then what was reviewed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve, frozen

from hardwon.deriver.model.documents.hashes import Part
from hardwon.deriver.model.fold.claims import Claim, VerdictOutcome, overridden_by, standing
from hardwon.deriver.model.fold.coverage import Coverage, Covered, brought_by
from hardwon.deriver.model.record import ADDABLE
from hardwon.ledger.identity import digest_of


@frozen
class Content:
    detail: str
    applies_to: tuple[str, ...]
    severity: str


def as_recorded(own: Sequence[Part], others: Sequence[Part], outcome: VerdictOutcome) -> Content:
    """`others` are the files of the records that count toward this one."""
    parts = [*own, *others]
    content = Content(
        detail=_joined(part.detail for part in own) or first(part.detail for part in others),
        applies_to=union(part.applies_to for part in parts),
        severity=first(part.severity for part in parts),
    )
    return _amended(content, outcome)


def as_reviewed(claim: Claim, coverage: Coverage, claims: Mapping[str, Claim]) -> Content:
    """Each merged claim brings what it would serve itself, so that its amendments hold."""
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
    """An amendment replaces the additions that its author saw, and later ones add to it."""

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

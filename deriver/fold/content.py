"""A record's text and scope: all that its files say while it waits, and then what was reviewed."""

from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from hardwon.deriver.fold.claims import Claim, overridden_by, standing
from hardwon.deriver.fold.coverage import Coverage, Covered
from hardwon.deriver.fold.registers import Ruling
from hardwon.deriver.records.covering import ADDABLE, Part


@frozen
class Content:
    detail: str
    applies_to: tuple[str, ...]
    severity: str


def as_recorded(own: Sequence[Part], others: Sequence[Part], ruling: Ruling) -> Content:
    """`others` are the files of the records that count toward this one."""
    parts = [*own, *others]
    content = Content(
        detail=_joined(part.detail for part in own) or first(part.detail for part in others),
        applies_to=union(part.applies_to for part in parts),
        severity=first(part.severity for part in parts),
    )
    return _amended(content, ruling)


def as_reviewed(claim: Claim, coverage: Coverage, ruling: Ruling) -> Content:
    """An amendment replaces the additions that its author saw, and later ones add to it."""
    reviewed = [*coverage.promoted, *coverage.fallback]
    base = Content(
        detail=_joined(part.detail for part in _with("detail", coverage.promoted))
        or first(part.detail for part in _with("detail", coverage.fallback)),
        applies_to=union(part.applies_to for part in _with("applies_to", reviewed)),
        severity=first(part.severity for part in _with("severity", reviewed)),
    )
    base = _amended(base, ruling)
    if not coverage.accepted:
        return base

    def added(field: str) -> list[Part]:
        replaced = overridden_by(standing(claim.on(field)))
        return _with(field, (c for c in coverage.accepted if c.act.verdict.id not in replaced))

    return Content(
        detail=_joined([base.detail, *(part.detail for part in added("detail"))]),
        applies_to=union([base.applies_to, *(part.applies_to for part in added("applies_to"))]),
        severity=first(part.severity for part in reversed(added("severity"))) or base.severity,
    )


def first(values: Iterable[str]) -> str:
    return next(filter(None, values), "")


def union(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


def _amended(content: Content, ruling: Ruling) -> Content:
    changes = {name: ruling.fields[name] for name in ADDABLE if name in ruling.fields}
    return evolve(content, **changes) if changes else content  # type: ignore[arg-type]


def _with(field: str, covered: Iterable[Covered]) -> list[Part]:
    return [each.part for each in covered if field in each.fields]


def _joined(details: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, details)))

"""Which values of which files a claim's verdicts covered. A lesson is made of those alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, islice

from attrs import evolve, frozen

from hardwon.deriver.model.documents.candidate import (
    PROVENANCE,
    Candidate,
    Part,
    hash_of,
    hash_of_value,
    name_of,
    value_of,
)
from hardwon.deriver.model.fold.claims import Claim, VerdictStep, overridden_by
from hardwon.deriver.model.record import HASHED
from hardwon.ledger.identity import digest_of
from hardwon.ledger.input.vocabulary import CLASSES

_SCOPES_TRIED = 2000


@frozen
class Covered:
    """The `fields` of `part` that still hold what the author of `step` saw."""

    part: Part
    fields: frozenset[str]
    step: VerdictStep


@frozen
class Coverage:
    promoted: list[Covered]
    """The records that were promoted."""
    fallback: list[Covered]
    """Further records that an earlier release promoted. Their detail only fills a gap."""
    merged: list[Covered]
    """What was reviewed of the claims that were merged into it."""
    accepted: list[Covered]
    """Additions, each after those that its reviewer saw."""
    dropped: list[Covered]
    edited: dict[str, list[str]]
    """By a part's name, the fields that no longer hold what any reviewer accepted."""
    claims: frozenset[str]
    """The digests of the lesson, and of what was merged into it."""
    misses_paths: bool
    """Whether a file that was reviewed with an `applies_to` is gone, or has another."""

    @property
    def kept(self) -> list[Covered]:
        return [*self.promoted, *self.fallback, *self.merged, *self.accepted]

    def holding(self, field: str) -> list[Part]:
        """Return the files whose value of `field` was reviewed."""
        return [each.part for each in self.kept if field in each.fields]


def coverage_of(
    claim: Claim, merged: Sequence[Claim], claims: Mapping[str, Claim]
) -> Coverage | None:
    """Return what was reviewed of `claim` and those `merged` into it; None if no lesson."""
    own = _covering(claim, ("lesson",))
    if not any(step.status for step in own):
        return None
    return _coverage(claim, own, merged, claims)


def brought_by(merged: Claim, claims: Mapping[str, Claim]) -> Coverage:
    """Return what a merged claim's own verdicts covered, including the merge."""
    return _coverage(merged, _covering(merged, ("lesson", "merged")), (), claims)


def _coverage(
    claim: Claim, own: list[VerdictStep], merged: Sequence[Claim], claims: Mapping[str, Claim]
) -> Coverage:
    theirs = [step for other in merged for step in _covering(other, ("lesson", "merged"))]
    promotions = [step for step in own if step.status]
    # Without hashes, as in the release that wrote them, the first record's detail hides the rest.
    first = min((step.target.id for step in promotions if not step.target.covers), default="")
    hidden = [step for step in promotions if not step.target.covers and step.target.id != first]

    def in_order(steps: list[VerdictStep]) -> list[Covered]:
        found = (each for step in steps for each in _covered(step, step.target.covers, claims))
        return sorted(found, key=lambda covered: _position(covered.part))

    edited = _edited([*own, *theirs], claims)
    return Coverage(
        promoted=in_order([step for step in promotions if step not in hidden]),
        fallback=in_order(hidden),
        merged=in_order(theirs),
        accepted=[covered for step in own if not step.status for covered in in_order([step])],
        dropped=[
            covered
            for each in (claim, *merged)
            for step in each.steps
            if step.target.drops
            for covered in _covered(step, step.target.drops, claims)
        ],
        edited=edited,
        claims=frozenset(each.digest for each in (claim, *merged)),
        misses_paths=any(
            "applies_to" in edited.get(name, ()) or not _part(name, claims)
            for step in (*own, *theirs)
            for name, seen in step.target.covers.items()
            if "applies_to" in seen
        ),
    )


def _covering(claim: Claim, statuses: tuple[str, ...]) -> list[VerdictStep]:
    """Return the steps that cover text. A new promotion discards those that it overrides."""
    steps = [
        step
        for step in claim.steps
        if step.status in statuses or (step.verdict.verb == "amend" and step.target.covers)
    ]
    afresh = (step for step in steps if step.status and any(step.target.covers.values()))
    overridden = overridden_by(afresh)
    return [step for step in steps if step.verdict.id not in overridden] or steps


def _covered(
    step: VerdictStep, hashes: Mapping[str, Mapping[str, str]], claims: Mapping[str, Claim]
) -> Iterator[Covered]:
    if not hashes:  # an earlier release wrote it
        parts = claims[step.target.digest].parts_of(step.target.id)
        yield from (Covered(part, frozenset(HASHED), step) for part in parts)
    for name, seen in hashes.items():
        if seen and (part := _part(name, claims)):
            part = _as_seen(part, seen)
            same = (field for field in HASHED if seen.get(field) == hash_of(part, field))
            # A subject is in the file's name, so it cannot have changed.
            yield Covered(part, frozenset(same) | (seen.keys() & {"about"}), step)


def _as_seen(part: Part, seen: Mapping[str, str]) -> Part:
    """Undo the edits that a hash can reveal: a changed class, and paths added to the scope."""
    if not isinstance(part, Candidate):
        return part  # an edited addendum no longer matches its name

    def was_edited(field: str) -> bool:
        return field in seen and seen[field] != hash_of(part, field)

    if was_edited("class"):
        classes = (each for each in CLASSES if hash_of_value(each) == seen["class"])
        part = evolve(part, class_=next(classes, part.class_))
    if was_edited("applies_to"):
        paths = part.applies_to
        fewer = chain.from_iterable(combinations(paths, n) for n in range(len(paths), 0, -1))
        scopes = (s for s in islice(fewer, _SCOPES_TRIED) if hash_of_value(s) == seen["applies_to"])
        part = evolve(part, applies_to=next(scopes, paths))
    return part


def _edited(steps: list[VerdictStep], claims: Mapping[str, Claim]) -> dict[str, list[str]]:
    seen: dict[str, dict[str, set[str | None]]] = defaultdict(lambda: defaultdict(set))
    for step in steps:
        for name, hashes in step.target.covers.items():
            # A promotion or a merge saw a whole file, so a field with no hash was empty.
            for field in {*hashes, *HASHED} if hashes and step.status else hashes:
                seen[name][field].add(hashes.get(field))
    edited = {}
    for name, fields in sorted(seen.items()):
        if part := _part(name, claims):
            hashed = (field for field in (*HASHED, PROVENANCE) if field in fields)
            edited[name] = [field for field in hashed if not _is_among(part, field, fields[field])]
    return {name: fields for name, fields in edited.items() if fields}


def _is_among(part: Part, field: str, hashes: set[str | None]) -> bool:
    return (None in hashes and not value_of(part, field)) or hash_of(part, field) in hashes


def _part(name: str, claims: Mapping[str, Claim]) -> Part | None:
    record = name.partition(".")[0]
    claim = claims.get(digest_of(record))
    parts = claim.parts_of(record) if claim else ()
    return next((part for part in parts if name_of(part) == name), None)


def _position(part: Part) -> tuple[str, str, str]:
    return (part.id, "", "") if isinstance(part, Candidate) else (part.adds_to, part.at, part.path)

"""What repeats would add to a lesson, which waits until a reviewer accepts or drops it."""

from collections.abc import Iterator, Sequence

from hardwon.deriver.model.documents.candidate import Candidate
from hardwon.deriver.model.documents.hashes import Part, hash_of, name_of
from hardwon.deriver.model.fold.claims import Member
from hardwon.deriver.model.fold.coverage import Coverage
from hardwon.deriver.model.record import ADDABLE, Addition, Record
from hardwon.ledger.identity import digest_of, fingerprint
from hardwon.ledger.input.routes import is_path

FieldValues = set[tuple[str, str]]


def offered(lesson: Record, members: Sequence[Member], coverage: Coverage) -> Iterator[Addition]:
    """One for each file that says something new, or was edited after its review."""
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

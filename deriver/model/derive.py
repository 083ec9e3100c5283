"""The deriver: a pure function from one episode's events to its record files."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from hardwon.deriver.model.documents.candidate import (
    ADDENDUM_FIELDS,
    REPLACES,
    Addendum,
    Candidate,
    Provenance,
)
from hardwon.deriver.model.record import RECORDED
from hardwon.deriver.model.rules import apply_rule
from hardwon.ledger import FORMAT
from hardwon.ledger.events import (
    Event,
    LessonRecalled,
    Note,
    NoteImported,
    RepositoryChecked,
    Served,
    SessionStarted,
)
from hardwon.ledger.identity import claim_digest, digest_of, record_id
from hardwon.ledger.input.routes import route


def derive(episode: str, events: Iterable[Event]) -> list[Candidate | Addendum]:
    """Return a candidate for each claim, and an addendum for each repeat that adds something.

    Later events never change what earlier ones gave, so deriving early or twice is harmless.
    """
    documents: list[Candidate | Addendum] = []
    said: dict[str, set[tuple[str, str]]] = {}
    for candidate in _candidates(episode, events):
        says = _what_it_says(candidate)
        if candidate.id not in said:
            documents.append(candidate)
        elif not says <= said[candidate.id]:
            documents.append(_as_addendum(candidate))
        said.setdefault(candidate.id, set()).update(says)
    return documents


def _candidates(episode: str, events: Iterable[Event]) -> Iterator[Candidate]:
    """Yield a candidate for each note, once the `repository.checked` that follows it has come."""
    origin = "person"
    served: dict[str, Served] = {}
    unchecked: list[Candidate] = []
    for event in events:
        if isinstance(event, SessionStarted):
            origin = event.origin
        elif isinstance(event, LessonRecalled):
            served |= {lesson.id: lesson for lesson in event.lessons}
        elif isinstance(event, Note):
            unchecked.append(_candidate(episode, origin, event, served.values()))
        elif isinstance(event, RepositoryChecked):
            generated = set(event.generated)
            for candidate in unchecked:
                yield _with_findings(candidate, event.resolved, candidate.about in generated)
            unchecked = []


def _candidate(episode: str, origin: str, note: Note, served: Iterable[Served]) -> Candidate:
    row = apply_rule(note)
    digest = claim_digest(row.kind, note.subject, row.statement)
    at = note.at
    given = {name: getattr(note, name) for name in RECORDED if hasattr(note, name)}
    given |= {"statement": row.statement, "detail": row.detail}
    if isinstance(note, NoteImported):
        at = note.recorded or at
        given["confidence"] = note.confidence
    corrected = [REPLACES + old] if (old := getattr(note, "replaces", "")) else []
    shown = {
        lesson.id
        for lesson in served
        if lesson.about == note.subject
        or digest_of(lesson.id) == digest
        or (note.key and lesson.key == note.key)
    }
    return Candidate(
        format=FORMAT,
        id=record_id(episode, digest),
        class_=row.class_,
        epistemics=row.epistemics,
        status="candidate",
        kind=row.kind,
        about=note.subject,
        route=route(note.subject),
        date=at[:10],
        at=at,
        origin=note.origin or origin,
        provenance=Provenance((f"session:{episode}", *corrected)),
        shown=tuple(sorted(shown)),
        allowed=note.allowed,
        **given,
    )


def _with_findings(candidate: Candidate, resolved: dict[str, str], generated: bool) -> Candidate:
    if not candidate.evidence and not generated:
        return candidate
    counted = (resolved[given] for given in candidate.evidence if given in resolved)
    return evolve(
        candidate,
        route=route(candidate.about, generated),
        evidence=tuple(dict.fromkeys(resolved.get(given, given) for given in candidate.evidence)),
        provenance=Provenance((*candidate.provenance.derived_from, *dict.fromkeys(counted))),
    )


def _what_it_says(candidate: Candidate) -> set[tuple[str, str]]:
    says = {("resolved", reference) for reference in candidate.provenance.derived_from}
    for name in ADDENDUM_FIELDS:
        if value := getattr(candidate, name):
            says.update((name, item) for item in ([value] if isinstance(value, str) else value))
    return says


def _as_addendum(repeat: Candidate) -> Addendum:
    return Addendum(
        format=FORMAT,
        adds_to=repeat.id,
        at=repeat.at,
        origin=repeat.origin,
        provenance=repeat.provenance,
        allowed=repeat.allowed,
        **{name: getattr(repeat, name) for name in ADDENDUM_FIELDS},
    )

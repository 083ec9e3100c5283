"""Taking a purged claim out of the ledger: the one time that a log is rewritten."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from hardwon.deriver.model.rules import RULES, apply_rule, note_digest
from hardwon.ledger import FORMAT
from hardwon.ledger.event_names import PURGED
from hardwon.ledger.events import EVENTS, LessonRecalled, Note, RepositoryChecked
from hardwon.ledger.identity import digest_of, record_id
from hardwon.ledger.log import EpisodeLog, Line, encode
from hardwon.ledger.structure import structure
from hardwon.ledger.system import files

_NOTES = {event.name: event for event in EVENTS if issubclass(event, Note)}
_TYPED = ("question", "answer", "because", "detail")
_TELLING_CHARS = 25


def noted_ids(log: EpisodeLog) -> set[str]:
    """The ids of an episode's records, derived or not."""
    digests = (_note_digest(line) for _, line in log.numbered_lines())
    return {record_id(log.episode, digest) for digest in digests if digest}


def noted_wordings(log: EpisodeLog, digest: str) -> Iterator[str]:
    """The text of the claim's notes, as it was typed and as a record has it."""
    for _, line in log.numbered_lines():
        if _note_digest(line) == digest:
            filled = apply_rule(structure(line, _NOTES[line["event"]]))
            yield from (filled.statement, filled.detail)
            yield from (line[name] for name in _TYPED if name in line)


def redact(logs: Iterable[EpisodeLog], digest: str, wordings: Collection[str]) -> None:
    for log in logs:
        with log.lock:
            before = _raw_lines(log)
            if (after := _redacted(log, before, digest, wordings)) != before:
                files.publish([(log.path, b"".join(after))])


def once_redacted(log: EpisodeLog, digest: str, wordings: Collection[str]) -> bytes:
    """What `redact` would leave of a log."""
    return b"".join(_redacted(log, _raw_lines(log), digest, wordings))


def _raw_lines(log: EpisodeLog) -> list[bytes]:
    with open(log.path, "rb") as file:
        return file.readlines()


def _redacted(
    log: EpisodeLog, raws: list[bytes], digest: str, wordings: Collection[str]
) -> list[bytes]:
    """A torn line cannot be parsed, so it goes if it has the digest, or a wording's start."""
    traces = [digest.encode(), *(json.dumps(text)[:_TELLING_CHARS].encode() for text in wordings)]
    lines = [log.decode(raw) for raw in raws]
    notes = [(of, line) for line in lines if line and (of := _note_digest(line))]
    own = _looked_up(line for of, line in notes if of == digest)
    own -= _looked_up(line for of, line in notes if of != digest)
    kept = []
    for raw, line in zip(raws, lines, strict=True):
        if line is not None:
            rest = _without(line, log.episode, digest, own)
            kept.append(raw if rest == line else encode(rest))
        elif not any(trace in raw for trace in traces):
            kept.append(raw)
    return kept


def _without(line: Line, episode: str, digest: str, own: set[str]) -> Line:
    if _note_digest(line) == digest:
        return {"format": FORMAT, "event": PURGED, "episode": episode, "at": line["at"]}
    if line["event"] == RepositoryChecked.name and own:
        resolved = {given: to for given, to in line.get("resolved", {}).items() if given not in own}
        generated = [subject for subject in line.get("generated", ()) if subject not in own]
        return line | {"resolved": resolved, "generated": generated}
    if line["event"] == LessonRecalled.name:
        others = [lesson for lesson in line["lessons"] if digest_of(lesson["id"]) != digest]
        return line | {"lessons": others}
    return line


def _looked_up(notes: Iterable[Line]) -> set[str]:
    """What a `repository.checked` may repeat of these notes."""
    return {text for note in notes for text in (note["subject"], *note.get("evidence", ()))}


def _note_digest(line: Line) -> str | None:
    if line["event"] in RULES:
        with suppress(ValueError):
            return note_digest(structure(line, _NOTES[line["event"]]))
    return None

"""Taking a purged claim out of the ledger: the one time that a log is rewritten."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from hardwon.deriver.model.rules import RULES, apply_rule, note_digest
from hardwon.ledger import FORMAT
from hardwon.ledger.event_names import FAILED, JUDGED, MATCHED, PURGED, WARNED
from hardwon.ledger.events import EVENTS, LessonRecalled, Note, RepositoryChecked
from hardwon.ledger.identity import digest_of, record_id
from hardwon.ledger.log import EpisodeLog, Line, encode
from hardwon.ledger.structure import structure
from hardwon.ledger.system import files

_NOTES = {event.name: event for event in EVENTS if issubclass(event, Note)}
_TELLING_CHARS = 25


def noted_ids(log: EpisodeLog) -> set[str]:
    """Return the ids of an episode's records, derived or not."""
    digests = (_note_digest(line) for _, line in log.numbered_lines())
    return {record_id(log.episode, digest) for digest in digests if digest}


def notes_of(log: EpisodeLog, digest: str) -> Iterator[Line]:
    """Yield the claim's notes, each as it was typed and with the text that a record has of it."""
    for _, line in log.numbered_lines():
        if _note_digest(line) == digest:
            filled = apply_rule(structure(line, _NOTES[line["event"]]))
            yield from (line, {"statement": filled.statement, "detail": filled.detail})


def verdicts_in(log: EpisodeLog) -> Iterator[tuple[str, bytes]]:
    """Yield the path and bytes of each verdict that the log has a copy of."""
    return filter(None, (_verdict(line) for _, line in log.numbered_lines()))


@frozen
class Redaction:
    """`rest_of_verdict` is given a verdict's path and bytes, and gives what is left of those."""

    digest: str
    wordings: Collection[str]
    triggers: Collection[str]
    rest_of_verdict: Callable[[str, bytes], bytes]

    def apply(self, log: EpisodeLog) -> None:
        with log.lock:
            if (rest := self.rest(log)) != Path(log.path).read_bytes():
                files.publish([(log.path, rest)])

    def rest(self, log: EpisodeLog) -> bytes:
        """Return the log without the claim. A torn line goes if it shows any trace of the claim."""
        starts = (json.dumps(text)[:_TELLING_CHARS].encode() for text in self.wordings)
        traces = [self.digest.encode(), *starts]
        with open(log.path, "rb") as file:
            raws = file.readlines()
        lines = [log.decode(raw) for raw in raws]
        notes = [(of, line) for line in lines if line and (of := _note_digest(line))]
        own = _looked_up(line for of, line in notes if of == self.digest)
        own -= _looked_up(line for of, line in notes if of != self.digest)
        kept = []
        for raw, line in zip(raws, lines, strict=True):
            if line is not None:
                purged = {"format": FORMAT, "event": PURGED, "episode": log.episode}
                rest = self._without(line, own) or purged | {"at": line["at"]}
                kept.append(raw if rest == line else encode(rest))
            elif not any(trace in raw for trace in traces):
                kept.append(raw)
        return b"".join(kept)

    def _without(self, line: Line, own: set[str]) -> Line | None:
        command = str(line.get("trigger") or line.get("command"))
        is_of_the_trap = line["event"] in (WARNED, FAILED) and command in self.triggers
        if _note_digest(line) == self.digest or is_of_the_trap or line.get("lesson") == self.digest:
            return None
        if verdict := _verdict(line):
            rest = self.rest_of_verdict(*verdict)
            return line | {"text": rest.decode()} if rest else None
        if line["event"] == RepositoryChecked.name and own:
            resolved = {of: to for of, to in line.get("resolved", {}).items() if of not in own}
            generated = [subject for subject in line.get("generated", ()) if subject not in own]
            return line | {"resolved": resolved, "generated": generated}
        if line["event"] == LessonRecalled.name:
            others = [each for each in line["lessons"] if digest_of(each["id"]) != self.digest]
            return line | {"lessons": others}
        if line["event"] == MATCHED and self.digest in line["scores"]:
            scores = {of: score for of, score in line["scores"].items() if of != self.digest}
            due = [digest for digest in line.get("due", ()) if digest != self.digest]
            return line | {"scores": scores, "due": due}
        return line


def _verdict(line: Line) -> tuple[str, bytes] | None:
    match line:
        case {"event": event, "path": str(path), "text": str(text)} if event == JUDGED:
            return path, text.encode(errors="replace")
    return None


def _looked_up(notes: Iterable[Line]) -> set[str]:
    """Return what a `repository.checked` may repeat of these notes."""
    return {text for note in notes for text in (note["subject"], *note.get("evidence", ()))}


def _note_digest(line: Line) -> str | None:
    if line["event"] in RULES:
        with suppress(ValueError):
            return note_digest(structure(line, _NOTES[line["event"]]))
    return None

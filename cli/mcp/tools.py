"""The library's calls as a few small tools. None executes a stored command."""

from typing import Annotated, Any

from pydantic import WithJsonSchema

from hardwon.deriver import Knowledge, Record, Review, Shift
from hardwon.deriver.recall import framing
from hardwon.ledger.structure import plain
from hardwon.ledger.system.errors import HardwonError

Document = dict[str, Any]
# The SDK quotes a value that it refuses, which may be a secret: so the library does the checking.
Texts = Annotated[Any, WithJsonSchema({"type": "array", "items": {"type": "string"}})]

_BRIEFLY = (
    "id",
    "status",
    "kind",
    "about",
    "statement",
    "key",
    "replaces",
    "standing",
    "rung",
    "frequency",
    "flags",
    "wrong_votes",
    "store",
)
_GROUPS, _CLAIMS, _MATCHES, _RESULT_CHARS = 10, 5, 10, 12_000


class Tools:
    """One call's tools. Their signatures and docstrings are what the agent is shown."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def observe(
        self,
        kind: str,
        subject: str,
        statement: str,
        detail: str = "",
        evidence: Texts = (),
        severity: str = "",
        applies_to: Texts = (),
        key: str = "",
        verified_by: str = "",
        replaces: str = "",
    ) -> Document:
        """Record trouble that would cost time again. kind: friction, workaround, defect, drift or
        repetition. subject: a path, glob, topic:NAME or
        command:NAME. statement: one line that stands alone. evidence: file:PATH, test:PATH (seen to
        pass), commit:SHA, doc:URL; without a receipt it is only a claim. key: reuse one for a known
        mistake. severity: info, warning or error. verified_by: a shell check, for review.
        replaces: the lesson that it corrects. It is recorded only if an id comes back."""
        captured = self._knowledge.observe(
            kind=kind,
            subject=subject,
            statement=statement,
            detail=detail,
            evidence=evidence,
            severity=severity,
            applies_to=applies_to,
            key=key,
            verified_by=verified_by,
            replaces=replaces,
        )
        return dict(plain(captured))

    def recall(
        self, query: str = "", files: Texts = (), limit: int = 5, command: str = ""
    ) -> Document:
        """Find lessons on words, files or a command, best first. A `candidate` is unreviewed."""
        found = self._knowledge.recall(
            query, files=files, command=command, limit=max(limit, 0), budget=_RESULT_CHARS
        )
        results = [_briefly(result) | {"why": result.why} for result in found.results]
        absent = {"absent_stores": found.absent_stores} if found.absent_stores else {}
        return {"results": results, "omitted": found.omitted, **absent}

    def preflight(self, task: str = "", files: Texts = ()) -> Document:
        """Score the risk that a task, or a change to some files, repeats a known mistake."""
        found = self._knowledge.preflight(task, files=files)
        # No more than the library noted as shown, or an echo of the rest would pass for news.
        noted = found.matches[: self._knowledge.settings.recall_limit or None]
        matches = [_briefly(match) for match in noted[:_MATCHES]]
        omitted = len(found.matches) - len(matches)
        return {"risk": found.risk, "score": found.score, "matches": matches, "omitted": omitted}

    def show(self, ref: str) -> Document:
        """One record in full, by the start of its id or digest."""
        record, history = self._knowledge.show(ref, as_use=True)
        return {**plain(record), "proposed_check": None, "history": plain(history[-_MATCHES:])}

    def candidates(self, about: str = "") -> Document:
        """Unreviewed observations by subject, most recurrent first. They are not yet lessons."""
        groups = self._knowledge.groups(about=about or None, limit=_GROUPS)
        listed = [
            {
                "about": group.about,
                "episodes": group.episodes[-_MATCHES:],
                "awaiting": len(group.candidates),
                "candidates": [_briefly(record) for record in group.candidates[:_CLAIMS]],
            }
            for group in groups
        ]
        contested = [_briefly(record) for record in groups.contested[:_MATCHES]]
        return {"groups": listed, "omitted": groups.omitted, "contested": contested}

    def suggest_key(self, text: str) -> Document:
        """The keys in use that are closest to some text."""
        keys = self._knowledge.suggest_key(text)
        return {"keys": [{"key": key, "overlap": overlap} for key, overlap in keys]}

    def evidence(self, ref: str, receipts: Texts) -> Document:
        """Add receipts to a record: test:PATH (seen to pass), commit:SHA or doc:URL."""
        given = receipts if isinstance(receipts, list) else [receipts]
        return _shifted(self._knowledge.evidence(ref, *given))

    def feedback(self, ref: str, verdict: str, reason: str = "") -> Document:
        """Say that a lesson was `helpful`, or `wrong`."""
        return _shifted(self._knowledge.feedback(ref, verdict, reason=reason))

    def promote(self, ref: str, reason: str) -> Document:
        """Make a lesson of a candidate."""
        return _reviewed(self._knowledge.promote(ref, reason=reason))

    def reject(self, ref: str, reason: str) -> Document:
        """Take a candidate out of the queue."""
        return _reviewed(self._knowledge.reject(ref, reason=reason))

    def merge(self, ref: str, into: str) -> Document:
        """Count a record toward another that says the same."""
        return _reviewed(self._knowledge.merge(ref, into=into))

    def retire(self, ref: str, reason: str) -> Document:
        """End a lesson that stopped being true."""
        return _reviewed(self._knowledge.retire(ref, reason=reason))


READING = (Tools.recall, Tools.preflight, Tools.show, Tools.candidates, Tools.suggest_key)
RECORDING = (Tools.observe, Tools.evidence, Tools.feedback)
REVIEWING = (Tools.promote, Tools.reject, Tools.merge, Tools.retire)


def _briefly(record: Record) -> Document:
    fields = {name: getattr(record, name) for name in _BRIEFLY} | {"detail": framing.detail(record)}
    return {name: value for name, value in fields.items() if value}


def _shifted(shift: Shift) -> Document:
    return {**plain(shift), "record": _briefly(shift.record)}


def _reviewed(review: Review) -> Document:
    if review.refused:
        raise HardwonError(review.refused[0].message, review.refused[0].hint)
    records = (*review.records, *review.unchanged, *review.retired)
    return {"records": [_briefly(record) for record in records]}

"""What a candidate's file holds, and what an addendum to it does."""

import json
from collections.abc import Sequence

from attrs import field, frozen

from hardwon.deriver.model.documents import CANDIDATES
from hardwon.ledger.identity import digest_of, fingerprint

ADDENDUM_FIELDS = ("detail", "evidence", "severity", "applies_to", "key")
REPLACES = "replaces:"


@frozen
class Provenance:
    derived_from: tuple[str, ...]
    """The session, then any lesson that it corrects, then the references that resolved."""

    @property
    def replaces(self) -> str:
        """The id of the lesson that it corrects. Every release hashes it here, in addenda too."""
        named = (item for item in self.derived_from if item.startswith(REPLACES))
        return next(named, "").removeprefix(REPLACES)


@frozen(kw_only=True)
class Candidate:
    """One claim, as one episode saw it."""

    format: int
    id: str
    class_: str
    epistemics: str
    status: str
    kind: str
    about: str
    route: str
    statement: str
    date: str
    at: str = ""
    origin: str
    provenance: Provenance
    detail: str = ""
    evidence: tuple[str, ...] = ()
    severity: str = ""
    applies_to: tuple[str, ...] = ()
    key: str = ""
    proposed_check: str = ""
    tags: tuple[str, ...] = ()
    source: dict[str, str] = field(factory=dict)
    confidence: float | None = None
    shown: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return candidate_path(self.id)


@frozen(kw_only=True)
class Addendum:
    """What a repeat within the episode added. It shares the candidates' folder: see ADR 1.

    Its name is a hash of its fields, so format 1 can give it no further one.
    """

    format: int
    adds_to: str
    at: str
    origin: str
    provenance: Provenance
    detail: str = ""
    evidence: tuple[str, ...] = ()
    severity: str = ""
    applies_to: tuple[str, ...] = ()
    key: str = ""
    allowed: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        content = [self.provenance.derived_from, *(getattr(self, f) for f in ADDENDUM_FIELDS)]
        return candidate_path(f"{self.adds_to}.{fingerprint(json.dumps(content))[:8]}")


def replaced_by(parts: Sequence[Candidate | Addendum]) -> str | None:
    """Return the id of the lesson that a record's files correct. The last to name one decides."""
    return next(filter(None, (part.provenance.replaces for part in reversed(parts))), None)


def candidate_path(name: str) -> str:
    return f"{CANDIDATES}/{name}.md"


def digest_in(path: str) -> str:
    """The claim that a candidate's or an addendum's file is named for."""
    return digest_of(path.rpartition("/")[2].partition(".")[0])

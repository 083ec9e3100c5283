"""What a candidate's or an addendum's file holds, and the hashes by which verdicts cover that.

The hashes are of parsed values, so that a formatter or a change of line ends is no edit.
"""

import json
from collections.abc import Sequence

from attrs import field, frozen

from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.record import HASHED, attribute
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


Part = Candidate | Addendum
"""One of the files that a lesson's text and scope can come from."""

Covers = dict[str, dict[str, str]]
"""By a part's name, the hash of each field that is covered."""

PROVENANCE = "provenance"
"""The one hash of the values that a record's trust rests on, and that no reviewer can amend."""
_OF_PROVENANCE = ("origin", "date", "route", "confidence")


def name_of(part: Part) -> str:
    return part.path.rpartition("/")[2].removesuffix(".md")


def value_of(part: Part, field: str) -> object:
    """Return a field's value, or None if it is empty or an addendum has no such field."""
    if field == PROVENANCE:
        return [part.provenance.derived_from, *(value_of(part, name) for name in _OF_PROVENANCE)]
    return getattr(part, attribute(field), None) or None


def hash_of(part: Part, field: str) -> str:
    return hash_of_value(value_of(part, field))


def hash_of_value(value: object) -> str:
    return fingerprint(json.dumps(value, sort_keys=True))


def hashes_of(part: Part) -> dict[str, str]:
    return {name: hash_of(part, name) for name in (*HASHED, PROVENANCE) if value_of(part, name)}


def replaced_by(parts: Sequence[Part]) -> str | None:
    """Return the id of the lesson that a record's files correct. The last to name one decides."""
    return next(filter(None, (part.provenance.replaces for part in reversed(parts))), None)


def candidate_path(name: str) -> str:
    return f"{CANDIDATES}/{name}.md"


def id_in(path: str) -> str:
    """Return the record that a candidate's or an addendum's file is named for."""
    return path.rpartition("/")[2].partition(".")[0]


def digest_in(path: str) -> str:
    return digest_of(id_in(path))

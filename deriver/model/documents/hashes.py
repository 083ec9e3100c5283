"""The hashes by which a verdict says which values its author saw.

They are of parsed values, so that a formatter or a change of line ends is no edit.
"""

import json

from hardwon.deriver.model.documents.candidate import Addendum, Candidate
from hardwon.deriver.model.record import HASHED, attribute
from hardwon.ledger.identity import fingerprint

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

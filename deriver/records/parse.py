"""From a record file's bytes to the record, or to the reason why it cannot be trusted."""

import re
from typing import Any

from hardwon.deriver.records import front_matter
from hardwon.deriver.records.candidate import Addendum, Candidate
from hardwon.ledger import FORMAT, clock
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.identity import DIGEST, claim_digest, digest_of
from hardwon.ledger.routes import is_path
from hardwon.ledger.structure import structure

Document = Candidate | Addendum

_RECORD_ID = re.compile(f"{EPISODE_ID}-{DIGEST}")
_CONFLICT = re.compile(r"^<{7}( |\r?$)", re.MULTILINE)
_OUTSIDE = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|$)|\0")


class NewerFormatError(ValueError):
    """The file is sound, for all that this release can tell, but a later one wrote it."""


def parse(path: str, data: bytes) -> Document:
    """The record at `path`, which is from the root. Raises ValueError with what is wrong."""
    values = _values(data)
    document: Document
    if "adds_to" in values:
        document = structure(values, Addendum)
        _require_id(document.adds_to)
    else:
        document = structure(values, Candidate)
        _require_id(document.id)
        _require_inside(document.about)
        _require_time(document.date)
        if claim_digest(document.kind, document.about, document.statement) != digest_of(
            document.id
        ):
            raise ValueError("its kind, subject or statement no longer matches its name")
    _require_inside(*document.applies_to)
    _require_time(document.at)
    if document.path != path:
        raise ValueError("its content does not match its name")
    return document


def _values(data: bytes) -> dict[str, Any]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    try:
        values, _ = front_matter.split(text)
    except ValueError:
        if marker := _CONFLICT.search(text):
            line = text.count("\n", 0, marker.start()) + 1
            raise ValueError(f"line {line}: it holds git's conflict markers") from None
        raise
    if isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise NewerFormatError(f"it has format {values['format']}, from a newer hardwon")
    return values


def _require_id(*ids: str) -> None:
    if not all(map(_RECORD_ID.fullmatch, ids)):
        raise ValueError("it holds an id that is not a record's")


def _require_inside(*subjects: str) -> None:
    if any(not subject or (is_path(subject) and _OUTSIDE.search(subject)) for subject in subjects):
        raise ValueError("it names a path outside the repository")


def _require_time(text: str) -> None:
    try:
        if text:
            clock.parse(text)
    except ValueError:
        raise ValueError("it holds a date that is not ISO 8601") from None

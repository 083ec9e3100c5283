"""What a format's `read(path)` yields. The pipeline does the checking and the fitting to limits."""

import posixpath
from collections.abc import Mapping

from attrs import frozen
from blake3 import blake3

from hardwon.ledger.system.text import canonical


@frozen(kw_only=True)
class Entry:
    """One record of another tool. Paths are from the repository's root, and text has any length."""

    place: str
    """Where it is in the source, as `file:line`."""
    id: str
    """Its id in the source, or another name that stays the same when it is read again."""
    subject: str
    statement: str
    detail: str = ""
    kind: str = "friction"
    class_: str = ""
    """Only where it is not the usual one for its kind."""
    evidence: tuple[str, ...] = ()
    applies_to: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    severity: str = ""
    key: str = ""
    date: str = ""
    confidence: float | None = None
    repository: str = ""
    """The project that it came from, where the source says."""
    run: str = ""
    """Tells occurrences apart: the same words from another run are a new sighting."""
    remarks: tuple[str, ...] = ()
    """Bookkeeping, a line each. It ends the detail, but a change in it makes nothing new."""
    topic: str = ""
    """The topic that it goes under if its subject cannot be used; by default, the format's name."""
    tool: str = ""
    """The tool that first held it, where that is not the format's own."""
    record: str = ""
    """The id that it has in a hardwon store, if it was exported from one."""
    file: str = ""
    """Its own file, from the source's folder, if the source is a folder."""
    document: str = ""
    """The path or address of what it was taken from, if the source only hands it over."""
    line: int = 0
    """Where it starts in a file of prose, which has no ids to know it by."""
    text: str = ""
    """What is written there."""
    is_unsure: bool = False
    """Whether the reader doubts that it found the lessons of this entry's file."""


@frozen
class Unreadable:
    """A record of the source that could not be read. The message never quotes it."""

    place: str
    message: str


def id_of_text(text: str) -> str:
    """Return an id for a lesson whose source gives it none."""
    return blake3(canonical(text).encode()).hexdigest()[:12]


def imported_from(source: Mapping[str, str]) -> str:
    """Return the file that a candidate's `source` names, or its folder if it names no file."""
    where = source.get("path") or source.get("name", "")
    return posixpath.normpath(posixpath.join(where, source.get("file", "")))

"""Evidence: pointers, which say where to look, and receipts, which say that someone looked."""

import re
from collections.abc import Collection

from hardwon.ledger.input.subjects import parse_path, split_position
from hardwon.ledger.input.vocabulary import POINTERS, RECEIPTS
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.repository import Repository

_LONGEST = 2000
_HINT = f"write TYPE:VALUE, as in file:lib/a.sh; the types are {', '.join(POINTERS + RECEIPTS)}"


def parse_reference(typed: str, repository: Repository) -> str:
    """The one spelling of a reference. Whether it resolves is asked later."""
    prefix, _, value = typed.partition(":")
    kind, value = prefix.strip().lower(), value.strip()
    if len(typed) > _LONGEST:
        raise InputError(f"a reference is longer than {_LONGEST:,} characters", _HINT)
    if kind not in POINTERS + RECEIPTS or not value or not value.isprintable():
        raise InputError(f"{typed!r} is not a reference", _HINT)
    if kind == "commit" and not is_revision(value):
        raise InputError(f"{value!r} cannot name a commit", "write commit:HEAD or commit:3f9c2a7")
    if kind in ("file", "test"):
        typed_path, position = _split(value)
        path = parse_path(typed_path, repository)
        # A test may go by a bare name, which is no path from the current folder.
        if kind == "file" or "/" in typed_path or repository.exists(path):
            value = path + position
    return f"{kind}:{value}"


def is_revision(text: str) -> bool:
    """Whether `text` is safe to hand to git as one revision."""
    return re.fullmatch(r"[\w@][\w./~^@+-]*", text) is not None


def resolve(references: Collection[str], repository: Repository) -> dict[str, str]:
    """The references that resolve, each with its lasting form: a commit's is its full name."""
    parts = {reference: reference.partition(":")[::2] for reference in references}
    revisions = {value for kind, value in parts.values() if kind == "commit" and is_revision(value)}
    commits = Git(repository.root).commits(revisions)
    resolved = {}
    for reference, (kind, value) in parts.items():
        if kind == "commit":
            if value in commits:
                resolved[reference] = f"commit:{commits[value]}"
        elif kind not in ("file", "test") or repository.exists(_split(value)[0]):
            resolved[reference] = reference
    return resolved


def _split(value: str) -> tuple[str, str]:
    path, separator, test = value.partition("::")
    return (path, separator + test) if separator else split_position(value)

"""Evidence: pointers, which say where to look, and receipts, which say that someone looked."""

import os
import re
from collections.abc import Collection

from hardwon.ledger.input.subjects import parse_path, split_position
from hardwon.ledger.input.vocabulary import POINTERS, RECEIPTS
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository

_LONGEST = 2000
_HINT = f"write TYPE:VALUE, as in file:lib/a.sh; the types are {', '.join(POINTERS + RECEIPTS)}"
_QUOTED_NAME = r"""(?<!\w)(['"`]).{0,300}?\1(?!\w)"""
# Lower-case words are common in the names of tests, so they count only last, or after a number.
_PASSED = (
    r"(?<![^\s:=(\[])(?:PASS(?:ED)?|OK)(?![^\s:,;)\]])"
    r"|(?i: [(\[]?(?:pass(?:e[sd]|ing)?|ok)[)\].!]?$|\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b)"
)
_DID_NOT = (
    r"\b(?:FAIL(?:ED)?|ERROR)\b"
    r"|(?i:(?<![\w.])(?:[1-9]\d* (?:tests? )?(?:fail|error)|0 (?:tests? )?pass))"
    r"|(?i:(?:not|n't|\b(?:never|yet|longer|to|should|will|would|must|may|might|could|expected))"
    r" (?:pass(?:e[sd]|ing)?|ok)[)\].!]?$)"
)


def parse_reference(typed: str, repository: Repository) -> str:
    """Return the one spelling of a reference. Whether it resolves is asked later."""
    prefix, _, value = typed.partition(":")
    kind, value = prefix.strip().lower(), value.strip()
    if len(typed) > _LONGEST:
        raise InputError(f"a reference is longer than {_LONGEST:,} characters", _HINT)
    if kind not in POINTERS + RECEIPTS or not value or not value.isprintable():
        raise InputError(f"{typed!r} is not a reference", _HINT)
    if kind == "commit" and not is_revision(value):
        raise InputError(f"{value!r} cannot name a commit", "write commit:HEAD or commit:3f9c2a7")
    typed_path = _split(value)[0] if kind == "file" else file_of_test(f"{kind}:{value}", repository)
    if typed_path is not None:
        path = parse_path(typed_path, repository)
        # A test may go by a bare name, which is no path from the current folder.
        if kind == "file" or "/" in typed_path or repository.exists(path):
            value = path + value[len(typed_path) :]
    return f"{kind}:{value}"


def file_of_test(reference: str, repository: Repository) -> str | None:
    """Return the path that a `test:` stands on.

    One that gives a test's name and result may have none.
    """
    kind, _, value = reference.partition(":")
    if kind != "test":
        return None
    if not says_passed(value):
        return _split(value)[0]
    name = value.split()[0].rstrip(":,")
    path = _split(name)[0]
    # `TestSort/empty` and `SortTest.runs` are names, and `make check: keeps order` is too.
    is_a_file = "/" in path or path != name or repository.exists(path)
    return path if re.fullmatch(r".+\.[a-z]{1,4}", path) and is_a_file else None


def says_passed(value: str) -> bool:
    """Return whether a `test:` reference both names a test and says that it passed."""
    words = re.sub(_QUOTED_NAME, "name", value)
    return " " in words and bool(re.search(_PASSED, words)) and not re.search(_DID_NOT, words)


def is_revision(text: str) -> bool:
    """Return whether `text` is safe to hand to git as one revision."""
    return re.fullmatch(r"[\w@][\w./~^@+-]*", text) is not None


def resolve(references: Collection[str], repository: Repository) -> dict[str, str]:
    """Map each reference that resolves to its lasting form, such as a commit's full name."""
    parts = {reference: reference.partition(":")[::2] for reference in references}
    revisions = {value for kind, value in parts.values() if kind == "commit" and is_revision(value)}
    git = repository.git
    commits = git.commits(revisions)
    paths = {reference: _file_named(reference, repository) for reference in references}
    present = {path for path in paths.values() if path and repository.exists(path)}
    # No teammate has an ignored file, so it shows them nothing.
    ignored = git.ignored_among(
        {paths[r] or "" for r in paths if parts[r][0] in RECEIPTS} & present
    )
    resolved = {}
    for reference, (kind, value) in parts.items():
        path = paths[reference]
        if kind == "commit":
            if value in commits:
                resolved[reference] = f"commit:{commits[value]}"
        elif kind in RECEIPTS and path in ignored:
            continue
        elif kind == "doc" or path is None or path in present:
            resolved[reference] = reference
    return resolved


def _file_named(reference: str, repository: Repository) -> str | None:
    kind, _, value = reference.partition(":")
    if kind == "doc":  # free text, which may be a path
        path = _split(value)[0]
        return None if os.path.isabs(path) or ".." in path else path
    return _split(value)[0] if kind == "file" else file_of_test(reference, repository)


def _split(value: str) -> tuple[str, str]:
    path, separator, test = value.partition("::")
    return (path, separator + test) if separator else split_position(value)

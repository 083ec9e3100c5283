"""What a record is about: a path or glob in the repository, or a named thing."""

from __future__ import annotations

import os
import re

from hardwon.ledger.input.routes import NAMED, is_path
from hardwon.ledger.system import files, globs
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import canonical

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.system.repository import Repository

_LONGEST = 1000
_OUTSIDE = r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|$)|\0"
_HINT = f"give a path in the repository, or one of {', '.join(f'{p}:NAME' for p in NAMED)}"


def parse_subject(typed: str, repository: Repository) -> str:
    """Return the one spelling of a subject, however it was typed."""
    text = _printable(typed, "subject")
    prefix, colon, name = text.partition(":")
    if colon and prefix.strip().lower() in NAMED:
        if not name.strip():
            raise InputError(f"the subject {text} has no name after the colon", _HINT)
        subject = canonical(f"{prefix.strip().lower()}:{' '.join(name.split())}")
        # A command's or a rule's name has a letter case that matters; a topic's does not.
        return subject.lower() if subject.startswith("topic:") else subject
    path = split_position(re.sub(r"(\.\w+)::.*", r"\1", text))[0]
    if re.match(r"[A-Za-z][\w-]+:", path) and not repository.exists(path):
        raise InputError(f"the subject starts with '{prefix}:', which is no kind of subject", _HINT)
    return parse_path(path, repository)


def split_position(text: str) -> tuple[str, str]:
    """Part `lib/a.sh:42` into the path and the position."""
    if ":" not in text and "#" not in text:
        return text, ""
    found = re.search(r"(:\d{1,9}([:-]\d{1,9})?:?|#L\d{1,9}(-L?\d{1,9})?)$", text)
    return (text[: found.start()], found[0]) if found else (text, "")


def parse_path(typed: str, repository: Repository) -> str:
    """Return a path from the root.

    It is read from the current folder, unless only the root has it.
    """
    text = os.path.expanduser(_printable(typed, "path").replace("\\", "/"))
    from_here = _relative(os.path.join(repository.cwd, text), repository.root)
    if from_here is None or _has_a_drive(from_here) or (os.name != "nt" and _has_a_drive(text)):
        raise InputError(f"the path {text} is outside the repository", "give a path in it")
    if repository.cwd != repository.root and not exists(from_here, repository):
        from_root = _relative(os.path.join(repository.root, text), repository.root)
        if from_root is not None and globs.fixed_part(from_root) and exists(from_root, repository):
            return _as_on_disk(from_root, repository.root)
    return _as_on_disk(from_here, repository.root)


def exists(subject: str, repository: Repository) -> bool:
    """Return whether the work tree has the path, or the folder that a glob starts in."""
    if not is_path(subject) or repository.exists(subject):
        return True
    return globs.is_glob(subject) and repository.exists(globs.fixed_part(subject))


def is_outside(subject: str) -> bool:
    """Return whether a subject that came off a disk names nothing within the repository."""
    return not subject or (is_path(subject) and re.search(_OUTSIDE, subject) is not None)


def _has_a_drive(path: str) -> bool:
    return path[1:3] == ":/" and path[0].isascii() and path[0].isalpha()


def _as_on_disk(path: str, root: str) -> str:
    """Spell a path as the disk does, on a file system that ignores letter case."""
    names = canonical(path).split("/")
    for at, name in enumerate(names if os.path.lexists(os.path.join(root, ".GIT")) else ()):
        folder = os.path.join(root, *names[:at])
        if os.path.lexists(os.path.join(folder, name)) and os.access(folder, os.R_OK):
            there = map(canonical, files.names_in(folder))
            names[at] = next((each for each in there if each.lower() == name.lower()), name)
    return "/".join(names)


def _relative(path: str, root: str) -> str | None:
    path = os.path.normpath(path)
    # Only if need be is a link followed: the way to the repository may lead through one.
    for spelling in (os.path.normpath, os.path.realpath):
        resolved = spelling(path)
        if resolved == root:
            return "."
        if os.path.normcase(resolved).startswith(os.path.normcase(os.path.join(root, ""))):
            return resolved[len(os.path.join(root, "")) :].replace(os.sep, "/")
    return None


def _printable(typed: str, what: str) -> str:
    text = typed.strip()
    if not text:
        raise InputError(f"the {what} is empty", _HINT)
    if len(text) > _LONGEST:
        raise InputError(f"the {what} is longer than {_LONGEST:,} characters", _HINT)
    if not text.isprintable() and re.search("[\0-\x1f\x7f-\x9f\ud800-\udfff]", text):
        raise InputError(f"the {what} holds a line break or a control character", _HINT)
    return text

"""Matching repository paths against globs, as `.gitignore` does, plus `{a,b}`.

`fnmatch` matches one name. This module adds folders, `**` and braces.
"""

from __future__ import annotations

import re
from itertools import takewhile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LONGEST = 4096
"""The longest path or glob that a record or a setting may hold, which bounds the cost of one."""
_MOST_ALTERNATIVES = 64
_WILDCARDS = frozenset("*?[{")
_SET = r"\[[!^]?+.[^\]]*+\]"


def is_glob(path: str) -> bool:
    return not _WILDCARDS.isdisjoint(path)


def may_be_literal(glob: str) -> bool:
    """Return whether a glob may be a plain path after all, as `app/[id]/page.tsx` is."""
    return "[" in glob and "*" not in glob


def fixed_part(glob: str) -> str:
    """Return the leading folders of `glob` that hold no wildcard, or all of a plain path."""
    return "/".join(takewhile(_WILDCARDS.isdisjoint, glob.split("/")))


def covers(pattern: str, path: str, exists: Callable[[str], bool] | None = None) -> bool:
    """Return whether `pattern` (a file, a folder or a glob) is `path` or holds it.

    Brackets are part of a name, and no set of letters, where a path of that name `exists`.
    """
    # Tried first as it stands, since `app/[id]/page.tsx` is a file and no glob.
    if pattern in (".", path) or path.startswith(f"{pattern}/"):
        return True
    return is_glob(pattern) and any(
        _matches(glob, path) and not (exists and _names_another(glob, path, exists))
        for glob in alternatives(pattern)
    )


def alternatives(glob: str) -> list[str]:
    """Return the globs that `glob` stands for once its braces are written out."""
    globs = [""]
    for position, part in enumerate(re.split(r"\{([^{}]*)\}", glob)):
        choices = part.split(",") if position % 2 else [part]
        globs = [start + choice for start in globs for choice in choices][:_MOST_ALTERNATIVES]
    return globs


def _names_another(glob: str, path: str, exists: Callable[[str], bool]) -> bool:
    names = glob.split("/")
    starts = ("/".join(names[: at + 1]) for at, name in enumerate(names) if may_be_literal(name))
    return any(not f"{path}/".startswith(f"{start}/") and exists(start) for start in starts)


def _matches(glob: str, path: str) -> bool:
    names = path.split("/")
    reached = {0}  # how many of the path's names the glob may have used so far
    for part in glob.split("/") if "/" in glob else ("**", glob):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                used + 1
                for used in reached
                if used < len(names) and (names[used] == part or _fits(names[used], part))
            }
        if not reached:
            return False
    return True


def _fits(name: str, part: str) -> bool:
    # fnmatch compiles each pattern, which is slow for a long one, so the letters are tried first.
    plain = re.sub(_SET, "?", part) if "[" in part else part
    pieces = plain.replace("?", "*").split("*")
    if len(plain) - plain.count("*") > len(name) or not all(piece in name for piece in pieces):
        return False
    from fnmatch import fnmatchcase

    if "[^" in part:  # fnmatch knows only `!` for "none of these"
        part = re.sub(_SET, lambda found: re.sub(r"^\[\^", "[!", found[0]), part)
    return fnmatchcase(name, part)

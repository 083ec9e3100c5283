"""Matching repository paths against globs, as `.gitignore` does, plus `{a,b}`.

Globs come from cloned records, so matching never backtracks beyond a single name.
"""

from __future__ import annotations

import re

LONGEST = 4096
"""The longest path or glob that a record or a setting may hold, which bounds the cost of one."""
_MOST_ALTERNATIVES = 64


def is_glob(path: str) -> bool:
    return any(mark in path for mark in "*?[{")


def may_be_literal(glob: str) -> bool:
    """Whether it may be a plain path after all, as `app/[id]/page.tsx` is."""
    return "[" in glob and "*" not in glob


def fixed_part(glob: str) -> str:
    """The leading folders of `glob` that hold no wildcard; all of it for a plain path."""
    fixed = []
    for name in glob.split("/"):
        if is_glob(name):
            break
        fixed.append(name)
    return "/".join(fixed)


def covers(pattern: str, path: str) -> bool:
    """Whether `pattern` (a file, a folder or a glob) is `path` or holds it."""
    # Tried first as it stands, since `app/[id]/page.tsx` is a file and no glob.
    if pattern in (".", path) or path.startswith(f"{pattern}/"):
        return True
    return is_glob(pattern) and any(_matches(glob, path) for glob in alternatives(pattern))


def alternatives(glob: str) -> list[str]:
    """`glob` with its braces written out."""
    globs = [""]
    for position, part in enumerate(re.split(r"\{([^{}]*)\}", glob)):
        choices = part.split(",") if position % 2 else [part]
        globs = [start + choice for start in globs for choice in choices][:_MOST_ALTERNATIVES]
    return globs


def _matches(glob: str, path: str) -> bool:
    from fnmatch import fnmatchcase

    names = path.split("/")
    reached = {0}  # how many of the path's names the glob may have used so far
    for part in glob.split("/") if "/" in glob else ("**", glob):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                used + 1
                for used in reached
                if used < len(names) and (names[used] == part or fnmatchcase(names[used], part))
            }
        if not reached:
            return False
    return True

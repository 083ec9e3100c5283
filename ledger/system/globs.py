"""Matching repository paths against globs, as `.gitignore` does, plus `{a,b}`.

Globs come from cloned records, so none is compiled, and matching never backtracks beyond a
single name.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LONGEST = 4096
"""The longest path or glob that a record or a setting may hold, which bounds the cost of one."""
_MOST_ALTERNATIVES = 64
_SET = r"\[([!^]?+)(.[^\]]*+)\]"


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


def covers(pattern: str, path: str, exists: Callable[[str], bool] | None = None) -> bool:
    """Whether `pattern` (a file, a folder or a glob) is `path` or holds it.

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
    """`glob` with its braces written out."""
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
    """At a mismatch only the latest `*` takes one more letter, which is always enough."""
    at = used = 0
    star: tuple[int, int] | None = None
    while used < len(name):
        if part.startswith("*", at):
            at = len(part) - len(part[at:].lstrip("*"))
            star = at, used
        elif length := _taking(name[used], part, at):
            at, used = at + length, used + 1
        elif star:
            at, used = star = star[0], star[1] + 1
        else:
            return False
    return not part[at:].strip("*")


def _taking(letter: str, part: str, at: int) -> int:
    """The length of the letter, `?` or set at `at`, if it stands for `letter`, and else 0."""
    if part.startswith("[", at) and (found := re.match(_SET, part[at:])):
        spans = re.findall(r"(.)(?:-(.))?", found[2])
        is_in = any(low <= letter <= (high or low) for low, high in spans)
        return found.end() if is_in != bool(found[1]) else 0
    return int(part.startswith((letter, "?"), at))

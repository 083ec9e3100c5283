"""The words of a statement that could be paths, and whether it says that they exist."""

from __future__ import annotations

import re

_AROUND_A_PATH = str.maketrans(dict.fromkeys("\"'`“”‘’(),;|=—", " "))
_MOST = 30
_ABSENT_BEFORE = (
    r"(?i)\b(?:(?:re-?)?creat\w+|add|adding|commit|committing|generat\w+|emits?|(?:re)?introduce"
    r"|writ\w+(?: to)?|remov\w+|delet\w+|no|not|instead of|replace[sd]|formerly|like|such as|e\.g"
    r"|example|imports?|require|include)\W+(?:(?:an?|the|any|new|old|file|called|named)\W+){0,3}$"
)
_ABSENT_AFTER = (
    r"(?i)\W+(?:(?:is|are|was|were|has|have|been|gets|got|must|should|does|not|never|no|longer|be)"
    r" )+(?:removed|deleted|gone|generated|created|committed|written|exist)"
)


def path_like(statement: str) -> list[str]:
    """Each word with a slash or a dot inside, less its line number. Most are not paths."""
    words = (word.partition("#")[0] for word in statement.translate(_AROUND_A_PATH).split())
    bare = (word.partition(":")[0].strip("*[]").rstrip(".?!").removeprefix("./") for word in words)
    inside = (word for word in bare if word[:1] not in "/~" and not word.startswith("../"))
    return list(dict.fromkeys(word for word in inside if "/" in word or "." in word))[:_MOST]


def is_said_to_exist(path: str, statement: str) -> bool:
    """Not so for an example, a package's file, or one to be made, kept out or known to be gone."""
    before, _, after = statement.partition(path)
    return not (re.search(_ABSENT_BEFORE, before[-80:]) or re.match(_ABSENT_AFTER, after))

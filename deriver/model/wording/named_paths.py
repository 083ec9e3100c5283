"""Finding the paths that a text names, whether it is a prompt, a command or a lesson.

Nothing here looks at the tree, so each caller narrows the words down by what it can check.
"""

from __future__ import annotations

import re

# Round brackets end a word, unless they are escaped or make a folder's name, as in `app/(auth)/`.
_WORD = r"""(?:\\[ ()]|(?<=/)\([\w.-]+\)(?=/)|[^\s"'`“”‘’;|&<>(),=:#—，。；：、（）])+"""
_FILE_NAME = r"(?:[\w.@-]{1,80}/){0,12}[\w-][\w.-]{0,80}\.[A-Za-z]\w{0,5}"
_ABSENT_BEFORE = (
    r"(?i)\b(?:(?:re-?)?creat\w+|add|adding|commit|committing|generat\w+|emits?|(?:re)?introduce"
    r"|writ\w+(?: to)?|remov\w+|delet\w+|no|not|instead of|replace[sd]|formerly|like|such as|e\.g"
    r"|example|imports?|require|include)\W+(?:(?:an?|the|any|new|old|file|called|named)\W+){0,3}$"
)
_ABSENT_AFTER = (
    r"(?i)\W+(?:(?:is|are|was|were|has|have|been|gets|got|must|should|does|not|never|no|longer|be)"
    r" )+(?:removed|deleted|gone|generated|created|committed|written|exist)"
)


def possible_paths(text: str) -> list[str]:
    """Return each word once, without the quotes, Markdown, punctuation or line number round it."""
    return list(dict.fromkeys(filter(None, map(_trimmed, re.findall(_WORD, text)))))


def path_like(text: str) -> list[str]:
    """Return the words with a slash or a dot that would be inside the repository, if paths."""
    likely = " ".join(word for word in text.split() if "/" in word or "." in word)
    words = dict.fromkeys(word.removeprefix("./") for word in possible_paths(likely))
    return [w for w in words if ("/" in w or "." in w) and not w.startswith(("/", "~", "../"))]


def mentioned_files(text: str) -> list[str]:
    """Return the paths in a text that end in an extension, but not a call such as `json.load(`."""
    return [p for p in path_like(text) if re.fullmatch(_FILE_NAME, p) and f"{p}(" not in text]


def is_said_to_exist(path: str, statement: str) -> bool:
    """Return false for an example, an import, or a file that is to be made, kept out or is gone."""
    before, _, after = statement.partition(path)
    return not (re.search(_ABSENT_BEFORE, before[-80:]) or re.match(_ABSENT_AFTER, after))


def _trimmed(word: str) -> str:
    word = re.sub(r"\\([ ()])", r"\1", word) if "\\" in word else word
    # Stars and square brackets are Markdown's, except in `**/*.py`, `src/*` and `[id].tsx`.
    if not word.startswith(("*.", "*/", "**/")) and "]" not in word.rstrip("*.?!]"):
        word = word.lstrip("*[")
    word = word.rstrip(".?!]")
    return word if word.endswith(("/*", "/**", ".*")) else word.rstrip("*.?!]")

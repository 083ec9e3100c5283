"""The terms under which text is indexed and searched. SQLite then stems them and folds accents."""

from __future__ import annotations

import re

from hardwon.deriver.model.wording.named_paths import path_like
from hardwon.deriver.model.wording.words import COMMON, split

_JOINT = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_+"
_FILE_NAME = r"(?:[\w.@-]{1,80}/){0,12}[\w-][\w.-]{0,80}\.[A-Za-z]\w{0,5}"
_NO_TOPIC = COMMON.union(
    {"src", "lib", "app", "pkg", "internal", "packages", "index", "main", "init", "mod"}
    | {"test", "tests", "spec", "readme", "package"}
)
"""Names that any project's folders and files have, and that say nothing of what is in them."""


def terms(text: str) -> list[str]:
    """Return each word, and an identifier's parts too, so `parseConfig` meets `parse_config`."""
    found = []
    for word in split(text):
        if "_" in word or not word[1:].islower():
            parts = [
                part for part in re.split(_JOINT, word.lower() if word.isupper() else word) if part
            ]
            found += [*parts, "".join(parts)] if len(parts) > 1 else parts
        else:
            found.append(word)
    # SQLite lowers case, but would keep `ß` apart from `ss`.
    return found if text.isascii() else [term.casefold() for term in found]


def query_terms(text: str) -> list[str]:
    """Return the terms worth searching for, each once. Common words count only if they are all."""
    found = list(dict.fromkeys(term.lower() for term in terms(text)))
    return [t for t in found if t not in COMMON and (len(t) > 1 or not t.isascii())] or found


def path_terms(path: str) -> tuple[list[str], list[str]]:
    """Return the terms of a file's own name, and those of its folder's."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    return _telling(stem), _telling(folders[-1] if folders else "")


def mentioned_files(text: str) -> list[str]:
    """Return the paths in a text that end in an extension, but not a call such as `json.load(`."""
    return [p for p in path_like(text) if re.fullmatch(_FILE_NAME, p) and f"{p}(" not in text]


def is_telling(mention: str) -> bool:
    """Return whether a mention points at one file, unlike `index.ts`, which every project has."""
    return "/" in mention or bool(path_terms(mention)[0])


def _telling(text: str) -> list[str]:
    return [term for term in query_terms(text) if term not in _NO_TOPIC]

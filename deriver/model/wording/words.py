"""Cutting a text into words, to search by or to compare. SQLite stems those that it indexes."""

import re

from hardwon.ledger.system.text import canonical

COMMON = frozenset(
    """a about after all also an and any are as at be because been before but by can could did do
    does each for from had has have how i if in into is it its may more most must of on one only or
    other our out over should so some such than that the their them then there these they this those
    to up us was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
)
_NO_TOPIC = COMMON.union(
    {"src", "lib", "app", "pkg", "internal", "packages", "index", "main", "init", "mod"}
    | {"test", "tests", "spec", "readme", "package"}
)
"""Names that any project's folders and files have, and that say nothing of what is in them."""

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai and Lao, Burmese, Khmer
    "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"  # Japanese, Chinese, Korean
)
"""Scripts that put no space between words. Their words are found as pairs of letters."""
ARABIC_ARTICLES = ("ال", "لل", "بال", "وال")
"""The forms of "the", which Arabic joins to the start of a word."""

_WORD = re.compile(r"\w+")
_JOINT = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_+"
_FIRST_UNSPACED, _FIRST_VARIATION_SELECTOR = "\u0e00", "\ufe00"


def split(text: str) -> list[str]:
    """Return the words to search by, in their own case. `_` joins words, and `C++` is `Cpp`."""
    if "++" in text:
        text = re.sub(r"\b([A-Za-z])\+\+", r"\1pp ", text, flags=re.ASCII)
    if "#" in text:
        text = re.sub(r"\b([A-Za-z])#(?!\w)", r"\1sharp ", text, flags=re.ASCII)
    if text.isascii():
        return _WORD.findall(text)
    text = canonical(text)
    text = text.translate({ord(each): " " for each in set(text) if not _is_in_words(each)})
    if max(text) >= _FIRST_UNSPACED:
        text = re.sub(f"[{UNSPACED}]+", _in_pairs, text)
    return text.split()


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


def is_telling(mention: str) -> bool:
    """Return whether a mention points at one file, unlike `index.ts`, which every project has."""
    return "/" in mention or bool(path_terms(mention)[0])


def bare_words(text: str, also: str = "") -> list[str]:
    """Return the runs of letters and digits in lower case, and whatever the pattern `also` finds.

    Unlike `split`, this knows no language, and must not learn any: the ids of imported notes are
    made from it.
    """
    return re.findall(rf"{also}|[^\W_]+" if also else r"[^\W_]+", canonical(text).lower())


def distinctive(text: str) -> frozenset[str]:
    """Return the words that are not common. "not" and "never" count: they change the sense."""
    return frozenset(split(text.casefold().replace("_", " "))) - COMMON


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    """Return the share of all their members that two sets have in common."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0


def _is_in_words(character: str) -> bool:
    """Say whether a character is part of a word. Unlike `\\w`, count vowels written as marks."""
    from unicodedata import category

    is_mark = category(character) in ("Mn", "Mc") and character < _FIRST_VARIATION_SELECTOR
    return is_mark or character.isalnum() or character == "_"


def _in_pairs(run: re.Match[str]) -> str:
    letters = re.findall(r"\w\W*", run[0])  # each with its marks
    pairs = ("".join(letters[at : at + 2]) for at in range(max(len(letters) - 1, 1)))
    return f" {' '.join(pairs)} "


def _telling(text: str) -> list[str]:
    return [term for term in query_terms(text) if term not in _NO_TOPIC]

"""Searching in a language other than English, whose filler and word endings the index ignores.

The index holds words as they were written, so a word is looked for by its stem, as a prefix.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

import Stemmer
from stop_words import AVAILABLE_LANGUAGES, get_stop_words

from hardwon.deriver.model.wording.words import UNSPACED

_SHORTEST_STEM = 4
"""A shorter prefix would find unrelated words."""


class Language:
    def __init__(self, name: str) -> None:
        self._filler = {word.casefold() for word in get_stop_words(name)}
        self._stem: Callable[[str], str] = _without_ending
        if name in Stemmer.algorithms():
            self._stem = Stemmer.Stemmer(name).stemWord

    def term(self, word: str) -> str:
        """Return what to search for: the word, its stem and a star, or nothing for filler."""
        if word in self._filler:
            return ""
        if re.match(f"[{UNSPACED}]", word):
            # It is a pair of letters. Japanese writes its grammar in hiragana.
            is_filler = re.match("[ぁ-ん]", word) or self._filler.issuperset(word)
            return "" if is_filler else word
        stem = self._stem(word)
        # A stemmer also drops accents and prefixes, which the indexed words still have.
        start = word[: max(word.find(stem), 0) + len(stem)]
        return f"{start}*" if len(start) >= _SHORTEST_STEM else word

    def likelihood(self, words: Collection[str]) -> tuple[int, int, bool]:
        """Count the words that are its filler, and then the foreign letters that it has."""
        letters = {letter for word in words for letter in word if not letter.isascii()}
        known = letters.intersection("".join(self._filler))
        return len(self._filler.intersection(words)), len(known), self._stem != _without_ending


def language_of(words: Collection[str], english: int) -> Language | None:
    """Return the language of a text, or None if its `english` common words weigh as much."""
    others = (Language(name) for name in AVAILABLE_LANGUAGES if name != "english")
    best = max(others, key=lambda language: language.likelihood(words))
    filler, letters, _ = best.likelihood(words)
    # One short word, such as `ci` or `os`, is filler in some language by chance.
    return best if filler + bool(letters) > max(english, not letters) else None


def _without_ending(word: str) -> str:
    """Stand in for a stemmer, in a language that has none."""
    return word[: max(len(word) - 2, _SHORTEST_STEM + 1)]

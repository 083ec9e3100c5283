"""Searching in a language other than English, whose filler and word endings the index ignores.

The index drops only English endings, so a word is looked for by its stem, as a prefix.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from importlib.util import find_spec

import Stemmer

from hardwon.deriver.model.wording.words import ARABIC_ARTICLES, UNSPACED

_SHORTEST_STEM, _LONGEST_STEM = 4, 6
"""A shorter prefix would find unrelated words, and a longer one may hold part of an ending."""
_AS_INDEXED = Stemmer.Stemmer("porter")
_GRAMMAR = "[ぁ-ん]|.[니다요]|주세"
"""How a pair of letters starts that is a Japanese particle or ending, or a Korean verb's ending."""
_STEERING = frozenset(
    """funktioniert klappt nochmal versuch werkt probeer opnieuw fungerar fungerer virker försök
    prøv marche fonctionne réessaie recommence funciona funziona intenta tenta tente riprova działa
    spróbuj ponownie funguje nefunguje zkus znovu toimi toimii yritä uudelleen çalışmıyor olmadı
    tekrar dene работает помогло давай попробуй працює спробуй يعمل حاول مرة أخرى काम कोशिश
    不行 再试 试一 一次 다시""".split()  # noqa: SIM905
)
"""The words for "it does not work, try again", which lists of filler lack."""


def _filler_by_language() -> dict[str, list[str]]:
    """Read the lists of stopwordsiso. Importing that package would take as long as a hook."""
    package = find_spec("stopwordsiso")
    assert package and package.origin
    with open(os.path.join(os.path.dirname(package.origin), "stopwords-iso.json"), "rb") as file:
        return dict(json.load(file))


_FILLER = _filler_by_language()


class Language:
    def __init__(self, codes: list[str]) -> None:
        """A short text may fit several languages equally, and then loses the filler of all."""
        self.filler = {word.casefold() for code in codes for word in (*_FILLER[code], *_STEERING)}
        try:
            self._stem = Stemmer.Stemmer(codes[0]).stemWord
        except KeyError:
            self._stem = lambda word: word[: max(len(word) - 2, _SHORTEST_STEM)]

    def term(self, word: str) -> str:
        """Return what to search for: the word, its stem and a star, or nothing for filler."""
        if word in self.filler:
            return ""
        if re.match(f"[{UNSPACED}]", word):  # a pair of letters
            return "" if re.match(_GRAMMAR, word) or self.filler.issuperset(word) else word
        stem = self._stem(word := re.sub(f"^(?:{'|'.join(ARABIC_ARTICLES)})(?=...)", "", word))
        # A stemmer also drops accents and prefixes, which the indexed words still have.
        end = max(word.find(stem), 0) + min(len(stem), _LONGEST_STEM)
        start = word[: min(end, len(_AS_INDEXED.stemWord(word)))]
        return f"{start}*" if len(start) >= _SHORTEST_STEM else word


def language_of(words: Collection[str], english: int) -> Language | None:
    """Return the language of a text, or None if its `english` common words weigh as much."""
    distinct = set(words)
    letters = {letter for letter in set("".join(distinct)) if not letter.isascii()}

    def likelihood(code: str) -> tuple[int, int]:
        filler = _FILLER[code]
        spelled = "".join(filler) if letters else ""
        return len(distinct.intersection(filler)), sum(letter in spelled for letter in letters)

    fits = {code: likelihood(code) for code in sorted(_FILLER.keys() - {"en"})}
    best = [code for code in fits if fits[code] == max(fits.values())]
    filler = fits[best[0]][0] + len(_STEERING.intersection(words))
    # One short word, such as `ci` or `os`, is filler in some language by chance.
    return Language(best) if filler + bool(letters) > max(english, not letters) else None

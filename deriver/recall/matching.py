"""A text as a query: the terms to search for, and how close a lesson comes to it."""

from __future__ import annotations

import re
from math import hypot, sqrt
from os.path import basename, splitext

from hardwon.deriver.model.wording.words import COMMON, query_terms, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from hardwon.deriver.recall.languages import Language

_LONGEST_TEXT, _MOST_TERMS = 20_000, 300
_SENTENCE_END = r"[.!?;:]\s|[\n。！？]"
_ONLY_IN_ENGLISH = frozenset(("the", "and", "with", "this", "that", "you", "from"))
_STEERING = frozenset(
    """yes yep yeah no nope not ok okay sure please thanks thank good great fine nice perfect looks
    sounds lgtm go ahead continue proceed carry keep going next now again try retry stop wait undo
    never mind done hello hi commit push run rerun test tests fix change changes work works let lets
    me my just too still add make update new use feat chore docs need want help like open create pr
    pull request main master branch merge ship show see look check tell explain summarize diff
    output result results yet already until back start finish finished revert same another else
    first second last both everything anything something rest option way file files code error
    errors wrong right correct broken fail fails failed failing pass passes passed passing working
    worked didn doesn don isn ll ve re think less instead actually ask asked read double
    clean""".split()  # noqa: SIM905
)
"""Words with which people steer an agent, whatever the task."""


class Query:
    """Words that a person typed, in any language."""

    fewest_shared = 2
    """A strong match has at least this many of the telling terms."""
    share_for_the_best = 1.0
    """How much of a strong match's closeness is asked of the lesson that ranks first."""

    def __init__(self, text: str) -> None:
        text = text[:_LONGEST_TEXT]
        sentences = [[w.lower() for w in terms(each)] for each in re.split(_SENTENCE_END, text)]
        words = [word for sentence in sentences for word in sentence]
        language = self._language([word for word in words if not word.isdigit()])
        self.filler = COMMON | language.filler if language else COMMON
        kept = (w for w in dict.fromkeys(words) if w not in COMMON and (w[1:] or not w.isascii()))
        found = {w: term for w in kept if (term := language.term(w) if language else w)}
        # The index takes a plural for its singular, so the two must not count as two words.
        found = {w: found.get(w.removesuffix("s"), found[w]) for w in list(found)[:_MOST_TERMS]}
        self.terms = list(dict.fromkeys(found.values())) or query_terms(text)[:_MOST_TERMS]
        """What a ranking searches for."""
        self.telling = {found[word] for word in found if self._tells(word)}
        """The terms that say what the text is about."""
        self._sentences = [self.telling.intersection(map(found.get, each)) for each in sentences]

    def closeness(self, shared: set[str], length: int, rarity: Mapping[str, float]) -> float:
        """Say how close a lesson of `length` words is, which has the `shared` terms: from 0 to 2.

        It is the lesson's cosine with the whole text plus that with the text's closest sentence,
        since a lesson often bears on just one. One word of a sentence is too easily chance.
        """
        if len(shared & self.telling) < self.fewest_shared:
            return 0

        def cosine(asked: set[str]) -> float:
            weight = sum(rarity[term] for term in asked & shared)
            return weight / sqrt(max(length, len(shared))) / hypot(*map(rarity.__getitem__, asked))

        whole = cosine(self.telling)
        return whole + max([whole, *(cosine(s) for s in self._sentences if len(s & shared) > 1)])

    def _language(self, words: Collection[str]) -> Language | None:
        """Return the text's language, unless it is English. Plain English loads no word lists."""
        english = [word for word in words if word in COMMON or word in _STEERING]
        # Other languages have `in`, `is` and `no` too, and code has few English words in any.
        if len(english) == len(words) or 4 * sum(len(word) > 2 for word in english) > len(words):
            return None
        if 50 * sum(word in _ONLY_IN_ENGLISH for word in words) >= len(words):
            return None
        from hardwon.deriver.recall.languages import language_of

        return language_of(words, len(set(english)))

    def _tells(self, word: str) -> bool:
        return True


class Prompt(Query):
    """What a person asks of an agent. With no telling term, it only says to carry on."""

    fewest_shared = 1

    def __init__(self, text: str, files: Sequence[str]) -> None:
        # A named file's folders and suffix would match the lessons of all its neighbours.
        for file in sorted(files, key=len, reverse=True):
            text = text.replace(file, splitext(basename(file))[0])
        super().__init__(text)
        if sum(map(bool, self._sentences)) > 2:  # no lesson is close to all of a talkative prompt
            self.share_for_the_best = 0.8

    def _tells(self, word: str) -> bool:
        return word not in _STEERING and not word.isdigit()

    def has(self, word: str) -> bool:
        """Return whether a word is among the telling ones, with this ending or another."""
        stems = tuple(term[:-1] for term in self.telling if term.endswith("*"))
        forms = {word, f"{word}s", word.removesuffix("s")}
        return self._tells(word) and bool(forms & self.telling or word.startswith(stems))


class Code(Query):
    """The text of an edit, or a command's output. Its sentences are its lines."""

    def _language(self, words: Collection[str]) -> None:
        return None

"""Whether two statements in much the same words say different things.

Wording is all that it sees, so it errs toward "opposed": a missed duplicate costs one more line,
but a correction that is merged into the mistake is gone.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from hardwon.deriver.model.wording.words import COMMON, bare_words
from hardwon.ledger.system.text import canonical

_NEGATIONS = frozenset(
    """not never no none nothing nobody neither nor without non avoid except unless
    nicht nie kein keine ohne pas jamais sans nunca sin não sem niet geen не нет нельзя без
    """.split()  # noqa: SIM905
)
# These turn a statement round wherever they stand.
_REVERSALS = frozenset(
    """stop stops stopped fail fails failed unable false wrong untrue myth rarely seldom hardly
    deprecated obsolete forbidden banned prohibited disallowed ignore ignores ignored risky
    dangerous outside instead rather""".split()  # noqa: SIM905
)
_MOST_ADDED = 3
_CHOOSING = frozenset({"use", "uses", "using", "prefer", "prefers"})
_ANTONYMS = [
    (frozenset(one.split()), frozenset(other.split()))
    for pair in """
        before prior/after, above over/below under, up/down, on/off, in/out, inside/outside,
        first/last, earlier early/later late, old older oldest/new newer newest latest, true/false,
        enable enables enabled/disable disables disabled, always/sometimes rarely, all every/some,
        more most/less fewer least, min minimum/max maximum, high higher/low lower, hot/cold,
        large larger big bigger/small smaller, long longer/short shorter, fast faster/slow slower,
        increase increases raise raises/decrease decreases reduce reduces lower lowers,
        allow allows allowed permit permitted/deny denies denied forbid forbids forbidden blocked,
        accept accepts accepted/reject rejects rejected refuse refuses refused,
        add adds added keep keeps kept/remove removes removed delete deletes deleted drop drops,
        include includes included/exclude excludes excluded, import imports/export exports,
        start starts/stop stops end ends, open opens/close closes closed, show shows/hide hides,
        pass passes succeed succeeds work works/fail fails break breaks, run runs/skip skips,
        read reads/write writes, push/pull, upgrade/downgrade, input/output, client/server,
        required mandatory/optional, present/absent missing, safe/dangerous, good/bad,
        right correct/wrong, same/different, public/private, internal/external, local/remote global,
        leading/trailing, encode encodes/decode decodes, stateful/stateless, during/after before,
        left/right, absolute/relative,
        ascending/descending, explicit explicitly/implicit implicitly,
        upper uppercase/lower lowercase, parallel concurrently/serial serially sequentially
        """.split(",")  # noqa: SIM905
    for one, other in [pair.split("/")]
]
_COUNTS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_NUMBERS = {word: str(count) for count, word in enumerate(_COUNTS)} | {"once": "1", "twice": "2"}
_PREFIXES = ("un", "dis", "non", "in", "im", "ir", "il", "de", "a")
_DIRECTIONS = frozenset({"before", "after", "than", "over", "instead", "until", "from", "into"})
_FILLERS = COMMON - _DIRECTIONS - {"to", "then", "by", "for", "with", "in", "on", "of", "as"}
_POLAR = _NEGATIONS.union(_NUMBERS, *(one | other for one, other in _ANTONYMS), ["cannot", "t"])

_CONTRACTION = re.compile(
    r"\b(?:cannot|\w+n['\u2019]t|(?:do|does|did|is|are|ca|wo|should|must)nt)\b"
)
_VERSION_OR_STOP = r"\d+(?:\.\d+)+|[.;!?](?=\s)"
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_SIGN = re.compile(r"(?<!\S)(?:[<>]=?|[!=]==?)(?=[\s\d])|(?<!\S)[+-](?=\d)")
_CJK_NEGATION = re.compile("[不没沒勿않없]|ない|ません")
# hardwon's own sentences about a command, which read alike whatever the command is.
_ABOUT_A_COMMAND = re.compile(r"`(.+?)` (?:may be flaky|does not exist here)")


class _Wording:
    def __init__(self, text: str) -> None:
        text = _CONTRACTION.sub("not", canonical(text).casefold())
        self.tokens = [_NUMBERS.get(each, each) for each in bare_words(text, _VERSION_OR_STOP)]
        self.words = frozenset(token for token in self.tokens if token[0].isalnum())
        self.numbers = frozenset(_NUMBER.findall(" ".join(self.tokens)))
        self.signs = frozenset(_SIGN.findall(text))
        content = [token for token in self.tokens if token not in COMMON]
        self.choices = frozenset(b for a, b in pairwise(content) if a in _CHOOSING)
        self.units = frozenset(b for a, b in pairwise(self.tokens) if _NUMBER.fullmatch(a))
        self.denies_in_cjk = bool(_CJK_NEGATION.search(text))


_wording = lru_cache(maxsize=4096)(_Wording)


def opposed(statement: str, another: str) -> bool:
    """Return whether they differ in an amount, a choice, an antonym, a denial, or who does what."""
    one, other = _wording(statement), _wording(another)
    only_one, only_other = one.words - other.words, other.words - one.words
    if (
        (one.numbers - other.numbers and other.numbers - one.numbers)
        or (one.signs - other.signs and other.signs - one.signs)
        or (one.units & only_one and other.units & only_other)
        or (one.choices & only_one and other.choices & only_other)
        or _reverses(one, other)
        or _reverses(other, one)
    ):
        return True
    if one.denies_in_cjk != other.denies_in_cjk or _has_antonyms(only_one, only_other):
        return True
    first, second = _spelled_out(one, only_other), _spelled_out(other, only_one)
    shared = {word for word in {*first} & {*second} if word[0].isalnum()} - _NEGATIONS
    named = shared - COMMON - _DIRECTIONS
    return (
        _denied(first, named) != _denied(second, named)
        or any(
            _object(first, word, named) != _object(second, word, named)
            for word in shared & _DIRECTIONS
        )
        or _swaps_roles(first, second, named, shared - _FILLERS)
    )


def of_different_commands(statement: str, another: str) -> bool:
    one, other = _ABOUT_A_COMMAND.match(statement), _ABOUT_A_COMMAND.match(another)
    return bool(one and other and one[1] != other[1])


def topic(words: frozenset[str]) -> frozenset[str]:
    """Return what a statement's distinctive words have in common with those of its opposite."""
    return frozenset(
        word.removeprefix("un").removeprefix("dis") for word in words if not word[0].isdigit()
    ).difference(_POLAR, ["abled", "able", "ables", "don", "doesn", "isn", "aren"])


def _reverses(one: _Wording, other: _Wording) -> bool:
    """Return whether `one` is `other` with a reversing word, and with little else added."""
    added = one.words - other.words - COMMON
    is_plain = other.words.isdisjoint(_REVERSALS | _NEGATIONS)
    return is_plain and bool(added & _REVERSALS) and len(added) <= _MOST_ADDED


def _has_antonyms(one: frozenset[str], other: frozenset[str]) -> bool:
    return any((one & a and other & b) or (one & b and other & a) for a, b in _ANTONYMS)


def _spelled_out(wording: _Wording, theirs: frozenset[str]) -> list[str]:
    """Return the tokens, with "unsafe" as "not safe" if only the other statement has "safe"."""
    negated = {prefix + word: word for word in theirs if len(word) > 2 for prefix in _PREFIXES}
    return [
        word
        for token in wording.tokens
        for word in (("not", negated[token]) if token in negated else (token,))
    ]


def _denied(tokens: list[str], named: Collection[str]) -> set[str]:
    """Return the word of `named` after each negation, or the last before it in its sentence."""
    denied: set[str] = set()
    denying, last = False, None
    for token in (*tokens, "."):
        ends = not token[0].isalnum()
        if token in _NEGATIONS:
            denying = not denying
        elif ends or token in named:
            word = last if ends else token
            if denying and word:
                denied.add(word)
            denying, last = False, None if ends else token
    return denied


def _object(tokens: list[str], preposition: str, named: Collection[str]) -> str | None:
    return next((word for word in tokens[tokens.index(preposition) :] if word in named), None)


def _swaps_roles(first: list[str], second: list[str], named: set[str], pivots: set[str]) -> bool:
    """Return whether words cross a pivot both ways, as when "A calls B" becomes "B calls A"."""
    once = {word for word in pivots if first.count(word) == second.count(word) == 1}
    place = {word: at for at, word in enumerate(second)}
    order = [word for word in first if word in once]
    return any(
        any(place[word] > place[pivot] for word in order[:at] if word in named)
        and any(place[word] < place[pivot] for word in order[at:] if word in named)
        for at, pivot in enumerate(order)
    )

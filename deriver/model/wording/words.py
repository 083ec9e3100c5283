"""The words by which two texts are compared."""

import re

from hardwon.ledger.system.text import canonical

COMMON = frozenset(
    """a about after all also an and any are as at be because been before but by can could did do
    does each for from had has have how i if in into is it its may more most must of on one only or
    other our out over should so some such than that the their them then there these they this those
    to up us was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
)

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
"""Scripts that put no space between words. Their words are found as pairs of characters."""

_WORD = re.compile(r"[^\W_]+")


def distinctive(text: str) -> frozenset[str]:
    """The words of `text`, less the common ones. "not" and "never" count: they change the sense."""
    if not text.isascii():
        text = pair_cjk(canonical(text))
    return frozenset(_WORD.findall(text.casefold())) - COMMON


def pair_cjk(text: str) -> str:
    """`text` with each run of CJK characters written as overlapping pairs."""

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][at : at + 2] for at in range(max(len(run[0]) - 1, 1)))} "

    return re.sub(f"[{CJK}]+", pairs, text)


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0

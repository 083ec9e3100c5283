"""Records and keys like a new observation, so that one mistake in many words becomes one lesson.

Likeness is Jaccard's measure, as it is for duplicates. Statements are compared by the stems that
the index matched, and keys by trigrams, since a key has too few words to compare. A search for a
key counts only the share of its own words that were found, since it is far shorter than a record.
"""

from __future__ import annotations

from itertools import islice

from hardwon.deriver.model.wording.words import bare_words, jaccard, query_terms
from hardwon.deriver.store import OWN_NOTES
from hardwon.deriver.store.anchors import entry_at
from hardwon.deriver.store.quick import keys_starting, record_at
from hardwon.deriver.store.search import search

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable

    from hardwon.deriver.model.record import Record

_SHOWN = 3
_MERGE_TARGETS = 5
_ALIKE = 0.175
_SAME_SUBJECT = 0.065
_MOST_TERMS = 24
_KEY_POOL = 200


def similar(
    db: sqlite3.Connection, statement: str, subject: str, most: int = _SHOWN
) -> list[Record]:
    """Return the lessons and candidates that share many words with `statement`, best first."""
    words = query_terms(statement)[:_MOST_TERMS]
    found = search(db, dict.fromkeys(words, 1.0), pool=4 * most, effort=300 * most, borrowed=False)
    scored: dict[str, tuple[float, Record]] = {}
    for number, terms in sorted(found.scores.items()):
        if entry_at(db, number).source == OWN_NOTES:  # its candidate stands for it, once derived
            continue
        record = record_at(db, number)
        own = query_terms(record.statement)
        likeness = len(terms) / (len(words) + max(len(own) - len(terms), 0))
        likeness += _SAME_SUBJECT * (record.about == subject)
        if likeness >= _ALIKE and len(terms) >= 2:
            scored[record.digest] = likeness, record
    best = sorted(scored.values(), key=lambda entry: (-entry[0], entry[1].id))
    return [record for _, record in best[:most]]


def merge_targets(db: sqlite3.Connection, record: Record) -> list[Record]:
    """Return lessons in like words, then those on the same subject, but never an opposite."""
    from hardwon.deriver.model.wording.opposites import opposed
    from hardwon.deriver.store import lookup

    alike = similar(db, record.statement, record.about, most=10 * _MERGE_TARGETS)
    found = [*lookup.by_ids(db, (each.id for each in alike)), *lookup.about(db, record.about)]
    lessons = {each.digest: each for each in found if each.status == "lesson"}
    lessons.pop(record.digest, None)
    agreeing = (each for each in lessons.values() if not opposed(record.statement, each.statement))
    return list(islice(agreeing, _MERGE_TARGETS))


def suggested_keys(db: sqlite3.Connection, text: str, least: float) -> list[tuple[str, float]]:
    """Return the keys that are spelled like `text`, or whose record has enough of its words."""
    overlaps = dict(closest_keys(text, keys_starting(db), least))
    words = query_terms(text)[:_MOST_TERMS]
    found = search(
        db, dict.fromkeys(words, 1.0), pool=_KEY_POOL, effort=100 * _KEY_POOL, borrowed=False
    )
    for number, terms in found.scores.items():
        share = round(len(terms) / len(words), 3)
        enough = share >= least and len(terms) >= min(len(words), 2)
        if enough and (key := record_at(db, number).key):
            overlaps[key] = max(share, overlaps.get(key, 0))
    return _best(overlaps.items())


def keys_near(db: sqlite3.Connection, text: str) -> list[str]:
    """Return a few keys that start much as one of the words of `text` does."""
    starts = {word[:4] for word in bare_words(text)[:_MOST_TERMS] if len(word) > 2}
    return sorted({key for start in starts for key in keys_starting(db, start, most=20)})


def closest_keys(text: str, keys: Iterable[str], least: float) -> list[tuple[str, float]]:
    """Return the keys most like `text`, or like a run of its words as long as the key."""
    words = bare_words(text)[:200]
    runs: dict[int, list[frozenset[str]]] = {}
    scored = []
    for key in keys:
        length = len(parts := bare_words(key))
        if length not in runs:
            starts = range(len(words) - length + 1) if len(words) > length + 2 else ()
            runs[length] = [
                _trigrams(words),
                *(_trigrams(words[n : n + length + 1]) for n in starts),
            ]
        grams = _trigrams(parts)
        overlap = max(jaccard(grams, run) for run in runs[length])
        if overlap >= least:
            scored.append((key, round(overlap, 3)))
    return _best(scored)


def _best(scored: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    return sorted(scored, key=lambda entry: (-entry[1], entry[0]))[:_SHOWN]


def _trigrams(words: list[str]) -> frozenset[str]:
    return frozenset(f" {word} "[at : at + 3] for word in words for at in range(len(word)))

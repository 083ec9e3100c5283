"""How much a query's words and files' names count, and when a match on words is strong."""

from __future__ import annotations

from hardwon.deriver.model.wording.words import COMMON, path_terms, query_terms
from hardwon.deriver.store.quick import record_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.store.search import Found
    from hardwon.ledger.system.settings import Settings

_NAME_WEIGHT, _FOLDER_WEIGHT = 1.0, 0.6
_PATHS_BESIDE_WORDS = 0.45
_LONGEST_QUERY = 4000
_MOST_TERMS = 200


def words_of(query: str) -> list[str]:
    return query_terms(query[:_LONGEST_QUERY])[:_MOST_TERMS]


def path_weights(files: Sequence[str], beside_words: bool) -> dict[str, float]:
    # The more files a change has, the less each one's name says of it.
    share = _PATHS_BESIDE_WORDS / max(len(files), 1) ** 0.25 if beside_words else 1.0
    weights: dict[str, float] = {}
    for file in files:
        for terms, weight in zip(path_terms(file), (_NAME_WEIGHT, _FOLDER_WEIGHT), strict=True):
            for term in terms:
                if len(weights) < _MOST_TERMS:
                    weights[term] = max(weights.get(term, 0), weight * share)
    return weights


def is_strong(
    db: sqlite3.Connection, settings: Settings, number: int, words: list[str], found: Found
) -> bool:
    """Most of what the query says is in the record, or most of the record is in the query."""
    shared = [word for word in words if word in found.scores[number] and word not in COMMON]
    if len(shared) < 2:
        return False
    share = sum(found.rarity[word] for word in shared) / sum(found.rarity[word] for word in words)
    # Two words meet by chance far more often than five do, so must be more of the query.
    if share >= settings.strong_match + 1.2 / len(shared) ** 2:
        return True
    # An error's text is long, and only a line of it is the lesson's.
    if len(shared) < 3:
        return False
    own = query_terms(record_at(db, number).statement)
    common = len(set(own) & set(words))
    return common >= 3 and common >= (0.35 if common >= 6 else 0.5) * len(own)

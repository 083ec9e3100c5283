"""BM25 over the index, a term at a time, so that the answer can say which terms matched."""

from __future__ import annotations

import re
from math import log

from hardwon.deriver.model.wording.words import ARABIC_ARTICLES, UNSPACED
from hardwon.deriver.store.quick import BORROWED

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Collection, Mapping

_BM25 = "bm25(search, 1.0, 1.0, 0.3, 1.0)"  # statement, body, paths, tags
_IN_THE_STATEMENT = "bm25(search, 1.0, 0, 0, 0) < 0"
_MOST_TERMS = 48


class Found:
    """What a search found. A term that no record has gets the `rarity` of the rarest."""

    def __init__(self, counts: Mapping[str, int], total: int) -> None:
        self.rarity = {term: log((total + 1) / (max(n, 1) + 0.5)) for term, n in counts.items()}
        self.scores: dict[int, dict[str, float]] = {}
        """By record number: what each term that it holds is worth there."""
        self.stated: dict[int, set[str]] = {}
        """By record number: the terms that are in its statement."""
        self.is_whole = True
        """Whether every record that holds a term was scored."""


def search(
    db: sqlite3.Connection,
    weights: Mapping[str, float],
    *,
    pool: int,
    effort: int,
    also: Collection[int] = (),
    whole_up_to: int = 0,
    borrowed: bool = True,
    candidates: bool = True,
) -> Found:
    """Score the best `pool` lessons and `pool` candidates, and those in `also`.

    The pool is drawn by the rarest terms, as many as together occur about `effort` times.
    If all the terms occur no more than `whole_up_to` times, every match is scored.
    `borrowed` and `candidates` say whether other stores' lessons and waiting candidates are drawn.
    """
    total = db.execute("SELECT value FROM meta WHERE name = 'searchable'").fetchone()[0]
    counts = {term: count_holding(db, [term]) for term in weights}
    found = Found(counts, total)
    present = sorted(filter(counts.__getitem__, counts), key=counts.__getitem__)[:_MOST_TERMS]
    if not present:
        return found

    if sum(counts.values()) <= whole_up_to:
        pool = effort = max(pool, whole_up_to)
    drawing = present[:1]
    for term in present[1:]:
        if sum(counts[each] for each in drawing) + counts[term] <= effort:
            drawing.append(term)
    found.is_whole = len(drawing) == len(present)
    numbers = set(also)
    origin = "1" if borrowed else f"NOT {BORROWED}"
    for is_served in (True, False) if candidates else (True,):
        best = f"""SELECT rowid FROM search WHERE search MATCH ? AND EXISTS (SELECT 1 FROM anchors
                       WHERE number = search.rowid AND is_served = {is_served:d} AND {origin})
                   ORDER BY {_BM25}, rowid LIMIT ?"""
        rows = db.execute(best, (" OR ".join(map(_quoted, drawing)), pool)).fetchall()
        found.is_whole &= len(rows) < pool
        numbers.update(number for (number,) in rows)

    chosen = f"+rowid IN ({','.join(map(str, numbers))})"
    for term in present:
        # FTS5's own rarity is all but zero for a word that half of a small store has: swap it.
        its_own = max(log((total - counts[term] + 0.5) / (counts[term] + 0.5)), 0) or 1e-6
        scale = -weights[term] * found.rarity[term] / its_own
        scoring = f"""SELECT rowid, {_BM25}, {_IN_THE_STATEMENT} FROM search
                      WHERE search MATCH ? AND {chosen}"""
        for number, score, is_stated in db.execute(scoring, (_quoted(term),)):
            found.scores.setdefault(number, {})[term] = score * scale
            found.stated.setdefault(number, set()).update([term] * is_stated)
    return found


def count_holding(db: sqlite3.Connection, terms: Collection[str]) -> int:
    """Count the records that hold all of `terms`."""
    counting = "SELECT count(*) FROM search WHERE search MATCH ?"
    return int(db.execute(counting, (" AND ".join(map(_quoted, terms)),)).fetchone()[0])


def lengths(db: sqlite3.Connection, number: int, filler: frozenset[str]) -> tuple[int, int]:
    """Count a record's different words, `filler` aside: in its statement, and in all."""
    row = db.execute("SELECT statement, body FROM search WHERE rowid = ?", (number,)).fetchone()
    statement, body = (set(text.lower().split()) - filler for text in row)
    return len(statement), len(statement | body)


def holding_any(db: sqlite3.Connection, terms: Collection[str], among: Collection[int]) -> set[int]:
    if not terms:
        return set()
    chosen = f"+rowid IN ({','.join(map(str, among))})"
    query = f"SELECT rowid FROM search WHERE search MATCH ? AND {chosen}"
    return {number for (number,) in db.execute(query, (" OR ".join(map(_quoted, terms)),))}


def _quoted(term: str) -> str:
    """Quote a term, so that `NOT` and `NEAR` are no syntax. A star at its end makes it a prefix."""
    in_pairs = not term.isascii() and re.fullmatch(rf"[{UNSPACED}]\W*", term)  # one such letter
    word = term.rstrip("*")
    star = "*" if in_pairs or word != term else ""
    articles = ("", *ARABIC_ARTICLES) if "\u0621" <= word < "\u064b" else ("",)
    return "(" + " OR ".join(f'"{article}{word}"{star}' for article in articles) + ")"

"""Ranking records by a weighted sum of their words and anchors, and dropping the weak ones."""

from __future__ import annotations

from math import log

from hardwon.deriver.model.light import REPOSITORY, altered
from hardwon.deriver.store.anchors import ON_THE_FILE, entry_at, tied_to
from hardwon.deriver.store.quick import not_for_here, record_at
from hardwon.deriver.store.survey import existence_test
from hardwon.ledger.system import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Mapping, Sequence

    from hardwon.deriver.model.record import Result
    from hardwon.deriver.recall.flags import Flagger
    from hardwon.deriver.recall.matching import Query
    from hardwon.deriver.store.anchors import Entry, Hit
    from hardwon.deriver.store.search import Found
    from hardwon.deriver.workspace import Workspace

NO_FILE = ""
"""The key of a command's ties, in a mapping from files to their ties."""
_TRUST_WEIGHT = 0.3
_FEW, _BEST = 3, 40
_MISSING_WEIGHT, _MOST_IN_RESERVE = 0.5, 20
_TERMS_NAMED = 6
_FOLDER_WEIGHT, _PATHS_BESIDE_WORDS = 0.6, 0.45
_MOST_PATH_TERMS, _MOST_EDITS = 200, 100


class Match:
    """A record that a recall found."""

    __slots__ = ("entry", "hit", "is_strong", "number", "score", "terms")

    def __init__(self, entry: Entry) -> None:
        self.entry, self.number = entry, entry.number
        self.score = 0.0
        self.hit: Hit | None = None
        self.terms: dict[str, float] = {}
        self.is_strong = False
        """Whether its words alone are reason enough to serve it. `best_matches` sets it."""

    @property
    def why(self) -> list[str]:
        words = sorted(self.terms, key=lambda term: -self.terms[term])[:_TERMS_NAMED]
        reasons = [self.hit.why] if self.hit else []
        return [*reasons, f"words: {', '.join(words)}"] if words else reasons

    def result(self, db: sqlite3.Connection, flagger: Flagger) -> Result:
        found = {"score": round(self.score, 3), "why": tuple(self.why)}
        record = flagger.flagged(record_at(db, self.number))
        return altered(record, file=(self.hit and self.hit.file) or None, **found)


class Ranking(list[Match]):
    """Matches, best first. Unless it `is_whole`, there may be more that were never scored."""

    is_whole = True
    found: Found
    """The search behind it, if there were words to look for."""


def rank(
    db: sqlite3.Connection,
    workspace: Workspace,
    query: Query | None,
    ties: Mapping[str, Mapping[int, Hit]],
    *,
    strict: bool,
    pool: int,
    floor: float = 0,
    whole_up_to: int = 0,
    candidates: bool = False,
    edits: Sequence[str] = (),
) -> Ranking:
    """Return the matches, best first, down to `floor` of the best score.

    `ties` holds each file's tied records, and `edits` the text that a change adds to each file.
    Waiting candidates are left out unless asked for.
    """
    ranking = Ranking()
    matches = _by_anchor(ties, candidates)
    words = query.terms if query else []
    # With no words to weigh, a strict recall is by anchors alone: hooks take this short way.
    files = [file for file in ties if file != NO_FILE]
    if words or (files and not strict):
        from hardwon.deriver.store.search import search

        weights = _path_weights(files, bool(words)) | dict.fromkeys(words, 1.0)
        tied = sorted(matches, key=lambda number: (-matches[number].score, number))[: 4 * pool]
        found = search(
            db,
            weights,
            pool=pool,
            effort=100 * pool,
            also=tied,
            whole_up_to=whole_up_to,
            candidates=candidates,
        )
        ranking.is_whole, ranking.found = found.is_whole, found
        least = workspace.settings.strong_match
        for number, terms in found.scores.items():
            must_be_strong = strict and number not in matches
            if query and must_be_strong and closeness(db, query, found, number) < least:
                continue
            match = matches[number] = matches.get(number) or Match(entry_at(db, number))
            match.terms = terms
            match.score += sum(terms.values())
    _add_edits(db, workspace, edits, matches)
    borrowed = [number for number, match in matches.items() if match.entry.is_borrowed]
    foreign = not_for_here(db, borrowed, existence_test(workspace))
    ordered = [match for match in matches.values() if match.number not in foreign]
    for match in ordered:
        match.score *= 1 + _TRUST_WEIGHT * match.entry.priority
    ordered.sort(key=lambda m: (-m.score, m.entry.source != REPOSITORY, m.number))
    # A file's own lessons come first if they are few. Among many, the score decides.
    own = {m.number for m in ordered if m.entry.is_served and _tie_rank(m) == ON_THE_FILE[0]}
    if strict:
        ordered.sort(key=lambda match: -_tie_rank(match))
    elif not (words or edits) and len(ties) == 1 and len(own) <= _FEW:
        ordered.sort(key=lambda match: match.number not in own)
    best = max((match.score for match in ordered if match.entry.is_served), default=0)
    ranking.extend(match for match in ordered if match.score >= floor * best or _tie_rank(match))
    return ranking


def file_ties(
    workspace: Workspace,
    db: sqlite3.Connection,
    files: Sequence[str],
    flagger: Flagger,
) -> dict[str, dict[int, Hit]]:
    exists = existence_test(workspace)
    # Of equal ties the first is reported, and a diff holds a renamed file under both its names.
    present_first = sorted(files, key=lambda file: not exists(file)) if len(files) > 1 else files
    ties = {
        file: tied_to(db, file, flagger.moves.former_names(file), exists) for file in present_first
    }
    for hits in ties.values():
        for number in [n for n in hits if hits[n].entry.is_borrowed and hits[n].pattern]:
            # Another store's plain path means something only where there is such a file.
            hit = hits[number]
            if not (
                globs.is_glob(hit.pattern) or exists(hit.file if hit.is_by_name else hit.pattern)
            ):
                del hits[number]
        if named := [n for n, hit in hits.items() if hit.is_by_name]:
            from hardwon.deriver.recall.tree import shared_names

            shared = shared_names(workspace.repository)
            for number in named:
                if hits[number].pattern in shared:
                    del hits[number]
    return ties


def best_matches(db: sqlite3.Connection, workspace: Workspace, query: Query) -> list[Match]:
    """Return the lessons that match a text best, and mark those that match it strongly."""
    ranking = rank(db, workspace, query, {}, strict=False, pool=_BEST)
    least = workspace.settings.strong_match
    for match in ranking[:_BEST]:
        needed = least * query.share_for_the_best if match is ranking[0] else least
        match.is_strong = closeness(db, query, ranking.found, match.number) >= needed
    return ranking[:_BEST]


def edit_matches(
    db: sqlite3.Connection, workspace: Workspace, written: str, best: float
) -> list[Match]:
    """Match the text of an edit. It counts as much as the task, whose `best` score is given."""
    from hardwon.deriver.recall.matching import Code

    matches = best_matches(db, workspace, Code(written))
    scale = best / matches[0].score if best and matches else 1
    for match in matches:
        match.score *= scale
    return matches


def closeness(db: sqlite3.Connection, query: Query, found: Found, number: int) -> float:
    """Say how close a record is to a query, by its statement alone or with its detail."""
    from hardwon.deriver.store.search import lengths

    shared = query.telling.intersection(found.scores[number])
    if len(shared) < query.fewest_shared:
        return 0
    stated, in_all = lengths(db, number, query.filler)
    return max(
        query.closeness(shared & found.stated[number], stated, found.rarity),
        query.closeness(shared, in_all, found.rarity),
    )


def _path_weights(files: Sequence[str], beside_words: bool) -> dict[str, float]:
    """Return the terms in the names of files and of their folders, with their weights."""
    from hardwon.deriver.model.wording.words import path_terms

    # The more files a change has, the less each one's name says of it.
    share = _PATHS_BESIDE_WORDS / max(len(files), 1) ** 0.25 if beside_words else 1.0
    weights: dict[str, float] = {}
    for file in files:
        for terms, weight in zip(path_terms(file), (1.0, _FOLDER_WEIGHT), strict=True):
            for term in terms:
                if len(weights) < _MOST_PATH_TERMS:
                    weights[term] = max(weights.get(term, 0), weight * share)
    return weights


def leading(
    db: sqlite3.Connection, flagger: Flagger, ordered: Sequence[Match], count: int
) -> list[tuple[Match, Result]]:
    """Flag the first `count` matches, and move down those whose file is missing.

    Flags cost a look at the work tree, so only as many more are looked at as could move up.
    """
    found = [(match, match.result(db, flagger)) for match in ordered[:count]]
    for match in ordered[count : count + _MOST_IN_RESERVE]:
        if sum("missing" not in result.flags for _, result in found) >= count:
            break
        found.append((match, match.result(db, flagger)))
    for at in reversed(range(len(found))):
        match, result = found[at]
        if "missing" in result.flags:
            score, to = round(result.score * _MISSING_WEIGHT, 3), at
            del found[at]
            while to < len(found) and found[to][1].score > score:
                to += 1
            found.insert(to, (match, altered(result, score=score)))
    return found[:count]


def _add_edits(
    db: sqlite3.Connection, workspace: Workspace, edits: Sequence[str], matches: dict[int, Match]
) -> None:
    """Raise each match by the edit that it fits best, and add those that fit one strongly."""
    best = max((match.score for match in matches.values()), default=0)
    found = [m for text in edits[:_MOST_EDITS] for m in edit_matches(db, workspace, text, best)]
    found.sort(key=lambda match: (match.is_strong, match.score))
    for edit in {m.number: m for m in found if m.is_strong or m.number in matches}.values():
        match = matches.setdefault(edit.number, Match(edit.entry))
        match.score += edit.score
        match.terms, match.is_strong = edit.terms | match.terms, edit.is_strong


def _by_anchor(ties: Mapping[str, Mapping[int, Hit]], candidates: bool) -> dict[int, Match]:
    matches: dict[int, Match] = {}
    for hits in ties.values():
        # As with words, a file that many records are tied to says less of each.
        rarity = log(1 + 100 / max(len(hits), 1))
        for number, hit in hits.items():
            if not (hit.entry.is_served or candidates):
                continue
            match = matches.setdefault(number, Match(hit.entry))
            match.score += hit.weight * rarity / len(ties) ** 0.5
            if match.hit is None or (hit.rank, hit.weight) > (match.hit.rank, match.hit.weight):
                match.hit = hit
    return matches


def _tie_rank(match: Match) -> int:
    return match.hit.rank if match.hit else 0

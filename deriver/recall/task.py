"""What to serve unasked, now that some files are in play, ranked by the task in hand."""

from __future__ import annotations

from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.query import file_ties
from hardwon.deriver.recall.ranking import NO_FILE, Match, leading, rank
from hardwon.deriver.store.anchors import entry_at, tied_to_runs
from hardwon.deriver.store.quick import lesson_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Collection, Mapping, Sequence

    from hardwon.deriver.model.record import Result
    from hardwon.deriver.model.shell import Run
    from hardwon.deriver.workspace import Workspace

_POOL = 200


class Task:
    """What a prompt matched, by digest. It holds none of the prompt's words."""

    def __init__(self, scores: Mapping[str, float], strong: Collection[str] = ()) -> None:
        self.scores = scores
        self.strong = strong
        """The lessons that match well enough to be served with no file in play."""


class Choice:
    """`lessons` are best first, and `omitted` more are tied to the files."""

    def __init__(self, lessons: list[Result], essential: set[str], omitted: int) -> None:
        self.lessons, self.omitted = lessons, omitted
        self.essential = essential
        """The digests of the lessons that may use the last of the task's budget."""


def choose(
    workspace: Workspace,
    db: sqlite3.Connection,
    files: Sequence[str],
    error: str,
    task: Task,
    shown: Collection[str],
) -> Choice:
    """From the lessons on `files`, those that match `error` strongly, and the task's."""
    settings, flagger = workspace.settings, Flagger(workspace)
    ties = file_ties(workspace, db, files, flagger)
    found = rank(db, workspace, error, ties, strict=True, pool=_POOL)
    matches = {match.number: match for match in found}
    numbers = lesson_numbers(db, {*task.scores, *shown})
    scores = {numbers[digest]: task.scores[digest] for digest in task.scores.keys() & numbers}
    seen = {numbers[digest] for digest in shown if digest in numbers}

    # A file with few lessons needs no task to choose among them, and they come first.
    few = settings.recall_limit or _POOL
    closest = (
        [n for n, hit in hits.items() if hit.entry.is_served and hit.rank] for hits in ties.values()
    )
    own = {number for close in closest if len(close) <= few for number in close}
    essential = own | {number for number in matches if error or number in scores}
    strong = {numbers[digest] for digest in task.strong if digest in numbers}
    waiting = scores.keys() - matches.keys() - seen - strong
    for number in strong | _sharing_a_word(workspace, db, files, waiting):
        matches.setdefault(number, Match(entry_at(db, number)))
    ordered = [match for match in matches.values() if match.number not in seen]
    if scores:
        for match in ordered:
            match.score += scores.get(match.number, 0)
        ordered.sort(key=lambda match: (match.number not in own, -match.score))

    places = few + len(strong)
    chosen = leading(db, flagger, ordered, places)
    return Choice(
        [lesson for _, lesson in chosen],
        {lesson.digest for match, lesson in chosen if match.number in essential},
        sum(bool(match.hit or match.terms) for match in ordered[places:]),
    )


def choose_for_command(
    workspace: Workspace, db: sqlite3.Connection, runs: list[Run], shown: Callable[[], set[str]]
) -> Choice:
    """The lessons on what a shell line runs. All are essential, whatever the task."""
    settings, flagger = workspace.settings, Flagger(workspace)
    found = rank(db, workspace, "", {NO_FILE: tied_to_runs(db, runs)}, strict=True, pool=_POOL)
    seen = set(lesson_numbers(db, shown()).values()) if found else ()  # most commands have none
    new = [match for match in found if match.number not in seen]
    lessons = [lesson for _, lesson in leading(db, flagger, new, settings.recall_limit or _POOL)]
    return Choice(lessons, {lesson.digest for lesson in lessons}, len(new) - len(lessons))


def _sharing_a_word(
    workspace: Workspace, db: sqlite3.Connection, files: Sequence[str], numbers: set[int]
) -> set[int]:
    """Those of the task's lessons that have a word of a file's name, or of its folder's."""
    if not numbers or not (present := list(filter(workspace.repository.exists, files))):
        return set()
    from hardwon.deriver.recall.weights import path_weights
    from hardwon.deriver.store.search import holding_any

    return holding_any(db, path_weights(present, beside_words=False), numbers)

"""What to serve unasked: the lessons on a prompt, on files and edits, on a command or an error."""

from __future__ import annotations

from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.recall.framing import BY_COMMAND, BY_FILE
from hardwon.deriver.recall.ranking import (
    NO_FILE,
    Match,
    best_matches,
    edit_matches,
    file_ties,
    leading,
    rank,
)
from hardwon.deriver.store import quick
from hardwon.deriver.store.anchors import entry_at, tied_to_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

    from hardwon.deriver.model.record import Result
    from hardwon.deriver.model.shell import Runs
    from hardwon.deriver.recall.matching import Prompt
    from hardwon.deriver.store.anchors import Hit
    from hardwon.deriver.workspace import Workspace


_POOL = 200
_MOST_OWN = 30
"""About as many lessons as one answer can hold."""
_NEARLY_THE_BEST = 0.5
_BY_THE_PROMPT_ALONE = 2 / 3
"""The rest of a task's budget waits for what its files and edits reveal."""
_NOT_OWN = 0.9
"""The rest is left for the lessons on the very files and commands, which may also overrun it."""


class Task:
    """What a prompt matched, by digest. It holds none of the prompt's words."""

    def __init__(self, scores: Mapping[str, float], due: Sequence[str] = ()) -> None:
        self.scores = scores
        self.due = due
        """The lessons to serve as soon as there is room, whatever files are in play."""


class Choice:
    """`lessons` are best first, and `omitted` more are tied to the files or the command."""

    def __init__(self, lessons: list[Result], omitted: int) -> None:
        self.lessons, self.omitted = lessons, omitted
        self.own: set[str] = set()
        """The digests of the lessons on the very file, command or error."""
        self.is_of_an_edit = False
        self.option = BY_FILE
        """How `recall` is asked for the omitted ones."""


def task_of(workspace: Workspace, db: sqlite3.Connection, prompt: Prompt) -> Task:
    """Match a prompt, and find the lessons of the small topics that it names.

    One strong match shows that the prompt is about this repository, which vouches for those that
    score nearly as well by several words. The rest wait for a file or an edit to confirm them.
    """
    matches = best_matches(db, workspace, prompt)
    digests = {match.number: quick.digest_at(db, match.number) for match in matches}
    due = {digests[match.number] for match in matches if match.is_strong}
    if due:
        least = _NEARLY_THE_BEST * matches[0].score
        near = (match for match in matches if match.score >= least)
        due.update(digests[m.number] for m in near if len(prompt.telling & m.terms.keys()) > 1)
    due.update(_of_named_topics(db, prompt, workspace.settings.recall_limit))
    return Task({digests[match.number]: round(match.score, 3) for match in matches}, sorted(due))


def choose(
    workspace: Workspace,
    db: sqlite3.Connection,
    files: Sequence[str],
    written: str,
    task: Task,
    shown: Collection[str],
) -> Choice:
    """Choose among the lessons on `files`, the task's, and those on the text of an edit."""
    flagger, few = Flagger(workspace), workspace.settings.recall_limit or _POOL
    numbers = quick.lesson_numbers(db, {*task.scores, *task.due, *shown})
    seen = {numbers[digest] for digest in shown if digest in numbers}
    scores = {numbers[digest]: task.scores[digest] for digest in task.scores.keys() & numbers}
    wanted = {numbers[digest] for digest in task.due if digest in numbers}
    places = few + len(wanted)
    wanted |= _sharing_a_word(workspace, db, files, scores.keys() - seen)
    best = max(scores.values(), default=0)
    for match in edit_matches(db, workspace, written, best) if written else ():
        if match.is_strong or match.number in scores:
            wanted.add(match.number)
            scores[match.number] = scores.get(match.number, 0) + match.score

    ties = file_ties(workspace, db, files, flagger)
    tied = rank(db, workspace, None, ties, strict=True, pool=_POOL)
    # That a lesson only mentions a file is no reason to give it, unless it bears on the task too.
    supported = {n for n in scores if scores[n] >= workspace.settings.recall_floor * best}
    weak = {m.number for m in tied if m.hit and m.hit.is_mention} - supported
    matches = {match.number: match for match in tied if match.number not in weak}
    matches |= {number: Match(entry_at(db, number)) for number in wanted - matches.keys()}
    for number, match in matches.items():
        match.score += scores.get(number, 0)
    ordered = sorted(matches.values(), key=lambda match: (-match.score, match.number))
    own = _own(ties, ordered, few)
    unseen = [match for match in ordered if match.number not in seen]
    unseen.sort(key=lambda match: own.get(match.number, _POOL))
    places = max(places, min(len(own.keys() - seen), _MOST_OWN))
    chosen = leading(db, flagger, unseen, places)
    choice = Choice([lesson for _, lesson in chosen], sum(bool(m.hit) for m in unseen[places:]))
    choice.own = {lesson.digest for match, lesson in chosen if match.number in own}
    choice.is_of_an_edit = bool(written)
    return choice


def choose_for_command(
    workspace: Workspace, db: sqlite3.Connection, runs: Runs, shown: Callable[[], set[str]]
) -> Choice:
    """Choose the lessons on what a shell line runs, whatever the task."""
    found = rank(db, workspace, None, {NO_FILE: tied_to_runs(db, runs)}, strict=True, pool=_POOL)
    # Most commands have no lesson, and then the episode's log need not be read.
    choice = _unseen(workspace, db, found, shown() if found else ())
    choice.own, choice.option = {lesson.digest for lesson in choice.lessons}, BY_COMMAND
    return choice


def choose_for_error(
    workspace: Workspace, db: sqlite3.Connection, output: str, shown: Collection[str]
) -> Choice:
    """Choose the lessons that match a failed command's output strongly."""
    from hardwon.deriver.recall.matching import Code

    strong = [match for match in best_matches(db, workspace, Code(output)) if match.is_strong]
    choice = _unseen(workspace, db, strong, shown)
    choice.own, choice.omitted = {best.digest for best in choice.lessons[:1]}, 0
    return choice


def _unseen(
    workspace: Workspace, db: sqlite3.Connection, found: list[Match], shown: Collection[str]
) -> Choice:
    seen = set(quick.lesson_numbers(db, shown).values())
    new = [match for match in found if match.number not in seen]
    chosen = leading(db, Flagger(workspace), new, workspace.settings.recall_limit or _POOL)
    return Choice([lesson for _, lesson in chosen], len(new) - len(chosen))


def _of_named_topics(db: sqlite3.Connection, prompt: Prompt, few: int) -> Iterator[str]:
    """Yield the digests of the lessons of each topic that has only a `few` and that is named.

    A name that more lessons use outside the topic than in it, as they may `cli`, does not count.
    """
    from hardwon.deriver.model.wording.words import query_terms
    from hardwon.deriver.store.search import count_holding

    for subject, count in quick.lessons_by_topic(db).items():
        words = query_terms(subject[6:]) if subject.startswith("topic:") and count <= few else []
        if words and all(map(prompt.has, words)) and count_holding(db, words) <= 2 * count:
            yield from quick.digests_about(db, subject)


def _own(ties: Mapping[str, Mapping[int, Hit]], ordered: list[Match], few: int) -> dict[int, int]:
    """Find the lessons about the very files, each with the number that its file has.

    Of a file with more than a `few`, only the best is taken. The others compete like any lesson.
    """
    own: dict[int, int] = {}
    for hits in ties.values():
        about = [m.number for m in ordered if m.number in hits and hits[m.number].rank]
        for number in about if len(about) <= few else about[:1]:
            own[number] = min(len(about), own.get(number, _POOL - 1))
    return own


def _sharing_a_word(
    workspace: Workspace, db: sqlite3.Connection, files: Sequence[str], numbers: set[int]
) -> set[int]:
    """Return those of the task's lessons that have a word of a file's name."""
    if not numbers or not (present := list(filter(workspace.repository.exists, files))):
        return set()
    from hardwon.deriver.model.wording.words import path_terms
    from hardwon.deriver.store.search import holding_any

    return holding_any(db, {term for file in present for term in path_terms(file)[0]}, numbers)


def fit(choice: Choice, budget: int, spent: int, longest: int) -> tuple[list[Result], str]:
    """Return the lessons that fit and their text, in an answer of at most `longest` characters.

    An answer takes half of what is left of the task's `budget`, or one lesson if that is more, so
    that later calls have room too. A file's or command's own lessons always have room.
    """

    def room(lesson: Result, is_alone: bool) -> float:
        if lesson.digest in choice.own:
            return longest
        left = budget * _NOT_OWN - spent
        is_confirmed = lesson.file or choice.is_of_an_edit
        ceiling = left if is_confirmed else budget * _BY_THE_PROMPT_ALONE - spent
        return min(longest, ceiling, left if is_alone else left / 2)

    most_omitted = choice.omitted + len(choice.lessons)
    used = len(framing.framed_with_more([], (), most_omitted, choice.option))
    given: dict[int, str] = {}
    # Statements come first, and then as many of their details as still fit.
    for word in (lambda lesson: framing.with_detail(lesson, 0), framing.with_detail):
        for place, lesson in enumerate(choice.lessons):
            text = f"{word(lesson)}\n"
            total = used + len(text) - len(given.get(place, ""))
            if total <= room(lesson, is_alone=given.keys() <= {place}):
                given[place], used = text, total
    lessons = [choice.lessons[place] for place in sorted(given)]
    left_out = (lesson for lesson in choice.lessons if lesson not in lessons)
    omitted = choice.omitted + sum(bool(e.file or e.digest in choice.own) for e in left_out)
    texts = [given[place].rstrip() for place in sorted(given)]
    return lessons, framing.framed_with_more(texts, lessons, omitted, choice.option)

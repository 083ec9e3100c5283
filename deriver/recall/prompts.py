"""What a prompt matches: which lessons bear on its task, and which of them to serve at once."""

from __future__ import annotations

from math import log10
from os.path import basename, splitext

from hardwon.deriver.recall.ranking import rank
from hardwon.deriver.recall.weights import is_strong, words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Sequence

    from hardwon.deriver.store.search import Found
    from hardwon.deriver.workspace import Workspace

_KEPT = 40
_KEPT_SHARE, _AT_ONCE_SHARE = 0.15, 0.5
"""Of the best score."""
_FILLER = frozenset(
    """yes yep yeah no nope not ok okay sure please thanks thank good great fine nice perfect looks
    sounds lgtm go ahead continue proceed carry keep going next now again try retry stop wait undo
    never mind done hello hi commit push run rerun test tests fix change changes work works let lets
    me my just too still it that this them do the and you add make update new use feat chore docs
    need want help like""".split()  # noqa: SIM905
)
"""Words that any prompt has."""
_STEERING = _FILLER | frozenset(
    """open create pr pull request main master branch merge ship show see look check tell explain
    summarize diff output result results yet already before after until back over start finish
    finished revert same other another else one first second last both all everything anything
    something rest option way file files code error errors wrong right correct broken fail fails
    failed failing pass passes passed passing working worked didn doesn don isn ll ve re think
    more less instead actually ask asked read double clean up""".split()  # noqa: SIM905
)
"""A prompt of these alone carries on with the task before it. Beside others, they may tell."""


def names_a_task(prompt: str) -> bool:
    return not all(word in _STEERING or word.isdigit() for word in words_of(prompt))


def with_bare_names(prompt: str, files: Sequence[str]) -> str:
    """`lib/a.sh` as `a`: its folder and its suffix would match the lessons of every neighbour."""
    for file in sorted(files, key=len, reverse=True):
        prompt = prompt.replace(file, splitext(basename(file))[0])
    return prompt


def matched(
    db: sqlite3.Connection, workspace: Workspace, prompt: str
) -> tuple[dict[int, float], list[int]]:
    """The scores of the best lessons, by number, and the numbers of those to serve at once.

    One strong match shows that the prompt is about this repository, which vouches for the other
    good ones. Without it, each has to wait for a file that confirms it.
    """
    ranking = rank(db, workspace, prompt, {}, strict=False, pool=_KEPT, floor=_KEPT_SHARE)
    lessons = ranking[:_KEPT]
    scores = {match.number: match.score for match in lessons}
    words = words_of(prompt)
    strong = {
        number
        for number in scores
        if _answers(number, words, ranking.found)
        or is_strong(db, workspace.settings, number, words, ranking.found)
    }
    if not strong:
        return scores, []
    least = _AT_ONCE_SHARE * lessons[0].score
    return scores, [number for number in scores if number in strong or scores[number] >= least]


def _answers(number: int, words: list[str], found: Found) -> bool:
    """Whether a lesson has enough of a prompt's telling words, weighed by their rarity.

    The more lessons there are, the likelier one has some by chance, so the more it must have.
    """
    # A small store knows few words, so one that it lacks counts no more than its rarest.
    most = found.rarity_at(1)
    weights = {word: min(found.rarity[word], most) for word in words if word not in _FILLER}
    shared = [weights[word] for word in found.scores[number] if word in weights]
    if len(shared) < 2:
        return False
    return sum(shared) / sum(weights.values()) >= (
        0.1 + 0.14 * log10(found.total) + 0.6 / len(shared) ** 2
    )

"""What a prompt matches: which lessons bear on its task, and which are sure enough to say now."""

from __future__ import annotations

from hardwon.deriver.recall.ranking import rank
from hardwon.deriver.recall.weights import words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hardwon.ledger.system.settings import Settings

_KEPT = 40
_KEPT_SHARE, _SURE_SHARE = 0.15, 0.5
"""Of the best score."""
_CARRYING_ON = frozenset(
    """yes yep yeah no nope ok okay sure please thanks thank good great fine nice perfect looks
    sounds lgtm go ahead continue proceed carry keep going next now again try retry stop wait undo
    never mind done hello hi commit push run rerun test tests fix change changes work works let lets
    me my just too still it that this them do the and you s t""".split()  # noqa: SIM905
)
"""A prompt of these words alone carries on with the task before it."""


def names_a_task(prompt: str) -> bool:
    return not _CARRYING_ON.issuperset(words_of(prompt))


def matched(
    db: sqlite3.Connection, settings: Settings, prompt: str
) -> tuple[dict[int, float], list[int]]:
    """The scores of the best lessons, by number, and the numbers of those to serve at once.

    One strong match shows that the prompt is about this repository, which vouches for the other
    good ones. Without it, each has to wait for a file that bears it out.
    """
    ranking = rank(db, settings, prompt, {}, strict=False, pool=_KEPT, floor=_KEPT_SHARE)
    lessons = [match for match in ranking if match.number > 0][:_KEPT]
    scores = {match.number: match.score for match in lessons}
    strong = {match.number for match in lessons if ranking.is_strong(match.number)}
    if not strong:
        return scores, []
    least = _SURE_SHARE * lessons[0].score
    return scores, [number for number in scores if number in strong or scores[number] >= least]

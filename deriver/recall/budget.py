"""Fitting chosen lessons, whole, into one answer and into what is left of a task's budget."""

from __future__ import annotations

from hardwon.deriver.recall import framing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.model.record import Result
    from hardwon.deriver.recall.task import Choice

_BY_THE_PROMPT_ALONE = 2 / 3
"""The rest of a task's budget waits for what its files and edits reveal."""
_NOT_OWN = 0.9
"""The rest is left for the lessons on the very files and commands, which may also overrun it."""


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

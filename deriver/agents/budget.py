"""Fitting lessons into one hook's answer, and into what is left of a task's budget."""

from __future__ import annotations

from hardwon.deriver.recall import framing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.deriver.model.record import Record, Result
    from hardwon.deriver.recall.task import Choice
    from hardwon.ledger.system.settings import Settings

SPENT = "hardwon: this task has no room for more lessons. Ask: hardwon knowledge recall --file PATH"
ASK_OF_A_FILE, ASK_OF_A_COMMAND = "--file PATH", "--command TEXT"
_MORE = "+{} more: hardwon knowledge recall {} --limit 0"
_AT_THE_PROMPT = 0.5
_KEPT_FOR_THE_PRESSING = 0.15
_FEW_ENOUGH_FOR_DETAILS = 2


def within_budget(
    choice: Choice, settings: Settings, spent: int, via: str, most: int
) -> tuple[list[Record], str]:
    """The lessons that fit, and their text. Files that are read later must still find room."""
    total, width = settings.task_chars, settings.index_line_chars
    ask = ASK_OF_A_COMMAND if via == "command" else ASK_OF_A_FILE
    frame = len(framing.framed([_MORE.format(choice.omitted + len(choice.lessons), ask)]))
    room = min(total - len(SPENT) - spent, settings.hook_chars, most) - frame
    share = _AT_THE_PROMPT if via == "prompt" else 1 - _KEPT_FOR_THE_PRESSING
    ordinary_room = min(room, int(total * share) - spent - frame)

    lessons: list[Record] = []
    texts: list[str] = []
    for lesson in choice.lessons:
        is_pressing = lesson.digest in choice.pressing
        left = (room if is_pressing else ordinary_room) - _size(texts)
        if text := next(
            (each for each in _forms(lesson, width, is_pressing) if len(each) < left), ""
        ):
            lessons.append(lesson)
            texts.append(text)
    if len(choice.lessons) <= _FEW_ENOUGH_FOR_DETAILS:
        whole = _whole(lessons, width)
        texts = whole if _size(whole) <= min(ordinary_room, total // 4) else texts
    omitted = choice.omitted + sum(
        bool(each.file) for each in choice.lessons if each not in lessons
    )
    return lessons, _framed(texts, lessons, omitted, ask) if lessons else ""


def as_a_reason(guards: Sequence[Record], settings: Settings, opening: str, ask: str) -> str:
    """Guards are outside the task's budget, and come with their details."""
    width = settings.index_line_chars
    room = settings.hook_chars - len(framing.framed([_MORE.format(len(guards), ask), opening]))
    # One that can never fit would keep every lesson after it out.
    texts = [
        text if len(text) < room else framing.index_line(guard, width)
        for text, guard in zip(_whole(guards, width), guards, strict=True)
    ]
    count = framing.fitting([len(text) + 1 for text in texts], room) or 1
    return f"{opening}\n{_framed(texts[:count], guards, len(guards) - count, ask)}"


def _forms(lesson: Result, width: int, is_pressing: bool) -> list[str]:
    """Best first. A match on words is a lead, so its line may be cut; a file's lesson is whole."""
    line = framing.index_line(lesson, width)
    if not (lesson.file or is_pressing):
        return [line]
    return ["\n".join(framing.whole_statement(lesson, width)), *[line] * is_pressing]


def _whole(lessons: Sequence[Record], width: int) -> list[str]:
    return ["\n".join(framing.whole_lesson(lesson, width)) for lesson in lessons]


def _framed(texts: list[str], lessons: Sequence[Record], omitted: int, ask: str) -> str:
    return framing.framed(texts + [_MORE.format(omitted, ask)] * bool(omitted), lessons)


def _size(texts: list[str]) -> int:
    return sum(len(text) + 1 for text in texts)

"""Telling whether a later command is a mistaken one with only the blamed token changed."""

from __future__ import annotations

from zlib import crc32

from hardwon.deriver.model.traps.names import is_incidental
from hardwon.deriver.model.traps.usage_errors import FIELD, OPTION, PROGRAM

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.model.shell import Run


class Mistake:
    """`words` are its trigger's. The blamed token was word `at` of its run, or the program at -1.

    `rest` is a checksum of the run's other words: enough to know them again, and too short to
    give them away.
    """

    def __init__(self, kind: str, words: list[str], at: int = -1, rest: int = -1) -> None:
        self.kind, self.words, self.at, self.rest = kind, words, at, rest

    @classmethod
    def in_run(cls, kind: str, run: Run, at: int, words: list[str]) -> Mistake:
        return cls(kind, [run.program, *words], at, _checksum(_without(run.words, at)))

    @property
    def trigger(self) -> str:
        return " ".join(self.words)

    def fix_in(self, runs: list[Run]) -> list[str]:
        """The trigger's words with the token changed or dropped, if one of `runs` does that."""
        find = self._other_program if self.kind == PROGRAM else self._other_word
        fixes = (find(run) for run in runs if self.rest >= 0)
        return next((fix for fix in fixes if fix and fix != self.words), [])

    def _other_program(self, run: Run) -> list[str]:
        missing = self.words[0]
        if _checksum(run.words) == self.rest:
            is_akin = missing in run.program or run.program in missing
            # `cat a.py` is no fix for `python a.py`, and with no words anything would do.
            is_fix = is_akin or (run.words and not is_incidental(run.program))
            return [run.program] if is_fix else []
        if missing in run.words[:2]:  # as `uv run pytest` has it
            at = run.words.index(missing) + 1
            if run.is_wrapper and _checksum(run.words[at:]) == self.rest:
                return [run.program, *run.words[:at]]
        return []

    def _other_word(self, run: Run) -> list[str]:
        *start, token = self.words
        if run.program == token and self.at == 0:  # a wrapper that could not run it was dropped
            return [token] if _checksum(run.words) == self.rest else []
        if run.program != self.words[0]:
            return []
        if self.kind == OPTION and _checksum(run.words) == self.rest:
            return start
        if self.at >= len(run.words) or _checksum(_without(run.words, self.at)) != self.rest:
            return []
        word = run.words[self.at]
        if self.kind == FIELD:
            return [*start, word] if "," not in word else []
        if self.kind == OPTION:
            # Anything else in a flag's place is an argument, and so may be the end of `-mTEXT`.
            is_flag = word.startswith("--") or (word[:1] == "-" and len(word) <= 4)
            return [*start, word.partition("=")[0]] if is_flag else []
        return [] if word.startswith("-") or "." in word else [*start, word]


def _without(words: list[str], at: int) -> list[str]:
    return [word for place, word in enumerate(words) if place != at]


def _checksum(words: list[str]) -> int:
    return crc32(ascii(words).encode()) & 0xFFFF

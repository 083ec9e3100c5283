"""Telling whether a later command is a mistaken one, with the blamed token spelled another way."""

from __future__ import annotations

import re
from zlib import crc32

from hardwon.deriver.model.traps.usage_errors import OPTION, PROGRAM, SCRIPT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.model.shell import Run

# Each runs the project's own copy of a program, and changes nothing else.
_LAUNCHERS = (
    *("uv run", "poetry run", "pipenv run", "pdm run", "python -m", "python3 -m"),
    *("npx", "npm exec", "pnpm exec", "yarn exec", "bunx", "bundle exec"),
)
_ALIASES = (
    *({"fd", "fdfind"}, {"bat", "batcat"}, {"node", "nodejs"}),
    *({name, f"g{name}"} for name in ("timeout", "sed", "awk", "make", "tar")),
)
# Any other word may change what a script does, as `deploy` does in `deploy:staging`.
_IDLE_PREFIXES = ("test", "tests", "check", "run")
_SHORTEST_WITH_A_TYPO = 6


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
        """The trigger as one of `runs` spells it, if that run is otherwise the same."""
        for run in runs:
            # A path or a wrapper may find a program that its name alone does not.
            if self.kind == PROGRAM and (run.is_wrapped or run.typed != run.program):
                continue
            for fix, rest in self._readings(run):
                if _checksum(rest) == self.rest and is_same(self.kind, self.words, fix):
                    return fix
        return []

    def _readings(self, run: Run) -> list[tuple[list[str], list[str]]]:
        """The words that may stand for the trigger, each with the words that are then left."""
        if self.kind == PROGRAM:
            return [([run.program, *run.words[:count]], run.words[count:]) for count in range(3)]
        if run.program != self.words[0]:
            return [([run.program], run.words)]
        if not 0 <= self.at < len(run.words):
            return []
        word = run.words[self.at].partition("=")[0]
        return [([*self.words[:-1], word], _without(run.words, self.at))]


def is_same(kind: str, trigger: list[str], fix: list[str]) -> bool:
    """Whether `fix` is plainly `trigger` spelled another way. Nothing else is safe to teach."""
    wrong, right = trigger[-1], fix[-1]
    if kind == PROGRAM and len(fix) > 1:
        return (right == wrong and " ".join(fix[:-1]) in _LAUNCHERS) or "-".join(fix) == wrong
    if trigger == ["rtk", *fix]:  # it only shortens the output of the programs that it knows
        return True
    if trigger[:-1] != fix[:-1] or wrong == right or right.startswith("-") != (kind == OPTION):
        return False
    if kind == PROGRAM:
        bare, versioned = sorted((wrong, right), key=len)
        if {wrong, right} in _ALIASES or bare == versioned.rstrip("0123456789."):
            return True
    typed, meant = _parts(wrong), _parts(right)
    if "".join(typed) == "".join(meant):
        return len("".join(typed)) > 2  # `-d` is not `-D`
    if kind == SCRIPT and any([word, *typed] == meant for word in _IDLE_PREFIXES):
        return True
    changed = [(a, b) for a, b in zip(typed, meant, strict=False) if a != b]
    return len(typed) == len(meant) and len(changed) == 1 and _is_typo(*changed[0])


def _parts(word: str) -> list[str]:
    return re.split("[-_:]", word.lstrip("-").lower())


def _is_typo(typed: str, meant: str) -> bool:
    """Two letters swapped, or one too many or too few. One in another's place makes a new word."""
    short, long = sorted((typed, meant), key=len)
    if len(short) < 3 or not (typed + meant).isalpha():
        return False
    for at in range(1, len(long)):  # `sync` is not `async`
        before, letter, after = long[:at], long[at], long[at + 1 :]
        if after and short == before + after[0] + letter + after[1:]:
            return True
        is_slip = letter == before[-1] or (letter == "s" and not after)
        if short == before + after and (is_slip or len(long) >= _SHORTEST_WITH_A_TYPO):
            return True
    return False


def _without(words: list[str], at: int) -> list[str]:
    return [word for place, word in enumerate(words) if place != at]


def _checksum(words: list[str]) -> int:
    return crc32(ascii(words).encode()) & 0xFFFF

"""A trap is a mistake that was made here. Its fix is the same command, spelled another way."""

from __future__ import annotations

import re
from zlib import crc32

from hardwon.deriver.model.traps import usage_errors as errors
from hardwon.deriver.model.traps.names import is_trigger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.deriver.model.shell import Run

REPEATED = 2
"""A trap is spoken of once it has been seen in this many episodes."""

# What zsh blames is an argument, so each of its rows has a label instead, and its own advice.
ZSH = {
    errors.GLOB: ("zsh: no matches found", "a glob with no match stops the command, so quote it"),
    errors.EQUALS: ("zsh: == not found", "quote any word that starts with ="),
    errors.VARIABLE: ("zsh: read-only variable", "do not name a variable status"),
}
_WRONG = {
    errors.PROGRAM: "is not installed here",
    errors.OPTION: "is not a valid option here",
    errors.MODULE: "is not installed here",
}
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


class Trap:
    """A known mistake. `sessions` has a mark for each session that made it, the last on `day`."""

    def __init__(
        self,
        trigger: str,
        kind: str,
        fix: str = "",
        sessions: Sequence[str] = (),
        day: str = "",
        proposed: bool = False,
    ) -> None:
        self.trigger, self.kind = trigger, kind
        self.fix = fix if fix and _is_respelling(kind, trigger.split(" "), fix.split(" ")) else ""
        self.sessions, self.day = list(sessions), day
        self.proposed = proposed
        """Whether this clone has put it up for review."""

    @property
    def scope(self) -> str:
        return "repository" if self.kind == errors.SCRIPT else "machine"

    @property
    def key(self) -> str:
        """The key of its candidate, which is the same in every clone."""
        return "trap:" + self.trigger.lower().replace(" ", "/").replace("+", "-")

    @property
    def holds_only_names(self) -> bool:
        if self.kind in ZSH:
            return self.trigger == ZSH[self.kind][0]
        return is_trigger(self.kind, self.trigger.split(" "))

    @property
    def is_repeated(self) -> bool:
        return len(self.sessions) >= REPEATED

    @property
    def sentence(self) -> str:
        if self.kind in ZSH:
            return f"{self.trigger}; {ZSH[self.kind][1]}"
        wrong = f"`{self.trigger}` {_WRONG.get(self.kind, 'does not exist here')}"
        return f"{wrong}; `{self.fix}` worked" if self.fix else wrong

    def is_sprung_by(self, runs: list[Run]) -> bool:
        program, *words = self.trigger.split(" ")
        if self.kind == errors.PROGRAM:
            # A path, or a wrapper such as `uv run`, may find what the shell does not.
            return any(run.typed == program and not run.is_wrapped for run in runs)
        return any(run.typed == program and self._is_in(run.words, words) for run in runs)

    def _is_in(self, given: list[str], wanted: list[str]) -> bool:
        if self.kind in (errors.SCRIPT, errors.SUBCOMMAND) and len(wanted) == 1:
            return [word for word in given if not word.startswith("-")][:1] == wanted
        rest = iter(given)
        return all(any(_is_spelling(word, each) for word in rest) for each in wanted)


def _is_spelling(word: str, wanted: str) -> bool:
    if not wanted.startswith("-"):
        return wanted in word.split(",")
    is_cluster = len(wanted) == 2 and len(word) <= 5 and word[:1] == "-" and word[1:].isalpha()
    return word.partition("=")[0] == wanted or (is_cluster and wanted[1] in word)


class Mistake:
    """One wrong command, remembered for a while so that its fix can be recognised.

    `words` make up its trigger. The error blamed word `at` of the run, or the program if `at` is
    -1. `rest` is a checksum of the other words, too short to give them away.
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
        """Return the trigger as one of `runs` spells it, if that run is otherwise the same."""
        for run in runs:
            # A path or a wrapper may find a program that its name alone does not.
            if self.kind == errors.PROGRAM and (run.is_wrapped or run.typed != run.program):
                continue
            for fix, rest in self._readings(run):
                if _checksum(rest) == self.rest and _is_respelling(self.kind, self.words, fix):
                    return fix
        return []

    def _readings(self, run: Run) -> list[tuple[list[str], list[str]]]:
        """Return the words that may stand for the trigger, each with the words left over."""
        if self.kind == errors.PROGRAM:
            return [([run.program, *run.words[:count]], run.words[count:]) for count in range(3)]
        if run.program != self.words[0]:
            return [([run.program], run.words)]
        if not 0 <= self.at < len(run.words):
            return []
        word = run.words[self.at].partition("=")[0]
        return [([*self.words[:-1], word], _without(run.words, self.at))]


def _is_respelling(kind: str, trigger: list[str], fix: list[str]) -> bool:
    """Return whether `fix` is `trigger` spelled another way. Nothing else is safe to teach."""
    wrong, right = trigger[-1], fix[-1]
    if kind == errors.PROGRAM and len(fix) > 1:
        return (right == wrong and " ".join(fix[:-1]) in _LAUNCHERS) or "-".join(fix) == wrong
    if trigger == ["rtk", *fix]:  # it only shortens the output of the programs that it knows
        return True
    if (
        trigger[:-1] != fix[:-1]
        or wrong == right
        or right.startswith("-") != (kind == errors.OPTION)
    ):
        return False
    if kind == errors.PROGRAM:
        bare, versioned = sorted((wrong, right), key=len)
        if {wrong, right} in _ALIASES or bare == versioned.rstrip("0123456789."):
            return True
    typed, meant = _parts(wrong), _parts(right)
    if "".join(typed) == "".join(meant):
        return len("".join(typed)) > 2  # `-d` is not `-D`
    if kind == errors.SCRIPT and any([word, *typed] == meant for word in _IDLE_PREFIXES):
        return True
    changed = [(a, b) for a, b in zip(typed, meant, strict=False) if a != b]
    return len(typed) == len(meant) and len(changed) == 1 and _is_typo(*changed[0])


def _parts(word: str) -> list[str]:
    return re.split("[-_:]", word.lstrip("-").lower())


def _is_typo(typed: str, meant: str) -> bool:
    """Return whether two letters are swapped, or one is added or left out, but not replaced."""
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

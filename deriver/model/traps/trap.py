"""A trap: a mistake that was made here, how often, and what worked instead."""

from __future__ import annotations

from hardwon.deriver.model.traps import usage_errors as errors
from hardwon.deriver.model.traps.fixes import is_same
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


class Trap:
    """`sessions` holds a mark for each session that made the mistake, and `day` the last one's."""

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
        self.fix = fix if fix and is_same(kind, trigger.split(" "), fix.split(" ")) else ""
        self.sessions, self.day = list(sessions), day
        self.proposed = proposed
        """Whether this clone has put it up for review."""

    @property
    def scope(self) -> str:
        return "repository" if self.kind == errors.SCRIPT else "machine"

    @property
    def key(self) -> str:
        """Names its candidate, in any clone."""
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

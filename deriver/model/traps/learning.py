"""What one command teaches. Hooks and the reading of past transcripts both come here."""

from __future__ import annotations

from functools import cached_property
from zlib import crc32

from hardwon.deriver.model.traps.places import ROOT, places_of, speaks_for_here
from hardwon.deriver.model.traps.trap import Trap
from hardwon.deriver.model.traps.usage_errors import blamed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.deriver.model.shell import Run
    from hardwon.deriver.model.traps.fixes import Mistake
    from hardwon.deriver.model.traps.places import Where

_TRIES = 3
_MOST_TRAPS, _MOST_SESSIONS, _MOST_OPEN = 200, 500, 20
_HIDING_ERRORS = (
    *("2>/dev/null", "2> /dev/null", "&>/dev/null", "/dev/null 2>&1", "||"),
    *("2>&1 | grep", "2>&1 | rg", "2>&1 | wc"),
)


class Outcome:
    """A shell command that has ended, in the session with the mark `session`."""

    def __init__(
        self,
        session: str,
        day: str,
        line: str,
        runs: list[Run],
        output: str,
        failed: bool,
        where: Where = lambda _: ROOT,
    ) -> None:
        self.session, self.day, self.line, self.runs = session, day, line, runs
        self.errors = list(blamed(output))
        self.hides_errors = any(each in line for each in _HIDING_ERRORS)
        self.failed, self._where = failed, where

    @cached_property
    def _places(self) -> dict[Run, int]:
        return places_of(self.line, self.runs, self._where)

    def runs_for(self, kind: str) -> list[Run]:
        """Those that ran where they can show a trap of this kind, or its fix, or its end."""
        return [run for run in self.runs if speaks_for_here(kind, run, self._places[run])]

    def springs(self, trap: Trap) -> bool:
        # The first test spares most commands a look at their folders.
        return trap.is_sprung_by(self.runs) and trap.is_sprung_by(self.runs_for(trap.kind))


class Traps:
    """All that a clone has learned, by trigger, and the mistakes whose fix may still come."""

    def __init__(self) -> None:
        self.known: dict[str, Trap] = {}
        self.open: list[tuple[str, int, Mistake]] = []
        """A session's mark, how many more of its commands may be the fix, and the mistake."""
        self.forgotten: dict[str, str] = {}
        """By a trigger's checksum, the day up to which no transcript may bring it back."""

    def could_learn_from(self, outcome: Outcome) -> bool:
        """False for most commands, which then cost no lock and no write."""
        return (
            bool(outcome.errors)
            or any(session == outcome.session for session, _, _ in self.open)
            or any(outcome.springs(trap) for trap in self.known.values())
        )

    def learn(self, outcome: Outcome, is_own: Callable[[str], bool]) -> list[Trap]:
        """Gives the traps that the command fell into."""
        from hardwon.deriver.model.traps.mistakes import find_mistakes

        mistakes = find_mistakes(outcome, is_own)
        worked = not (outcome.failed or outcome.errors or outcome.hides_errors)
        self._follow_up(outcome, worked)
        for trap in self.disproved_by(outcome):
            self.forget(trap.trigger, outcome.day)
        return [self._count(mistake, outcome) for mistake in mistakes]

    def disproved_by(self, outcome: Outcome) -> list[Trap]:
        if outcome.failed or outcome.errors or outcome.hides_errors:
            return []
        return [trap for trap in self.known.values() if outcome.springs(trap)]

    def forget(self, trigger: str, day: str) -> bool:
        """False if there is no such trap."""
        if trap := self.known.pop(trigger, None):
            self.forgotten[_checksum(trigger)] = max(day, trap.day)
            self.forgotten = dict(sorted(self.forgotten.items(), key=_its_day)[-_MOST_TRAPS:])
        return trap is not None

    def day_forgotten(self, trigger: str) -> str:
        return self.forgotten.get(_checksum(trigger), "")

    def add(self, found: Trap) -> None:
        """Join a trap that was learned apart from these."""
        trap = self.known.setdefault(found.trigger, found)
        trap.fix = (found.fix or trap.fix) if found.day > trap.day else (trap.fix or found.fix)
        trap.day = max(trap.day, found.day)
        unseen = [session for session in found.sessions if session not in trap.sessions]
        trap.sessions = [*unseen, *trap.sessions][-_MOST_SESSIONS:]
        self._make_room(sparing=None)

    def _follow_up(self, outcome: Outcome, worked: bool) -> None:
        from hardwon.deriver.model.traps.mistakes import is_storable

        still_open = []
        for session, tries, mistake in self.open:
            if session != outcome.session:
                still_open.append((session, tries, mistake))
            elif worked and (fix := mistake.fix_in(outcome.runs_for(mistake.kind))):
                if (trap := self.known.get(mistake.trigger)) and is_storable(fix):
                    trap.fix = " ".join(fix)
            elif tries > 1:
                still_open.append((session, tries - 1, mistake))
        self.open = still_open

    def _count(self, mistake: Mistake, outcome: Outcome) -> Trap:
        trap = self.known.setdefault(mistake.trigger, Trap(mistake.trigger, mistake.kind))
        trap.day = max(trap.day, outcome.day)
        if outcome.session not in trap.sessions:
            trap.sessions = [*trap.sessions, outcome.session][-_MOST_SESSIONS:]
        self.open = [*self.open, (outcome.session, _TRIES, mistake)][-_MOST_OPEN:]
        self._make_room(sparing=trap)
        return trap

    def _make_room(self, sparing: Trap | None) -> None:
        if len(self.known) > _MOST_TRAPS:
            others = (each for each in self.known.values() if each is not sparing)
            del self.known[min(others, key=lambda each: (each.is_repeated, each.day)).trigger]


def _checksum(trigger: str) -> str:
    return f"{crc32(trigger.encode()):08x}"


def _its_day(item: tuple[str, str]) -> str:
    return item[1]

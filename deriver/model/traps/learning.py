"""Learning traps and their fixes from commands, in a hook or from a past transcript."""

from __future__ import annotations

from functools import cached_property
from zlib import crc32

from hardwon.deriver.model.traps import usage_errors as errors
from hardwon.deriver.model.traps.names import SCRIPT_RUNNERS, TARGET_RUNNERS
from hardwon.deriver.model.traps.trap import Trap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.deriver.model.shell import Run
    from hardwon.deriver.model.traps.trap import Mistake

ELSEWHERE, INSIDE, ROOT = range(3)
"""Outside this repository or not known to be in it, in a folder of it, and at its root."""

_OF_THE_ROOT = (errors.SCRIPT, errors.SUBCOMMAND, errors.MODULE)
_REMOTE = ("ssh", "sshpass", "mosh", "wsl", "chroot", "nsenter", "su", "act", "ansible", "adb")
_GATEWAYS = (
    *("docker", "docker-compose", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus", "vagrant"),
    *("limactl", "multipass", "devcontainer", "distrobox", "gcloud", "fly", "heroku", "nix"),
)
_THROUGH_A_GATEWAY = {"exec", "run", "ssh", "shell", "enter", "develop", "debug", "build", "logs"}
# With these, a runner reads the scripts of another package or file.
_OTHER_SCRIPTS = (
    *("-w", "-ws", "--workspace", "--workspaces", "-F", "--filter", "-r", "--recursive"),
    *("-f", "--file", "--makefile", "--justfile", "--rakefile", "-t", "--taskfile"),
    *("-g", "--global", "-c", "--config", "--package"),
)
_TRIES = 3
_MOST_TRAPS, _MOST_SESSIONS, _MOST_OPEN = 200, 500, 20
_HIDING_ERRORS = (
    *("2>/dev/null", "2> /dev/null", "&>/dev/null", "/dev/null 2>&1", "||"),
    *("2>&1 | grep", "2>&1 | rg", "2>&1 | wc"),
)


class Outcome:
    """A shell command that has ended. `where` gives the place of a folder that it names."""

    def __init__(
        self,
        session: str,
        day: str,
        line: str,
        runs: list[Run],
        output: str,
        failed: bool,
        where: Callable[[str], int] = lambda _: ROOT,
    ) -> None:
        self.session, self.day, self.line, self.runs = session, day, line, runs
        self.errors = list(errors.blamed(output))
        self.worked = not (failed or self.errors or any(each in line for each in _HIDING_ERRORS))
        self._where = where

    def runs_for(self, kind: str) -> list[Run]:
        """Return the runs whose place lets them say something about a trap of this kind."""
        return [run for run in self.runs if self._places[run] >= _least_place(kind, run)]

    def springs(self, trap: Trap) -> bool:
        # The first test spares most commands a look at their folders.
        return trap.is_sprung_by(self.runs) and trap.is_sprung_by(self.runs_for(trap.kind))

    @cached_property
    def _places(self) -> dict[Run, int]:
        # With a remote command in the line, any part of the output may be the other host's.
        is_foreign = "GIT_DIR=" in self.line or any(map(_is_remote, self.runs))
        return {run: ELSEWHERE if is_foreign else self._place_of(run) for run in self.runs}

    def _place_of(self, run: Run) -> int:
        folder = run.working_folder()
        place = ELSEWHERE if "$" in folder else self._where(folder)
        is_runner = run.program in (*SCRIPT_RUNNERS, *TARGET_RUNNERS, "uv")
        # A `cd` may have ended with its subshell, so the way back up is not trusted.
        if ".." in folder or (is_runner and run.values_of(_OTHER_SCRIPTS)):
            return min(place, INSIDE)
        return place


class Traps:
    """All that a clone has learned, by trigger, and the mistakes whose fix may still come."""

    def __init__(self) -> None:
        self.known: dict[str, Trap] = {}
        self.open: list[tuple[str, int, Mistake]] = []
        """A session's mark, how many more of its commands may be the fix, and the mistake."""
        self.forgotten: dict[str, str] = {}
        """By a trigger's checksum, the day up to which no transcript may bring it back."""

    def could_learn_from(self, outcome: Outcome) -> bool:
        """Return whether `learn` may change anything. Most commands then need no lock."""
        return (
            bool(outcome.errors)
            or any(session == outcome.session for session, _, _ in self.open)
            or any(outcome.springs(trap) for trap in self.known.values())
        )

    def learn(self, outcome: Outcome, is_own: Callable[[str], bool]) -> list[Trap]:
        """Learn from a command, and return the traps that it fell into."""
        from hardwon.deriver.model.traps.mistakes import find_mistakes

        mistakes = find_mistakes(
            outcome.line, outcome.runs, outcome.errors, outcome.runs_for, is_own
        )
        self._follow_up(outcome)
        for trap in self.disproved_by(outcome):
            self.forget(trap.trigger, outcome.day)
        return [self._count(mistake, outcome) for mistake in mistakes]

    def disproved_by(self, outcome: Outcome) -> list[Trap]:
        return [trap for trap in self.known.values() if outcome.worked and outcome.springs(trap)]

    def due(self) -> list[Trap]:
        """Return the traps that should now be put up for review."""
        known = self.known.values()
        return [t for t in known if t.scope == "repository" and t.is_repeated and not t.proposed]

    def forget(self, trigger: str, day: str) -> bool:
        """Forget a trap, and return whether there was one."""
        if trap := self.known.pop(trigger, None):
            self.forgotten[_checksum(trigger)] = max(day, trap.day)
            by_day = sorted(self.forgotten.items(), key=lambda item: item[1])
            self.forgotten = dict(by_day[-_MOST_TRAPS:])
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

    def _follow_up(self, outcome: Outcome) -> None:
        from hardwon.deriver.model.traps.mistakes import is_storable

        still_open = []
        for session, tries, mistake in self.open:
            if session != outcome.session:
                still_open.append((session, tries, mistake))
            elif outcome.worked and (fix := mistake.fix_in(outcome.runs_for(mistake.kind))):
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


class Past:
    """What old commands teach, to be joined to what a clone knows. The later news wins."""

    def __init__(self, present: Traps) -> None:
        self._present = present
        self.traps = Traps()
        self._worked: dict[str, str] = {}
        """The last day on which the trigger of each of the present's traps worked."""

    def learn(self, outcome: Outcome, is_own: Callable[[str], bool]) -> None:
        """Learn from the next command. They must come oldest first."""
        for trap in self.traps.learn(outcome, is_own):
            if outcome.day <= self._present.day_forgotten(trap.trigger):
                self.traps.known.pop(trap.trigger, None)
        for trap in self._present.disproved_by(outcome):
            self._worked[trap.trigger] = outcome.day

    def join(self, present: Traps) -> int:
        """Change `present`, and return how many of its traps are new or were added to."""
        before = _facts(present)
        for trigger, day in self._worked.items():
            held = present.known.get(trigger)
            if held and (held.day < day or (held.day == day and trigger not in self.traps.known)):
                del present.known[trigger]
        for trap in self.traps.known.values():
            present.add(trap)
        return len(_facts(present) - before)


def _facts(traps: Traps) -> set[tuple[str, str, int]]:
    return {(trap.trigger, trap.fix, len(trap.sessions)) for trap in traps.known.values()}


def _least_place(kind: str, run: Run) -> int:
    # Each folder may have its own scripts and modules, and programs that a wrapper finds.
    return ROOT if kind in _OF_THE_ROOT or (kind == errors.OPTION and run.is_wrapped) else INSIDE


def _is_remote(run: Run) -> bool:
    is_passing = run.program in _GATEWAYS and not _THROUGH_A_GATEWAY.isdisjoint(run.words)
    return is_passing or run.program in _REMOTE or run.words[1:2] == ["ssh"]


def _checksum(trigger: str) -> str:
    return f"{crc32(trigger.encode()):08x}"

"""What old commands teach, joined to what a clone has learned since. The later news wins."""

from collections.abc import Callable

from hardwon.deriver.model.traps.learning import Outcome, Traps


class Past:
    def __init__(self, present: Traps) -> None:
        self._present = present
        self.traps = Traps()
        self._worked: dict[str, str] = {}
        """The last day on which the trigger of each of the present's traps worked."""

    def learn(self, outcome: Outcome, is_own: Callable[[str], bool]) -> None:
        """Outcomes must come oldest first."""
        for trap in self.traps.learn(outcome, is_own):
            if outcome.day <= self._present.day_forgotten(trap.trigger):
                self.traps.known.pop(trap.trigger, None)
        for trap in self._present.disproved_by(outcome):
            self._worked[trap.trigger] = outcome.day

    def join(self, present: Traps) -> int:
        """Gives the number of traps that are new to `present`, or were added to."""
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

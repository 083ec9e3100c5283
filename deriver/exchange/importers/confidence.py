"""The confidence that an imported record starts with, where its source gives none."""

from hardwon.deriver.model.ladder import SIGHTING_FLOORS

_SAID_ONCE = 0.55


def seeded_confidence(records: int) -> float:
    """By how many of the source's records say the same, as if each were a sighting."""
    return next((floor for least, floor in SIGHTING_FLOORS if records >= least), _SAID_ONCE)

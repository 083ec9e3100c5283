"""The confidence that an imported record starts with, where its source gives none."""

_BY_RECORDS = {1: 0.55, 2: 0.7, 3: 0.8, 5: 0.9}


def seeded_confidence(records: int) -> float:
    """By how many of the source's records say the same."""
    return max(value for least, value in _BY_RECORDS.items() if least <= max(records, 1))

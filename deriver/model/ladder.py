"""The two scales of trust: a lesson's standing by its receipts, and its rung by its check."""

STANDINGS = (
    # name, confidence, weight; a standing's place is how many types of receipt it takes
    ("claim", 0.5, 0.2),
    ("evidence", 0.7, 0.6),
    ("confirmed", 1.0, 1.0),
)

SIGHTING_FLOORS = ((5, 0.9), (3, 0.8), (2, 0.7))
_IMPORTED_ONCE = 0.55
SEVERITY_STEPS = {"error": 0.05, "info": -0.05}
FEEDBACK_STEPS = {"helpful": 0.05, "wrong": -0.10}
LEAST, MOST = 0.05, 1.0

TIERS = {
    # rung: (what lifts a lesson into it, what drops it out)
    "asserted": ("being said", "a failing check that no agent ran, unless it is a guard or a pin"),
    "observed": ("a receipt: test:, commit:, doc:, user: or review:", "a failing check"),
    "reproduced": (
        "its verified_by command passes under `verify --run`",
        "a failing check, a command that is not found, or a new command",
    ),
    "gated": (
        "`gate --break CMD`: the command passed, then failed once CMD broke the fact",
        "a failing check, a command that is not found, or a new command",
    ),
    "enforced": (
        "gated, and a tracked CI or hook file runs the command",
        "no such file runs it any more, or as for gated",
    ),
}
RUNGS = tuple(TIERS)


def confidence_from(sightings: int, if_few: float = _IMPORTED_ONCE) -> float:
    return next((floor for least, floor in SIGHTING_FLOORS if sightings >= least), if_few)


def height(rung: str) -> int:
    return RUNGS.index(rung)


def consequence(
    rung: str, result: str, *, failed_here_before: bool, may_retire: bool
) -> tuple[str, str, str]:
    """Return a result's outcome, the rung that it leads to, and a note on why."""
    if result == "passed":
        after = max(rung, "reproduced", key=height)
        return "refresh" if after == rung else "promote", after, ""
    if result == "timeout":
        return "inconclusive", rung, "it ran out of time"
    if result == "killed":
        return "inconclusive", rung, "it was killed"
    if result == "missing":
        after = min(rung, "observed", key=height)
        outcome = "inconclusive" if after == rung else "demote"
        return outcome, after, "the command was not found, or cannot be run"
    if failed_here_before:
        after = min(rung, "gated", key=height)  # a failing check enforces nothing
        return "demote", after, "it failed, as it had at this commit, which counts once"
    if rung != RUNGS[0]:
        return "demote", RUNGS[height(rung) - 1], "it failed"
    if may_retire:
        return "retire", rung, "it failed on the lowest rung"
    return "demote", rung, "it failed on the lowest rung, and stays for a person to mend or retire"

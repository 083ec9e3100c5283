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

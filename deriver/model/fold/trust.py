"""How sure we are of a claim: its standing, its confidence and its rung."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

from attrs import frozen

from hardwon.deriver.model import ladder
from hardwon.deriver.model.documents.candidate import Addendum, Candidate
from hardwon.deriver.model.fold.claims import Claim, VerdictStep, standing
from hardwon.ledger.identity import digest_of, episode_of
from hardwon.ledger.input.vocabulary import RECEIPTS
from hardwon.ledger.system.text import plural

_A_PERSONS_WORD = ("user", "review")


@frozen
class Thresholds:
    """The settings that the fold reads."""

    sighting_seconds: float = 30.0
    agent_ceiling: float = 0.70


@frozen
class Grounds:
    """All that counts toward one record. `claim` is its own; `steps` are of merged ones too.

    `parts` are the files that may give a receipt or a seed: of a lesson, those that were reviewed.
    """

    claim: Claim
    sightings: Sequence[Candidate]
    parts: Sequence[Candidate | Addendum]
    steps: Sequence[VerdictStep]
    command: str
    severity: str


def weigh(grounds: Grounds, thresholds: Thresholds) -> dict[str, Any]:
    """Return the fields that say how far to trust a record. `reckoning` shows the arithmetic."""
    receipts = set(_receipts(grounds))
    checks = _checks(grounds, bool(receipts))
    passed = ladder.height(checks["rung"]) >= ladder.height("reproduced")
    types = sorted({kind for kind, _ in receipts} | ({"test"} if passed else set()))
    name, confidence, weight = ladder.STANDINGS[min(len(types), len(ladder.STANDINGS) - 1)]
    reckoning = [f"{confidence:.2f} {name}: {', '.join(types) or 'no receipt'}"]

    def move(to: float, why: str) -> None:
        nonlocal confidence
        if round(to, 4) != confidence:
            confidence = round(to, 4)
            reckoning.append(f"{confidence:.2f} {why}")

    sightings = grounds.sightings
    imported = (part for part in grounds.parts if isinstance(part, Candidate))
    if seeds := [record.confidence for record in imported if record.confidence is not None]:
        move(max(*seeds, confidence if types else 0), "seeded by its import")
    echoes = _echoes(sightings)
    if len(sightings) > 1:
        fresh = [record for record in sightings if record.id not in echoes]
        count = _independent(fresh, thresholds.sighting_seconds)
        floor = ladder.confidence_from(count, if_few=0)
        move(max(confidence, floor), f"at least, for {count} independent sightings")
    if change := ladder.SEVERITY_STEPS.get(grounds.severity):
        move(confidence + change, f"for severity {grounds.severity}")
    votes = {step.verdict.vote for step in grounds.steps if step.verdict.feedback}
    for verdict, change in ladder.FEEDBACK_STEPS.items():
        if times := sum(vote[0] == verdict for vote in votes):
            move(confidence + change * times, f"for {plural(times, 'vote')} of {verdict}")
    move(min(max(confidence, ladder.LEAST), ladder.MOST), "at the end of the scale")

    origins = {origin for _, origin in receipts} | {record.origin for record in grounds.sightings}
    origins |= {origin for verdict, origin, *_ in votes if verdict == "helpful"}
    # A command that an agent chose for itself, such as `true`, is one more thing that it typed.
    authors = (step.verdict.origin for step in standing(grounds.claim.on("verified_by")))
    if origins <= {"agent"} and not (passed and any(origin != "agent" for origin in authors)):
        move(min(confidence, thresholds.agent_ceiling), "at most, while only agents vouch for it")
    recurred_in = tuple(sorted({episode_of(record) for record in echoes}))
    return checks | {
        "standing": name,
        "confidence": confidence,
        "weight": weight,
        "reckoning": tuple(reckoning),
        "recurred": len(recurred_in),
        "recurred_in": recurred_in,
    }


def _receipts(grounds: Grounds) -> Iterator[tuple[str, str]]:
    """Yield the type of each receipt that counts, and the origin of whoever gave it."""
    given = [(part.provenance.derived_from, part.origin) for part in grounds.parts]
    for verdict in (step.verdict for step in grounds.steps):
        given.append((tuple(set(verdict.evidence) - set(verdict.unresolved)), verdict.origin))
    promoted = any(
        (step.verdict.verb, step.verdict.origin) == ("promote", "person")
        for step in grounds.claim.steps
    )
    for references, origin in given:
        for reference in references:
            kind = reference.partition(":")[0]
            if kind in RECEIPTS and (promoted or origin != "agent" or kind not in _A_PERSONS_WORD):
                yield kind, origin


def _checks(grounds: Grounds, has_receipt: bool) -> dict[str, Any]:
    """Return the rung and its flags. Only results of the present check count; lower wins."""
    results = grounds.claim.on("rung")
    own = [step for step in results if step.target.command == grounds.command]
    if not own:
        # The command was never set here, yet a result stands on one: files are missing.
        unbacked = results and not grounds.claim.on("verified_by")
        return {
            "rung": "observed" if has_receipt else "asserted",
            "flags": ("unbacked",) * bool(unbacked),
        }
    latest = standing(own)
    passes = [step.verdict.at[:10] for step in own if step.target.result == "passed"]
    return {
        "rung": min((step.target.rung for step in latest), key=ladder.height),
        "verified_on": max(passes, default=None),
        "flags": ("failing",) * any(step.target.result in ("failed", "missing") for step in latest),
    }


def _echoes(sightings: Sequence[Candidate]) -> set[str]:
    """Return the ids of the sightings from episodes that had been shown this very lesson."""
    digests = {digest_of(record.id) for record in sightings}
    return {
        record.id for record in sightings if not digests.isdisjoint(map(digest_of, record.shown))
    }


def _independent(sightings: Sequence[Candidate], seconds: float) -> int:
    """Count occasions. An episode is one, and so is a burst of sightings close together."""
    first: dict[str, float] = {}
    for record in sightings:
        moment = datetime.fromisoformat(record.at or record.date)
        time = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        first[episode_of(record.id)] = min(time, first.get(episode_of(record.id), time))
    times = sorted(first.values())
    return 1 + sum(later - earlier > seconds for earlier, later in pairwise(times))

"""What the result of a check does to a lesson."""

from attrs import frozen

from hardwon.deriver.model.ladder import RUNGS, height


@frozen(kw_only=True)
class Verification:
    """One lesson's check.

    `outcome` is promote, refresh, demote, retire or inconclusive where it ran, and would-run or
    skipped where it did not. `recorded` says that a verdict holds it.
    """

    id: str
    statement: str
    command: str | None
    outcome: str
    before: str
    after: str
    note: str = ""
    flags: tuple[str, ...] = ()
    recorded: bool = False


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

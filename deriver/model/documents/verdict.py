"""What a verdict's file holds: one later fact about one claim or many."""

from collections.abc import Callable

from attrs import evolve, field, frozen

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.candidate import Covers, digest_in
from hardwon.ledger.input.vocabulary import RECEIPTS

STATUS_VERBS = ("promote", "reject", "merge", "retire", "archive", "restore")
VERBS = (*STATUS_VERBS, "amend", "evidence", "feedback", "verify", "gate")
UNREADABLE = "unreadable"
"""The verb of what stands in for a verdict that cannot be read. No file may have it."""

Value = str | bool | tuple[str, ...]


@frozen(kw_only=True)
class Target:
    """`after` is the verdicts that this one overrides, of those that its author saw.

    `saw` is the further records that a `retire` or `restore` covers. `status` is where a `restore`
    leads. `is_file` says that the subject was a file; older verdicts say so by a `content`.
    """

    id: str
    digest: str
    after: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()
    status: str = ""
    is_file: bool = False
    content: str = ""
    rung: str = ""
    """Where a check, or a receipt after it, leaves the lesson. With it go the next two."""
    command: str = ""
    result: str = ""
    covers: Covers = field(factory=dict)
    """What its author saw and wants served. A file with no hashes means: nothing new."""
    drops: Covers = field(factory=dict)
    """The additions that its author saw and does not want."""
    summarises: str = ""
    """Where the verdict sets a summary, the hash of the statement that it is for."""


@frozen(kw_only=True)
class Verdict:
    format: int
    id: str
    verb: str
    author: str
    origin: str
    at: str
    episode: str = ""
    reason: str = ""
    evidence: tuple[str, ...] = ()
    unresolved: tuple[str, ...] = ()
    into: str = ""
    by: str = ""
    mute: bool = False
    feedback: str = ""
    commit: str = ""
    dirty: bool = False
    """Whether the work tree differed from `commit`."""
    holds: bool = False
    """On a `verify`, that someone read the lessons against the code, and ran no check."""
    breaker: str = ""
    set: dict[str, Value] = field(factory=dict)
    allowed: tuple[str, ...] = ()
    targets: tuple[Target, ...]

    @property
    def path(self) -> str:
        return f"{VERDICTS}/{self.id}.md"

    @property
    def vote(self) -> tuple[str, str, str]:
        """Feedback counts once for each of these: an episode, or else an author's day."""
        return self.feedback, self.origin, self.episode or f"{self.author} {self.at[:10]}"

    def registers(self, target: Target) -> tuple[str, ...]:
        status = ("status",) * (self.verb in STATUS_VERBS)
        return status + ("rung",) * bool(target.rung) + tuple(self.set)

    def limited_to(self, keeps: Callable[[str], bool]) -> "Verdict":
        """Drop all mention of the claims whose digest `keeps` refuses, and a merge into one."""

        def rest(target: Target) -> Target:
            return evolve(
                target,
                saw=tuple(name for name in target.saw if keeps(digest_in(name))),
                covers={name: of for name, of in target.covers.items() if keeps(digest_in(name))},
                drops={name: of for name, of in target.drops.items() if keeps(digest_in(name))},
            )

        targets = () if self.into and not keeps(digest_in(self.into)) else self.targets
        return evolve(
            self,
            targets=tuple(rest(target) for target in targets if keeps(target.digest)),
            by=self.by if keeps(digest_in(self.by)) else "",
        )

    def confirms(self, target: Target) -> bool:
        """Return whether its author vouched for the claim, with the file as it then was."""
        reworded = not self.set.keys().isdisjoint(("statement", "detail", "about"))
        receipt = self.origin != "agent" and any(
            item.partition(":")[0] in RECEIPTS and item not in self.unresolved
            for item in self.evidence
        )
        return (
            reworded or receipt or target.result == "passed" or self.verb in ("promote", "restore")
        )

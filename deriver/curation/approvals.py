"""Which proposals are approved, and which of those can be carried out together."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from hardwon.deriver.curation.proposals import APPLICABLE, ONE_AT_A_TIME, VERDICTS, Proposal
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.reporter import Reporter


@frozen
class Approval:
    """A yes to a proposal. `text` rewords it, and `personal` elevates into the user's file."""

    proposal: Proposal
    text: str | None = None
    personal: bool = False


Approver = Callable[[Sequence[Proposal]], Iterable[Approval] | None]


@frozen(kw_only=True)
class ByVerdict:
    """Approves the proposals of some verdicts. `only` and `texts` each need a single one."""

    verdicts: Sequence[str]
    only: str | None
    nominated: Sequence[str]
    texts: Mapping[str, str | None]
    personal: bool

    def __attrs_post_init__(self) -> None:
        for verdict, text in self.texts.items():
            if text and verdict not in self.verdicts:
                raise InputError(f"that wording is for a {verdict}", f"add --apply {verdict}")
        if self.only is not None and not self.verdicts:
            raise InputError("--only narrows what is applied", "add --apply VERDICT")
        if self.only is not None and not self.only.strip():
            raise InputError("--only is empty", "name a record or a memory, or leave it out")

    def __call__(self, proposals: Sequence[Proposal]) -> list[Approval] | None:
        if not self.verdicts:
            return None
        return [
            Approval(proposal, self.texts.get(verdict), self.personal)
            for verdict in dict.fromkeys(self.verdicts)
            for proposal in self._approved(verdict, proposals)
        ]

    def _approved(self, verdict: str, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Return a verdict's approved proposals. Nominating a lesson approves it by name."""
        by_name = verdict == "elevate" and self.nominated and not self.only
        names = self.nominated if by_name else [self.only]
        return list(
            dict.fromkeys(p for only in names for p in self._group(verdict, proposals, only))
        )

    def _group(
        self, verdict: str, proposals: Sequence[Proposal], only: str | None
    ) -> list[Proposal]:
        group = [p for p in proposals if p.verdict == verdict and (not only or _is_for(p, only))]
        if only and not group:
            raise InputError(f"no {verdict} is proposed for that", "see: hardwon knowledge curate")
        if len(group) > 1 and (only or verdict in ONE_AT_A_TIME or self.texts.get(verdict)):
            raise InputError(
                f"{len(group)} proposals would {verdict}, and this is for one at a time",
                f"say which, as in: --only {short_names(group[0])[0]}",
            )
        return group


def ballots(proposals: Sequence[Proposal]) -> Iterator[list[Proposal]]:
    """Yield the proposals in groups, each of which one yes approves."""
    for verdict in VERDICTS:
        group = [proposal for proposal in proposals if proposal.verdict == verdict]
        if verdict in ONE_AT_A_TIME:
            yield from ([proposal] for proposal in group)
        elif group:
            yield group


def short_names(proposal: Proposal) -> list[str]:
    """Return a proposal's records as a user would type them."""
    return [digest_of(id_)[:8] if proposal.store == "lessons" else id_ for id_ in proposal.records]


def workable(approved: Iterable[Approval], reporter: Reporter) -> list[Approval]:
    """Drop each approval for a record that an earlier one merges, archives or elevates."""
    kept = []
    settled: set[str] = set()
    for approval in approved:
        proposal = approval.proposal
        if proposal.verdict not in APPLICABLE:
            raise InputError(
                "hardening is work for a person: the lesson needs a check",
                "run: hardwon knowledge amend REF --verified-by CMD, then: gate REF --break CMD",
            )
        if shared := settled.intersection(proposal.records):
            reporter.warn(
                f"{proposal.verdict} was passed over for {min(shared)}, which this run has changed"
            )
            continue
        if proposal.verdict != "compact":
            settled.update(proposal.records)
        kept.append(approval)
    return kept


def _is_for(proposal: Proposal, ref: str) -> bool:
    if proposal.store == "memories":
        return ref in proposal.records or f"{ref}.md" in proposal.records
    names = (*proposal.records, *map(digest_of, proposal.records))
    return any(name.startswith(ref.strip().lower()) for name in names)

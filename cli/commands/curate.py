"""`knowledge curate`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer
from attrs import frozen
from typer import Option

from hardwon.cli.commands.options import Json, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.curation.proposals import VERDICTS, Proposal
from hardwon.deriver.curation.reports import Curation, evidence_of, headline
from hardwon.deriver.curation.steps import Approval
from hardwon.ledger.errors import InputError
from hardwon.ledger.identity import digest_of
from hardwon.ledger.text import plural
from hardwon.ledger.vocabulary import choice

_APPLICABLE = VERDICTS[:-1]
_SHOWN = 10


def curate(
    apply: Annotated[
        list[str] | None,
        Option(metavar="VERDICT", help=f"Approve a group: {', '.join(_APPLICABLE)}. Repeatable."),
    ] = None,
    only: Annotated[
        str | None, Option(metavar="REF", help="Apply only the proposal for this record or memory.")
    ] = None,
    nominate: Annotated[
        str | None, Option(metavar="REF", help="Propose to elevate this, whatever its use.")
    ] = None,
    statement: Annotated[str | None, Option(metavar="TEXT", help="A merge's wording.")] = None,
    summary: Annotated[str | None, Option(metavar="TEXT", help="A compaction's wording.")] = None,
    personal: Annotated[bool, Option("--global", help="Elevate into your own file.")] = False,
    lessons_only: Annotated[bool, Option("--lessons-only", help="Leave memories out.")] = False,
    memories_only: Annotated[bool, Option("--memories-only", help="Leave lessons out.")] = False,
    as_json: Json = False,
) -> None:
    """Propose what to merge, compact, archive, elevate or harden, on evidence of use.

    Nothing changes until you approve it, with --apply or at the prompt. It never touches git.

    Examples:
        hardwon knowledge curate
        hardwon knowledge curate --apply archive
        hardwon knowledge curate --apply compact --only 3f9c2a71 --summary "a.sh needs LANG"
    """
    if lessons_only and memories_only:
        raise InputError("--lessons-only and --memories-only leave nothing", "pass one, or neither")
    flags = _Flags(
        verdicts=[choice("verdict", verdict, VERDICTS) for verdict in apply or ()],
        only=only,
        nominated=nominate,
        texts={"merge": statement, "compact": summary},
        personal=personal,
    )
    asking = not apply and not console.as_json and sys.stdin.isatty() and sys.stdout.isatty()
    curation = open_knowledge().curate(
        lessons=not memories_only,
        memories=not lessons_only,
        nominate=[nominate] if nominate else [],
        approve=flags.ask if asking else flags.approve,
    )
    proposed = () if asking or apply else _proposal_lines(curation.proposals)
    console.answer(curation, [*proposed, *_outcome_lines(curation, bool(apply))])


@frozen(kw_only=True)
class _Flags:
    verdicts: list[str]
    only: str | None
    nominated: str | None
    texts: dict[str, str | None]
    personal: bool

    def __attrs_post_init__(self) -> None:
        for verdict, text in self.texts.items():
            if text and verdict not in self.verdicts:
                raise InputError(f"that wording is for a {verdict}", f"add --apply {verdict}")
        if self.only is not None and not self.verdicts:
            raise InputError("--only narrows what is applied", "add --apply VERDICT")
        if self.only is not None and not self.only.strip():
            raise InputError("--only is empty", "name a record or a memory, or leave it out")

    def approve(self, proposals: Sequence[Proposal]) -> list[Approval] | None:
        if not self.verdicts:
            return None
        approvals = []
        for verdict in dict.fromkeys(self.verdicts):
            only = self.only or (self.nominated if verdict == "elevate" else None)
            group = [p for p in proposals if p.verdict == verdict and (not only or _names(only, p))]
            if only and not group:
                raise InputError(
                    f"no {verdict} is proposed for that", "see: hardwon knowledge curate"
                )
            if len(group) > 1 and (only or verdict == "elevate" or self.texts.get(verdict)):
                raise InputError(
                    f"{len(group)} proposals would {verdict}, and this is for one at a time",
                    f"say which, as in: --only {_short(group[0])[0]}",
                )
            approvals += [Approval(p, self.texts.get(verdict), self.personal) for p in group]
        return approvals

    def ask(self, proposals: Sequence[Proposal]) -> list[Approval] | None:
        approvals = []
        for verdict in VERDICTS:
            group = [proposal for proposal in proposals if proposal.verdict == verdict]
            for asked in [[p] for p in group] if verdict == "elevate" else filter(None, [group]):
                console.write(_whole_proposals(asked))
                if verdict in _APPLICABLE and typer.confirm(f"{verdict} {len(asked)}?"):
                    approvals += [Approval(p, personal=self.personal) for p in asked]
        return approvals or None


def _names(ref: str, proposal: Proposal) -> bool:
    if proposal.store == "memories":
        return ref in proposal.records or f"{ref}.md" in proposal.records
    names = (*proposal.records, *map(digest_of, proposal.records))
    return any(name.startswith(ref.strip().lower()) for name in names)


def _short(proposal: Proposal) -> list[str]:
    return [digest_of(id_)[:8] if proposal.store == "lessons" else id_ for id_ in proposal.records]


def _proposal_lines(proposals: Sequence[Proposal]) -> Iterator[Line]:
    for verdict in VERDICTS:
        group = [proposal for proposal in proposals if proposal.verdict == verdict]
        yield from _whole_proposals(group[:_SHOWN])
        if more := len(group[_SHOWN:]):
            yield Styled(
                "faint", f"+{more} more to {verdict} (the saved report and --json have all)"
            )


def _whole_proposals(proposals: Sequence[Proposal]) -> Iterator[Line]:
    for proposal in proposals:
        yield Styled("strong", proposal.verdict), f"  {proposal.why}"
        for name, statement in zip(_short(proposal), proposal.statements, strict=True):
            yield "  ", Styled("id", name), f"  {statement}"
        if proposal.text:
            yield f"  becomes: {proposal.text}"
        if proposal.verdict == "harden":
            yield f"  next: hardwon knowledge amend {_short(proposal)[0]} --verified-by CMD"
        yield Styled("faint", f"  {evidence_of(proposal)}")


def _outcome_lines(curation: Curation, applying: bool) -> Iterator[Line]:
    for step in curation.applied:
        yield Styled("good", f"{step.verdict} applied"), f"; undo with: {step.undo}"
    yield from (f"  changed {path}" for path in curation.paths)
    counts = headline(curation)
    if applying or curation.applied:
        yield f"{counts}; {plural(len(curation.applied), 'step')} applied"
    else:
        yield counts + (
            "; nothing changed (approve with --apply VERDICT)" if curation.proposals else ""
        )
    if curation.report:
        yield Styled("faint", f"report: {curation.report}")

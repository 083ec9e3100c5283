"""The commands that keep a store small, and undo that: curate, elevate and restore-memory."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from hardwon.cli.commands.options import either, open_knowledge, output_path
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver import Approval, Curation, Proposal
from hardwon.deriver.curation.proposals import APPLICABLE, VERDICTS, ByVerdict, ballots, short_names
from hardwon.deriver.curation.reports import evidence_of, headline
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import plural

_SHOWN = 10
_DETAIL_LINES = 12


def curate(
    apply: Annotated[
        list[str] | None,
        Option(metavar="VERDICT", help=f"Approve a group: {either(APPLICABLE)} Repeatable."),
    ] = None,
    only: Annotated[
        str | None, Option(metavar="REF", help="Apply only the proposal for this record or memory.")
    ] = None,
    nominate: Annotated[
        list[str] | None,
        Option(metavar="REF", help="Propose to elevate this, whatever its use. Repeatable."),
    ] = None,
    statement: Annotated[str | None, Option(metavar="TEXT", help="A merge's wording.")] = None,
    summary: Annotated[str | None, Option(metavar="TEXT", help="A compaction's wording.")] = None,
    personal: Annotated[bool, Option("--global", help="Elevate into your own file.")] = False,
    lessons_only: Annotated[bool, Option("--lessons-only", help="Leave memories out.")] = False,
    memories_only: Annotated[bool, Option("--memories-only", help="Leave lessons out.")] = False,
    report: Annotated[
        Path | None, output_path("--report", help="Save the report here, not in the git folder.")
    ] = None,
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
    nominees = list(filter(None, nominate or ()))
    by_flags = ByVerdict(
        verdicts=[choice("verdict", verdict, VERDICTS) for verdict in apply or ()],
        only=only,
        nominated=nominees,
        texts={"merge": statement, "compact": summary},
        personal=personal,
    )
    asking = not apply and not console.as_json and sys.stdin.isatty() and sys.stdout.isatty()
    curation = open_knowledge().curate(
        lessons=not memories_only,
        memories=not lessons_only,
        nominate=nominees,
        report=report,
        approve=partial(_ask, personal=personal) if asking else by_flags,
    )
    proposed = () if asking or apply else _proposal_lines(curation.proposals)
    console.answer(curation, [*proposed, *_outcome_lines(curation, bool(apply))])


def _ask(proposals: Sequence[Proposal], personal: bool) -> list[Approval] | None:
    approvals = []
    for ballot in ballots(proposals):
        console.write(_whole_proposals(ballot))
        verdict = ballot[0].verdict
        if verdict in APPLICABLE and typer.confirm(f"{verdict} {len(ballot)}?"):
            approvals += [Approval(proposal, personal=personal) for proposal in ballot]
    return approvals or None


def _proposal_lines(proposals: Sequence[Proposal]) -> Iterator[Line]:
    for verdict in VERDICTS:
        group = [proposal for proposal in proposals if proposal.verdict == verdict]
        yield from _whole_proposals(group[:_SHOWN])
        if more := len(group[_SHOWN:]):
            yield Styled("faint", f"+{more} more to {verdict} (--json and the report have all)")


def _whole_proposals(proposals: Sequence[Proposal]) -> Iterator[Line]:
    for proposal in proposals:
        yield Styled("strong", proposal.verdict), f"  {proposal.why}"
        listed = zip(short_names(proposal), proposal.statements, proposal.details, strict=True)
        for name, statement, detail in listed:
            yield "  ", Styled("id", name), f"  {statement}"
            yield from _detail_lines(detail.splitlines())
        if proposal.text:
            yield f"  becomes: {proposal.text}"
        if proposal.verdict == "harden":
            amend = f"hardwon knowledge amend {short_names(proposal)[0]}"
            yield f"  next: {amend} --verified-by CMD"
            yield f"  or, if one line makes the mistake: {amend} --guard --when-added REGEX"
        yield Styled("faint", f"  {evidence_of(proposal)}")


def _detail_lines(lines: Sequence[str]) -> Iterator[Line]:
    yield from (f"    | {line}" for line in lines[:_DETAIL_LINES])
    if more := len(lines[_DETAIL_LINES:]):
        yield Styled("faint", f"    | +{plural(more, 'line')} (--json and the report have all)")


def _outcome_lines(curation: Curation, applying: bool) -> Iterator[Line]:
    for step in curation.applied:
        yield Styled("good", f"{step.verdict} applied"), f"; undo with: {step.undo}"
    yield from (f"  changed {path}" for path in curation.paths)
    counts = headline(curation)
    if applying or curation.applied:
        yield f"{counts}; {plural(len(curation.applied), 'step')} applied"
    elif curation.proposals:
        yield f"{counts}; nothing changed (approve with --apply VERDICT)"
    else:
        yield counts
    if curation.report:
        yield Styled("faint", f"report: {curation.report}")


def elevate(
    ref: Annotated[
        str | None,
        Argument(metavar="[REF]", help="The start of an id or digest."),
    ] = None,
    personal: Annotated[
        bool, Option("--global", help="Use your own file, which is read in every repository.")
    ] = False,
    remove: Annotated[
        bool, Option("--remove", help="Take it out of every file that holds it.")
    ] = False,
    refresh: Annotated[
        bool, Option("--refresh", help="Write the block again, as after a merge conflict.")
    ] = False,
) -> None:
    """Put a lesson in AGENTS.md or CLAUDE.md, which agents read at every start.

    Examples:
        hardwon knowledge elevate 3f9c2a71
        hardwon knowledge elevate 3f9c2a71 --global
        hardwon knowledge elevate 3f9c2a71 --remove
        hardwon knowledge elevate --refresh
    """
    if refresh and (ref is not None or personal or remove):
        raise InputError(
            "--refresh takes no REF, --global or --remove",
            "run: hardwon knowledge elevate --refresh",
        )
    if ref is None and not refresh:
        raise InputError("no lesson is named", "give a REF, or --refresh")
    knowledge = open_knowledge()
    if ref is None:
        paths = knowledge.refresh_elevated()
        said = [f"refreshed {path}" for path in paths] or ["nothing to refresh"]
        console.answer({"refreshed": bool(paths), "paths": paths}, said)
    elif remove:
        paths = knowledge.withdraw(ref)
        said = [f"removed {ref} from {path}" for path in paths] or [f"{ref} is not elevated"]
        console.answer({"elevated": False, "paths": paths}, said)
    else:
        path = knowledge.elevate(ref, personal=personal)
        undo = Styled("faint", f"  to undo: hardwon knowledge elevate {ref} --remove")
        console.answer({"elevated": True, "paths": [path]}, [f"elevated {ref} to {path}", undo])


def restore_memory(
    name: Annotated[str, Argument(metavar="NAME", help="The topic file's name.")],
) -> None:
    """Undo the last curation of one of Claude Code's memories.

    An archived file comes back, and its line in MEMORY.md is as it was. A merge is undone whole.

    Examples:
        hardwon knowledge restore-memory use-uv.md
    """
    paths = open_knowledge().restore_memory(name)
    console.answer(
        {"memory": name, "paths": paths},
        [f"restored {name}", *(Styled("faint", f"  {path}") for path in paths)],
    )

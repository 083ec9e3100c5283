"""What a run of curation did, and the Markdown account of it that is kept outside git."""

from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from hardwon.deriver.curation.proposals import Proposal
from hardwon.deriver.model.documents.render import code, prose
from hardwon.deriver.store.sole_writer import sole_writer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import new_id
from hardwon.ledger.system import files
from hardwon.ledger.system.text import plural


@frozen(kw_only=True)
class Applied:
    verdict: str
    records: tuple[str, ...]
    paths: tuple[str, ...]
    undo: str


@frozen(kw_only=True)
class Curation:
    """`paths` is all that the run changed, and `report` where its account was saved."""

    proposals: tuple[Proposal, ...]
    observed_days: int
    applied: tuple[Applied, ...] = ()
    paths: tuple[str, ...] = ()
    report: str | None = None


def evidence_of(proposal: Proposal) -> str:
    periods = f" ({', '.join(proposal.periods)})" if proposal.periods else ""
    days = plural(proposal.observed_days, "observed day")
    return f"{plural(proposal.uses, 'use')} in {days}{periods}"


def headline(curation: Curation) -> str:
    days = plural(curation.observed_days, "observed day")
    return f"{plural(len(curation.proposals), 'proposal')} from {days}"


def save_report(workspace: Workspace, curation: Curation) -> str | None:
    path = str(_folder(workspace) / f"{new_id()}.md")
    try:
        with sole_writer(workspace, str(_folder(workspace))):
            files.publish([(path, "\n\n".join(_report(curation)).encode() + b"\n")])
    except OSError as error:
        workspace.reporter.warn(f"the report was not saved: {error.strerror}")
        return None
    return path


def discard_reports_naming(workspace: Workspace, digest: str) -> None:
    """For `purge`: a report quotes the statements that it proposes something for."""
    for path in _folder(workspace).glob("*"):
        if digest.encode() in path.read_bytes():
            path.unlink()


def _folder(workspace: Workspace) -> Path:
    return Path(workspace.repository.shared_state, "curation")


def _report(curation: Curation) -> Iterator[str]:
    yield "# Curation"
    yield f"{headline(curation)}."
    for proposal in curation.proposals:
        yield f"## {proposal.verdict.capitalize()} ({proposal.store})"
        yield f"{proposal.why.capitalize()}. Evidence: {evidence_of(proposal)}."
        listed = zip(proposal.records, proposal.statements, strict=True)
        yield "\n".join(f"- {code(id_)} {prose(statement)}" for id_, statement in listed)
        if proposal.text:
            yield f"Proposed wording: {prose(proposal.text)}"
    if curation.paths:
        yield "## Applied"
        yield from (f"{step.verdict}; undo with {code(step.undo)}" for step in curation.applied)
        yield "\n".join(f"- {code(path)}" for path in curation.paths)

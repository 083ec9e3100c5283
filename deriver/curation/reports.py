"""What a run of curation did, and the Markdown account of it that it leaves."""

from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from hardwon.deriver.curation.proposals import Proposal
from hardwon.deriver.exchange.exports import outputs
from hardwon.deriver.model.documents.render import block, code, prose
from hardwon.deriver.store.writing import sole_writer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import new_id
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import plural


@frozen(kw_only=True)
class Applied:
    verdict: str
    records: tuple[str, ...]
    paths: tuple[str, ...]
    undo: str


@frozen(kw_only=True)
class Curation:
    """A run of curation. `paths` are the files that it changed, and `report` its account."""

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


def start_report(workspace: Workspace, curation: Curation, typed: Path) -> str:
    """Write the proposals where the user asked, so that a bad path fails before any step."""
    path = Path(workspace.repository.cwd, typed.expanduser())
    if path.is_dir():
        raise InputError(f"{typed} is not a plain file", "name a file, as in: --report curation.md")
    if outputs.is_stream(path):  # it gets the finished report alone
        return str(path)
    outputs.write(workspace.repository, path, outputs.CURATION, _encoded(curation))
    return str(path.resolve())


def save_report(workspace: Workspace, curation: Curation, chosen: str | None) -> str | None:
    """Save the report at the `chosen` path, or else in the git folder, and return where."""
    path = chosen or str(_folder(workspace) / f"{new_id()}.md")
    data = _encoded(curation)
    try:
        with sole_writer(workspace, str(_folder(workspace))):
            if chosen:
                outputs.write(workspace.repository, Path(path), outputs.CURATION, data)
            else:
                files.publish([(path, data)])
    except OSError as error:
        workspace.reporter.warn(f"the report was not saved: {error.strerror}")
        return None
    return path


def _encoded(curation: Curation) -> bytes:
    return "\n\n".join(_report(curation)).encode() + b"\n"


def _folder(workspace: Workspace) -> Path:
    return Path(workspace.repository.shared_state, "curation")


def _report(curation: Curation) -> Iterator[str]:
    yield "# Curation"
    yield f"{headline(curation)}."
    for proposal in curation.proposals:
        yield f"## {proposal.verdict.capitalize()} ({proposal.store})"
        yield f"{proposal.why.capitalize()}. Evidence: {evidence_of(proposal)}."
        listed = zip(proposal.records, proposal.statements, proposal.details, strict=True)
        for id_, statement, detail in listed:
            yield f"- {code(id_)} {prose(statement)}"
            if detail:
                yield block(detail)
        if proposal.text:
            yield f"Proposed wording: {prose(proposal.text)}"
    if curation.paths:
        yield "## Applied"
        yield from (f"{step.verdict}; undo with {code(step.undo)}" for step in curation.applied)
        yield "\n".join(f"- {code(path)}" for path in curation.paths)

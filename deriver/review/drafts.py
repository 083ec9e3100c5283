"""A verdict before it is signed and has targets: its verb, and why it is given."""

from collections.abc import Sequence

from attrs import evolve

from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT
from hardwon.ledger.input import bar, references
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.system.errors import InputError

_NEEDS = {
    "test": "; give a file that git does not ignore, or a test's name and PASS",
    "doc": "; git ignores that file, so no teammate has it",
}


def blank(verb: str) -> Verdict:
    return Verdict(format=FORMAT, id="", verb=verb, author="", origin="", at="", targets=())


def with_grounds(
    workspace: Workspace,
    verb: str,
    reason: str | None,
    allow: Sequence[str],
    evidence: Sequence[str] = (),
    *,
    needs_reason: bool = False,
) -> Verdict:
    """The reason and evidence are checked, and the references looked up."""
    allowed = bar.parse_allowed(allow)
    checker = FieldChecker(workspace.repository, workspace.settings, workspace.warn_once)
    typed = checker.clean({"reason": reason, "evidence": evidence}, allow=allowed)
    draft = evolve(blank(verb), allowed=allowed, **typed)
    if needs_reason and not draft.reason:
        raise InputError("a reason is needed, for whoever meets this again", "add --reason WHY")
    if not draft.evidence:
        return draft
    resolved = references.resolve(draft.evidence, workspace.repository)
    unresolved = tuple(item for item in draft.evidence if item not in resolved)
    for item in unresolved:
        needs = _NEEDS.get(item.partition(":")[0], "")
        workspace.reporter.warn(f"{item} does not resolve, so it counts for nothing{needs}")
    named = tuple(dict.fromkeys(resolved.get(item, item) for item in draft.evidence))
    return evolve(draft, evidence=named, unresolved=unresolved)

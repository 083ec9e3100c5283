"""Why a verdict was given."""

from collections.abc import Sequence
from typing import Any

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input import bar, references
from hardwon.ledger.input.fields import FieldChecker


def grounds(
    workspace: Workspace,
    reason: str | None,
    evidence: Sequence[str] = (),
    allow: Sequence[str] = (),
) -> dict[str, Any]:
    """A verdict's reason and evidence, checked, with its references looked up."""
    allowed = bar.parse_allowed(allow)
    checker = FieldChecker(workspace.repository, workspace.settings)
    said = checker.clean({"reason": reason, "evidence": evidence}, allow=allowed)
    if given := said.get("evidence"):
        resolved = references.resolve(given, workspace.repository)
        said["evidence"] = tuple(dict.fromkeys(resolved.get(item, item) for item in given))
        said["unresolved"] = tuple(item for item in given if item not in resolved)
        for item in said["unresolved"]:
            workspace.reporter.warn(f"{item} does not resolve, so it counts for nothing")
    return said | {"allowed": allowed}

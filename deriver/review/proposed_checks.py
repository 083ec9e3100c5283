"""When the check that came with an observation becomes its lesson's `verified_by`."""

import shlex
from collections.abc import Sequence

from hardwon.deriver.model.record import Record
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.text import plural

_NAMED = 5


def adoptable(record: Record) -> str | None:
    """Only a waiting record's own proposal is, and it never replaces a reviewer's check."""
    is_open = record.status == "candidate" and not record.verified_by and not record.source
    return record.proposed_check if is_open else None


def how_to_adopt(record: Record) -> str:
    command = shlex.quote(record.proposed_check or "")
    return f"hardwon knowledge amend {record.digest[:8]} --verified-by {command}"


def mention_unadopted(workspace: Workspace, records: Sequence[Record]) -> None:
    left = [record for record in records if record.proposed_check and not record.verified_by]
    if left and not workspace.callers:
        workspace.reporter.warn(
            f"{plural(len(left), 'proposed check')} not adopted; "
            "if `verify --run` and CI should run that code:"
        )
        for record in left[:_NAMED]:
            workspace.reporter.warn(f"  {how_to_adopt(record)}")
        if len(left) > _NAMED:
            workspace.reporter.warn(f"  +{len(left) - _NAMED} more, which `show REF` gives")

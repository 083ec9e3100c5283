"""Warning of a guard that no edit and no command can trigger."""

from collections.abc import Iterable

from hardwon.deriver.model.record import Record, commands_of, paths_of
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.routes import is_path


def warn_of_idle_guards(workspace: Workspace, records: Iterable[Record]) -> None:
    for record in records:
        merged = [subject for subject in record.also_about if is_path(subject) and subject != "."]
        if record.guard and not (paths_of(record) or merged or commands_of(record)):
            workspace.reporter.warn(
                f"the guard on {record.digest[:8]} will never hold anything, since it is about no "
                "file or command; give it one with amend --applies-to PATH, "
                'or amend --subject "command:PROGRAM WORD"'
            )

"""An agent's daily limit, which keeps one that is stuck in a loop from filling the queue."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import DailyLimitError


def captures_today(workspace: Workspace) -> int:
    """Return how many notes agents' episodes took in this worktree, on this local calendar day."""
    try:
        return os.path.getsize(_tally(workspace))
    except OSError:
        return 0


@contextmanager
def spending(workspace: Workspace, count: int) -> Iterator[None]:
    """Count `count` notes that are about to be recorded, or refuse all if they pass the limit."""
    settings = workspace.settings
    with workspace.ledger.lock("captures"):
        total = captures_today(workspace) + count
        if total > settings.daily_captures:
            raise DailyLimitError(
                f"agents may record {settings.daily_captures} notes a day in a worktree, "
                f"and this would make {total}",
                "keep the rest for tomorrow; a person can raise daily_captures in the settings",
            )
        path = _tally(workspace)
        folder = os.path.dirname(path)
        os.makedirs(folder, exist_ok=True)
        for day in set(os.listdir(folder)) - {os.path.basename(path)}:
            files.remove(os.path.join(folder, day))
        with open(path, "ab") as tally:  # a byte for each note, so that a count is never torn
            tally.write(b"." * count)
        try:
            yield
        except BaseException:
            with suppress(OSError):  # the first error is the one that says what was kept
                os.truncate(path, total - count)
            raise
    if total >= settings.daily_warning:
        workspace.reporter.warn(
            f"{total} of today's {settings.daily_captures} captures are used; "
            "record only what would help next time"
        )


def _tally(workspace: Workspace) -> str:
    day = clock.now().astimezone().date().isoformat()
    return os.path.join(workspace.repository.local_state, "captures", day)

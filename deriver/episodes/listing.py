"""Episodes at a glance."""

from itertools import islice

from attrs import frozen

from hardwon.deriver.episodes.current import is_abandoned
from hardwon.deriver.model.rules import RULES
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.event_names import BOUNDARIES, ENDED
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.system.errors import HardwonError


@frozen(kw_only=True)
class EpisodeSummary:
    """`status` is open, abandoned or ended. `notes` counts the events that become candidates."""

    id: str
    status: str
    origin: str
    label: str
    worktree: str
    started: str | None
    ended: str | None
    notes: int


def list_episodes(workspace: Workspace, limit: int | None) -> list[EpisodeSummary]:
    summaries = []
    for log in islice(workspace.ledger.newest_first(), limit or None):
        try:
            summaries.append(_summarise(workspace, log))
        except HardwonError as error:
            workspace.reporter.warn(f"{error}; {error.hint}")
    return summaries


def _summarise(workspace: Workspace, log: EpisodeLog) -> EpisodeSummary:
    start = log.start()
    notes, ended = 0, None
    for _, line in log.numbered_lines():
        notes += line["event"] in RULES
        if line["event"] in BOUNDARIES:
            ended = line["at"] if line["event"] == ENDED else None
    return EpisodeSummary(
        id=log.episode,
        status="ended" if ended else "abandoned" if is_abandoned(workspace, log, start) else "open",
        origin=str(start.get("origin", "")),
        label=str(start.get("label", "")),
        worktree=str(start.get("worktree", "")),
        started=start.get("at"),
        ended=ended,
        notes=notes,
    )

"""The records that one episode's own notes make, straight from its log. Imports are left out."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import asdict

from hardwon.deriver.model.derive import derive
from hardwon.deriver.model.fold import fold
from hardwon.ledger.events import (
    DecisionRecorded,
    Event,
    KnowledgeDerived,
    ObservationRecorded,
    QuestionResolved,
    RepositoryChecked,
    SessionStarted,
)
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.structure import structure

_READ = (SessionStarted, ObservationRecorded, DecisionRecorded, QuestionResolved, KnowledgeDerived)


def records_of(log: EpisodeLog) -> Iterator[tuple[dict[str, Any], str | None]]:
    """Each record's fields, with the episode's worktree if its candidate was ever written."""
    events: list[Event] = []
    for shape in _READ:
        for line in reversed(list(log.newest_first(shape.name))):
            with suppress(ValueError):  # `check` reports a damaged event
                events.append(structure(line, shape))
    written = {path for each in events if isinstance(each, KnowledgeDerived) for path in each.paths}
    worktree = next((each.worktree for each in events if isinstance(each, SessionStarted)), "")
    for record in fold(derive(log.episode, [*events, RepositoryChecked()])).records:
        yield asdict(record, recurse=False), worktree if record.path in written else None

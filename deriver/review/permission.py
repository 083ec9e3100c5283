"""What an agent may not do in review, and the unreviewed words that it is not shown.

This keeps an agent from reviewing its own work by accident. The real gate is the pull request.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from typing import Any, TypeVar

import attrs
from attrs import evolve

from hardwon.deriver.episodes.current import open_here
from hardwon.deriver.model.changes import Change
from hardwon.deriver.model.record import Addition, Record, Step
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError

Answer = TypeVar("Answer")

WITHHELD = "(unreviewed, so only a person is shown it)"
_A_BARE_NAME = re.compile(r"(commit|file|test):[\w./-]+(:\d+(-\d+)?)?")


def require_reviewer(workspace: Workspace) -> None:
    """Refuse the caller if the environment shows an agent whose hooks opened an episode."""
    if workspace.is_personal:
        require_person(workspace, "review in the personal store")
    if not workspace.may_review and any(map(_has_the_callers_episode, _visited(workspace))):
        raise HardwonError(
            "review is for people: an agent may not run it here",
            "ask a person to run `hardwon knowledge review` in their own terminal; "
            "the team can allow it with the setting agents_may_review",
        )


def require_person(workspace: Workspace, what: str) -> None:
    """Refuse any agent, whatever the settings allow."""
    if workspace.callers:
        raise HardwonError(
            f"{what} is for people: an agent may not run it",
            "ask a person to run this command in their own terminal",
        )


def _visited(workspace: Workspace) -> Iterator[Workspace]:
    """Yield this workspace, and those that an agent may have left with `-C` or `cd`."""
    yield workspace
    for folder in filter(None, (".", os.environ.get("OLDPWD"))):
        with suppress(HardwonError, OSError):
            yield Workspace(folder)


def _has_the_callers_episode(workspace: Workspace) -> bool:
    agents = {start.get("agent") for _, start in open_here(workspace)}
    return any(
        caller.agent in agents or (caller.session and workspace.ledger.bound_to(caller.session))
        for caller in workspace.callers
    )


def for_the_caller(workspace: Workspace, answer: Answer) -> Answer:
    """Return an answer of the library, less the words that an agent may not be shown."""
    return _cleared(answer, workspace.may_review) if workspace.callers else answer


def _cleared(value: Any, reviews: bool) -> Any:
    if isinstance(value, Record):
        return _record(value, reviews)
    if isinstance(value, Step):
        return _step(value)
    if isinstance(value, Addition):
        return value if reviews else _addition(value)
    if isinstance(value, Change) and value.change == "repeated" and not reviews:
        return evolve(value, statement=WITHHELD, about="")
    if attrs.has(type(value)):
        fields = attrs.fields(type(value))
        return evolve(value, **{f.alias: _cleared(getattr(value, f.name), reviews) for f in fields})
    if type(value) is dict:
        return {key: _cleared(item, reviews) for key, item in value.items()}
    if type(value) in (tuple, list):
        return type(value)(_cleared(item, reviews) for item in value)
    if isinstance(value, list):  # one with attributes of its own, as the groups are
        copied = copy(value)
        copied[:] = _cleared(list(value), reviews)
        vars(copied).update(_cleared(vars(value), reviews))
        return copied
    return value


def _record(record: Record, reviews: bool) -> Record:
    if record.status in ("sighting", "merged") and not reviews:
        return _repeat(record)
    if not record.hearsay or (reviews and record.status == "candidate"):
        return record
    # What resolved, and is a name alone, says no more than the repository does.
    names = set(filter(_A_BARE_NAME.fullmatch, record.hearsay)) - set(record.unresolved)
    hidden = set(record.hearsay) - names

    def without(references: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(reference for reference in references if reference not in hidden)

    return evolve(
        record,
        evidence=without(record.evidence),
        unresolved=without(record.unresolved),
        hearsay=without(record.hearsay),
        cites=tuple(path for path in record.cites if f"file:{path}" not in hidden),
    )


def _repeat(record: Record) -> Record:
    """Return a repeat without its unreviewed text. The reviewed text is in its lesson."""
    if record.status == "sighting" and not str(record.counts_toward).endswith(record.digest):
        record = evolve(record, statement=WITHHELD, about="")
    return evolve(
        record,
        detail=record.detail and WITHHELD,
        evidence=(),
        unresolved=(),
        hearsay=(),
        cites=(),
        applies_to=(),
        tags=(),
        source={},
        key=None,
        proposed_check=None,
    )


def _step(step: Step) -> Step:
    if step.verb != "feedback" and (step.origin, step.verb) != ("agent", "evidence"):
        return step
    return evolve(step, reason=WITHHELD if step.reason or step.evidence else "", evidence=())


def _addition(addition: Addition) -> Addition:
    return evolve(
        addition, statement=WITHHELD, detail=WITHHELD, applies_to=(), about=None, source={}
    )

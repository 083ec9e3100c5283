"""Opting this repository out of a subscribed store's lesson, and back in.

It is an empty file and no verdict, since a verdict on an absent record would fail `check --strict`.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from attrs import evolve

from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.model.record import Record
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.review.verdict_files import Review
from hardwon.deriver.store import access, lookup, sources
from hardwon.deriver.store.subscriptions import opt_out_folder
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files

_STATUS_AFTER = {"retire": "retired", "restore": "lesson"}
_OURS = {"retire": ("lesson",), "restore": ("retired", "archived", "merged")}
"""A local record of the same claim is the one meant, if the verb would act on it."""


def with_borrowed(
    workspace: Workspace, verb: str, refs: Sequence[str], local: Callable[[Sequence[str]], Review]
) -> Review:
    """Retire or restore: `local` does it for this repository's own records."""
    if not sources.stamp_of_stores(workspace):  # spares the questions below a look at each file
        return local(refs)
    review = _act(workspace, verb, refs, local)
    if verb == "retire":
        _warn_of_twins(workspace, {record.digest for record in review.records})
    return review


def _warn_of_twins(workspace: Workspace, digests: set[str]) -> None:
    """Warn of each retired claim that another store still serves."""
    twins = access.ask(
        workspace, lambda db: [each for d in sorted(digests) for each in lookup.borrowed(db, d)]
    )
    for twin in twins:
        if twin.status == "lesson":
            ref, option = twin.digest[:8], "--personal " * (twin.store == PERSONAL)
            workspace.reporter.warn(
                f"{ref} is still served from the store {twin.store}; "
                f"to end that too: hardwon {option}knowledge retire {ref} --reason WHY"
            )


def _act(
    workspace: Workspace, verb: str, refs: Sequence[str], local: Callable[[Sequence[str]], Review]
) -> Review:
    named = access.ask(
        workspace, lambda db: {ref: lookup.borrowed(db, ref, unless=_OURS[verb]) for ref in refs}
    )
    lessons = [each for found in named.values() for each in found if each.store != PERSONAL]
    if not lessons:
        return local(refs)
    require_reviewer(workspace)
    rest = [ref for ref in refs if not any(each in lessons for each in named[ref])]
    review = local(rest) if rest else Review(verb=verb)
    status = _STATUS_AFTER[verb]
    changing = [each for each in lessons if each.status != status]
    return evolve(
        review,
        records=(*review.records, *(evolve(each, status=status) for each in changing)),
        unchanged=(*review.unchanged, *(each for each in lessons if each.status == status)),
        paths=(*review.paths, *(_flip(workspace, each) for each in changing)),
    )


def _flip(workspace: Workspace, lesson: Record) -> str:
    path = f"{opt_out_folder(lesson.store)}/{lesson.digest}"
    full_path = workspace.repository.path(path)
    if lesson.status == "lesson":
        files.publish([(full_path, b"")])
    else:
        files.remove(full_path)
        with suppress(OSError):  # unless it holds others
            os.rmdir(os.path.dirname(full_path))
    return path

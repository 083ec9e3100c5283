"""Running the deriver: looking things up before it, and writing its files after."""

import os
from collections.abc import Callable, Iterable, Sequence

from attrs import frozen

from hardwon.deriver.model.derive import derive
from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.documents.candidate import Addendum, Candidate
from hardwon.deriver.model.documents.render import render
from hardwon.deriver.store import survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.events import Event, KnowledgeDerived, Note, RepositoryChecked
from hardwon.ledger.input.references import resolve
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.system import files, globs


@frozen(kw_only=True)
class Derivation:
    """`paths` are the files written, from the root. `episode` is None where there was not one."""

    episode: str | None = None
    written: int = 0
    unchanged: int = 0
    paths: tuple[str, ...] = ()


def derive_episode(
    workspace: Workspace,
    log: EpisodeLog,
    events: Sequence[Event],
    *,
    dry_run: bool = False,
    wanted: Callable[[str, bool], bool] = lambda path, listed: not listed,
    closing: Sequence[Event] = (),
) -> Derivation:
    """Write the files that `events` call for. The caller has held the lock since reading them.

    `wanted` picks the files, given whether an earlier derivation lists each. By default those are
    left alone: they may be on another branch, stashed, or deleted on purpose.
    """
    findings = check_repository(workspace, events)
    if findings and not dry_run:
        log.append(event.to_line() for event in findings)
    documents = derive(log.episode, [*events, *findings])
    listed = {p for event in events if isinstance(event, KnowledgeDerived) for p in event.paths}
    due = [
        document
        for document in documents
        if wanted(path := document.path, path in listed)
        and not (path in listed and workspace.repository.exists(path))
    ]
    derived = KnowledgeDerived(
        written=len(due),
        unchanged=len(documents) - len(due),
        paths=tuple(document.path for document in due),
        worktree_id=workspace.repository.worktree_id(),
    )
    if (due or closing) and not dry_run:
        publish(workspace, due)
        log.append(event.to_line() for event in (derived, *closing))
    return Derivation(
        episode=log.episode,
        written=derived.written,
        unchanged=derived.unchanged,
        paths=derived.paths,
    )


def check_repository(workspace: Workspace, events: Sequence[Event]) -> list[RepositoryChecked]:
    """Return the event that tells the deriver what git knows of any notes not yet checked."""
    notes: list[Note] = []
    for event in events:
        if isinstance(event, RepositoryChecked):
            notes.clear()
        elif isinstance(event, Note):
            notes.append(event)
    if not notes:
        return []
    generated = generated_among(workspace, (note.subject for note in notes))
    references = sorted({reference for note in notes for reference in note.evidence})
    resolved = resolve(references, workspace.repository)
    return [RepositoryChecked(resolved=resolved, generated=tuple(sorted(generated)))]


def generated_among(workspace: Workspace, subjects: Iterable[str]) -> set[str]:
    paths = set(filter(is_path, subjects))
    return workspace.repository.git.generated(paths) | {
        path for path in paths for glob in workspace.settings.generated if globs.covers(glob, path)
    }


def publish(workspace: Workspace, documents: Sequence[Candidate | Addendum]) -> None:
    if not documents:
        return
    from hardwon.deriver.store.writing import adding

    for warning in survey.sparse_warnings(workspace.repository):
        workspace.warn_once(warning)
    folder = workspace.repository.path(CANDIDATES)
    with adding(workspace, documents):
        files.publish(
            (path, render(document))
            for document in workspace.reporter.track(documents, "Writing candidates")
            # One that is there is from a derivation that was killed before it could say so.
            if not os.path.lexists(path := os.path.join(folder, os.path.basename(document.path)))
        )

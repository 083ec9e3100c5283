"""Deriving on request: now, again, or on behalf of a worktree that is gone."""

from collections.abc import Collection, Iterable, Sequence

from attrs import evolve

from hardwon.deriver.episodes import recovery, tally
from hardwon.deriver.episodes.current import current_episode, named_episode, open_here
from hardwon.deriver.episodes.derivation import Derivation, derive_episode
from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.candidate import id_in
from hardwon.deriver.store import survey
from hardwon.deriver.store.record_files import read_or_fail
from hardwon.deriver.store.writing import sole_writer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.codec import read_events
from hardwon.ledger.events import KnowledgeDerived, SessionEnded
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.system import files


def derive_now(workspace: Workspace, episode: str | None, *, dry_run: bool) -> Derivation:
    log = current_episode(workspace, episode)
    if not named_episode(episode) and not (log and log.is_open()):
        _name_agents_episodes(workspace)
    if log is None:
        return Derivation()
    with log.lock:
        derivation = derive_episode(workspace, log, read_events(log), dry_run=dry_run)
    if derivation.written and not dry_run:
        tally.share(workspace, log, derivation.written)
    return derivation


def _name_agents_episodes(workspace: Workspace) -> None:
    """Warn of each open agent's episode, whose notes would otherwise seem to be lost."""
    for log, start in open_here(workspace):
        if start.get("mode") == "agent":
            workspace.reporter.warn(
                "an agent's episode is open, and was not derived; to derive it, run: "
                f"hardwon knowledge derive --episode {log.episode}"
            )


def restore(workspace: Workspace, episode: str | None, *, dry_run: bool) -> Derivation:
    """Write missing files again: a named episode's, or all that this worktree has lost."""
    if named := named_episode(episode):
        return _rewrite(workspace, [workspace.ledger.existing(named)], (), dry_run)
    restored = restore_worktree(workspace, dry_run=dry_run)
    for path in sorted(recovery.missing_from_lessons(workspace).keys() - set(restored.paths)):
        workspace.reporter.warn(
            f"{path} was not restored: it may have been purged, or this clone never had it. "
            f"If it was purged, run: hardwon knowledge purge {id_in(path)}; "
            "otherwise check it out from git, after `git fetch --unshallow` in a shallow clone"
        )
    return restored


def restore_worktree(workspace: Workspace, *, dry_run: bool) -> Derivation:
    """Write this worktree's candidates, the files that its lessons lack, and its lost verdicts."""
    git = workspace.repository.git
    history = git.records_in_history()
    is_purged = recovery.purge_test(workspace, history)
    lost = [each for each in recovery.lost_verdicts(workspace) if each.is_here]
    missing = recovery.missing_from_lessons(workspace, [e.verdict for e in lost], read_or_fail)
    missing = {path: verdict for path, verdict in missing.items() if not is_purged(path)}
    found, in_doubt = recovery.from_history(workspace, missing)
    # One that git has seen but no longer tracks here was deleted on purpose, or is another
    # branch's, where an untracked copy would stop the checkout.
    skipped = (history - git.tracked(STORE)) | in_doubt | found.keys()
    here = workspace.repository.worktree_id()
    logs = [log for log in workspace.ledger.newest_first() if here in _homes(log)]
    derived = _rewrite(workspace, logs, skipped, dry_run, history=history)
    return _completed(workspace, derived, found, lost, dry_run)


def adopt_stranded(workspace: Workspace, episode: str | None, *, dry_run: bool) -> Derivation:
    """Write here what vanished worktrees left, and the lost verdicts of deleted branches."""
    derived = stranded_candidates(workspace, episode, dry_run=dry_run)
    lost = [] if episode else recovery.lost_verdicts(workspace)
    return _completed(workspace, derived, {}, [each for each in lost if each.is_stranded], dry_run)


def stranded_candidates(workspace: Workspace, episode: str | None, *, dry_run: bool) -> Derivation:
    """Write here what vanished worktrees recorded and no branch holds, and end their episodes."""
    living = workspace.repository.living_worktrees()
    ledger = workspace.ledger
    logs = [ledger.existing(episode)] if episode else ledger.newest_first()
    stranded = [log for log in logs if (homes := _homes(log)) and not homes & living]
    kept = workspace.repository.git.records_in_history() if stranded else set()
    return _rewrite(workspace, stranded, kept, dry_run, history=kept, close=True)


def _completed(
    workspace: Workspace,
    derived: Derivation,
    found: dict[str, bytes],
    lost: Sequence[recovery.Lost],
    dry_run: bool,
) -> Derivation:
    """Add the files `found` in git, and then the `lost` verdicts whose claims are now here."""
    present = {*survey.record_paths(workspace.repository), *derived.paths, *found}
    due = found | recovery.restorable(lost, present)
    if due and not dry_run:
        with sole_writer(workspace, workspace.repository.path(VERDICTS)):
            files.publish((workspace.repository.path(path), data) for path, data in due.items())
    return evolve(derived, written=derived.written + len(due), paths=(*derived.paths, *due))


def _homes(log: EpisodeLog) -> set[str]:
    """Return the worktree in which the episode began, and any that its files were written to."""
    lines = [log.start(), *log.newest_first(KnowledgeDerived.name)]
    return {str(line["worktree_id"]) for line in lines if "worktree_id" in line}


def _rewrite(
    workspace: Workspace,
    logs: Sequence[EpisodeLog],
    skipped: Collection[str],
    dry_run: bool,
    *,
    history: Iterable[str] = (),
    close: bool = False,
) -> Derivation:
    """Write the files of `logs` that are missing, unless they are `skipped` or were purged."""
    is_purged = recovery.purge_test(workspace, history)
    derivations = []
    for log in logs:
        with log.lock:
            closing = [SessionEnded(reason="stranded")] if close and log.is_open() else []
            derivations.append(
                derive_episode(
                    workspace,
                    log,
                    read_events(log),
                    dry_run=dry_run,
                    wanted=lambda path, _listed: path not in skipped and not is_purged(path),
                    closing=closing,
                )
            )
            if closing and not dry_run:
                workspace.ledger.mark_ended(log.episode)
    paths = tuple(path for each in derivations for path in each.paths)
    return Derivation(
        episode=logs[0].episode if len(logs) == 1 else None,
        written=len(paths),
        unchanged=sum(each.unchanged for each in derivations),
        paths=paths,
    )

"""Deriving on request: now, again, or on behalf of a worktree that is gone."""

from collections.abc import Callable, Iterable, Sequence

from hardwon.deriver.episodes.current import current_episode, named_episode, open_here
from hardwon.deriver.episodes.derivation import Derivation, derive_episode
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.events import KnowledgeDerived, SessionEnded
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.structure import read_events
from hardwon.ledger.system.git import Git


def derive_now(workspace: Workspace, episode: str | None, *, dry_run: bool) -> Derivation:
    log = current_episode(workspace, episode)
    if not named_episode(episode) and not (log and log.is_open()):
        _name_agents_episodes(workspace)
    if log is None:
        return Derivation()
    with log.lock:
        return derive_episode(workspace, log, read_events(log), dry_run=dry_run)


def _name_agents_episodes(workspace: Workspace) -> None:
    """Nobody else falls into an agent's episode, so its notes would seem to be lost."""
    for log, start in open_here(workspace):
        if start.get("mode") == "agent":
            workspace.reporter.warn(
                "an agent's episode is open, and was not derived; to derive it, run: "
                f"hardwon knowledge derive --episode {log.episode}"
            )


def restore(workspace: Workspace, episode: str | None, *, dry_run: bool) -> Derivation:
    """Write missing files again: a named episode's, or those of all this worktree's episodes."""
    if named := named_episode(episode):
        return _rewrite(workspace, [workspace.ledger.existing(named)], lambda _: True, dry_run)
    git = Git(workspace.repository.root)
    # One that git has seen but no longer tracks here was deleted on purpose, or is another
    # branch's, where an untracked copy would stop the checkout.
    elsewhere = git.records_in_history() - git.tracked(STORE)
    here = workspace.repository.worktree_id()
    logs = [log for log in workspace.ledger.newest_first() if here in _homes(log)]
    return _rewrite(workspace, logs, lambda path: path not in elsewhere, dry_run)


def adopt_stranded(workspace: Workspace, episode: str | None, *, dry_run: bool) -> Derivation:
    """Write here what vanished worktrees recorded and no branch holds, and end their episodes."""
    living = workspace.repository.living_worktrees()
    ledger = workspace.ledger
    logs = [ledger.existing(episode)] if episode else ledger.newest_first()
    stranded = [log for log in logs if (homes := _homes(log)) and not homes & living]
    kept = Git(workspace.repository.root).records_in_history() if stranded else set()
    return _rewrite(workspace, stranded, lambda path: path not in kept, dry_run, close=True)


def _homes(log: EpisodeLog) -> set[str]:
    """The worktree in which the episode began, and any that its files were written to."""
    lines = [log.start(), *log.newest_first(KnowledgeDerived.name)]
    return {str(line["worktree_id"]) for line in lines if "worktree_id" in line}


def _rewrite(
    workspace: Workspace,
    logs: Sequence[EpisodeLog],
    wanted: Callable[[str], bool],
    dry_run: bool,
    close: bool = False,
) -> Derivation:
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
                    wanted=lambda path, _listed: wanted(path),
                    closing=closing,
                )
            )
            if closing and not dry_run:
                workspace.ledger.mark_ended(log.episode)
    return derivations[0] if len(derivations) == 1 else _total(derivations)


def _total(derivations: Iterable[Derivation]) -> Derivation:
    paths: list[str] = []
    unchanged = 0
    for derivation in derivations:
        paths += derivation.paths
        unchanged += derivation.unchanged
    return Derivation(written=len(paths), unchanged=unchanged, paths=tuple(paths))

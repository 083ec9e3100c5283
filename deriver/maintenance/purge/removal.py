"""A purge from start to end: name the claim, search, then remove."""

import os
import re
from collections.abc import Iterable, Mapping

from attrs import frozen

from hardwon.deriver.curation.reports import discard_reports_naming
from hardwon.deriver.episodes import redaction
from hardwon.deriver.exchange.exports import copies
from hardwon.deriver.exchange.instructions import elevation
from hardwon.deriver.maintenance.overview import report_path
from hardwon.deriver.maintenance.purge import verdicts
from hardwon.deriver.maintenance.purge.traces import Search, noting_failure
from hardwon.deriver.model.documents import CANDIDATES
from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.store import access, lookup, survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.identity import DIGEST, digest_of, record_id
from hardwon.ledger.system import files, user_folders
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.git import Git

_RECORD_FILE = re.compile(f"{re.escape(CANDIDATES)}/({EPISODE_ID}-{DIGEST})")


@frozen(kw_only=True)
class Purge:
    """`paths` held the text; those `in_history` must also be rewritten out of git's history."""

    digest: str
    paths: tuple[str, ...]
    in_history: tuple[str, ...]
    episodes: tuple[str, ...]
    dry_run: bool
    remaining: tuple[str, ...] = ()
    """The places that still hold the text. After the purge, they cannot be found again."""
    unsearched: tuple[str, ...] = ()
    """What the search left out, and why."""


def purge(workspace: Workspace, ref: str, *, dry_run: bool) -> Purge:
    """Remove a claim. Its candidates go last, so that a purge cut short can be run again."""
    require_reviewer(workspace)
    repository = workspace.repository
    noted = {log: redaction.noted_ids(log) for log in workspace.ledger.newest_first()}
    filed = _ids_by_path(survey.record_paths(repository))
    git = Git(repository.root)
    gaps: list[str] = []
    history: set[str] = set()
    with noting_failure("git's history, for records", gaps):
        history = git.records_in_history()
    # History too, so that a purge which died at its last step can still say what to rewrite.
    ids = {*filed.values(), *_ids_by_path(history).values()}.union(*noted.values())
    digest = _digest_named(workspace, ref, ids)
    own_logs = [log for log in noted if record_id(log.episode, digest) in noted[log]]
    every_log = [*noted, *workspace.ledger.reads()]
    candidates = {path: b"" for path in sorted(filed) if digest_of(filed[path]) == digest}
    judged = dict(verdicts.rewritten(workspace, digest))
    elevated = elevation.holders(workspace, digest)

    search = Search(workspace, digest, gaps)
    wordings = search.learn_wordings([*candidates, *judged], own_logs)
    exported = search.in_work_tree(candidates | judged, elevated)
    search.in_stashes()
    search.in_ledger(every_log, wordings)
    search.outside_the_repository()
    remaining = search.remaining()

    committed = {path for path in history if path in judged or digest in path}
    with noting_failure("git's history, for verdicts and exports", gaps):
        committed |= verdicts.in_history(git, digest)
        committed |= copies.in_history(git, digest, exported)

    if not dry_run:
        elevation.withdraw(workspace, digest)
        _leave(workspace, exported)
        redaction.redact(every_log, digest, wordings)
        _leave(workspace, judged)
        discard_reports_naming(workspace, digest)
        _discard_leftovers(workspace)
        _leave(workspace, dict(reversed(candidates.items())))
        _discard_leftovers(workspace)
    return Purge(
        digest=digest,
        paths=(*candidates, *judged, *exported, *elevated),
        in_history=tuple(sorted(committed)),
        episodes=tuple(log.episode for log in own_logs),
        dry_run=dry_run,
        remaining=tuple(remaining),
        unsearched=tuple(dict.fromkeys(gaps)),
    )


def _ids_by_path(paths: Iterable[str]) -> dict[str, str]:
    """The record that each candidate or addendum is of, by its name: its text may be damaged."""
    return {path: named[1] for path in paths if (named := _RECORD_FILE.match(path))}


def _digest_named(workspace: Workspace, ref: str, ids: set[str]) -> str:
    prefix = lookup.as_prefix(ref)
    digests = {digest_of(i) for i in ids if i.startswith(prefix) or digest_of(i).startswith(prefix)}
    if len(digests) > 1:
        raise InputError(f"{prefix} is ambiguous", "type more of it")
    if not digests and (elsewhere := access.ask(workspace, lambda db: lookup.borrowed(db, ref))):
        store = elsewhere[0].store
        raise HardwonError(
            f"{prefix} is a lesson of the store {store}, and only there can it be purged",
            f"run: hardwon --personal knowledge purge {prefix}"
            if store == PERSONAL
            else f"purge it there, update the store here, and delete {user_folders.store_copies()}",
        )
    if not digests:
        raise HardwonError(
            f"no record starts with {prefix}", "see: hardwon knowledge list --status all"
        )
    return digests.pop()


def _leave(workspace: Workspace, rests: Mapping[str, bytes]) -> None:
    """Replace each file by what is left of it, or delete it if nothing is."""
    for name, rest in rests.items():
        path = os.path.join(workspace.repository.root, name)
        if rest:
            files.publish([(path, rest)])
        else:
            files.remove(path)


def _discard_leftovers(workspace: Workspace) -> None:
    for git_dir in workspace.repository.git_dirs():
        access.discard(git_dir)
        files.remove(report_path(git_dir))
    for path in survey.unfinished(workspace.repository):
        files.remove(os.path.join(workspace.repository.root, path))

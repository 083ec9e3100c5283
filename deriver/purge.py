"""Purging a leak: the one thing that removes or rewrites what was written."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from attrs import evolve, frozen

from hardwon.deriver.curation.reports import discard_reports_naming
from hardwon.deriver.episodes import redaction
from hardwon.deriver.exports import copies
from hardwon.deriver.index import access, lookup, survey
from hardwon.deriver.instructions import elevation
from hardwon.deriver.overview import report_path
from hardwon.deriver.records import CANDIDATES, VERDICTS
from hardwon.deriver.records.folder import read_or_fail
from hardwon.deriver.records.render import render_verdict
from hardwon.deriver.records.verdict import Verdict
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import files
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.errors import HardwonError, InputError
from hardwon.ledger.git import Git
from hardwon.ledger.identity import DIGEST, digest_of, record_id
from hardwon.ledger.log import EpisodeLog

_RECORD_FILE = re.compile(f"{re.escape(CANDIDATES)}/({EPISODE_ID}-{DIGEST})")


@frozen(kw_only=True)
class Purge:
    """`paths` held the text; those `in_history` must also be rewritten out of git's history."""

    digest: str
    paths: tuple[str, ...]
    in_history: tuple[str, ...]
    episodes: tuple[str, ...]
    dry_run: bool


def purge(workspace: Workspace, ref: str, *, dry_run: bool) -> Purge:
    """Remove a claim. Its candidates go last, so that a purge cut short can be run again."""
    require_reviewer(workspace)
    repository = workspace.repository
    noted = {log: redaction.noted_ids(log) for log in workspace.ledger.newest_first()}
    filed = _ids_by_path(survey.record_paths(repository))
    git = Git(repository.root)
    history = git.records_in_history()
    # History too, so that a purge which died at its last step can still say what to rewrite.
    ids = {*filed.values(), *_ids_by_path(history).values()}.union(*noted.values())
    digest = _digest_named(ref, ids)
    logs = [log for log in noted if record_id(log.episode, digest) in noted[log]]
    candidates = sorted(path for path, id_ in filed.items() if digest_of(id_) == digest)
    verdicts = sorted(_verdicts_naming(workspace, digest))
    committed = {path for path in history if path in verdicts or digest in path}
    committed |= copies.in_history(git, digest)
    exported = copies.holders(workspace, digest)
    purged = Purge(
        digest=digest,
        paths=(*candidates, *verdicts, *exported, *elevation.holders(workspace, digest)),
        in_history=tuple(sorted(committed | _verdicts_in_history(git, digest))),
        episodes=tuple(log.episode for log in logs),
        dry_run=dry_run,
    )
    if not dry_run:
        statements = _statements(workspace, logs, digest)
        elevation.withdraw(workspace, digest)
        copies.remove(workspace, digest, exported)
        redaction.redact([*noted, *workspace.ledger.reads()], digest, statements)
        for path in verdicts:
            _purge_verdict(workspace, path, digest)
        discard_reports_naming(workspace, digest)
        _discard_leftovers(workspace)
        for path in reversed(candidates):
            files.remove(os.path.join(repository.root, path))
        _discard_leftovers(workspace)
    return purged


def _ids_by_path(paths: Iterable[str]) -> dict[str, str]:
    """The record that each candidate or addendum is of, by its name: its text may be damaged."""
    return {path: named[1] for path in paths if (named := _RECORD_FILE.match(path))}


def _digest_named(ref: str, ids: set[str]) -> str:
    prefix = lookup.as_prefix(ref)
    digests = {digest_of(i) for i in ids if i.startswith(prefix) or digest_of(i).startswith(prefix)}
    if len(digests) > 1:
        raise InputError(f"{prefix} is ambiguous", "type more of it")
    if not digests:
        raise HardwonError(
            f"no record starts with {prefix}", "see: hardwon knowledge list --status all"
        )
    return digests.pop()


def _statements(workspace: Workspace, logs: list[EpisodeLog], digest: str) -> set[str]:
    """The claim's wordings, be they amended since or underived."""
    records = access.ask(workspace, lambda db: lookup.of_claim(db, digest))
    noted = (redaction.noted_statements(log, digest) for log in logs)
    return {record.statement for record in records}.union(*noted)


def _verdicts_naming(workspace: Workspace, digest: str) -> Iterator[str]:
    for path in survey.record_paths(workspace.repository):
        if path.startswith(VERDICTS):
            with suppress(ValueError):
                data = files.read_plain_file(
                    os.path.join(workspace.repository.root, path), workspace.settings.record_bytes
                )
                if digest.encode() in data:
                    found = read_or_fail(workspace, path)
                    if not isinstance(found, Verdict) or _without(found, digest) != found:
                        yield path


def _verdicts_in_history(git: Git, digest: str) -> set[str]:
    """Those that quote the claim on other branches, or did before they were reverted."""
    return git.ever_held(f"(digest|into|by).?: *.?[0-9a-f-]*{digest}", VERDICTS)


def _without(verdict: Verdict, digest: str) -> Verdict:
    """A merge into the claim is left with no target, and a retirement for it with no successor."""
    targets = () if digest_of(verdict.into) == digest else verdict.targets
    return evolve(
        verdict,
        targets=tuple(target for target in targets if target.digest != digest),
        by="" if digest_of(verdict.by) == digest else verdict.by,
    )


def _purge_verdict(workspace: Workspace, path: str, digest: str) -> None:
    """One that names other claims too keeps its name and its hold on them, but no prose."""
    found = read_or_fail(workspace, path)
    full_path = os.path.join(workspace.repository.root, path)
    if isinstance(found, Verdict) and (rest := _without(found, digest)).targets:
        files.publish([(full_path, render_verdict(evolve(rest, reason=""), {}))])
    else:
        files.remove(full_path)


def _discard_leftovers(workspace: Workspace) -> None:
    for git_dir in workspace.repository.git_dirs():
        access.discard(git_dir)
        files.remove(report_path(git_dir))
    for path in survey.unfinished(workspace.repository):
        files.remove(os.path.join(workspace.repository.root, path))

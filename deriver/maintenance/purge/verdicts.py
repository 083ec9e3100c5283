"""What a purge leaves of the verdicts that name the claim."""

import os
from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.render import render_verdict
from hardwon.deriver.model.documents.verdict import Target, Verdict
from hardwon.deriver.store import survey
from hardwon.deriver.store.record_files import read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system import files
from hardwon.ledger.system.git import Git


def rewritten(workspace: Workspace, digest: str) -> Iterator[tuple[str, bytes]]:
    """One that names other claims too keeps its hold on them, but no prose. The rest go."""
    for path in sorted(_mentioning(workspace, digest)):
        found = read_or_fail(workspace, path)
        if not isinstance(found, Verdict):
            yield path, b""
        elif (rest := _without(found, digest)) != found:
            yield path, render_verdict(evolve(rest, reason=""), {}) if rest.targets else b""


def in_history(git: Git, digest: str) -> set[str]:
    """Those that quote the claim on other branches, or did before they were reverted."""
    return git.ever_held(f"(digest|into|by).?: *.?[0-9a-f-]*{digest}", VERDICTS)


def _mentioning(workspace: Workspace, digest: str) -> Iterator[str]:
    for path in survey.record_paths(workspace.repository):
        if path.startswith(VERDICTS):
            with suppress(ValueError):
                data = files.read_plain_file(
                    os.path.join(workspace.repository.root, path), workspace.settings.record_bytes
                )
                if digest.encode() in data:
                    yield path


def _without(verdict: Verdict, digest: str) -> Verdict:
    """A merge into the claim is left with no target, and a retirement for it with no successor."""
    targets = () if digest_of(verdict.into) == digest else verdict.targets
    return evolve(
        verdict,
        targets=tuple(_rest_of(target, digest) for target in targets if target.digest != digest),
        by="" if digest_of(verdict.by) == digest else verdict.by,
    )


def _rest_of(target: Target, digest: str) -> Target:
    """Another claim's target, less the purged files: a hash would confirm a guess at their text."""
    return evolve(
        target,
        saw=tuple(name for name in target.saw if digest not in name),
        covers={name: hashes for name, hashes in target.covers.items() if digest not in name},
        drops={name: hashes for name, hashes in target.drops.items() if digest not in name},
    )

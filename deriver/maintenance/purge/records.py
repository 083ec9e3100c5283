"""The records that have a claim's text, and what a purge leaves of the verdicts among them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from attrs import evolve

from hardwon.deriver.maintenance.purge.wordings import ClaimText
from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.candidate import candidate_path
from hardwon.deriver.model.documents.parse import parse
from hardwon.deriver.model.documents.render import render_verdict
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.store import survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files
from hardwon.ledger.system.git import Git

Copy = tuple[str, bytes]
"""A record's path and bytes: from the work tree, the ledger or git."""

_HANDED_ON = re.compile(r"from [0-9a-f]{8}(, [0-9a-f]{8})*")  # the reason that `carrying` gives
_NO_STATUS = ("amend", "verify", "gate")


def on_disk(workspace: Workspace) -> Iterator[Copy]:
    for path in sorted(survey.record_paths(workspace.repository)):
        with suppress(ValueError):
            full_path = os.path.join(workspace.repository.root, path)
            yield path, files.read_plain_file(full_path, workspace.settings.record_bytes)


def verdicts_in_history(git: Git, digest: str) -> set[str]:
    """Return the paths of the verdicts that named the claim in any commit."""
    return git.ever_held(f"(digest|into|by).?: *.?[0-9a-f-]*{digest}", VERDICTS)


def in_history(git: Git, paths: set[str]) -> list[Copy]:
    """Return every committed version of the files at `paths`."""
    if not paths:
        return []
    asked = "\n".join(["--", *paths, ""])
    listing = git.run("rev-list", "--all", "--full-history", "--objects", "--stdin", stdin=asked)
    named = (line.partition(" ") for line in listing.splitlines())
    blobs = {blob: path for blob, _, path in named if path in paths}
    return list(zip(blobs.values(), git.contents(list(blobs)), strict=True))


def of_claim(copies: Iterable[Copy], digest: str) -> list[Document]:
    """Return a claim's candidates and addenda, and the verdicts on it."""
    parsed = _parsed(copy for copy in copies if digest in copy[0] or digest.encode() in copy[1])
    return [
        each
        for each in parsed
        if digest in each.path
        or (isinstance(each, Verdict) and any(target.digest == digest for target in each.targets))
    ]


def additions_to(copies: list[Copy], digest: str, waiting: Iterable[str]) -> list[Document]:
    """Return the files of a claim's additions, whether waiting, accepted or dropped."""
    verdicts = (each for each in of_claim(copies, digest) if isinstance(each, Verdict))
    targets = (target for each in verdicts for target in each.targets if target.digest == digest)
    paths = {candidate_path(name) for each in targets for name in (*each.covers, *each.drops)}
    paths.update(waiting)
    return list(_parsed(copy for copy in copies if copy[0] in paths))


class VerdictCleaner:
    """Takes a claim out of verdicts, with the check and paths that it handed to other lessons."""

    def __init__(self, copies: list[Copy], digest: str, values: set[str]) -> None:
        self._digest = digest
        self._handed: dict[str, set[str]] = {}
        parsed = _parsed(copy for copy in copies if b"from " in copy[1] and VERDICTS in copy[0])
        handovers = [v for v in parsed if isinstance(v, Verdict) and _HANDED_ON.fullmatch(v.reason)]
        givers = [digest]
        for giver in givers:  # an heir may have handed them on in its turn
            for verdict in (each for each in handovers if giver[:8] in each.reason):
                heir = verdict.targets[0]
                before = of_claim(copies, heir.digest)
                own = ClaimText.of(
                    each
                    for each in before
                    if not isinstance(each, Verdict) or each.id in heir.after
                )
                given = values if giver == digest else self._handed[giver]
                taken = (ClaimText.of([verdict]).values & given) - own.names
                if taken and heir.digest not in givers:
                    givers.append(heir.digest)
                self._handed.setdefault(heir.digest, set()).update(taken)

    def rest(self, path: str, data: bytes) -> bytes:
        """Return what is left of a verdict: its other targets with no prose, or nothing."""
        if not any(digest.encode() in data for digest in (self._digest, *self._handed)):
            return data
        found = next(_parsed([(path, data)]), None)
        if not isinstance(found, Verdict):
            return b"" if self._digest.encode() in data else data
        # Even a hash of the claim's files would confirm a guess at their text.
        rest = self._without_handed(found.limited_to(lambda digest: digest != self._digest))
        if rest == found:
            return data
        reason = found.reason if _HANDED_ON.fullmatch(found.reason) else ""
        return render_verdict(evolve(rest, reason=reason), {}) if rest.targets else b""

    def _without_handed(self, verdict: Verdict) -> Verdict:
        targets, changes = [], dict[str, Any](verdict.set)
        for target in verdict.targets:
            handed = self._handed.get(target.digest, set())
            for name in ("verified_by", "when_added", "unless_near"):
                if changes.get(name) in handed:
                    del changes[name]
            if handed.intersection(paths := changes.get("applies_to", ())):
                changes["applies_to"] = tuple(path for path in paths if path not in handed)
            rest = target
            if target.command in handed:
                rest = evolve(target, rung="", command="", result="")
            is_emptied = not changes and (rest != target or verdict.set)
            if not (is_emptied and verdict.verb in _NO_STATUS):
                targets.append(rest)
        return evolve(verdict, targets=tuple(targets), set=changes)


def _parsed(copies: Iterable[Copy]) -> Iterator[Document]:
    for path, data in dict.fromkeys(copies):
        with suppress(ValueError):
            yield parse(path, data)

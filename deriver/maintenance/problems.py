"""A problem, and the probes that `check` and `doctor` share: damaged and lost files."""

import sqlite3
from collections.abc import Iterator

from attrs import frozen

from hardwon.deriver.episodes import recovery, rederivation
from hardwon.deriver.store import lookup, survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.text import inert, plural

_RESTORE = "run: hardwon knowledge derive --restore"


@frozen
class Problem:
    """`level` is `error`, or `warning` for what is harmless but worth knowing."""

    level: str
    kind: str
    path: str | None
    message: str
    remedy: str


def in_the_fold(db: sqlite3.Connection) -> Iterator[Problem]:
    for path, message, remedy in lookup.damaged_files(db):
        yield Problem("error", "damaged", path, message, remedy)
    for _, path, fields in lookup.remarks(db, "contested"):
        message = f"it is contested: verdicts disagree on its {fields}"
        yield Problem("error", "contested", path, message, "run: hardwon knowledge review")
    for record in lookup.records(db, "lesson"):
        if "unbacked" in record.flags:
            remedy = f"give it one: hardwon knowledge amend {record.digest[:8]} --verified-by CMD"
            yield Problem("error", "damaged", record.path, "it has a rung but no command", remedy)
    for digest, path, message in lookup.remarks(db, "edited"):
        remedy = "restore the file from git"
        if any(addition.path == path for addition in lookup.additions(db, digest)):
            remedy += f", or read the edit with `hardwon knowledge show {digest[:8]}` and keep it: "
            remedy += f"hardwon knowledge amend {digest[:8]} --accept-additions"
        yield Problem("error", "edited", path, message, remedy)
    for _, path, message in lookup.remarks(db, "dangling"):
        remedy = "nothing is needed; merging the branch that has it makes it whole"
        yield Problem("warning", "dangling", path, message, remedy)


def left_out(workspace: Workspace) -> Iterator[Problem]:
    if survey.are_records_left_out(workspace.repository):
        yield Problem("warning", "sparse", None, survey.SPARSE, survey.SPARSE_REMEDY)


def lost_lessons(workspace: Workspace) -> Iterator[Problem]:
    for path, verdict in sorted(recovery.missing_from_lessons(workspace).items()):
        ref = digest_of(recovery.id_of(path))[:8]
        message = f"it made {ref} part of a lesson, but {path} is missing"
        yield Problem("error", "lost", verdict, message, _RESTORE)


def lost_verdicts(workspace: Workspace) -> Iterator[Problem]:
    try:
        if not (lost := recovery.lost_verdicts(workspace)):
            return
        restored = rederivation.restore_worktree(workspace, dry_run=True).paths
        adopted = rederivation.adopt_stranded(workspace, None, dry_run=True).paths
    except (HardwonError, OSError) as error:
        yield Problem("warning", "lost", None, f"verdicts may be lost: {error}", _RESTORE)
        return
    present = {*survey.record_paths(workspace.repository), *restored, *adopted}
    restorable = recovery.restorable(lost, present)
    for each in lost:
        verdict = each.verdict
        if verdict.path not in restorable:
            continue
        if verdict.path in restored:
            remedy = _RESTORE
        elif verdict.path in adopted:
            remedy = "run: hardwon knowledge derive --stranded"
        else:
            remedy = f"switch to {inert(each.branch.removeprefix('refs/heads/'))}, and {_RESTORE}"
        first, *others = verdict.targets
        claims = first.digest[:8] + f" and {plural(len(others), 'other')}" * bool(others)
        message = f"the verdict to {verdict.verb} {claims} is lost, but the ledger has a copy"
        yield Problem("warning", "lost", verdict.path, message, remedy)

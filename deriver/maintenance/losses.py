"""Problems that are a decision undone: a lesson's file is missing, or a verdict's."""

from collections.abc import Iterator

from hardwon.deriver.episodes import recovery, rederivation
from hardwon.deriver.maintenance.problems import Problem
from hardwon.deriver.store import survey
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.text import inert, plural

_RESTORE = "run: hardwon knowledge derive --restore"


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

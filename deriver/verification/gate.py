"""Proving that a check can fail: it passes, the fact is broken, and then it does not."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from attrs import evolve

from hardwon.deriver.recall.answers import flagged
from hardwon.deriver.review import picking
from hardwon.deriver.review.verdict_files import blank, record_verdict
from hardwon.deriver.verification.running import Shell
from hardwon.deriver.verification.support import flagged_target
from hardwon.deriver.verification.verify import Verification
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git

_ENDED = {
    "passed": "passed",
    "failed": "failed",
    "missing": "was not found",
    "killed": "was killed",
    "timeout": "ran out of time",
}


def gate(workspace: Workspace, ref: str, breaker: str, shell: Shell) -> Verification:
    checker = FieldChecker(workspace.repository, workspace.settings)
    breaker = checker.clean({"break": breaker}, required=["break"])["break"]
    target = flagged_target(workspace, ref)
    lesson = target.record
    picking.require_status(lesson, "gate", ["lesson"])
    if not (check := lesson.verified_by):
        hint = f"give it one: hardwon knowledge amend {lesson.digest[:8]} --verified-by CMD"
        raise HardwonError("the lesson has no command to gate", hint)
    commit = workspace.repository.git.head()
    if not commit:
        raise HardwonError("a scratch copy needs a commit to start from", "commit something first")

    steps = (
        (check, "passed", "the check", "it must pass in a copy, which has no ignored files"),
        (breaker, "passed", "the --break command", "it must succeed in breaking the fact"),
        (
            check,
            "failed",
            "with the fact broken, the check",
            "a check that cannot fail proves nothing",
        ),
    )
    with _scratch_copy(workspace, commit) as folder:
        for command, expected, what, hint in steps:
            if (result := shell.run(command, folder)) != expected:
                raise HardwonError(f"not gated: {what} {_ENDED[result]}", hint)

    proved = evolve(target, rung="gated", result="passed")
    review = record_verdict(
        workspace, evolve(blank("gate"), commit=commit, breaker=breaker), [proved]
    )
    [after] = flagged(workspace, review.records)
    return Verification(
        id=lesson.id,
        statement=lesson.statement,
        command=check,
        outcome="refresh" if after.rung == lesson.rung else "promote",
        before=lesson.rung,
        after=after.rung,
        flags=after.flags,
        recorded=True,
    )


@contextmanager
def _scratch_copy(workspace: Workspace, commit: str) -> Iterator[str]:
    """Copy the work tree as it is, less ignored files, with a git folder of its own.

    Unlike a linked worktree, it shares no branch, stash or hook with the user's repository, and
    leaves nothing there even if this process is killed.
    """
    root = workspace.repository.root
    git = Git(root)
    with tempfile.TemporaryDirectory(prefix="hardwon-gate-", ignore_cleanup_errors=True) as scratch:
        folder = os.path.join(scratch, os.path.basename(root))
        git.copy_at(commit, folder)
        for path in git.changed("HEAD") or ():
            if not path.startswith(f"{STORE}/"):
                _mirror(os.path.join(root, path), os.path.join(folder, path), folder)
        yield folder


def _mirror(source: str, copy: str, folder: str) -> None:
    parent = os.path.dirname(copy)
    if not os.path.join(os.path.realpath(parent), "").startswith(os.path.realpath(folder) + os.sep):
        return  # a committed link leads out of the copy
    if os.path.islink(copy) or os.path.isfile(copy):
        os.unlink(copy)
    if os.path.islink(source) or os.path.isfile(source):
        if os.path.isdir(copy):
            shutil.rmtree(copy)  # a file has taken a folder's place
        os.makedirs(parent, exist_ok=True)
        shutil.copy2(source, copy, follow_symlinks=False)

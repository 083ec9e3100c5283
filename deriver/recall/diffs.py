"""Asking git which lines a change adds, and trying lessons' patterns on them in safety."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from functools import cache

from hardwon.deriver.model import diffs
from hardwon.deriver.recall.moves import Moves
from hardwon.ledger import STORE
from hardwon.ledger.system import globs
from hardwon.ledger.system.files import text_of
from hardwon.ledger.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from hardwon.deriver.model.diffs import FileDiff, Found
    from hardwon.deriver.store.guards import Guard
    from hardwon.deriver.workspace import Workspace

    Change = Sequence[FileDiff]

_PATCH = ("-p", f"-U{diffs.NEAR}", "-M", "--no-prefix", "--submodule=short")
_OUTSIDE_THE_STORE = ("--", f":(top,exclude){STORE}")
_MARKDOWN = (".md", ".mdx", ".mdc", ".markdown")
_COMMITS_AT_ONCE = 25
# Nothing can interrupt a match in the process that runs it, but this watchdog can end the process.
_JUDGE = """
import faulthandler, pickle, sys
from hardwon.deriver.model.diffs import repeating
seconds, jobs = pickle.load(sys.stdin.buffer)
for job in jobs:
    faulthandler.dump_traceback_later(seconds, exit=True)
    print(pickle.dumps(repeating(*job)).hex(), flush=True)
"""


def since(workspace: Workspace, revision: str) -> list[FileDiff]:
    """Return what `--diff` means: a range's changes, or all since a revision, new files too."""
    git = Git(root := workspace.repository.root)
    start, end = git.ends_of(revision)
    if not start:  # there is no commit yet
        return list(as_new(root, git.unignored()))
    changed = _changed(git, *filter(None, (start, end)))
    return [*changed, *as_new(root, () if end else git.untracked())]


def to_be_committed(root: str, taken: set[str], *, with_staged: bool) -> list[FileDiff]:
    """Return a commit's changes, if it takes the files in `taken` as the work tree has them."""
    git = Git(root)
    staged = _changed(git, "--cached") if with_staged else []
    head = taken and git.head()
    return [
        *(diff for diff in staged if diff.path not in taken),
        *(diff for diff in (_changed(git, head) if head else ()) if diff.path in taken),
        *as_new(root, sorted(taken.intersection(git.untracked()) if head else taken)),
    ]


def of_commits(git: Git, commits: Sequence[str]) -> Iterator[tuple[str, Change]]:
    """Yield each commit's short name and its changes."""
    for start in range(0, len(commits), _COMMITS_AT_ONCE):
        some = commits[start : start + _COMMITS_AT_ONCE]
        log = git.run("log", "--no-walk", "--format=commit %h", *_PATCH, *some, *_OUTSIDE_THE_STORE)
        for entry in f"\n{log}".split("\ncommit ")[1:]:
            yield entry.partition("\n")[0], list(diffs.from_git(entry))


def as_new(root: str, paths: Iterable[str]) -> Iterator[FileDiff]:
    for path in paths:
        if not path.startswith(f"{STORE}/"):
            yield diffs.between(path, "", text_of(os.path.join(root, path)))


def _changed(git: Git, *ends: str) -> list[FileDiff]:
    return list(diffs.from_git(git.run("diff", *_PATCH, *ends, *_OUTSIDE_THE_STORE)))


def scope_of(workspace: Workspace, guard: Guard) -> Callable[[str], bool]:
    """Return a test of whether a lesson's pattern applies to a file. It follows a renamed one."""
    exists, moves = workspace.repository.exists, Moves(workspace)
    paths = [each for path in guard.scope for each in (path, *globs.alternatives(path))]
    paths += filter(None, (moves.present_name(p) for p in paths[:] if not exists(p)))

    @cache
    def applies(file: str) -> bool:
        ending = _MARKDOWN if file.lower().endswith(_MARKDOWN) else ""
        named = (path for path in paths if path.lower().endswith(ending))
        is_ours = file.startswith(f"{STORE}/")
        return not is_ours and any(globs.covers(path, file, exists) for path in named)

    return applies


def judged(
    workspace: Workspace,
    guards: Sequence[Guard],
    changes: Iterable[tuple[str, Change]],
    seconds: float,
) -> Iterator[tuple[Guard, str, Found | None]]:
    """Yield a lesson, a change's name and the lines at fault, or None if its pattern failed.

    The patterns run in another process, each for at most `seconds` on a change.
    """
    scopes = {guard: scope_of(workspace, guard) for guard in guards}
    trials, jobs = [], []
    for name, change in changes:
        texts = [(diff.path, diff.written.lower()) for diff in change]
        for guard, applies in scopes.items():
            if any(guard.may_match(text) and applies(path) for path, text in texts):
                scope = {diff.path for diff in change if applies(diff.path)}
                trials.append((guard, name))
                jobs.append((guard.lesson.when_added, guard.lesson.unless_near, scope, change))
    while jobs:
        # -P, or a module in the repository could stand in for one of Python's.
        judge = [sys.executable, "-P", "-c", _JUDGE]
        done = subprocess.run(judge, input=pickle.dumps((seconds, jobs)), capture_output=True)
        results = [pickle.loads(bytes.fromhex(line)) for line in done.stdout.decode().split()]
        for (guard, name), found in zip(trials, [*results, None], strict=False):
            if found != []:
                yield guard, name, found
        del trials[: len(results) + 1], jobs[: len(results) + 1]

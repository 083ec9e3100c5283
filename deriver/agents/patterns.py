"""The lines that an agent's edit or commit adds, tried against the lessons that have a pattern."""

from __future__ import annotations

import os
from functools import lru_cache
from zlib import crc32

from hardwon.deriver.agents import mentions
from hardwon.deriver.episodes.served import recalled_event
from hardwon.deriver.model.diffs import Edit, between, edits_in_patch
from hardwon.deriver.recall import framing
from hardwon.deriver.recall.flags import Flagger
from hardwon.ledger.system import globs
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.files import text_of
from hardwon.ledger.system.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.deriver.agents.hook import Hook
    from hardwon.deriver.model.diffs import FileDiff, Found
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.model.shell import Run, Runs
    from hardwon.deriver.store.guards import Guard

_SECONDS = 0.4
_VALUED = (
    *("-m", "-F", "-C", "-c", "-t", "--message", "--file", "--author", "--date", "--fixup"),
    *("--squash", "--reuse-message", "--reedit-message", "--template", "--cleanup", "--trailer"),
)
"""The options of `git commit` that take a value."""


def found(hook: Hook, *, guarding: bool) -> Iterator[tuple[Record, Found | None]]:
    """Yield the guards, or the other lessons, whose mistake the call repeats, and in which lines.

    The lines are None if the pattern is invalid or too slow.
    """
    guards = [guard for guard in _watching(hook) if guard.lesson.guard == guarding]
    change = _edited(hook) + _committed(hook) if guards else []
    written = "\n".join(diff.written for diff in change).lower()
    if change and any(guard.may_match(written) for guard in guards):
        from hardwon.deriver.recall.diffs import judged

        for guard, _, lines in judged(hook.workspace, guards, [("", change)], _SECONDS):
            yield guard.lesson, lines


def note(hook: Hook) -> None:
    """Remember which lessons are to come with the call's result, while the files are as before."""
    for lesson, lines in found(hook, guarding=False):
        if lines:
            hook.memo(f"{lesson.digest}-{_mark_of_call(hook)}").set()


def tell(hook: Hook) -> None:
    """Give the lessons that `note` found for this call, even if the reader has had them before."""
    advice = [guard.lesson for guard in _watching(hook) if not guard.lesson.guard]
    mark = _mark_of_call(hook) if advice else ""
    for lesson in advice:
        if memo := hook.memo(f"{lesson.digest}-{mark}"):
            memo.clear()
            lines = [framing.with_detail(Flagger(hook.workspace).flagged(lesson))]
            lines.append(
                f"  this call added a line like: {framing.as_data(lesson.when_added or '')}"
            )
            event = recalled_event([lesson], "file", hook.reader)
            hook.tell(hook.session.log(), event, framing.framed(lines, [lesson]))


def _watching(hook: Hook) -> list[Guard]:
    command = hook.activity.command
    adds_lines = hook.activity.edits or any(sign in command for sign in ("commit", ">", "<<"))
    return [guard for guard in hook.guards if guard.scope] if adds_lines else []


def _mark_of_call(hook: Hook) -> int:
    activity = hook.activity
    return crc32(ascii((activity.paths, activity.written, activity.command)).encode())


@lru_cache(maxsize=1)
def _edited(hook: Hook) -> list[FileDiff]:
    """Make the call's edits in memory, and compare each file with what it is now."""
    texts: dict[str, tuple[str, str]] = {}
    for edit in hook.activity.edits if hook.runs is None else _shell_edits(hook.runs):
        path = os.path.join(hook.activity.cwd, os.path.expanduser(edit.path))
        if hook.activity.searches_for_paths and hook.files:
            path = os.path.join(hook.workspace.repository.root, hook.files[-1])
        path = os.path.realpath(path) if path.isprintable() else ""
        before, now = texts.get(path) or (text_of(path),) * 2
        padded, after = edit.applied(now)
        texts[path] = before + padded[len(now) :], after
    return [
        between(name, *texts[path])
        for path in texts
        for name in mentions.paths_inside([path], hook.workspace.repository)
    ]


def _shell_edits(runs: Runs) -> Iterator[Edit]:
    """Yield the edits whose text a shell line spells out, in a patch, a here-document or `echo`."""
    for run in runs:
        texts = [" ".join(run.operands)] if run.name == "echo" else run.command.documents
        if run.name == "apply_patch":
            for edit in edits_in_patch("\n".join([*run.words, *run.input])):
                yield Edit(run.paths([edit.path])[0], edit.old, edit.new)
        elif texts and run.name in ("cat", "tee", "echo"):
            operators = [operator for operator, _ in run.command.redirections]
            old = "" if ">>" in operators or "-a" in run.words else None
            files = run.operands if run.name == "tee" else run.outputs()
            yield from (Edit(path, old, texts[-1]) for path in run.paths(files))


@lru_cache(maxsize=1)
def _committed(hook: Hook) -> list[FileDiff]:
    """Return what the line's commits would hold, with what it adds to the index before them."""
    change: list[FileDiff] = []
    added: set[str] = set()
    for run in hook.runs.possible if hook.runs else ():
        verb, options, paths = _git_arguments(run)
        if verb not in ("add", "stage", "commit") or options & {"--dry-run", "--help", "-h"}:
            continue
        from hardwon.deriver.recall.diffs import to_be_committed

        if not (there := _worktree_of(hook, run)):
            continue
        if verb != "commit":
            added |= _files(there, paths, new_too=not options & {"-u", "--update"})
            continue
        named = _files(there, paths) if paths or options & {"-a", "--all"} else set()
        with_staged = not paths or bool(options & {"-i", "--include"})
        taken = named | added if with_staged else named | added & _files(there, paths, new_too=True)
        change += to_be_committed(there.root, taken, with_staged=with_staged)
    return list({diff.path: diff for diff in change}.values())


def _git_arguments(run: Run) -> tuple[str, set[str], list[str]]:
    """Return git's command, its options with groups taken apart, and the paths that it is given."""
    words = iter(run.after_git_options() if run.name == "git" else ())
    verb, options, paths = next(words, ""), set(), list[str]()
    for word in words:
        if word == "--":
            paths += words
        elif not word.startswith("-"):
            paths += globs.alternatives(word)
        else:
            group = [word] if word.startswith("--") else [f"-{letter}" for letter in word[1:]]
            for at, option in enumerate(group, 1):
                options.add(option)
                if option in _VALUED:
                    if at == len(group):
                        next(words, "")
                    break
    return verb, options, paths


def _worktree_of(hook: Hook, run: Run) -> Repository | None:
    """Return where git runs, if that is in this clone. An unknown folder is taken for this one."""
    folder = "." if "$" in run.working_folder() else os.path.expanduser(run.working_folder())
    try:
        there = Repository.find(os.path.join(hook.activity.cwd, folder))
    except (HardwonError, OSError):
        return None
    return there if there.common_dir == hook.workspace.repository.common_dir else None


def _files(there: Repository, paths: list[str], *, new_too: bool = False) -> set[str]:
    """Return the files that git's `paths` stand for: all, if only the shell could tell."""
    from hardwon.ledger.system.git import Git

    if not paths or any("$" in path for path in paths):
        paths = [":/"]
    listing = ("ls-files", "-z", "--full-name", "--exclude-standard", "-co" if new_too else "-c")
    return set(Git(there.cwd).run(*listing, "--", *paths, fine=(0, 128)).split("\0")) - {""}

"""Whether this clone is sound, and what was forgotten in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from hardwon.deriver.agents import failures
from hardwon.deriver.agents.background import BUILDS, Build
from hardwon.deriver.episodes import current, recovery, rederivation
from hardwon.deriver.maintenance.check import RESTORE, Problem, in_the_fold, left_out, lost_lessons
from hardwon.deriver.recall.flags import many_in_doubt
from hardwon.deriver.store import access, survey
from hardwon.deriver.store.quick import absences, waiting_summary
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.system import user_setup
from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import OLDEST_VERSION
from hardwon.ledger.system.settings import SETTINGS_FILE
from hardwon.ledger.system.text import inert, plural


def doctor(workspace: Workspace) -> list[Problem]:
    def in_the_records(db: sqlite3.Connection) -> list[Problem]:
        errors = [problem for problem in in_the_fold(db) if problem.level == "error"]
        absent = [Problem("warning", "store", None, *absence) for absence in absences(db)]
        return [*errors, *absent, *_long_queue(workspace, db)]

    access.discard_if_damaged(workspace)
    found = access.ask(workspace, in_the_records, report=False)
    probes = (
        _old_git,
        _unknown_settings,
        left_out,
        _ignored,
        _uncommitted,
        lost_lessons,
        _lost_verdicts,
        _forgotten_episodes,
        _many_in_doubt,
        _users_hooks,
        _failed_hooks,
        _failed_builds,
    )
    return found + [problem for probe in probes for problem in probe(workspace)]


def _long_queue(workspace: Workspace, db: sqlite3.Connection) -> Iterator[Problem]:
    count, days, sentence = waiting_summary(db)
    if count > workspace.settings.queue_size or days > workspace.settings.queue_days:
        yield Problem("warning", "queue", None, sentence, "run: hardwon knowledge review")


def _many_in_doubt(workspace: Workspace) -> Iterator[Problem]:
    with suppress(HardwonError):  # `recheck` says why, and the other probes must still be heard
        BUILDS["doubts"](workspace)
    if sentence := many_in_doubt(workspace.repository):
        yield Problem("warning", "doubts", None, sentence, "run: hardwon knowledge recheck")


def _old_git(workspace: Workspace) -> Iterator[Problem]:
    if (version := workspace.repository.git.version()) < OLDEST_VERSION:
        found, oldest = (".".join(map(str, each)) for each in (version, OLDEST_VERSION))
        message = f"git {found} is older than hardwon supports"
        yield Problem("warning", "git", None, message, f"install git {oldest} or later")


def _unknown_settings(workspace: Workspace) -> Iterator[Problem]:
    for name in workspace.settings.unknown:
        remedy = "correct its spelling, or upgrade hardwon"
        yield Problem("warning", "settings", SETTINGS_FILE, f"{name} is not a setting", remedy)


def _ignored(workspace: Workspace) -> Iterator[Problem]:
    git = workspace.repository.git
    for rule in dict.fromkeys(git.ignore_rule(f"{folder}/new.md") for folder in survey.FOLDERS):
        if rule:
            message = f"git ignores the records, by the rule at {rule}"
            remedy = "remove the rule, or follow it with two lines: !.hardwon/ and !.hardwon/**"
            yield Problem("error", "ignored", None, message, remedy)


def _uncommitted(workspace: Workspace) -> Iterator[Problem]:
    leftovers = survey.unfinished(workspace.repository)
    for path in leftovers:
        yield Problem("warning", "unfinished", path, "a killed command left it", "delete the file")
    if workspace.is_personal:  # it need never be committed
        return
    if paths := set(workspace.repository.git.uncommitted_records()) - set(leftovers):
        message = f"{plural(len(paths), 'uncommitted file')} in .hardwon, at risk from git clean"
        yield Problem(
            "warning", "uncommitted", None, message, "run: git add .hardwon && git commit"
        )


def _lost_verdicts(workspace: Workspace) -> Iterator[Problem]:
    try:
        if not (lost := recovery.lost_verdicts(workspace)):
            return
        restored = rederivation.restore_worktree(workspace, dry_run=True).paths
        adopted = rederivation.adopt_stranded(workspace, None, dry_run=True).paths
    except (HardwonError, OSError) as error:
        yield Problem("warning", "lost", None, f"verdicts may be lost: {error}", RESTORE)
        return
    present = {*survey.record_paths(workspace.repository), *restored, *adopted}
    restorable = recovery.restorable(lost, present)
    for each in lost:
        verdict = each.verdict
        if verdict.path not in restorable:
            continue
        if verdict.path in restored:
            remedy = RESTORE
        elif verdict.path in adopted:
            remedy = "run: hardwon knowledge derive --stranded"
        else:
            remedy = f"switch to {inert(each.branch.removeprefix('refs/heads/'))}, and {RESTORE}"
        first, *others = verdict.targets
        claims = first.digest[:8] + f" and {plural(len(others), 'other')}" * bool(others)
        message = f"the verdict to {verdict.verb} {claims} is lost, but the ledger has a copy"
        yield Problem("warning", "lost", verdict.path, message, remedy)


def _forgotten_episodes(workspace: Workspace) -> Iterator[Problem]:
    living = workspace.repository.living_worktrees()
    for log in workspace.ledger.marked_open():
        start = log.start()
        gone = "worktree_id" in start and start["worktree_id"] not in living
        if not gone and log.is_open() and current.is_abandoned(workspace, log, start):
            folder = f" in {start['worktree']}" if "worktree" in start else ""
            remedy = f"run{folder}: hardwon session end --episode {log.episode}"
            yield Problem(
                "warning", "abandoned", None, f"episode {log.episode} is abandoned", remedy
            )
    if count := rederivation.stranded_candidates(workspace, None, dry_run=True).written:
        message = f"removed worktrees left {plural(count, 'stranded record')} on no branch"
        yield Problem(
            "warning", "stranded", None, message, "run: hardwon knowledge derive --stranded"
        )


def _users_hooks(workspace: Workspace) -> Iterator[Problem]:
    clone, agents = workspace.host, user_setup.agents_with_hooks()
    guests = [name for name in agents if not user_setup.has_hooks(CLIENTS[name], clone.root)]
    if user_setup.is_trusted(clone):
        if not agents:
            message = "this clone is trusted, but no agent has hooks in your own settings"
            yield Problem("warning", "user", None, message, "run: hardwon init --user")
    elif guests and clone.exists(STORE) and not workspace.is_personal:
        message = f"your own hooks give {', '.join(guests)} none of this clone's lessons"
        remedy = "if you trust them, run: hardwon init --local"
        yield Problem("warning", "user", None, message, remedy)


def _failed_builds(workspace: Workspace) -> Iterator[Problem]:
    for repository, name in product((workspace.host, user_setup.Guest(workspace.host)), BUILDS):
        build = Build(repository, name)
        if failed := build.failures():
            times = plural(len(failed), "time")
            message = f"the hooks' build of the {name} failed {times}; the last at {failed[-1]}"
            remedy = f"mend the cause, then delete {build.attempts_path}"
            yield Problem("warning", "hook", None, message, remedy)


def _failed_hooks(workspace: Workspace) -> Iterator[Problem]:
    if logged := failures.logged_failures(workspace.repository):
        message = f"{plural(len(logged), 'hook')} failed; the last at {logged[-1]}"
        remedy = f"mend the cause, then delete {failures.log_path(workspace.repository)}"
        yield Problem("warning", "hook", None, message, remedy)

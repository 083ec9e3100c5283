"""`check` asks whether the tracked records are sound, and `doctor` whether this clone is."""

import os
import re
import sqlite3
from collections.abc import Iterator

from attrs import frozen

from hardwon.deriver.agents import failures
from hardwon.deriver.curation import elevation
from hardwon.deriver.episodes import current, rederivation
from hardwon.deriver.index import access, lookup, survey
from hardwon.deriver.queue import waiting_summary
from hardwon.deriver.recall.markdown import item
from hardwon.deriver.records import front_matter
from hardwon.deriver.records.folder import Unreadable, usage_files
from hardwon.deriver.records.verdict import VERDICTS
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import bar, files
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.git import Git
from hardwon.ledger.identity import DIGEST
from hardwon.ledger.settings import SETTINGS_FILE
from hardwon.ledger.text import inert, plural


@frozen
class Problem:
    """`level` is `error`, or `warning` for what is harmless but worth knowing."""

    level: str
    kind: str
    path: str | None
    message: str
    remedy: str


def check(workspace: Workspace) -> list[Problem]:
    def in_the_records(db: sqlite3.Connection) -> list[Problem]:
        return [*_in_the_fold(db), *_outdated_elevations(workspace, db)]

    found = access.ask(workspace, in_the_records, report=False)
    probes = (_damaged_usage, _strays, _leaks, _sparse)
    return found + [problem for probe in probes for problem in probe(workspace)]


def doctor(workspace: Workspace) -> list[Problem]:
    def in_the_records(db: sqlite3.Connection) -> list[Problem]:
        errors = [problem for problem in _in_the_fold(db) if problem.level == "error"]
        return [*errors, *_long_queue(workspace, db)]

    found = access.ask(workspace, in_the_records, report=False)
    probes = (
        _unknown_settings,
        _sparse,
        _ignored,
        _uncommitted,
        _forgotten_episodes,
        _failed_hooks,
    )
    return found + [problem for probe in probes for problem in probe(workspace)]


def _in_the_fold(db: sqlite3.Connection) -> Iterator[Problem]:
    for path, message, remedy in db.execute("SELECT * FROM damage ORDER BY path"):
        yield Problem("error", "damaged", path, message, remedy)
    for record in lookup.records(db, "status = 'contested'"):
        message = f"it is contested: verdicts disagree on its {', '.join(record.contested)}"
        yield Problem("error", "contested", record.path, message, "run: hardwon knowledge review")
    for record in lookup.records(db, "status = 'lesson'"):
        if "unbacked" in record.flags:
            remedy = f"give it one: hardwon knowledge amend {record.digest[:8]} --verified-by CMD"
            yield Problem("error", "damaged", record.path, "it has a rung but no command", remedy)
    for path, message in db.execute("SELECT DISTINCT path, message FROM loose_ends ORDER BY 1, 2"):
        remedy = "nothing is needed; merging the branch that has it makes it whole"
        yield Problem("warning", "dangling", path, message, remedy)


def _damaged_usage(workspace: Workspace) -> Iterator[Problem]:
    for path, found in usage_files(workspace):
        if isinstance(found, Unreadable):
            yield Problem("error", "damaged", path, found.message, found.remedy)


def _strays(workspace: Workspace) -> Iterator[Problem]:
    for path in survey.strays(workspace.repository):
        message = "it is not read or screened, since no record has such a name"
        yield Problem("warning", "stray", inert(path), message, "rename it or move it away")


def _outdated_elevations(workspace: Workspace, db: sqlite3.Connection) -> Iterator[Problem]:
    for path, digest, line in elevation.in_project(workspace):
        record = lookup.claim_head(db, digest) if lookup.of_claim(db, digest) else None
        named = f"the elevated lesson {digest[:8]}"
        remedy = f"run: hardwon knowledge elevate {digest[:8]}"
        if record is None or record.status != "lesson":
            now = f"its status is now {record.status}" if record else "its record is gone"
            message = f"{named} no longer stands: {now}"
            yield Problem("error", "elevated", path, message, f"{remedy} --remove")
        elif line != item(record):
            yield Problem("warning", "elevated", path, f"{named} has been reworded", remedy)


def _leaks(workspace: Workspace) -> Iterator[Problem]:
    """Files are screened whole, since an edit or an older release may have put anything in one."""
    paths = sorted(path for path, _ in survey.signatures(workspace.repository))
    for path in workspace.reporter.track(paths, "Screening"):
        try:
            full_path = os.path.join(workspace.repository.root, path)
            data = files.read_plain_file(full_path, workspace.settings.record_bytes)
        except (OSError, ValueError):
            continue  # it is reported as damaged
        text = data.decode("utf-8-sig", errors="replace")
        try:
            values, body = front_matter.split(text)
        except ValueError:
            values, body = {}, text
        fields = {"the front matter": values, "the body": re.sub(r"\\(?=[\\<\[])", "", body)}
        waived = "personal" in str(values.get("allowed"))
        for name in bar.EVERY_WRITE[: 1 if waived else None]:
            if refused := bar.refusal(name, fields):
                message = refused.message.replace(f"refused as {name}: ", f"{name}: ")
                yield Problem("error", name, path, message, _leak_remedy(name, path, body))
                break


def _leak_remedy(name: str, path: str, body: str) -> str:
    """A purge takes a whole claim, so it is advised only where the claim itself is at fault."""
    if path.startswith(VERDICTS):
        quotes = re.findall(r"^[-*] `([0-9a-f]{8})` (.*)", body, re.MULTILINE)
        leaky = [digest for digest, text in quotes if bar.refusal(name, {"quote": text})]
    else:
        leaky = re.findall(rf"/{EPISODE_ID}-({DIGEST})\.", path)
    if leaky:
        return f"run: hardwon knowledge purge {leaky[0]}"
    rotate = ", and rotate the secret" if name == "credential" else ""
    return f"take it out of the file and out of git's history{rotate}"


def _long_queue(workspace: Workspace, db: sqlite3.Connection) -> Iterator[Problem]:
    count, days, sentence = waiting_summary(db)
    if count > workspace.settings.queue_size or days > workspace.settings.queue_days:
        yield Problem("warning", "queue", None, sentence, "run: hardwon knowledge review")


def _unknown_settings(workspace: Workspace) -> Iterator[Problem]:
    for name in workspace.settings.unknown:
        remedy = "correct its spelling, or upgrade hardwon"
        yield Problem("warning", "settings", SETTINGS_FILE, f"{name} is not a setting", remedy)


def _sparse(workspace: Workspace) -> Iterator[Problem]:
    for warning in access.sparse_warning(workspace):
        message, _, remedy = warning.partition("; ")
        yield Problem("warning", "sparse", None, message, remedy)


def _ignored(workspace: Workspace) -> Iterator[Problem]:
    git = Git(workspace.repository.root)
    for rule in dict.fromkeys(git.ignore_rule(f"{folder}/new.md") for folder in survey.FOLDERS):
        if rule:
            message = f"git ignores the records, by the rule at {rule}"
            remedy = "remove the rule, or follow it with two lines: !.hardwon/ and !.hardwon/**"
            yield Problem("error", "ignored", None, message, remedy)


def _uncommitted(workspace: Workspace) -> Iterator[Problem]:
    leftovers = survey.unfinished(workspace.repository)
    for path in leftovers:
        yield Problem("warning", "unfinished", path, "a killed command left it", "delete the file")
    if paths := set(Git(workspace.repository.root).uncommitted_records()) - set(leftovers):
        message = f"{plural(len(paths), 'uncommitted file')} in .hardwon, at risk from git clean"
        yield Problem(
            "warning", "uncommitted", None, message, "run: git add .hardwon && git commit"
        )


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
    if count := rederivation.adopt_stranded(workspace, None, dry_run=True).written:
        message = f"removed worktrees left {plural(count, 'stranded record')} on no branch"
        yield Problem(
            "warning", "stranded", None, message, "run: hardwon knowledge derive --stranded"
        )


def _failed_hooks(workspace: Workspace) -> Iterator[Problem]:
    if logged := failures.logged_failures(workspace.repository):
        message = f"{plural(len(logged), 'hook')} failed; the last at {logged[-1]}"
        remedy = f"mend the cause, then delete {failures.log_path(workspace.repository)}"
        yield Problem("warning", "hook", None, message, remedy)

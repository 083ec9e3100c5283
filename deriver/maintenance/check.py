"""Checking that the tracked records are sound. `doctor` uses the public probes too."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence

from attrs import frozen

from hardwon.deriver.episodes import recovery
from hardwon.deriver.exchange.instructions import elevation
from hardwon.deriver.exchange.instructions.block import item
from hardwon.deriver.model.documents import VERDICTS, front_matter
from hardwon.deriver.model.documents.candidate import digest_in
from hardwon.deriver.recall.moves import Moves
from hardwon.deriver.store import access, lookup, subscriptions, survey
from hardwon.deriver.store.record_files import Unreadable, usage_files
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.identity import DIGEST
from hardwon.ledger.input import bar
from hardwon.ledger.input.references import file_of_test
from hardwon.ledger.system import files
from hardwon.ledger.system.text import inert

RESTORE = "run: hardwon knowledge derive --restore"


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
        ref = digest_in(path)[:8]
        message = f"it made {ref} part of a lesson, but {path} is missing"
        yield Problem("error", "lost", verdict, message, RESTORE)


def check(workspace: Workspace) -> list[Problem]:
    def in_the_records(db: sqlite3.Connection) -> list[Problem]:
        return [*in_the_fold(db), *_outdated_elevations(workspace, db), *_gone_tests(workspace, db)]

    access.discard_if_damaged(workspace)
    found = access.ask(workspace, in_the_records, report=False)
    lost = list(lost_lessons(workspace))
    broken = {problem.path for problem in lost}
    found = [each for each in found if each.kind != "dangling" or each.path not in broken] + lost
    probes = (_damaged_usage, _damaged_subscriptions, _strays, _conflicted_blocks, _leaks, left_out)
    return found + [problem for probe in probes for problem in probe(workspace)]


def _damaged_usage(workspace: Workspace) -> Iterator[Problem]:
    for path, found in usage_files(workspace):
        if isinstance(found, Unreadable):
            yield Problem("error", "damaged", path, found.message, found.remedy)


def _damaged_subscriptions(workspace: Workspace) -> Iterator[Problem]:
    for path, why in subscriptions.read_all(workspace.repository)[1].items():
        yield Problem("error", "store", inert(path), why, subscriptions.REMEDY)


def _strays(workspace: Workspace) -> Iterator[Problem]:
    for path in survey.strays(workspace.repository):
        message = "it is not read or screened, since no record has such a name"
        yield Problem("warning", "stray", inert(path), message, "rename it or move it away")


def _conflicted_blocks(workspace: Workspace) -> Iterator[Problem]:
    for path in elevation.conflicted(workspace):
        message = "its block of elevated lessons holds conflict markers"
        remedy = "run: hardwon knowledge elevate --refresh"
        yield Problem("error", "elevated", path, message, remedy)


def _outdated_elevations(workspace: Workspace, db: sqlite3.Connection) -> Iterator[Problem]:
    for path, digest, line in elevation.in_own_files(workspace):
        record = elevation.record_of(db, digest)
        if record is None and workspace.is_personal:
            continue  # it was elevated from some repository
        named = f"the elevated lesson {digest[:8]}"
        remedy = f"run: hardwon knowledge elevate {digest[:8]}"
        if record is None or record.status != "lesson":
            message = f"{named} no longer stands: {elevation.fate(record)}"
            yield Problem("error", "elevated", path, message, f"{remedy} --remove")
        elif line != item(record):
            remedy += " --global" * workspace.is_personal
            yield Problem("warning", "elevated", path, f"{named} has been reworded", remedy)


def _gone_tests(workspace: Workspace, db: sqlite3.Connection) -> Iterator[Problem]:
    """Warn of test receipts whose file is gone. Only a lesson's latest ones are looked at."""
    repository, moves = workspace.repository, Moves(workspace)

    def tests(evidence: Sequence[str], void: Sequence[str]) -> list[str]:
        return [item for item in evidence if item.startswith("test:") and item not in void]

    for lesson in lookup.records(db, "lesson"):
        if not (receipts := tests(lesson.evidence, lesson.unresolved)):
            continue
        steps = sorted(lookup.history(db, lesson.digest), key=lambda step: step.at)
        given = (tests(step.evidence, lesson.unresolved) for step in reversed(steps))
        paths = {file_of_test(item, repository) for item in next(filter(None, given), receipts)}
        for path in sorted(filter(None, paths)):
            if not (repository.exists(path) or moves.present_name(path)):
                ref = lesson.digest[:8]
                message = f"lesson {ref} has a receipt from {inert(path)}, which is gone"
                remedy = (
                    f"if it still holds, name a test: hardwon knowledge evidence {ref} test:PATH"
                )
                yield Problem("warning", "receipt", lesson.path, message, remedy)


def _leaks(workspace: Workspace) -> Iterator[Problem]:
    """Screen each file whole, since an edit or an older release may have put anything in."""
    paths = sorted(survey.record_paths(workspace.repository))
    for path in workspace.reporter.track(paths, "Screening"):
        full_path = os.path.join(workspace.repository.root, path)
        data = files.bytes_of(full_path, workspace.settings.record_bytes)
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
    """Advise a purge only where the claim itself leaks, since a purge takes all of it."""
    if path.startswith(VERDICTS):
        quotes = re.findall(r"^[-*] `([0-9a-f]{8})` (.*)", body, re.MULTILINE)
        leaky = [digest for digest, text in quotes if bar.refusal(name, {"quote": text})]
    else:
        leaky = re.findall(rf"/{EPISODE_ID}-({DIGEST})\.", path)
    if leaky:
        return f"run: hardwon knowledge purge {leaky[0]}"
    rotate = ", and rotate the secret" if name == "credential" else ""
    return f"take it out of the file and out of git's history{rotate}"

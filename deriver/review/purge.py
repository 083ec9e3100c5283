"""Purging a leak: the one thing that removes or rewrites what was written."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from attrs import evolve, frozen

from hardwon.deriver.curation.reports import discard_reports_naming
from hardwon.deriver.exports import copies
from hardwon.deriver.index import access, lookup, survey
from hardwon.deriver.instructions import elevation
from hardwon.deriver.overview import report_path
from hardwon.deriver.records import CANDIDATES, VERDICTS
from hardwon.deriver.records.folder import read_or_fail
from hardwon.deriver.records.render import render_verdict
from hardwon.deriver.records.verdict import Verdict
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.rules import RULES, note_digest
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT, files
from hardwon.ledger.errors import HardwonError, InputError
from hardwon.ledger.events import EVENTS, Note, RepositoryChecked
from hardwon.ledger.git import Git
from hardwon.ledger.identity import digest_of, record_id
from hardwon.ledger.log import EpisodeLog, Line, encode
from hardwon.ledger.structure import structure

_NOTES = {event.name: event for event in EVENTS if issubclass(event, Note)}


@frozen(kw_only=True)
class Purge:
    """`paths` held the text; those `in_history` must also be rewritten out of git's history."""

    digest: str
    paths: tuple[str, ...]
    in_history: tuple[str, ...]
    episodes: tuple[str, ...]
    dry_run: bool


def purge(workspace: Workspace, ref: str, *, dry_run: bool) -> Purge:
    """Remove a claim. Its candidates go last, so that a purge cut short can be run again."""
    require_reviewer(workspace)
    repository = workspace.repository
    logged = {log: _logged_ids(log) for log in workspace.ledger.newest_first()}
    names = [os.path.basename(path) for path, _ in survey.signatures(repository)]
    git = Git(repository.root)
    history = git.records_in_history()
    # History too, so that a purge which died at its last step can still say what to rewrite.
    old_names = [os.path.basename(path) for path in history if path.startswith(CANDIDATES)]
    digest = _digest_named(ref, {id_ for ids in logged.values() for id_ in ids}, names + old_names)
    logs = [log for log, ids in logged.items() if record_id(log.episode, digest) in ids]
    candidates = sorted(f"{CANDIDATES}/{name}" for name in names if name[25:41] == digest)
    verdicts = sorted(_verdicts_naming(workspace, digest))
    committed = {path for path in history if path in verdicts or digest in path}
    committed |= copies.in_history(git, digest)
    exported = copies.holders(workspace, digest)
    purged = Purge(
        digest=digest,
        paths=(*candidates, *verdicts, *exported, *elevation.holders(workspace, digest)),
        in_history=tuple(sorted(committed | _verdicts_in_history(git, digest))),
        episodes=tuple(log.episode for log in logs),
        dry_run=dry_run,
    )
    if not dry_run:
        texts = _texts(workspace, logs, digest)
        elevation.withdraw(workspace, digest)
        copies.remove(workspace, digest, exported)
        for log in logged:
            _purge_log(log, digest, texts)
        for path in verdicts:
            _purge_verdict(workspace, path, digest)
        discard_reports_naming(workspace, digest)
        _discard_leftovers(workspace)
        for path in reversed(candidates):
            files.remove(os.path.join(repository.root, path))
        _discard_leftovers(workspace)
    return purged


def _digest_named(ref: str, logged: set[str], names: list[str]) -> str:
    """Goes by the ledger and by file names, as a leak may be underived, or in a damaged file."""
    prefix = lookup.as_prefix(ref)
    ids = logged | {name[:41] for name in names if name[25:41].isalnum() and len(name) > 43}
    digests = {digest_of(i) for i in ids if i.startswith(prefix) or digest_of(i).startswith(prefix)}
    if len(digests) > 1:
        raise InputError(f"{prefix} is ambiguous", "type more of it")
    if not digests:
        raise HardwonError(
            f"no record starts with {prefix}", "see: hardwon knowledge list --status all"
        )
    return digests.pop()


def _logged_ids(log: EpisodeLog) -> set[str]:
    digests = (_note_digest(line) for _, line in log.numbered_lines())
    return {record_id(log.episode, digest) for digest in digests if digest}


def _note_digest(line: dict[str, object]) -> str | None:
    if line["event"] in RULES:
        with suppress(ValueError):
            return note_digest(structure(line, _NOTES[str(line["event"])]))
    return None


def _texts(workspace: Workspace, logs: list[EpisodeLog], digest: str) -> list[bytes]:
    """How the claim's statements start in a ledger line, be they amended since or underived."""
    records = access.ask(workspace, lambda db: lookup.of_claim(db, digest))
    lines = [line for log in logs for _, line in log.numbered_lines()]
    texts = {record.statement for record in records} | {
        line.get("statement") or line["question"] for line in lines if _note_digest(line) == digest
    }
    return [json.dumps(text)[:25].encode() for text in texts]


def _purge_log(log: EpisodeLog, digest: str, texts: list[bytes]) -> None:
    with log.lock:
        with open(log.path, "rb") as file:
            before = file.readlines()
        lines = [log.decode(raw) for raw in before]
        notes = [(of, line) for line in lines if line and (of := _note_digest(line))]
        own = _looked_up(line for of, line in notes if of == digest)
        own -= _looked_up(line for of, line in notes if of != digest)
        after = [_purged_line(log, raw, digest, texts, own) for raw in before]
        if after != before:
            files.publish([(log.path, b"".join(after))])


def _looked_up(notes: Iterable[Line]) -> set[str]:
    """What a `repository.checked` may repeat of these notes."""
    return {text for note in notes for text in (note["subject"], *note.get("evidence", ()))}


def _purged_line(
    log: EpisodeLog, raw: bytes, digest: str, texts: list[bytes], own: set[str]
) -> bytes:
    line = log.decode(raw)
    if line is None:  # a torn line has no digest, but may hold the text
        return b"" if any(text in raw for text in texts) else raw
    if _note_digest(line) == digest:
        marker = {"format": FORMAT, "event": "note.purged", "episode": log.episode}
        return encode(marker | {"at": line["at"]})
    if line["event"] == RepositoryChecked.name and own:
        resolved = {given: to for given, to in line.get("resolved", {}).items() if given not in own}
        generated = [subject for subject in line.get("generated", ()) if subject not in own]
        return encode(line | {"resolved": resolved, "generated": generated})
    if line["event"] == "lesson.recalled" and digest.encode() in raw:
        kept = [lesson for lesson in line["lessons"] if digest_of(lesson["id"]) != digest]
        return encode(line | {"lessons": kept})
    return raw


def _verdicts_naming(workspace: Workspace, digest: str) -> Iterator[str]:
    for path, _ in survey.signatures(workspace.repository):
        if path.startswith(VERDICTS):
            with suppress(ValueError):
                data = files.read_plain_file(
                    os.path.join(workspace.repository.root, path), workspace.settings.record_bytes
                )
                if digest.encode() in data:
                    found = read_or_fail(workspace, path)
                    if not isinstance(found, Verdict) or _without(found, digest) != found:
                        yield path


def _verdicts_in_history(git: Git, digest: str) -> set[str]:
    """Those that quote the claim on other branches, or did before they were reverted."""
    return git.ever_held(f"digest.?: *.?{digest}", VERDICTS)


def _without(verdict: Verdict, digest: str) -> Verdict:
    return evolve(verdict, targets=tuple(t for t in verdict.targets if t.digest != digest))


def _purge_verdict(workspace: Workspace, path: str, digest: str) -> None:
    """One that names other claims too keeps its name and its hold on them, but no prose."""
    found = read_or_fail(workspace, path)
    full_path = os.path.join(workspace.repository.root, path)
    if isinstance(found, Verdict) and (rest := _without(found, digest)).targets:
        files.publish([(full_path, render_verdict(evolve(rest, reason=""), {}))])
    else:
        files.remove(full_path)


def _discard_leftovers(workspace: Workspace) -> None:
    for git_dir in workspace.repository.git_dirs():
        access.discard(git_dir)
        files.remove(report_path(git_dir))
    for path in survey.unfinished(workspace.repository):
        files.remove(os.path.join(workspace.repository.root, path))

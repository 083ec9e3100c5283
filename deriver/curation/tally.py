"""Counting use and observed days: from the ledger, transcripts, and the team's usage files."""

import os
from contextlib import suppress
from typing import NamedTuple

from attrs import Factory, define

from hardwon.deriver.exchange.claude.transcripts import harvest
from hardwon.deriver.model.documents.render import markdown_file
from hardwon.deriver.model.documents.usage import USAGE, UsageFile
from hardwon.deriver.store.record_files import Unreadable, usage_files
from hardwon.deriver.store.sole_writer import sole_writer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT
from hardwon.ledger.episodes import new_id
from hardwon.ledger.event_names import CHECKED, DERIVED, ENDED, RECALLED
from hardwon.ledger.identity import digest_of, fingerprint
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.structure import sparse
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.text import plural

_UNTARGETED = ("brief", "earlier")
_USES_PER_FILE = 100_000


class Use(NamedTuple):
    """`name` is a lesson's digest or a memory's file. One occasion on one day is one use."""

    name: str
    occasion: str
    day: str


@define
class Tally:
    """Sets, so that whatever is seen twice counts once."""

    days: set[str] = Factory(set)
    uses: set[Use] = Factory(set)
    memory_days: set[str] = Factory(set)
    memory_uses: set[Use] = Factory(set)


def count(workspace: Workspace) -> Tally:
    tally = _shared(workspace)
    episodes = {}
    for log in workspace.reporter.track(list(workspace.ledger.newest_first()), "Counting use"):
        tally.days |= _count_log(log, log.episode, tally)
        episodes[log.start().get("session")] = log.episode
    for log in workspace.ledger.reads():
        _count_log(log, f"{log.episode[:8]}-{_clone_id(workspace)}", tally)

    transcripts = harvest(workspace)
    tally.days |= transcripts.days
    # Only a transcript shows a memory being read, so only its days are observed for one.
    tally.memory_days |= transcripts.days
    for read in transcripts.reads:
        occasion = episodes.get(read.session) or fingerprint(read.session)
        uses = tally.uses if read.kind == "lesson" else tally.memory_uses
        uses.add(Use(read.name, occasion, read.day))
    today = clock.stamp()[:10]
    tally.days = {day for day in tally.days if day <= today}
    return tally


def share(workspace: Workspace, tally: Tally) -> list[str]:
    """Add a usage file with what the team's files lack. Memories are personal, and stay out."""
    known = _shared(workspace)
    days = tuple(sorted(tally.days - known.days))
    uses = sorted(" ".join(use) for use in tally.uses - known.uses)
    if not days and not uses:
        return []
    batches = [uses[at : at + _USES_PER_FILE] for at in range(0, len(uses) or 1, _USES_PER_FILE)]
    new = [UsageFile(format=FORMAT, id=new_id(), days=days, uses=tuple(b)) for b in batches]
    with sole_writer(workspace, workspace.repository.path(USAGE)):
        files.publish((workspace.repository.path(file.path), _render(file)) for file in new)
    return [file.path for file in new]


def _shared(workspace: Workspace) -> Tally:
    tally = Tally()
    for path, found in usage_files(workspace):
        if isinstance(found, Unreadable):
            workspace.warn_once(f"{path}: {found.message}; {found.remedy}")
        else:
            tally.days.update(found.days)
            tally.uses.update(Use(*use.split()) for use in found.uses)
    return tally


def _count_log(log: EpisodeLog, occasion: str, tally: Tally) -> set[str]:
    """Add the log's uses, and give the days on which it was worked in."""
    days = set()
    for _, line in log.numbered_lines():
        day = clock.stamp(clock.parse(line["at"]))[:10]
        # Recovery and `derive` write into an episode on days when nobody worked in it.
        if line["event"] not in (CHECKED, DERIVED, ENDED):
            days.add(day)
        if line["event"] == RECALLED and line.get("via") not in _UNTARGETED:
            tally.uses.update(Use(digest_of(seen["id"]), occasion, day) for seen in line["lessons"])
    return days


def _clone_id(workspace: Workspace) -> str:
    """Tells this clone's reads outside any episode from a teammate's on the same day."""
    path = os.path.join(workspace.repository.shared_state, "clone-id")
    with suppress(OSError):
        if not os.path.exists(path):
            files.publish([(path, os.urandom(6).hex().encode())])
        return fingerprint(files.read_plain_file(path, 100).hex())
    return "here"


def _render(file: UsageFile) -> bytes:
    summary = f"{plural(len(file.uses), 'use')}, and {plural(len(file.days), 'observed day')}."
    return markdown_file(sparse(file), ["# Usage", summary])

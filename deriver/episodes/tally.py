"""Counting what became of lessons, from this clone's ledger and from the team's usage files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from attrs import Factory, define, evolve

from hardwon.deriver.model.documents import USAGE
from hardwon.deriver.model.documents.parse import OUTCOMES, UsageFile
from hardwon.deriver.model.documents.render import markdown_file
from hardwon.deriver.store.packing import read_cache, write_cache
from hardwon.deriver.store.record_files import Unreadable, usage_files
from hardwon.deriver.store.writing import sole_writer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT
from hardwon.ledger.episodes import new_id
from hardwon.ledger.event_names import CHECKED, DERIVED, ENDED, HELD, RECALLED, RELEASED
from hardwon.ledger.identity import digest_of, fingerprint
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.structure import sparse
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import HardwonError

_KIND_OF_VIA = {"brief": "briefed", "show": "opened", "feedback": "", "earlier": ""}
"""Any other way of reaching a reader is `served`. Feedback is counted from its verdicts."""
_KIND_OF_EVENT = {HELD: "held", RELEASED: "released"}
_MOST_IN_A_FILE = 100_000


class Outcome(NamedTuple):
    """One thing that became of a lesson. `name` is its digest, or a memory's file."""

    kind: str
    name: str
    occasion: str
    day: str


@define
class Tally:
    """The observed days and the outcomes, as sets, so that whatever is seen twice counts once."""

    days: set[str] = Factory(set)
    outcomes: set[Outcome] = Factory(set)


def of_the_team(workspace: Workspace, since: str = "", only: str = "") -> Tally:
    """Add up the usage files: all, those written `since` an episode's day, or `only` one."""
    tally = Tally()
    for path, found in usage_files(workspace, since):
        if only and path != only:
            continue
        if isinstance(found, Unreadable):
            workspace.warn_once(f"{path}: {found.message}; {found.remedy}")
            continue
        tally.days.update(found.days, found.observed)
        for kind in OUTCOMES:
            tally.outcomes.update(Outcome(kind, *row.split()) for row in getattr(found, kind))
    return tally


def logs_of(workspace: Workspace) -> list[EpisodeLog]:
    return [*workspace.ledger.newest_first(), *workspace.ledger.reads()]


def of_logs(workspace: Workspace, logs: list[EpisodeLog]) -> Tally:
    tally, reads = Tally(), {log.path for log in workspace.ledger.reads()}
    for log in workspace.reporter.track(logs, "Counting use"):
        is_episode = log.path not in reads
        occasion = log.episode if is_episode else f"{log.episode[:8]}-{_clone_id(workspace)}"
        found = _of_log(log, occasion)
        tally.outcomes |= found.outcomes
        tally.days |= found.days if is_episode else set()
    return tally


def _of_log(log: EpisodeLog, occasion: str) -> Tally:
    tally, ours = Tally(), set()
    holds: dict[str, int] = {}
    for _, line in log.numbered_lines():
        day = clock.stamp(clock.parse(line["at"]))[:10]
        # Recovery and `derive` write into an episode on days when nobody worked in it.
        if line["event"] not in (CHECKED, DERIVED, ENDED):
            tally.days.add(day)
        if kind := _KIND_OF_EVENT.get(line["event"]):
            # A hold goes by its number, since its hash could confirm a guess at a command.
            number = holds.setdefault(str(line.get("hold")), len(holds))
            tally.outcomes.add(Outcome(kind, str(line.get("lesson")), f"{occasion}-{number}", day))
        elif line["event"] == RECALLED:
            ours.update(digests := [digest_of(lesson["id"]) for lesson in line["lessons"]])
            if kind := _KIND_OF_VIA.get(str(line.get("via")), "served"):
                tally.outcomes.update(Outcome(kind, digest, occasion, day) for digest in digests)
    return evolve(tally, outcomes={each for each in tally.outcomes if each.name in ours})


def note_end(workspace: Workspace, log: EpisodeLog) -> None:
    """Name an ending episode in a folder, so that `share` need not look at every past one."""
    with suppress(OSError):  # its outcomes then count in this clone alone
        os.makedirs(_uncounted(workspace), exist_ok=True)
        open(os.path.join(_uncounted(workspace), log.episode), "wb").close()


def share(workspace: Workspace, log: EpisodeLog, written: int) -> None:
    """Add a usage file, if an episode has just `written` candidates or has an unshared hold."""
    try:
        if not workspace.is_personal and (written or next(log.newest_first(HELD), None)):
            with sole_writer(workspace, workspace.repository.path(USAGE)):
                _share(workspace, log.episode, needs_hold=not written)
    except (HardwonError, OSError) as error:
        workspace.reporter.warn(f"the lessons' outcomes are left for a later episode: {error}")


def _share(workspace: Workspace, episode: str, *, needs_hold: bool) -> None:
    """Write the outcomes that the usage files lack, reading only the logs that have grown."""
    repository, ledger = workspace.repository, workspace.ledger
    cache = os.path.join(repository.shared_state, "counted")
    before, ended = read_cache(cache), files.names_in(_uncounted(workspace))
    logs = [*ledger.marked_open(), *map(ledger.log, ended), *ledger.reads()]
    # A file that was discarded, or is on another branch, has shared nothing.
    if not before or (before["file"] and not repository.exists(before["file"])):
        before, logs = {"file": "", "sizes": {}, "days": set()}, logs_of(workspace)
    sizes = {log: os.path.getsize(log.path) for log in logs if os.path.exists(log.path)}
    grown = [log for log in sizes if sizes[log] != before["sizes"].get(log.episode)]
    found = of_logs(workspace, grown)
    since = min((log.episode[:8] for log in grown), default="")
    known = of_the_team(workspace, since) if found.outcomes else Tally()
    new, days = sorted(found.outcomes - known.outcomes), (found.days | before["days"]) - known.days
    if needs_hold and not any(each.occasion.startswith(f"{episode}-") for each in new):
        return
    # An episode may share at every turn, so it replaces its own file until that is added to git.
    own, stale = before["file"], ""
    if new and before.get("by") == episode and not repository.git.tracked(own):
        earlier, stale = of_the_team(workspace, episode[:8], only=own), own
        new, days = sorted({*new, *earlier.outcomes}), days | earlier.days
    for start in range(0, len(new), _MOST_IN_A_FILE):
        file = _file(new[start : start + _MOST_IN_A_FILE], days)
        files.publish([(repository.path(file.path), _render(file))])
        before["file"], before["by"], days = file.path, episode, set()
    counted = {log.episode: size for log, size in sizes.items()}
    write_cache(cache, before | {"sizes": counted, "days": days})
    if stale:
        files.remove(repository.path(stale))
    for name in ended:
        files.remove(os.path.join(_uncounted(workspace), name))


def _uncounted(workspace: Workspace) -> str:
    return os.path.join(workspace.repository.shared_state, "uncounted")


def files_without(workspace: Workspace, digest: str) -> dict[str, bytes]:
    """Return what a purge leaves of each usage file that names a claim."""
    rests = {}
    for path, found in usage_files(workspace):
        if isinstance(found, UsageFile) and digest.encode() in _render(found):
            rows = {kind: getattr(found, kind) for kind in OUTCOMES}
            kept = {kind: tuple(row for row in rows[kind] if digest not in row) for kind in rows}
            rests[path] = _render(evolve(found, **kept))  # type: ignore[arg-type]
    return rests


def _file(outcomes: list[Outcome], days: Iterable[str]) -> UsageFile:
    rows = {
        kind: tuple(" ".join(each[1:]) for each in outcomes if each.kind == kind)
        for kind in OUTCOMES
    }
    return UsageFile(format=FORMAT, id=new_id(), observed=tuple(sorted(days)), **rows)


def _render(file: UsageFile) -> bytes:
    return markdown_file(sparse(file), ["# Usage", "What became of lessons, for `hardwon report`."])


def _clone_id(workspace: Workspace) -> str:
    """Return an id that tells this clone's reads outside episodes from a teammate's."""
    path = os.path.join(workspace.repository.shared_state, "clone-id")
    with suppress(OSError):
        if not os.path.exists(path):
            files.publish([(path, os.urandom(6).hex().encode())])
        return fingerprint(files.read_plain_file(path, 100).hex())
    return "here"

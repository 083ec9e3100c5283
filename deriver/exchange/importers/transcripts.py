"""Replaying past commands as the hooks would have seen them, and keeping what that teaches.

Nothing notes which transcripts were read. All are replayed each time, apart from what the clone
knows, and joining the two again changes nothing.
"""

from collections.abc import Callable
from contextlib import closing
from functools import cache, lru_cache, partial
from pathlib import Path

from attrs import frozen

from hardwon.deriver.agents.own_programs import is_own_program, place_of
from hardwon.deriver.exchange.importers.past_commands import PastCommands
from hardwon.deriver.exchange.importers.pipeline import sole_importer, write_episode
from hardwon.deriver.model.shell import runs
from hardwon.deriver.model.traps.learning import Outcome, Past, Traps
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.trap_file import change_traps, is_rejected, notes_for, read_traps
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.events import TrapRepeated
from hardwon.ledger.input.private import has_private
from hardwon.ledger.system import clock
from hardwon.ledger.system.errors import HardwonError


@frozen(kw_only=True)
class ImportedTraps:
    """The counts of an import: `imported` traps are new or grew, and `known` are the others.

    `candidates` were put up for review in `episode`, which is None where none was written.
    """

    sessions: int
    commands: int
    imported: int
    known: int
    candidates: int
    episode: str | None
    dry_run: bool


def import_transcripts(workspace: Workspace, path: Path | None, *, dry_run: bool) -> ImportedTraps:
    if not workspace.settings.learn_from_commands:
        raise HardwonError(
            "no transcript was read, since learn_from_commands is false",
            "set it to true to learn traps",
        )
    source = path and Path(workspace.locate(path))
    with closing(PastCommands(workspace, source)) as commands:
        past = _replay(workspace, commands)
    if dry_run:
        imported = past.join(traps := read_traps(workspace))
        notes, episode = _notes(workspace, traps), None
    else:
        with sole_importer(workspace):
            imported = change_traps(workspace, past.join)
            notes, episode = _propose(workspace)
    return ImportedTraps(
        sessions=commands.sessions,
        commands=commands.total,
        imported=imported,
        known=len(past.traps.known) - imported,
        candidates=len(notes),
        episode=episode,
        dry_run=dry_run,
    )


def _replay(workspace: Workspace, commands: PastCommands) -> Past:
    past = Past(read_traps(workspace))
    is_own: Callable[[str], bool] = cache(partial(is_own_program, workspace.repository))
    place = lru_cache(1000)(partial(place_of, workspace.repository))
    for ran in commands:
        if not has_private(ran.line):
            seen = ran.session_mark, ran.day, ran.line, runs(ran.line), ran.output, ran.failed
            outcome = Outcome(*seen, where=partial(place, ran.folder))
            past.learn(outcome, is_own)
    found = past.traps.known
    for trap in ask(workspace, lambda db: [t for t in found.values() if is_rejected(db, t)]):
        del found[trap.trigger]
    return past


def _notes(workspace: Workspace, traps: Traps) -> list[TrapRepeated]:
    now = clock.stamp()
    return [
        TrapRepeated(at=now, subject=line["subject"], statement=line["statement"], key=line["key"])
        for line in ask(workspace, lambda db: notes_for(workspace, db, traps.due()))
    ]


def _propose(workspace: Workspace) -> tuple[list[TrapRepeated], str | None]:
    # Deriving may take long, and the hooks must not wait for the traps' lock meanwhile.
    notes = _notes(workspace, traps := read_traps(workspace))
    episode = write_episode(workspace, "import transcripts", notes) if notes else None
    proposed = {trap.trigger for trap in traps.due()}

    def mark(current: Traps) -> None:
        for trap in current.due():
            trap.proposed = trap.trigger in proposed

    change_traps(workspace, mark)
    return notes, episode

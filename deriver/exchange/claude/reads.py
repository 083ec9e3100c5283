"""The reads that transcripts have shown, and which of them are use.

This outlives the transcripts. It holds ids, days and file names: never a prompt, a command or its
output.
"""

from collections import Counter
from collections.abc import Mapping, Set

from attrs import Factory, define, frozen

_SWEEP_SHARE = 0.8
_SMALLEST_SWEEP = 5
"""Reading all of a folder of two or three files may well be use."""


@frozen(order=True)
class Read:
    session: str
    day: str
    kind: str
    """`lesson` or `memory`."""
    name: str
    """A lesson's digest, or a topic file's name."""


@define
class Bookmark:
    """How far one transcript has been read."""

    offset: int = 0
    seal: str = ""
    unanswered: dict[str, list[Read]] = Factory(dict)


@define
class _Sighting:
    read: Read
    sessions: set[str]
    """More than one where a fork repeats the call."""


@define
class ReadLog:
    days: set[str] = Factory(set)
    sightings: dict[str, _Sighting] = Factory(dict)
    written: dict[str, set[str]] = Factory(dict)
    curating: set[str] = Factory(set)
    bookmarks: dict[str, Bookmark] = Factory(dict)

    def add(self, call: str, read: Read) -> None:
        sighting = self.sightings.setdefault(f"{call} {read.name}", _Sighting(read, set()))
        sighting.sessions.add(read.session)

    def note_sweeps(self, sessions: Set[str], sizes: Mapping[str, int]) -> None:
        """A session that read most of a folder was curating. `sizes` counts each kind's files.

        It is settled once, so that a folder that shrinks later does not turn use into a sweep.
        """
        seen = {
            (session, sighting.read.kind, sighting.read.name)
            for sighting in self.sightings.values()
            for session in sighting.sessions & sessions
        }
        for (session, kind), count in Counter(key[:2] for key in seen).items():
            if count >= max(_SMALLEST_SWEEP, _SWEEP_SHARE * sizes[kind]):
                self.curating.add(session)

    def uses(self) -> set[Read]:
        return {sighting.read for sighting in self.sightings.values() if self._is_use(sighting)}

    def _is_use(self, sighting: _Sighting) -> bool:
        # A fork that goes on to curate takes nothing from the session that it was copied from.
        name = sighting.read.name
        return any(name not in self.written.get(s, ()) for s in sighting.sessions - self.curating)

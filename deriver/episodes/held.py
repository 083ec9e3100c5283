"""An episode that lasts as long as a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.deriver.episodes import boundaries
from hardwon.deriver.episodes.handle import Episode
from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.workspace import Workspace


@contextmanager
def held_episode(workspace: Workspace, label: str, origin: str | None) -> Iterator[Episode]:
    with storage_errors():
        started, hold = boundaries.start_held(workspace, label=label, origin=origin)
    episode = Episode(workspace, started)
    try:
        yield episode
    finally:
        try:
            episode.end()
        finally:
            hold.release()

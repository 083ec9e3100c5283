"""The guards, from a small cache of their own that is checked whole each time it is read.

They do not come from the index, so it can be unbuilt, locked or damaged while they hold.
"""

from __future__ import annotations

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.light import light
from hardwon.deriver.store import packing, schema, sources, survey
from hardwon.ledger import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.model.record import Record
    from hardwon.deriver.workspace import Workspace


class Guard:
    """A lesson, with the paths and the commands that it guards, or the `scope` of its pattern."""

    def __init__(
        self, lesson: packing.Fields, paths: list[str], commands: list[str], needles: list[str]
    ) -> None:
        self.lesson: Record = light(lesson)
        self.scope = paths if needles else []
        self.paths, self.commands = ([], []) if needles else (paths, commands)
        self._needles = needles

    def may_match(self, lower_case: str) -> bool:
        """Say whether its pattern could match a text, far sooner than it could be compiled."""
        return any(map(lower_case.__contains__, self._needles))


def load(workspace: Workspace) -> tuple[list[Guard], list[str]]:
    """Return every store's guards, and the damaged files that may hide more."""
    repository = workspace.repository
    verdicts = survey.signature_at(repository.path(VERDICTS))
    stores = sources.stamp_of_stores(workspace)
    if not (verdicts or stores):
        return [], []
    # Only a verdict makes a guard, so a new candidate leaves the cache as it is.
    stamp = (VERSION, schema.REVISION, workspace.settings.record_bytes, verdicts, stores)
    cached = packing.read_cache(path := sources.guards_path(repository.local_state))
    if cached.get("stamp") != stamp or any(
        survey.signature_at(file) != signature for file, signature in cached["files"].items()
    ):
        from hardwon.deriver.store import guard_files

        cached = guard_files.read(workspace) | {"stamp": stamp}
        packing.write_cache(path, cached)
    return [Guard(*each) for each in cached["guards"]], cached["damaged"]

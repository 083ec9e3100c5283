"""The public face of use, elevation and memories."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.curation.items import Usage


class Curator:
    """The part of `Knowledge` that `curate` works with."""

    _workspace: Workspace

    @storage_errors()
    def restore_memory(self, name: str) -> list[str]:
        """Undo the last curation of an agent's native memory. Gives the paths that changed."""
        from hardwon.deriver.claude.memory import restore

        return restore(self._workspace, name)

    @storage_errors()
    def elevate(self, ref: str, *, personal: bool = False) -> str:
        """Put a lesson in the project's instruction file, or the user's own. Gives the file."""
        from hardwon.deriver.index.access import ask
        from hardwon.deriver.index.lookup import claim_head
        from hardwon.deriver.instructions.elevation import elevate

        record = ask(self._workspace, lambda db: claim_head(db, ref))
        return elevate(self._workspace, record, personal=personal)

    @storage_errors()
    def withdraw(self, ref: str) -> list[str]:
        """Undo `elevate`. Gives the files that held the lesson."""
        from hardwon.deriver.instructions.elevation import digest_named, withdraw

        return withdraw(self._workspace, digest_named(self._workspace, ref))

    @storage_errors()
    def usage(self) -> dict[str, Usage]:
        """Each lesson's use and observed days, by digest."""
        from hardwon.deriver.curation.items import usage

        return usage(self._workspace)

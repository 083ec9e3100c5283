"""The public face of curation, use and elevation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.curation.approvals import Approver
    from hardwon.deriver.curation.items import Usage
    from hardwon.deriver.curation.reports import Curation


class Curator:
    """The part of `Knowledge` that keeps the store small."""

    _workspace: Workspace

    @storage_errors()
    def curate(
        self,
        *,
        lessons: bool = True,
        memories: bool = True,
        nominate: Sequence[str] = (),
        approve: Approver | None = None,
    ) -> Curation:
        """Propose. `approve` is given the proposals, and gives back approvals, or None."""
        from hardwon.deriver.curation.curate import curate

        return curate(
            self._workspace, lessons=lessons, memories=memories, nominate=nominate, approve=approve
        )

    @storage_errors()
    def restore_memory(self, name: str) -> list[str]:
        """Undo the last curation of an agent's native memory. Gives the paths that changed."""
        from hardwon.deriver.exchange.claude.memory import restore

        return restore(self._workspace, name)

    @storage_errors()
    def elevate(self, ref: str, *, personal: bool = False) -> str:
        """Put a lesson in the project's instruction file, or the user's own. Gives the file."""
        from hardwon.deriver.exchange.instructions.elevation import elevate

        return elevate(self._workspace, ref, personal=personal)

    @storage_errors()
    def withdraw(self, ref: str) -> list[str]:
        """Undo `elevate`. Gives the files that held the lesson."""
        from hardwon.deriver.exchange.instructions.elevation import digest_named, withdraw

        return withdraw(self._workspace, digest_named(self._workspace, ref))

    @storage_errors()
    def refresh_elevated(self) -> list[str]:
        """Write the project's blocks again, as after a merge. Gives the files that changed."""
        from hardwon.deriver.exchange.instructions.elevation import refresh

        return refresh(self._workspace)

    @storage_errors()
    def usage(self) -> dict[str, Usage]:
        """Each lesson's use and observed days, by digest."""
        from hardwon.deriver.curation.items import usage

        return usage(self._workspace)

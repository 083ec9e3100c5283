"""The public face of import and export."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.exchange.exports.writing import Exported
    from hardwon.deriver.exchange.importers.pipeline import Imported


class Porter:
    """The part of `Knowledge` that carries records in and out."""

    _workspace: Workspace

    @storage_errors()
    def import_notes(
        self,
        format: str,
        path: str | os.PathLike[str],
        *,
        dry_run: bool = False,
        allow: Sequence[str] = (),
    ) -> Imported:
        """Bring another tool's records in as candidates. Doing it again adds nothing."""
        from hardwon.deriver.exchange.importers.pipeline import import_notes

        return import_notes(self._workspace, format, Path(path), dry_run=dry_run, allow=allow)

    @storage_errors()
    def export(
        self, format: str, output: str | os.PathLike[str] | None = None, *, check: bool = False
    ) -> Exported:
        """Bring an agent's rule files, or a Markdown page, up to date. `check` only compares."""
        from hardwon.deriver.exchange.exports.writing import export

        path = None if output is None else os.fspath(output)
        return export(self._workspace, format, path, check=check)

    @storage_errors()
    def export_markdown(self) -> str:
        """The lessons as one page."""
        from hardwon.deriver.exchange.exports import formats, writing

        return formats.page(writing.lessons(self._workspace))

    @storage_errors()
    def export_jsonl(self, status: str = "all") -> Iterator[str]:
        """The records as JSON Lines, which `import_notes("jsonl", ...)` reads."""
        from hardwon.deriver.exchange.exports.jsonl import export

        return export(self._workspace, status)

"""The public face of recall."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.recall.answers import Brief, Preflight, Recall


class Reader:
    """The part of `Knowledge` that finds lessons. `diff` adds the files changed since then."""

    _workspace: Workspace

    @storage_errors()
    def recall(
        self,
        query: str = "",
        *,
        files: Sequence[str] = (),
        diff: str | None = None,
        limit: int | None = None,
        budget: int | None = None,
        include_pending: bool = False,
        strict: bool = False,
    ) -> Recall:
        """The lessons that bear on some words and files, best first. A `limit` of 0 is none."""
        from hardwon.deriver.recall import answers

        return answers.recall(
            self._workspace,
            query,
            answers.files_meant(self._workspace, files, diff),
            limit=self._workspace.settings.recall_limit if limit is None else limit,
            budget=budget,
            include_pending=include_pending,
            strict=strict,
        )

    @storage_errors()
    def brief(self, *, budget: int | None = None) -> Brief:
        """What to know at the start of a session."""
        from hardwon.deriver.recall import answers

        return answers.brief(self._workspace, budget)

    @storage_errors()
    def preflight(
        self, task: str = "", *, files: Sequence[str] = (), diff: str | None = None
    ) -> Preflight:
        """The risk that a task, or a change to some files, repeats a known mistake."""
        from hardwon.deriver.recall import answers

        return answers.preflight(
            self._workspace, task, answers.files_meant(self._workspace, files, diff)
        )

    @storage_errors()
    def suggest_key(self, text: str) -> list[tuple[str, float]]:
        """The three keys in use that are closest to `text`, each with its overlap."""
        from hardwon.deriver.recall.likeness import closest_keys, keys_in_use
        from hardwon.deriver.store.access import ask

        keys = ask(self._workspace, keys_in_use)
        return closest_keys(text, keys, self._workspace.settings.key_overlap)

"""Carrying out one approved proposal. Each step comes with the command that undoes it."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from attrs import frozen

from hardwon.deriver.claude import memory
from hardwon.deriver.curation.items import ADOPTED
from hardwon.deriver.curation.proposals import Proposal
from hardwon.deriver.curation.reports import Applied
from hardwon.deriver.instructions import elevation
from hardwon.ledger.errors import RefusedError
from hardwon.ledger.routes import is_path
from hardwon.ledger.text import plural

if TYPE_CHECKING:
    from hardwon.deriver.knowledge import Knowledge
    from hardwon.deriver.workspace import Workspace


@frozen
class Approval:
    """`text` replaces the proposal's wording. `personal` elevates into the user's own file."""

    proposal: Proposal
    text: str | None = None
    personal: bool = False


class Applier:
    """Has a method for each store and verdict that can be applied."""

    def __init__(self, knowledge: Knowledge, workspace: Workspace, approval: Approval) -> None:
        self._knowledge = knowledge
        self._workspace = workspace
        self._approval = approval
        self._proposal = approval.proposal
        self._first, *self._others = approval.proposal.records
        self._reason = f"curation: {approval.proposal.why}"
        self._text = approval.text or approval.proposal.text or ""

    def apply(self) -> Iterator[Applied]:
        yield from getattr(self, f"{self._proposal.verdict}_{self._proposal.store}")()

    def merge_lessons(self) -> Iterator[Applied]:
        if self._approval.text:  # first, as the capture bar may refuse it
            yield self._amend("statement", self._proposal.statements[0])
        yield from self._widen()
        review = self._knowledge.merge(*self._others, into=self._first, reason=self._reason)
        yield self._applied(review.paths, "restore", *self._others)

    def compact_lessons(self) -> Iterator[Applied]:
        yield self._amend("summary", self._knowledge.show(self._first)[0].summary or "")

    def archive_lessons(self) -> Iterator[Applied]:
        review = self._knowledge.archive(self._first, reason=self._reason)
        yield self._applied(review.paths, "restore", self._first)

    def elevate_lessons(self, ref: str | None = None) -> Iterator[Applied]:
        record, _ = self._knowledge.show(ref or self._first)
        path = elevation.elevate(self._workspace, record, personal=self._approval.personal)
        yield self._applied([path], "elevate", record.id, "--remove")

    def merge_memories(self) -> Iterator[Applied]:
        paths = memory.merge(self._workspace, self._first, self._others, self._text)
        yield self._applied(paths, "restore-memory", self._first)

    def compact_memories(self) -> Iterator[Applied]:
        paths = memory.compact(self._workspace, self._first, self._text)
        yield self._applied(paths, "restore-memory", self._first)

    def archive_memories(self) -> Iterator[Applied]:
        paths = memory.archive(self._workspace, self._first)
        yield self._applied(paths, "restore-memory", self._first)

    def elevate_memories(self) -> Iterator[Applied]:
        with self._knowledge.session(label="curation", origin="person") as episode:
            captured = episode.observe(
                kind=ADOPTED["kind"],
                subject=str(self._knowledge.root),
                statement=self._proposal.statements[0],
            )
        review = self._knowledge.promote(captured.id, reason=self._reason)
        for refusal in review.refused:
            raise RefusedError(refusal.class_, refusal.message, refusal.hint)
        paths = [self._knowledge.show(captured.id)[0].path, *review.paths]
        yield self._applied(paths, "reject", captured.digest, "--reason", "undone")
        yield from self.elevate_lessons(captured.digest)

    def _widen(self) -> Iterator[Applied]:
        """The kept lesson takes the others' paths: recall by itself follows only their subjects."""
        kept, *others = (self._knowledge.show(id_)[0] for id_ in self._proposal.records)
        if not kept.applies_to and (kept.about == "." or not is_path(kept.about)):
            return  # it is repository-wide, and paths would narrow it
        theirs = (path for r in others if r.status == "lesson" for path in (r.about, *r.applies_to))
        gained = {path for path in theirs if is_path(path)} - {".", kept.about, *kept.applies_to}
        if not gained:
            return
        paths = [f"{self._knowledge.root}/{path}" for path in (*kept.applies_to, *sorted(gained))]
        most = self._workspace.settings.references
        if left_out := paths[most:]:
            self._workspace.reporter.warn(
                f"{kept.digest[:8]} cannot take {plural(len(left_out), 'more path')}; "
                "amend its --applies-to with a glob that covers them"
            )
        review = self._knowledge.amend(kept.id, applies_to=paths[:most], reason=self._reason)
        before = (f"--applies-to={path}" for path in kept.applies_to or [""])
        yield self._applied(review.paths, "amend", kept.id, *before)

    def _amend(self, field: str, before: str) -> Applied:
        if field == "summary":
            review = self._knowledge.amend(self._first, summary=self._text, reason=self._reason)
        else:
            review = self._knowledge.amend(self._first, statement=self._text, reason=self._reason)
        return self._applied(review.paths, "amend", self._first, f"--{field}={before}")

    def _applied(self, paths: Sequence[str], *undo: str) -> Applied:
        return Applied(
            verdict=self._proposal.verdict,
            records=self._proposal.records,
            paths=tuple(paths),
            undo=shlex.join(["hardwon", "knowledge", *undo]),
        )

"""The public face of review."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.model.record import Addition, Record
    from hardwon.deriver.review.screening import Screening
    from hardwon.deriver.review.writing import Review
    from hardwon.deriver.store.selection import Selection


class Reviewer:
    """The part of `Knowledge` that writes verdicts. A ref is the start of an id or digest."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @storage_errors()
    def promote(
        self,
        *refs: str,
        reason: str | None = None,
        evidence: Sequence[str] = (),
        class_: str | None = None,
        guard: bool = False,
        select: Selection | None = None,
        allow: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Review:
        """Make lessons of claims. What the capture bar keeps out is in the answer's `refused`."""
        from hardwon.deriver.review.promotion import promote

        return promote(
            self._workspace,
            refs,
            select=select,
            reason=reason,
            evidence=evidence,
            class_=class_,
            guard=guard,
            allow=allow,
            dry_run=dry_run,
        )

    @storage_errors()
    def reject(
        self,
        *refs: str,
        reason: str,
        mute: bool = False,
        select: Selection | None = None,
        allow: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Review:
        """Take records out of the queue. With `mute`, later ones of the claim stay out too."""
        from hardwon.deriver.review import verbs

        said = verbs.reasoned(self._workspace, reason, allow, required=not dry_run)
        said["mute"] = bool(mute)
        return verbs.reject(self._workspace, refs, said, select=select, dry_run=dry_run)

    @storage_errors()
    def merge(
        self, *refs: str, into: str, reason: str | None = None, allow: Sequence[str] = ()
    ) -> Review:
        """Count claims toward another that says the same."""
        from hardwon.deriver.review import verbs

        said = verbs.reasoned(self._workspace, reason, allow)
        return verbs.merge(self._workspace, refs, into, said)

    @storage_errors()
    def retire(
        self, *refs: str, reason: str, by: str | None = None, allow: Sequence[str] = ()
    ) -> Review:
        """End lessons that stopped being true. `by` names what replaces them."""
        from hardwon.deriver.review import verbs

        said = verbs.reasoned(self._workspace, reason, allow, required=True)
        return verbs.retire(self._workspace, refs, by, said)

    @storage_errors()
    def archive(self, *refs: str, reason: str | None = None, allow: Sequence[str] = ()) -> Review:
        """Stop serving lessons that may still be true."""
        from hardwon.deriver.review import verbs

        return verbs.archive(self._workspace, refs, verbs.reasoned(self._workspace, reason, allow))

    @storage_errors()
    def restore(self, *refs: str, reason: str | None = None, allow: Sequence[str] = ()) -> Review:
        """Take back a status: what was a lesson is one again, and anything else waits again."""
        from hardwon.deriver.review import verbs

        return verbs.restore(self._workspace, refs, verbs.reasoned(self._workspace, reason, allow))

    @storage_errors()
    def amend(
        self,
        ref: str,
        *,
        statement: str | None = None,
        detail: str | None = None,
        subject: str | None = None,
        applies_to: Sequence[str] | None = None,
        summary: str | None = None,
        severity: str | None = None,
        verified_by: str | None = None,
        class_: str | None = None,
        guard: bool | None = None,
        accept_additions: bool = False,
        drop_additions: bool = False,
        reason: str | None = None,
        allow: Sequence[str] = (),
    ) -> Review:
        """Change a claim's fields, or settle what repeats would add. An empty value clears one."""
        from hardwon.deriver.review import amendments, verbs

        typed = {
            "statement": statement,
            "detail": detail,
            "subject": subject,
            "applies_to": applies_to,
            "summary": summary,
            "severity": severity,
            "verified_by": verified_by,
            "class": class_,
            "guard": guard,
        }
        said = verbs.reasoned(self._workspace, reason, allow)
        if accept_additions or drop_additions:
            amendments.require_alone(typed, accept_additions and drop_additions)
            return verbs.settle_additions(self._workspace, ref, accept_additions, said)
        changes = amendments.changes(self._workspace, typed, allow)
        return verbs.amend(self._workspace, ref, changes, said)

    @storage_errors()
    def additions(self, ref: str | None = None) -> list[Addition]:
        """What repeats would add to one lesson, or to any. None of it is reviewed or served."""
        from hardwon.deriver.store import access, lookup

        return access.ask(
            self._workspace,
            lambda db: lookup.additions(db, ref and lookup.claim_head(db, ref).digest),
        )

    @storage_errors()
    def settle(self, ref: str, *, verdict: str) -> Review:
        """Settle a contested claim for one side, named by the `verdict` of its step in `show`."""
        from hardwon.deriver.review import verbs

        return verbs.settle(self._workspace, ref, verdict)

    @storage_errors()
    def similar_lessons(self, record: Record) -> list[Record]:
        """The few lessons that `record` is most likely to repeat, closest first."""
        from hardwon.deriver.review.similar import similar_lessons
        from hardwon.deriver.store.access import ask

        return ask(self._workspace, lambda db: similar_lessons(db, record))

    @storage_errors()
    def screen(
        self, observations: Iterable[Mapping[str, Any]] | IO[bytes], *, allow: Sequence[str] = ()
    ) -> list[Screening]:
        """Put what `observe_many` takes to all five classes of the capture bar. Writes nothing."""
        from hardwon.deriver.review.screening import screen_observations

        return screen_observations(self._workspace, observations, allow)

"""The public face of evidence and verification."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hardwon.deriver.storage_errors import storage_errors
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.verification.outcomes import Verification
    from hardwon.deriver.verification.support import Shift


class Verifier:
    """The part of `Knowledge` that says whether lessons are true.

    Where commands run, `announce` hears each first, and their output goes to the file descriptor
    `output`, or nowhere.
    """

    _workspace: Workspace

    @storage_errors()
    def evidence(
        self, ref: str, *references: str, reason: str | None = None, allow: Sequence[str] = ()
    ) -> Shift:
        """Add receipts or pointers to a claim."""
        from hardwon.deriver.verification.support import add_evidence

        return add_evidence(self._workspace, ref, references, reason, allow)

    @storage_errors()
    def feedback(
        self, ref: str, feedback: str, *, reason: str | None = None, allow: Sequence[str] = ()
    ) -> Shift:
        """Say that a lesson was `helpful` or `wrong`. Each counts once an episode."""
        from hardwon.deriver.verification.support import add_feedback

        return add_feedback(self._workspace, ref, feedback, reason, allow)

    @storage_errors()
    def verify(
        self,
        *refs: str,
        run: bool = False,
        changed: bool = False,
        record: bool = True,
        timeout: float | None = None,
        announce: Callable[[str], None] | None = None,
        output: int | None = None,
    ) -> list[Verification]:
        """Say which lessons' commands would run. Only with `run` are they executed."""
        from hardwon.deriver.verification.running import Shell
        from hardwon.deriver.verification.verify import verify

        shell = Shell(timeout or self._workspace.settings.check_seconds, announce, output)
        return verify(self._workspace, refs, shell if run else None, changed=changed, record=record)

    @storage_errors()
    def gate(
        self,
        ref: str,
        *,
        breaker: str,
        timeout: float | None = None,
        announce: Callable[[str], None] | None = None,
        output: int | None = None,
    ) -> Verification:
        """Prove, in a scratch copy, that a lesson's command fails once `breaker` has run."""
        from hardwon.deriver.verification.gate import gate
        from hardwon.deriver.verification.running import Shell

        shell = Shell(timeout or self._workspace.settings.check_seconds, announce, output)
        return gate(self._workspace, ref, breaker, shell)

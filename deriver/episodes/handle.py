"""One episode, as the library's callers hold it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, Protocol

from hardwon.deriver.storage_errors import guarded
from hardwon.deriver.workspace import Workspace

if TYPE_CHECKING:
    from hardwon.deriver.episodes.capture import Capture
    from hardwon.deriver.episodes.derivation import Derivation
    from hardwon.deriver.episodes.runs import WatchedRun
    from hardwon.ledger.events import Note


class _Destination(Protocol):
    """All that the recording methods use, so that `Knowledge` can have the same ones."""

    _workspace: Workspace
    _episode: str | None  # None is the current one


@guarded
class Episode:
    """One episode, from `Knowledge.session`, `Knowledge.start` or `Knowledge.episode`.

    `allow` names classes of the capture bar to override.
    """

    def __init__(self, workspace: Workspace, episode: str) -> None:
        self._workspace = workspace
        self._episode: str | None = episode
        self.id = episode

    def __repr__(self) -> str:
        return f"Episode({self.id!r})"

    def observe(
        self: _Destination,
        *,
        kind: str,
        subject: str,
        statement: str,
        detail: str | None = None,
        evidence: Sequence[str] = (),
        severity: str | None = None,
        applies_to: Sequence[str] = (),
        key: str | None = None,
        verified_by: str | None = None,
        allow: Sequence[str] = (),
    ) -> Capture:
        """Record something that was run into. It is durable when this returns.

        `verified_by` proposes a command that checks it, which only a reviewer can adopt.
        """
        from hardwon.ledger.events import ObservationRecorded

        return _record(
            self,
            ObservationRecorded,
            allow,
            kind=kind,
            subject=subject,
            statement=statement,
            detail=detail,
            evidence=evidence,
            severity=severity,
            applies_to=applies_to,
            key=key,
            verified_by=verified_by,
        )

    def observe_many(
        self: _Destination,
        observations: Iterable[Mapping[str, Any]] | IO[bytes],
        *,
        allow: Sequence[str] = (),
    ) -> list[Capture]:
        """Record all or none. Each has `observe`'s keys; a binary stream is read as JSON Lines."""
        from hardwon.deriver.episodes.capture import capture
        from hardwon.deriver.episodes.notes import NoteMaker

        notes = NoteMaker(self._workspace, allow=allow).many(observations)
        return capture(self._workspace, notes, self._episode)

    def decide(
        self: _Destination,
        *,
        subject: str,
        statement: str,
        because: str,
        evidence: Sequence[str] = (),
        key: str | None = None,
        allow: Sequence[str] = (),
    ) -> Capture:
        """Record a decision, which becomes a convention once it is reviewed."""
        from hardwon.ledger.events import DecisionRecorded

        said = {"statement": statement, "because": because}
        return _record(
            self, DecisionRecorded, allow, subject=subject, evidence=evidence, key=key, **said
        )

    def answer(
        self: _Destination,
        *,
        subject: str,
        question: str,
        answer: str,
        evidence: Sequence[str] = (),
        key: str | None = None,
        allow: Sequence[str] = (),
    ) -> Capture:
        """Record a question with its answer, which becomes a fact once it is reviewed."""
        from hardwon.ledger.events import QuestionResolved

        said = {"question": question, "answer": answer}
        return _record(
            self, QuestionResolved, allow, subject=subject, evidence=evidence, key=key, **said
        )

    def derive(
        self: _Destination, *, dry_run: bool = False, restore: bool = False, stranded: bool = False
    ) -> Derivation:
        """Write the candidates now, without ending the episode.

        `restore` brings back lost candidates and verdicts. `stranded` adopts what vanished
        worktrees left.
        """
        from hardwon.deriver.episodes import rederivation

        if stranded:
            return rederivation.adopt_stranded(self._workspace, self._episode, dry_run=dry_run)
        run = rederivation.restore if restore else rederivation.derive_now
        return run(self._workspace, self._episode, dry_run=dry_run)

    def watch(self, command: Sequence[str]) -> WatchedRun:
        """Call this before running `command` yourself, and `ended(status)` on the answer after."""
        from hardwon.deriver.episodes.runs import WatchedRun

        return WatchedRun(self._workspace, self.id, command)

    def end(self) -> Derivation:
        """Derive the episode and close it. Safe to repeat."""
        from hardwon.deriver.episodes import boundaries

        return boundaries.end(self._workspace, self._workspace.ledger.existing(self.id))

    def events(self) -> list[dict[str, Any]]:
        """The episode's ledger lines, oldest first, unknown ones too."""
        return [line for _, line in self._workspace.ledger.existing(self.id).numbered_lines()]


def _record(to: _Destination, shape: type[Note], allow: Sequence[str], **typed: object) -> Capture:
    from hardwon.deriver.episodes.capture import capture_one
    from hardwon.deriver.episodes.notes import NoteMaker

    note = NoteMaker(to._workspace, shape, allow).one(typed)
    return capture_one(to._workspace, note, to._episode)

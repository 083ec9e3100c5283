"""The episodes that `Knowledge` hands out, and the methods that record notes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import IO, TYPE_CHECKING, Any, cast

from hardwon.deriver.workspace import Workspace
from hardwon.ledger import library
from hardwon.ledger.event_names import ENVELOPE
from hardwon.ledger.system.public import public

if TYPE_CHECKING:
    from hardwon.deriver.episodes.capture import Capture
    from hardwon.deriver.episodes.derivation import Derivation
    from hardwon.deriver.episodes.runs import WatchedRun
    from hardwon.ledger.events import Event, Note


@public
class Recorder:
    """The recording methods of `Knowledge` and of its episodes.

    `allow` names classes of the capture bar to override.
    """

    def __init__(self, workspace: Workspace, episode: str | None = None) -> None:
        """With no `episode`, notes go to the current one."""
        self._workspace = workspace
        self._episode = episode

    def observe(
        self,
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
        replaces: str | None = None,
        allow: Sequence[str] = (),
    ) -> Capture:
        """Record something that was run into. It is durable when this returns.

        `verified_by` proposes a command that checks it, which only a reviewer can adopt.
        `replaces` names a lesson that this corrects, and that its promotion will retire.
        """
        from hardwon.ledger.events import ObservationRecorded

        return self._record(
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
            replaces=replaces,
        )

    def observe_many(
        self,
        observations: Iterable[Mapping[str, Any]] | IO[bytes],
        *,
        allow: Sequence[str] = (),
    ) -> list[Capture]:
        """Record all or none. Each has `observe`'s keys; a binary stream is read as JSON Lines."""
        from hardwon.deriver.episodes.capture import capture
        from hardwon.deriver.episodes.notes import NoteMaker

        maker = NoteMaker(self._workspace, allow=allow)
        return capture(self._workspace, maker.each(observations, maker.one), self._episode)

    def decide(
        self,
        *,
        subject: str,
        statement: str,
        because: str,
        evidence: Sequence[str] = (),
        key: str | None = None,
        replaces: str | None = None,
        allow: Sequence[str] = (),
    ) -> Capture:
        """Record a decision, which becomes a convention once it is reviewed."""
        from hardwon.ledger.events import DecisionRecorded

        said = {"statement": statement, "because": because, "replaces": replaces}
        return self._record(
            DecisionRecorded, allow, subject=subject, evidence=evidence, key=key, **said
        )

    def answer(
        self,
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
        return self._record(
            QuestionResolved, allow, subject=subject, evidence=evidence, key=key, **said
        )

    def derive(
        self, *, dry_run: bool = False, restore: bool = False, stranded: bool = False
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

    def _record(self, shape: type[Note], allow: Sequence[str], **typed: object) -> Capture:
        from hardwon.deriver.episodes.capture import capture_one
        from hardwon.deriver.episodes.notes import NoteMaker

        note = NoteMaker(self._workspace, shape, allow).one(typed)
        return capture_one(self._workspace, note, self._episode)


@public
class Episode(Recorder, library.Episode):
    """An episode of the ledger whose notes become candidates when it ends."""

    def __init__(self, workspace: Workspace, episode: str) -> None:
        Recorder.__init__(self, workspace, episode)
        library.Episode.__init__(self, workspace.ledger, episode)

    def append(self, event: Event) -> None:
        """Add an event of your own class, or a note such as `observe` would record."""
        from hardwon.deriver.episodes.notes import TYPED_NOTES, as_typed

        if type(event) in TYPED_NOTES:
            note = cast("Note", event)
            self._record(type(note), note.allowed, **as_typed(note))
        else:
            super().append(event)

    def events(self) -> list[dict[str, Any]]:
        """Return its lines, oldest first. Of another agent's, an agent gets only the outline."""
        from hardwon.deriver.episodes.current import possible_episodes

        lines, workspace = super().events(), self._workspace
        if (
            workspace.may_review
            or not any(line.get("origin") == "agent" for line in lines)
            or any(log.episode == self.id for log in possible_episodes(workspace))
        ):
            return lines
        return [{key: line[key] for key in line if key in ENVELOPE} for line in lines]

    def watch(self, command: Sequence[str]) -> WatchedRun:
        """Call this before running `command` yourself, and `ended(status)` on the answer after."""
        from hardwon.deriver.episodes.runs import WatchedRun

        return WatchedRun(self._workspace, self.id, command)

    def end(self) -> Derivation:
        """Derive the episode and close it. It is safe to repeat."""
        from hardwon.deriver.episodes import boundaries

        return boundaries.end(self._workspace, self._workspace.ledger.existing(self.id))


def held_episode(
    workspace: Workspace, label: str, origin: str | None
) -> AbstractContextManager[Episode]:
    """Hold a new episode for a `with` block."""
    from hardwon.deriver.episodes.boundaries import start_held

    return library.held(
        workspace.ledger, lambda: Episode(workspace, start_held(workspace, label, origin))
    )

"""The library's front door. Each method imports what it uses, to keep commands quick to start."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from hardwon.deriver.episodes.current import current_episode
from hardwon.deriver.episodes.handle import Episode, Recorder, held_episode
from hardwon.deriver.episodes.served import note_served
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.library import Ledger
from hardwon.ledger.system.public import public

if TYPE_CHECKING:
    from hardwon.deriver.curation.proposals import Approver
    from hardwon.deriver.curation.reports import Curation
    from hardwon.deriver.curation.usage import Usage
    from hardwon.deriver.episodes.listing import EpisodeSummary
    from hardwon.deriver.exchange.exports.updating import Exported
    from hardwon.deriver.exchange.importers.discovery import Source
    from hardwon.deriver.exchange.importers.pipeline import Imported
    from hardwon.deriver.exchange.importers.transcripts import ImportedTraps
    from hardwon.deriver.exchange.stores.sharing import Shared
    from hardwon.deriver.exchange.stores.subscribing import Stores
    from hardwon.deriver.maintenance.changes import Changes
    from hardwon.deriver.maintenance.check import Problem
    from hardwon.deriver.maintenance.known_traps import KnownTrap
    from hardwon.deriver.maintenance.overview import Overview
    from hardwon.deriver.maintenance.purge import Purge
    from hardwon.deriver.maintenance.recheck import Recheck
    from hardwon.deriver.model.record import Addition, Record, Step
    from hardwon.deriver.recall.answers import Brief, Preflight, Recall
    from hardwon.deriver.recall.groups import Groups
    from hardwon.deriver.review.screening import Screening
    from hardwon.deriver.review.verdict_files import Review
    from hardwon.deriver.store.access import Answer, Question
    from hardwon.deriver.store.selection import Selection
    from hardwon.deriver.verification.support import Shift
    from hardwon.deriver.verification.verify import Verification
    from hardwon.ledger.system.errors import Reporter
    from hardwon.ledger.system.settings import Settings


@public
class Knowledge(Recorder):
    """What one git worktree knows. What is recorded through it goes to the current episode."""

    @classmethod
    def open(
        cls, folder: str | os.PathLike[str] = ".", *, reporter: Reporter | None = None
    ) -> Knowledge:
        """Open the repository that holds `folder`. Relative paths are read from that folder."""
        return cls(Workspace(folder, reporter))

    @classmethod
    def personal(cls, *, reporter: Reporter | None = None) -> Knowledge:
        """Return the user's own store, whose lessons are served to them in every repository."""
        from hardwon.deriver.store.other_stores import open_personal

        return cls(open_personal(reporter))

    @property
    def stores(self) -> Stores:
        """The other repositories whose lessons are served here."""
        from hardwon.deriver.exchange.stores.subscribing import Stores

        return Stores(self._workspace)

    @property
    def root(self) -> Path:
        return Path(self._workspace.repository.root)

    @property
    def settings(self) -> Settings:
        return self._workspace.settings

    @property
    def ledger(self) -> Ledger:
        """The events from which this knowledge is derived."""
        return Ledger(self._workspace.ledger, self.settings)

    # Episodes.

    def session(
        self, *, label: str | None = "", origin: str | None = None
    ) -> AbstractContextManager[Episode]:
        """Hold a new episode for a `with` block, and derive it however the block is left."""
        return held_episode(self._workspace, label or "", origin)

    def start(
        self, *, new: bool = False, label: str | None = "", origin: str | None = None
    ) -> Episode:
        """Return an episode that outlives this process. Unless `new`, the one already open here."""
        from hardwon.deriver.episodes.boundaries import start_by_hand

        return Episode(self._workspace, start_by_hand(self._workspace, new, label or "", origin))

    def episode(self, episode: str) -> Episode:
        """Return the episode with this id."""
        return Episode(self._workspace, self._workspace.ledger.existing(episode.strip()).episode)

    def current_episode(self) -> Episode | None:
        """Return the episode that commands mean; with none open, the one that ended last here."""
        log = current_episode(self._workspace)
        return Episode(self._workspace, log.episode) if log else None

    def episodes(self, *, limit: int | None = None) -> list[EpisodeSummary]:
        """Return the episodes of every worktree of this clone, newest first."""
        from hardwon.deriver.episodes.listing import list_episodes

        return list_episodes(self._workspace, limit)

    # Review. A ref is the start of an id or digest.

    def promote(
        self,
        *refs: str,
        reason: str | None = None,
        evidence: Sequence[str] = (),
        class_: str | None = None,
        guard: bool = False,
        when_added: str | None = None,
        unless_near: str | None = None,
        pinned: bool | None = None,
        shown_check: str | None = None,
        select: Selection | None = None,
        allow: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Review:
        """Make lessons of claims. What the capture bar keeps out is in the answer's `refused`.

        One named record's `proposed_check` is adopted if it is `shown_check`: what a reviewer saw.
        """
        from hardwon.deriver.review.promotion import promote

        return promote(
            self._workspace,
            refs,
            select=select,
            reason=reason,
            evidence=evidence,
            fields={
                "class": class_,
                "guard": guard or None,
                "pinned": pinned,
                "when_added": when_added,
                "unless_near": unless_near,
            },
            shown_check=shown_check,
            allow=allow,
            dry_run=dry_run,
        )

    def reject(
        self,
        *refs: str,
        reason: str | None,
        mute: bool = False,
        select: Selection | None = None,
        allow: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Review:
        """Take records out of the queue. With `mute`, later ones of the claim stay out too."""
        from hardwon.deriver.review import verbs

        return verbs.reject(
            self._workspace, refs, reason or "", allow, mute=mute, select=select, dry_run=dry_run
        )

    def merge(
        self, *refs: str, into: str, reason: str | None = None, allow: Sequence[str] = ()
    ) -> Review:
        """Count claims toward another that says the same."""
        from hardwon.deriver.review import verbs

        return verbs.merge(self._workspace, refs, into, reason, allow)

    def retire(
        self, *refs: str, reason: str, by: str | None = None, allow: Sequence[str] = ()
    ) -> Review:
        """End lessons, or opt out of another store's. `by` names what replaces them."""
        from hardwon.deriver.review import opting_out, verbs

        retire = partial(verbs.retire, self._workspace, by=by, reason=reason, allow=allow)
        return opting_out.with_borrowed(self._workspace, "retire", refs, retire)

    def archive(
        self,
        *refs: str,
        reason: str | None = None,
        select: Selection | None = None,
        allow: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Review:
        """Stop serving lessons that may still be true. A selection takes only lessons."""
        from hardwon.deriver.review import verbs

        return verbs.archive(self._workspace, refs, reason, allow, select=select, dry_run=dry_run)

    def restore(self, *refs: str, reason: str | None = None, allow: Sequence[str] = ()) -> Review:
        """Take back a status: what was a lesson is one again, and anything else waits again."""
        from hardwon.deriver.review import opting_out, verbs

        restore = partial(verbs.restore, self._workspace, reason=reason, allow=allow)
        return opting_out.with_borrowed(self._workspace, "restore", refs, restore)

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
        when_added: str | None = None,
        unless_near: str | None = None,
        pinned: bool | None = None,
        accept_additions: bool = False,
        drop_additions: bool = False,
        reason: str | None = None,
        allow: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Review:
        """Change a claim's fields, or settle what repeats would add. An empty value clears one."""
        from hardwon.deriver.review import verbs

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
            "when_added": when_added,
            "unless_near": unless_near,
            "pinned": pinned,
        }
        return verbs.amend(
            self._workspace,
            ref,
            typed,
            reason,
            allow,
            accept=accept_additions,
            drop=drop_additions,
            dry_run=dry_run,
        )

    def additions(self, ref: str | None = None) -> list[Addition]:
        """Return the unreviewed text that repeats would add to one lesson, or to any."""
        from hardwon.deriver.review import showing

        return showing.additions(self._workspace, ref)

    def repeats(self, ref: str) -> list[Record]:
        """Return the other waiting records of a record's claim, where they say something else."""
        from hardwon.deriver.review import showing

        return showing.repeats(self._workspace, ref)

    def replaced(self, record: Record) -> Record | None:
        """Return the lesson that a correction replaces, if this branch has it."""
        from hardwon.deriver.review import showing

        return self._ask(lambda db: showing.replaced(db, record))

    def settle(self, ref: str, *, verdict: str) -> Review:
        """Settle a contested claim for one side, named by the `verdict` of its step in `show`."""
        from hardwon.deriver.review import verbs

        return verbs.settle(self._workspace, ref, verdict)

    def similar_lessons(self, record: Record) -> list[Record]:
        """Return the few lessons that `record` is most likely to repeat, closest first."""
        from hardwon.deriver.recall.likeness import merge_targets

        return self._ask(lambda db: merge_targets(db, record))

    def screen(
        self, observations: Iterable[Mapping[str, Any]] | IO[bytes], *, allow: Sequence[str] = ()
    ) -> list[Screening]:
        """Put what `observe_many` takes to all five classes of the capture bar. Writes nothing."""
        from hardwon.deriver.review.screening import screen_observations

        return screen_observations(self._workspace, observations, allow)

    # Finding lessons. `diff` adds the files changed since then.

    def recall(
        self,
        query: str = "",
        *,
        files: Sequence[str] = (),
        diff: str | None = None,
        command: str = "",
        limit: int | None = None,
        budget: float | None = None,
        include_pending: bool = False,
        strict: bool = False,
    ) -> Recall:
        """Find lessons on words, files or a command, best first. A `limit` of 0 gives all."""
        from hardwon.deriver.recall import answers

        found = answers.recall(
            self._workspace,
            query,
            answers.files_meant(self._workspace, files, diff),
            edits=answers.edits_meant(self._workspace, diff),
            command=command,
            limit=self.settings.recall_limit if limit is None else limit,
            budget=None if budget is None else int(budget),
            include_pending=include_pending,
            strict=strict,
        )
        note_served(self._workspace, found.results, "recall")
        return answers.with_lines(self._workspace, found, diff)

    def brief(self, *, budget: float | None = None) -> Brief:
        """Return what to know at the start of a session."""
        from hardwon.deriver.recall import answers

        found = answers.brief(self._workspace, None if budget is None else int(budget))
        note_served(self._workspace, found.lessons, "brief")
        return found

    def preflight(
        self, task: str = "", *, files: Sequence[str] = (), diff: str | None = None
    ) -> Preflight:
        """Return the risk that a task, or a change to some files, repeats a known mistake."""
        from hardwon.deriver.recall import answers

        paths = answers.files_meant(self._workspace, files, diff)
        found = answers.preflight(
            self._workspace, task, paths, answers.edits_meant(self._workspace, diff)
        )
        note_served(
            self._workspace, found.matches[: self.settings.recall_limit or None], "preflight"
        )
        return answers.with_lines(self._workspace, found, diff)

    def traps(self) -> list[KnownTrap]:
        """Return the usage errors that agents have made in this clone, most episodes first."""
        from hardwon.deriver.maintenance.known_traps import known_traps

        return known_traps(self._workspace)

    def forget_trap(self, trigger: str) -> None:
        """Forget a trap, until it is learned again."""
        from hardwon.deriver.maintenance.known_traps import forget_trap

        forget_trap(self._workspace, trigger)

    def suggest_key(self, text: str) -> list[tuple[str, float]]:
        """Return the three keys in use that are closest to `text`, each with its overlap."""
        from hardwon.deriver.recall.likeness import suggested_keys

        return self._ask(lambda db: suggested_keys(db, text, self.settings.key_overlap))

    # Whether lessons are true. Where commands run, `announce` hears each first, and their output
    # goes to the file descriptor `output`, or nowhere.

    def evidence(
        self, ref: str, *references: str, reason: str | None = None, allow: Sequence[str] = ()
    ) -> Shift:
        """Add receipts or pointers to a claim."""
        from hardwon.deriver.verification.support import add_evidence

        return add_evidence(self._workspace, ref, references, reason, allow)

    def feedback(
        self, ref: str, feedback: str, *, reason: str | None = None, allow: Sequence[str] = ()
    ) -> Shift:
        """Say that a lesson was `helpful` or `wrong`. Each counts once an episode."""
        from hardwon.deriver.verification.support import add_feedback

        return add_feedback(self._workspace, ref, feedback, reason, allow)

    def recheck(self, *, limit: int = 20) -> Recheck:
        """List the lessons most likely to be wrong, with the reasons. A `limit` of 0 gives all."""
        from hardwon.deriver.maintenance.recheck import recheck

        return recheck(self._workspace, limit)

    def holds(self, *refs: str) -> Review:
        """Note that lessons were read against the code as it is now, and are still true."""
        from hardwon.deriver.verification.support import note_holding

        return note_holding(self._workspace, refs)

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

        shell = Shell(timeout or self.settings.check_seconds, announce, output)
        return verify(self._workspace, refs, shell if run else None, changed=changed, record=record)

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

        shell = Shell(timeout or self.settings.check_seconds, announce, output)
        return gate(self._workspace, ref, breaker, shell)

    # Keeping the store small.

    def curate(
        self,
        *,
        lessons: bool = True,
        memories: bool = True,
        nominate: Sequence[str] = (),
        approve: Approver | None = None,
        report: str | os.PathLike[str] | None = None,
    ) -> Curation:
        """Propose ways to tidy up. `approve` is given them, and returns approvals or None."""
        from hardwon.deriver.curation.curate import curate

        return curate(
            self._workspace,
            lessons=lessons,
            memories=memories,
            nominate=nominate,
            approve=approve,
            report=None if report is None else Path(report),
        )

    def restore_memory(self, name: str) -> list[str]:
        """Undo the last curation of an agent's native memory. Gives the paths that changed."""
        from hardwon.deriver.exchange.claude.memory import restore

        return restore(self._workspace, name)

    def elevate(self, ref: str, *, personal: bool = False) -> str:
        """Put a lesson in the project's instruction file, or the user's own. Gives the file."""
        from hardwon.deriver.exchange.instructions.elevation import elevate

        return elevate(self._workspace, ref, personal=personal)

    def withdraw(self, ref: str) -> list[str]:
        """Undo `elevate`. Gives the files that held the lesson."""
        from hardwon.deriver.exchange.instructions.elevation import digest_named, withdraw

        return withdraw(self._workspace, digest_named(self._workspace, ref))

    def refresh_elevated(self) -> list[str]:
        """Write the project's blocks again, as after a merge. Gives the files that changed."""
        from hardwon.deriver.exchange.instructions.elevation import refresh

        return refresh(self._workspace)

    def usage(self) -> dict[str, Usage]:
        """Return each lesson's use and observed days, by digest."""
        from hardwon.deriver.curation.usage import count, usage

        return usage(self._workspace, count(self._workspace)[0])

    # Carrying records in and out.

    def import_notes(
        self,
        format: str,
        path: str | os.PathLike[str],
        *,
        dry_run: bool = False,
        allow: Sequence[str] = (),
        include_bots: bool = False,
    ) -> Imported:
        """Bring another tool's records in as candidates. Doing it again adds nothing."""
        from hardwon.deriver.exchange.importers.pipeline import import_notes

        return import_notes(
            self._workspace,
            format,
            Path(path),
            dry_run=dry_run,
            allow=allow,
            include_bots=include_bots,
        )

    def importable(self, *, if_empty: bool = False) -> list[Source]:
        """Find other tools' lessons for this repository, each with its import command.

        With `if_empty`, a store that has any record gives none.
        """
        from hardwon.deriver.exchange.importers.discovery import find_sources

        return find_sources(self._workspace, if_empty=if_empty)

    def import_transcripts(
        self, path: str | os.PathLike[str] | None = None, *, dry_run: bool = False
    ) -> ImportedTraps:
        """Learn traps from this repository's past Claude Code and Codex sessions."""
        from hardwon.deriver.exchange.importers.transcripts import import_transcripts

        source = None if path is None else Path(path)
        return import_transcripts(self._workspace, source, dry_run=dry_run)

    def share(self, *refs: str, to: str | os.PathLike[str], allow: Sequence[str] = ()) -> Shared:
        """Copy lessons to the store `personal`, or as candidates to the checkout at a path."""
        from hardwon.deriver.exchange.stores.sharing import share

        return share(self._workspace, refs, os.fspath(to), allow)

    def export(
        self, format: str, output: str | os.PathLike[str] | None = None, *, check: bool = False
    ) -> Exported:
        """Bring an agent's rule files, or a Markdown page, up to date. `check` only compares."""
        from hardwon.deriver.exchange.exports.updating import export

        path = None if output is None else os.fspath(output)
        return export(self._workspace, format, path, check=check)

    def export_markdown(self) -> str:
        """Return the lessons as one page."""
        from hardwon.deriver.exchange.exports import templates, updating

        return templates.page(updating.lessons(self._workspace))

    def export_jsonl(self, status: str = "all") -> Iterator[str]:
        """Return the records as JSON Lines, which `import_notes("jsonl", ...)` reads."""
        from hardwon.deriver.exchange.exports.updating import json_lines

        return json_lines(self._workspace, status)

    # Looking through the store, and looking after it.

    def groups(
        self,
        *,
        about: str | None = None,
        route: str | None = None,
        kind: str | None = None,
        min_episodes: int = 1,
        tag: str | None = None,
        source: str | None = None,
        older_than: int | str | None = None,
        flag: str | None = None,
        limit: int | None = None,
        across: Sequence[str] = (),
    ) -> Groups:
        """Return the subjects with a waiting or rejected record, most episodes first.

        `across` names other checkouts, or folders of them, to group together with this one.
        """
        from hardwon.deriver.recall.groups import find_groups
        from hardwon.deriver.store.selection import Selection

        select = Selection(
            about=about,
            route=route,
            kind=kind,
            min_episodes=min_episodes,
            tag=tag,
            source=source,
            older_than=older_than,
            flag=flag,
        )
        if across:
            from hardwon.deriver.recall.groups import groups_across

            return groups_across(self._workspace, across, select, limit)
        return self._ask(lambda db: find_groups(self._workspace, db, select, limit))

    def records(
        self,
        status: str = "lesson",
        *,
        about: str | None = None,
        route: str | None = None,
        kind: str | None = None,
        tag: str | None = None,
        source: str | None = None,
        older_than: int | str | None = None,
        flag: str | None = None,
    ) -> list[Record]:
        """Return the records with one status, or `all`, in the order of their ids."""
        from hardwon.deriver.recall.sieve import selected_records
        from hardwon.deriver.store.selection import Selection

        select = Selection(
            about=about,
            route=route,
            kind=kind,
            tag=tag,
            source=source,
            older_than=older_than,
            flag=flag,
        )
        return self._ask(lambda db: selected_records(self._workspace, db, status, select))

    def show(self, ref: str, *, as_use: bool = False) -> tuple[Record, list[Step]]:
        """Return a record and its claim's verdicts, oldest first. `as_use` counts it as read.

        A later verdict covers what this, `repeats` and `additions` gave, and nothing newer.
        """
        from hardwon.deriver.review.showing import show

        record, history = show(self._workspace, ref)
        note_served(self._workspace, [record] if as_use else [], "show")
        return record, history

    def changes(self, revision: str = "HEAD") -> Changes:
        """Return how the records changed since this branch left `revision`, committed or not."""
        from hardwon.deriver.maintenance.changes import changes_since

        return changes_since(self._workspace, revision)

    def overview(self) -> Overview:
        """Return every record and history, and what needs attention. It does not count as use."""
        from hardwon.deriver.maintenance.overview import overview

        return overview(self._workspace)

    def purge(self, ref: str, *, dry_run: bool = False) -> Purge:
        """Remove a leaked claim from the records, the verdicts, the ledger and the index."""
        from hardwon.deriver.maintenance.purge import purge

        return purge(self._workspace, ref, dry_run=dry_run)

    def check(self) -> list[Problem]:
        """Return what is wrong with the tracked records."""
        from hardwon.deriver.maintenance.check import check

        return check(self._workspace)

    def doctor(self) -> list[Problem]:
        """Return what is wrong with this clone, or has been forgotten in it."""
        from hardwon.deriver.maintenance.doctor import doctor

        return doctor(self._workspace)

    def _for_the_caller(self, answer: Answer) -> Answer:
        """Keep from an agent what other agents wrote and nobody reviewed. `public` calls this."""
        if not self._workspace.callers:
            return answer
        from hardwon.deriver.review.permission import for_the_caller

        return for_the_caller(self._workspace, answer)

    def _ask(self, question: Question[Answer]) -> Answer:
        from hardwon.deriver.store.access import ask

        return ask(self._workspace, question)

"""Purging a leak: learn what the claim said, remove it, then search for what remains.

Nothing else in hardwon removes or rewrites what was written.
"""

import os
import re
from collections.abc import Iterable, Iterator

from attrs import frozen

from hardwon.deriver.episodes import recovery, tally
from hardwon.deriver.exchange.exports import outputs
from hardwon.deriver.exchange.exports.updating import shown
from hardwon.deriver.exchange.instructions import block, elevation
from hardwon.deriver.maintenance.purge import exported, records, redaction, traces
from hardwon.deriver.maintenance.purge.traces import WHOLE, Search, noting_failure
from hardwon.deriver.maintenance.purge.wordings import ClaimText
from hardwon.deriver.model.documents import CANDIDATES, VERDICTS
from hardwon.deriver.model.light import PERSONAL
from hardwon.deriver.model.traps.learning import Traps
from hardwon.deriver.review.permission import require_reviewer
from hardwon.deriver.store import access, far_copies, lookup, survey
from hardwon.deriver.store.trap_file import change_traps
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.identity import DIGEST, digest_of, record_id
from hardwon.ledger.system import clock, files, user_folders
from hardwon.ledger.system.errors import HardwonError, InputError

_RECORD_FILE = re.compile(f"{re.escape(CANDIDATES)}/({EPISODE_ID}-{DIGEST})")


@frozen(kw_only=True)
class Purge:
    """`paths` held the text; those `in_history` must also be rewritten out of git's history."""

    digest: str
    paths: tuple[str, ...]
    in_history: tuple[str, ...]
    episodes: tuple[str, ...]
    dry_run: bool
    remaining: tuple[str, ...] = ()
    """The places that still hold the text. After the purge, they cannot be found again."""
    unsearched: tuple[str, ...] = ()
    """What could not be searched, and why."""


def purge(workspace: Workspace, ref: str, *, dry_run: bool) -> Purge:
    require_reviewer(workspace)
    removal = _Removal(workspace, ref)
    in_history = removal.in_history()
    if not dry_run:
        removal.carry_out()
    remaining = removal.remaining(dry_run=dry_run)
    return Purge(
        digest=removal.digest,
        paths=(*removal.records, *removal.exports, *removal.elevated),
        in_history=in_history,
        episodes=tuple(log.episode for log in removal.own_logs),
        dry_run=dry_run,
        remaining=remaining,
        unsearched=tuple(dict.fromkeys(removal.gaps)),
    )


class _Removal:
    """The plan of a purge. `records` and `exports` say what will be left of each file."""

    def __init__(self, workspace: Workspace, ref: str) -> None:
        self._workspace, self._git = workspace, workspace.repository.git
        self.gaps: list[str] = []
        ledger = workspace.ledger
        noted = {log: redaction.noted_ids(log) for log in ledger.newest_first()}
        self._logs = [*noted, *ledger.reads(), *ledger.verdicts()]
        filed = _ids_by_path(survey.record_paths(workspace.repository))
        history: set[str] = set()
        with noting_failure("git's history", self.gaps):
            history = self._git.records_in_history()
        # History too, so that a purge can be run again, and after a teammate's.
        ids = {*filed.values(), *_ids_by_path(history).values()}.union(*noted.values())
        self.digest = digest = _digest_named(workspace, ref, ids)
        self.own_logs = [log for log in noted if record_id(log.episode, digest) in noted[log]]
        self._committed = {path for path in history if digest in path}

        on_disk = dict(records.on_disk(workspace))
        versions = [*on_disk.items(), *self._records_elsewhere()]
        self._text = text = self._learn(versions)
        cleaner = records.VerdictCleaner(versions, digest, text.values)
        rests = {path: cleaner.rest(path, on_disk[path]) for path in on_disk if VERDICTS in path}
        self.records = {path: b"" for path in sorted(filed) if digest_of(filed[path]) == digest}
        self.records |= {path: rest for path, rest in rests.items() if rest != on_disk[path]}
        self.records |= tally.files_without(workspace, digest)
        self._committed |= history & self.records.keys()
        self._redaction = redaction.Redaction(digest, text.prose, text.triggers, cleaner.rest)
        self.elevated = elevation.holders(workspace, digest)

        self._state = traces.state_folders(workspace)
        if workspace.is_personal:  # its lessons are in the index of each repository that got them
            far = far_copies.remembered(workspace.repository)
            self._state += [path for path in far if os.path.isfile(f"{path}/index.sqlite")]
        self._search = Search(digest, text, [*self._state, *traces.user_data()], self.gaps)
        self.exports: dict[str, bytes] = {}
        everything = traces.files_under(traces.everywhere(workspace), self.gaps)
        self._suspects = self._search.in_files(everything - self._caches(), self._planned())
        self.exports = dict(self._cleaned_exports())

    def in_history(self) -> tuple[str, ...]:
        with noting_failure("git's history", self.gaps):
            self._committed |= exported.in_history(self._git, self.digest, self.exports)
        return tuple(sorted(self._committed))

    def carry_out(self) -> None:
        """Remove the claim. Its oldest file goes last, so an interrupted purge can be rerun."""
        recovery.mark_purged(self._workspace, _ids_by_path(self._committed).values())
        elevation.withdraw(self._workspace, self.digest)
        self._leave(self.exports.items())
        for log in self._logs:
            self._redaction.apply(log)
        change_traps(self._workspace, self._forget_traps)
        self._discard_caches()
        self._leave(reversed(self.records.items()))
        self._discard_caches()  # a hook may have built them again meanwhile

    def remaining(self, *, dry_run: bool) -> tuple[str, ...]:
        """Search what is on the disk now, or in a dry run what would be."""
        paths = self._suspects.keys() | traces.files_under(self._state, self.gaps)
        if dry_run:
            found = self._search.in_files(paths - self._caches(), self._planned())
        else:
            found = self._search.in_files(paths | self._planned().keys(), {})
        with noting_failure("the stashes and staged files", self.gaps):
            stored = {f"{file.place}:{file.path}": file.blob for file in self._git.set_aside()}
            found |= {place: {WHOLE} for place in stored}  # until git has given its bytes
            for place, data in zip(stored, self._git.contents([*stored.values()]), strict=True):
                found[place] = self._search.in_data(place, data)
        for folder in traces.cached_repositories():
            with noting_failure(f"the cached store {folder}", self.gaps):
                found[folder] = self._search.in_data(folder, b"\n".join(traces.records_in(folder)))
        if survey.are_records_left_out(self._workspace.repository):
            self.gaps.append("the records that this sparse checkout leaves out")
        return tuple(sorted(shown(self._workspace, each) for each in self._search.holders(found)))

    def _records_elsewhere(self) -> Iterator[records.Copy]:
        for log in self._workspace.ledger.verdicts():
            yield from redaction.verdicts_in(log)
        with noting_failure("the stashes and staged files", self.gaps):
            stored = [f for f in self._git.set_aside() if f.path.startswith((CANDIDATES, VERDICTS))]
            contents = self._git.contents([file.blob for file in stored])
            yield from zip((file.path for file in stored), contents, strict=True)
        with noting_failure("git's history", self.gaps):
            self._committed |= records.verdicts_in_history(self._git, self.digest)
            yield from records.in_history(self._git, self._committed)

    def _learn(self, versions: list[records.Copy]) -> ClaimText:
        text = ClaimText.of(records.of_claim(versions, self.digest))
        for log in self.own_logs:
            for note in redaction.notes_of(log, self.digest):
                text.add(note)
        waiting: list[str] = []
        with noting_failure("the additions that wait for review", self.gaps):
            offered = access.ask(self._workspace, lambda db: lookup.additions(db, self.digest))
            waiting = [each.path for each in offered]
        text.prose.update(ClaimText.of(records.additions_to(versions, self.digest, waiting)).prose)
        # The name of a file that is in the work tree is no leak of this claim's.
        text.names.difference_update([*filter(self._workspace.repository.exists, text.names)])
        return text

    def _planned(self) -> dict[str, bytes]:
        """Return what will be left of each file that changes, by its full path."""
        unfinished = dict.fromkeys(survey.unfinished(self._workspace.repository), b"")
        rests = unfinished | self.records | self.exports
        planned = {self._path(name): rest for name, rest in rests.items()}
        for path in (os.path.realpath(self._path(name)) for name in self.elevated):
            rest = block.without_entry(outputs.read(path) or "", self.digest)
            planned[path] = (rest or "").encode(errors="surrogateescape")
        return planned | {log.path: self._redaction.rest(log) for log in self._logs}

    def _cleaned_exports(self) -> Iterator[tuple[str, bytes]]:
        """Yield this work tree's exports without the claim. Copies elsewhere are only listed."""
        texts = {path: outputs.read(path) or "" for path in self._suspects}
        for path, phrases in self._suspects.items():
            if not outputs.kind_of(texts[path]):
                self._search.excuse(phrases)
        for path, text in texts.items():
            name = shown(self._workspace, path)
            rest = exported.without_claim(text, self.digest)
            rest = exported.without_quotations(rest, self._search.is_quoted)
            if name.endswith(files.UNFINISHED):
                rest = ""
            if rest != text and not os.path.isabs(name):
                yield name, rest.encode(errors="surrogateescape")

    def _forget_traps(self, traps: Traps) -> None:
        for trigger in self._text.triggers:
            traps.forget(trigger, clock.stamp()[:10])
            traps.open = []

    def _caches(self) -> set[str]:
        """Return the local state that can be rebuilt, which is all of it but the logs."""
        state = traces.files_under(self._state, self.gaps)
        return {path for path in state if not path.endswith(".jsonl")}

    def _discard_caches(self) -> None:
        for folder in self._state:  # an index has the text in pieces that no search would know
            access.discard(folder)
        for path, phrases in self._search.in_files(self._caches(), {}).items():
            if self._search.is_telling(phrases):
                files.remove(path)
        self._leave((name, b"") for name in survey.unfinished(self._workspace.repository))

    def _leave(self, rests: Iterable[tuple[str, bytes]]) -> None:
        """Replace each file by what is left of it, or delete it if nothing is."""
        for name, rest in rests:
            if rest:
                files.publish([(self._path(name), rest)])
            else:
                files.remove(self._path(name))

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._workspace.repository.root, name))


def _ids_by_path(paths: Iterable[str]) -> dict[str, str]:
    """Return each record file's id. It is read from the name, since the text may be damaged."""
    return {path: named[1] for path in paths if (named := _RECORD_FILE.match(path))}


def _digest_named(workspace: Workspace, ref: str, ids: set[str]) -> str:
    prefix = lookup.as_prefix(ref)
    digests = {digest_of(i) for i in ids if i.startswith(prefix) or digest_of(i).startswith(prefix)}
    if len(digests) > 1:
        raise InputError(f"{prefix} is ambiguous", "type more of it")
    if not digests and (elsewhere := access.ask(workspace, lambda db: lookup.borrowed(db, ref))):
        store = elsewhere[0].store
        raise HardwonError(
            f"{prefix} is a lesson of the store {store}, and only there can it be purged",
            f"run: hardwon --personal knowledge purge {prefix}"
            if store == PERSONAL
            else f"purge it there, update the store here, and delete {user_folders.store_copies()}",
        )
    if not digests:
        raise HardwonError(
            f"no record starts with {prefix}", "see: hardwon knowledge list --status all"
        )
    return digests.pop()

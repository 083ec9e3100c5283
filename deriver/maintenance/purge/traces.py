"""Looking for every copy of a claim's text, before anything is removed."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain

from hardwon.deriver.episodes import redaction
from hardwon.deriver.exchange.exports import copies
from hardwon.deriver.exchange.exports.updating import shown
from hardwon.deriver.exchange.instructions import block
from hardwon.deriver.maintenance.purge import user_copies, work_tree
from hardwon.deriver.maintenance.purge.wordings import Phrases, is_short, wordings_in
from hardwon.deriver.model.documents import CANDIDATES, VERDICTS
from hardwon.deriver.model.documents.candidate import candidate_path
from hardwon.deriver.model.documents.parse import parse
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold.claims import Document, VerdictStep, unbundled
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.record_files import Unreadable, read_or_fail
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.log import EpisodeLog
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.files import UNFINISHED
from hardwon.ledger.system.git import Git, Stored

_MOST_BY_CHANCE = 10  # a short wording in more places than this is a common expression


@contextmanager
def noting_failure(what: str, gaps: list[str]) -> Iterator[None]:
    """A question that git cannot answer must not keep a leak from being removed."""
    try:
        yield
    except HardwonError as error:
        gaps.append(f"{what}: {error}")


class Search:
    """One search. It changes nothing, and judges each file by what the purge will leave of it."""

    def __init__(self, workspace: Workspace, digest: str, gaps: list[str]) -> None:
        self._workspace, self._digest, self._gaps = workspace, digest, gaps
        self._git = Git(workspace.repository.root)
        self._set_aside: list[Stored] = []
        self._phrases = Phrases(())
        self._found: dict[str, set[str]] = {}
        self._certain: set[str] = set()

    def learn_wordings(self, paths: Iterable[str], logs: Iterable[EpisodeLog]) -> set[str]:
        """Every wording in these records and logs, in staged and stashed ones, and in additions."""
        documents = self._read(paths)
        with noting_failure("the stashes and staged files", self._gaps):
            for file in self._git.set_aside():
                self._set_aside.append(file)
            documents += self._records_set_aside()
        wordings = {text for log in logs for text in redaction.noted_wordings(log, self._digest)}
        added = set(self._settled_additions(documents))
        with noting_failure("the additions that wait for review", self._gaps):
            offered = access.ask(self._workspace, lambda db: lookup.additions(db, self._digest))
            added.update(each.path for each in offered)
        for document in (*filter(self._is_of_claim, documents), *self._read(added)):
            wordings.update(wordings_in(document))
        wordings.discard("")
        self._phrases = Phrases(wordings)
        if not wordings:
            self._gaps.append("files that hardwon did not write: no record here has the text")
        elif self._phrases.skipped:
            self._gaps.append("a wording that is too short to look for")
        return wordings

    def in_work_tree(
        self, rewritten: Mapping[str, bytes], elevated: Collection[str]
    ) -> dict[str, bytes]:
        """Gives what is to be left of each exported file that holds the claim."""
        root, cleaned = self._workspace.repository.root, {}
        # An instruction file may be a link, or the user's own.
        blocks = {shown(self._workspace, os.path.realpath(os.path.join(root, n))) for n in elevated}
        also = [*blocks, *copies.rule_paths(self._digest)]
        for name, data in work_tree.read_all(root, also, self._gaps):
            if name in rewritten:
                rest = rewritten[name]
            elif name in blocks:
                text = block.without_entry(data.decode(errors="replace"), self._digest)
                rest = (text or "").encode()
            elif name.endswith(UNFINISHED) and self._phrases.found_in(data):
                rest = cleaned[name] = b""
            else:
                rest = copies.without_claim(data, self._digest)
                if (rest := copies.without_details(rest, self._is_quoted)) != data:
                    cleaned[name] = rest
            self._look(name, rest)
        return cleaned

    def in_stashes(self) -> None:
        """And in what is staged, which the next commit would put into the history."""
        unread = {f"{file.place}:{file.path}" for file in self._set_aside}
        with noting_failure("the stashes and staged files", self._gaps):
            for file, data in self._with_contents(self._set_aside):
                unread.discard(place := f"{file.place}:{file.path}")
                self._look(place, data)
                if self._digest in file.path or copies.without_claim(data, self._digest) != data:
                    self._certain.add(place)
        self._certain |= unread  # nobody can say that these are clean

    def in_ledger(self, logs: Iterable[EpisodeLog], wordings: Collection[str]) -> None:
        for log in logs:
            rest = redaction.once_redacted(log, self._digest, wordings)
            self._look(shown(self._workspace, log.path), rest)

    def outside_the_repository(self) -> None:
        """In the personal store and the cached ones, which a purge here names and leaves alone."""
        for place, data in chain(
            user_copies.in_personal_store(self._workspace), user_copies.cached_lessons()
        ):
            self._look_for_claim(place, data)
        for folder in user_copies.cached_repositories():
            with noting_failure(f"the cached store {folder}", self._gaps):
                self._look_for_claim(folder, b"\n".join(user_copies.records_in(folder)))
        if self._workspace.is_personal:
            self._gaps.append(
                "the repositories in which it was served: delete .git/hardwon/index.sqlite in each"
            )

    def remaining(self) -> list[str]:
        counts = Counter(phrase for phrases in self._found.values() for phrase in phrases)
        common = {p for p, count in counts.items() if is_short(p) and count > _MOST_BY_CHANCE}
        if common:
            self._gaps.append(f"a short wording that is in over {_MOST_BY_CHANCE} files")
        return sorted(self._certain | {place for place, of in self._found.items() if of - common})

    def _settled_additions(self, documents: Iterable[Document]) -> Iterator[str]:
        """The files, of other claims too, that a verdict on this one accepted or dropped."""
        for step in unbundled(documents):
            if isinstance(step, VerdictStep) and step.target.digest == self._digest:
                yield from map(candidate_path, (*step.target.covers, *step.target.drops))

    def _read(self, paths: Iterable[str]) -> list[Document]:
        there = filter(self._workspace.repository.exists, paths)
        found = (read_or_fail(self._workspace, path) for path in there)
        return [document for document in found if not isinstance(document, Unreadable)]

    def _is_quoted(self, text: bytes) -> bool:
        return not all(map(is_short, self._phrases.found_in(text)))

    def _look(self, place: str, data: bytes) -> None:
        if phrases := self._phrases.found_in(data):
            self._found[place] = phrases

    def _look_for_claim(self, place: str, data: bytes) -> None:
        self._look(place, data)
        if self._digest in place or f"-{self._digest}.md".encode() in data:
            self._certain.add(place)

    def _is_of_claim(self, document: Document) -> bool:
        if isinstance(document, Verdict):
            return any(target.digest == self._digest for target in document.targets)
        return self._digest in document.path

    def _records_set_aside(self) -> Iterator[Document]:
        records = [file for file in self._set_aside if file.path.startswith((CANDIDATES, VERDICTS))]
        for file, data in self._with_contents(records):
            if self._digest.encode() in data:
                with suppress(ValueError):
                    yield parse(file.path, data)

    def _with_contents(self, stored: list[Stored]) -> Iterator[tuple[Stored, bytes]]:
        return zip(stored, self._git.contents([file.blob for file in stored]), strict=True)

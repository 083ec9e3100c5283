"""Searching for a claim's text, in every folder to which hardwon writes."""

import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hardwon.deriver.exchange.claude import home
from hardwon.deriver.exchange.claude.memory_steps import ASIDE
from hardwon.deriver.exchange.exports import outputs
from hardwon.deriver.exchange.instructions import locations
from hardwon.deriver.maintenance.purge import exported
from hardwon.deriver.maintenance.purge.wordings import ClaimText, Phrases, is_short
from hardwon.deriver.store import far_copies
from hardwon.deriver.store.record_files import files_at
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.system import user_folders
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git

_MOST_BY_CHANCE = 10  # a short wording in more places than this is a common expression
WHOLE = "the claim itself"  # found where a file is known to be a copy, whatever its words

Found = dict[str, set[str]]
"""The phrases that each place holds."""
_WINDOW, _OVERLAP = 4_000_000, 20_000


@contextmanager
def noting_failure(what: str, gaps: list[str]) -> Iterator[None]:
    """Note a failure in `gaps` and go on, so that the leak is still removed."""
    try:
        yield
    except (HardwonError, OSError) as error:
        gaps.append(f"{what}: {getattr(error, 'strerror', None) or error}")


class Search:
    """Prose is sought in every file, and the claim's other values in hardwon's own.

    Those are the records, exports and reports, and all that is in `own_folders`.
    """

    def __init__(
        self, digest: str, text: ClaimText, own_folders: Iterable[str], gaps: list[str]
    ) -> None:
        self._digest, self._gaps = digest, gaps
        self._own_folders = tuple(os.path.join(folder, "") for folder in own_folders)
        self._prose = Phrases(text.prose)
        self._values = Phrases(text.checks | text.names | text.triggers)
        long_checks = {check for check in Phrases(text.checks).sought if not is_short(check)}
        self._telling = self._prose.sought | long_checks | Phrases(text.triggers).sought
        if not text.prose:
            gaps.append("the claim's text: no record here has it")
        elif self._prose.skipped:
            gaps.append("a wording that is too short to look for")

    def in_files(self, paths: Iterable[str], planned: Mapping[str, bytes]) -> Found:
        """Find the files that have the text or the digest. `planned` overrides what is on disk."""
        found: Found = {}
        for path in sorted(paths):
            with noting_failure(path, self._gaps):
                pieces = [planned[path]] if path in planned else windows(path)
                for piece in filter(None, pieces):
                    phrases = self.in_data(path, piece)
                    if phrases or self._digest.encode() in piece:
                        found.setdefault(path, set()).update(phrases)
        return found

    def in_data(self, place: str, data: bytes) -> set[str]:
        text = data.decode(errors="replace")
        phrases = self._prose.found_in(data)
        is_kept = place.startswith(self._own_folders) or f"{STORE}/" in place.replace(os.sep, "/")
        if is_kept or outputs.kind_of(text.rpartition("\n")[0]):
            phrases |= self._values.found_in(data)
        if (
            self._digest in os.path.basename(place)
            or exported.without_claim(text, self._digest) != text
            or (place.startswith(user_folders.store_copies()) and self._digest in text)
        ):
            phrases.add(WHOLE)
        return phrases

    def excuse(self, phrases: Iterable[str]) -> None:
        """Stop seeking the subjects, references and short checks that other claims have too."""
        self._values.drop(set(phrases) - self._telling)

    def is_telling(self, phrases: set[str]) -> bool:
        """Return whether `phrases` show a copy of the claim, and not just a shared name."""
        return WHOLE in phrases or not self._telling.isdisjoint(phrases)

    def is_quoted(self, text: str) -> bool:
        """Return whether `text`, a field of another claim, quotes the purged one."""
        data = text.encode(errors="replace")
        return bool(self._values.found_in(data)) or not all(
            map(is_short, self._prose.found_in(data))
        )

    def holders(self, found: Found) -> list[str]:
        counts = Counter(p for phrases in found.values() for p in phrases & self._prose.sought)
        common = {p for p, count in counts.items() if is_short(p) and count > _MOST_BY_CHANCE}
        if common:
            self._gaps.append(f"a short wording that is in over {_MOST_BY_CHANCE} files")
        return [place for place, phrases in found.items() if phrases - common]


def state_folders(workspace: Workspace) -> list[str]:
    """Return the folders of local state of every worktree of this clone."""
    return [os.path.join(git_dir, "hardwon") for git_dir in workspace.repository.git_dirs()]


def user_data() -> list[str]:
    personal = user_folders.personal_store()
    return [personal, os.path.join(personal, ".git", "hardwon"), user_folders.store_copies()]


def everywhere(workspace: Workspace) -> list[str]:
    roots = home.Checkouts(workspace.repository).roots
    instructions = [*locations.project_files(workspace), *locations.personal_files()]
    return [
        *(root for root in roots if os.path.exists(os.path.join(root, ".git"))),
        *state_folders(workspace),
        *user_data(),
        *far_copies.remembered(workspace.repository),
        *(file.path for file in instructions),
        str(home.memory_folder(workspace) / ASIDE),
    ]


def files_under(places: Iterable[str], gaps: list[str]) -> set[str]:
    """List files, ignored ones too, outside `.git`. Unreadable folders go in `gaps`."""

    def note(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            gaps.append(f"{error.filename}: {error.strerror}")

    found = set(places)
    for place in sorted(found):
        for parent, folders, names in os.walk(place, onerror=note):
            folders[:] = (name for name in folders if name != ".git")
            found.update(os.path.join(parent, name) for name in names)
    return found


def windows(path: str) -> Iterator[bytes]:
    """Yield a file in overlapping pieces that are small enough to search. A link has none."""
    try:
        if stat.S_ISREG(os.lstat(path).st_mode):
            with open(path, "rb") as file:
                piece = b""
                while more := file.read(_WINDOW):
                    yield (piece := piece[-_OVERLAP:] + more)
    except (FileNotFoundError, NotADirectoryError):
        return


def cached_repositories() -> list[str]:
    return [str(git.parent) for git in sorted(Path(user_folders.store_copies()).glob("*/.git"))]


def records_in(folder: str) -> Iterator[bytes]:
    """Yield the names of all records that a cached repository ever held, then its present ones."""
    git = Git(folder)
    yield os.fsencode("\n".join(git.records_in_history()))
    blobs = {blob for tip in git.tips() for _, blob, _ in files_at(git, tip)}
    yield from git.contents(sorted(blobs))

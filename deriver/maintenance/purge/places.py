"""The files that a purge searches: all that are under any folder to which hardwon writes."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from hardwon.deriver.exchange.claude import home
from hardwon.deriver.exchange.claude.memory_steps import ASIDE
from hardwon.deriver.exchange.instructions import locations
from hardwon.deriver.store import far_copies
from hardwon.deriver.store.at_commit import record_files
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import user_folders
from hardwon.ledger.system.git import Git

_WINDOW, _OVERLAP = 4_000_000, 20_000


def state_folders(workspace: Workspace) -> list[str]:
    """Those of every worktree of this clone."""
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
    """Ignored ones too, but not git's own. A folder that cannot be read is noted in `gaps`."""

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
    """A file in overlapping pieces, so that none is too large to search. A link has none."""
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
    """The names of all that a cached repository ever held, then the records that it has now."""
    git = Git(folder)
    yield os.fsencode("\n".join(git.records_in_history()))
    blobs = {blob for tip in git.tips() for _, blob, _ in record_files(git, tip)}
    yield from git.contents(sorted(blobs))

"""Where a repository keeps things. It is found without running git, which hooks cannot afford."""

from __future__ import annotations

import os

from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError, InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.system.git import Git

MAIN_WORKTREE = "main"
_WORKTREE_ID_FILE = "hardwon-worktree"
_REFTABLE = "reftable/tables.list"


class Repository:
    """One worktree of a git repository, seen from the folder `cwd`. Paths are absolute."""

    def __init__(self, cwd: str, root: str, git_dir: str) -> None:
        self.cwd = cwd
        self.root = root
        self.git_dir = git_dir
        common = _read_line(os.path.join(git_dir, "commondir"))
        self.common_dir = os.path.realpath(os.path.join(git_dir, common)) if common else git_dir
        self.shared_state = os.path.join(self.common_dir, "hardwon")
        self.local_state = os.path.join(git_dir, "hardwon")

    @classmethod
    def find(cls, start: str | os.PathLike[str]) -> Repository:
        """Return the nearest repository that holds `start`."""
        root = cwd = os.path.realpath(start)
        if not os.path.isdir(cwd):
            raise InputError(f"{start} is not a folder", "name a folder inside a git repository")
        while not (git_dir := _git_dir_of(root)):
            if os.path.dirname(root) == root:
                raise HardwonError(
                    f"{cwd} is not inside a git repository's work tree",
                    "go to one, pass -C DIR, or run: git init",
                )
            root = os.path.dirname(root)
        return cls(cwd, root, git_dir)

    @property
    def git(self) -> Git:
        from hardwon.ledger.system.git import Git  # only now, since it imports `subprocess`

        return Git(self.root)

    def path(self, relative: str) -> str:
        """Return where a file or folder of hardwon's own is in the work tree. Links are refused."""
        return files.inside(self.root, relative)

    def exists(self, relative: str) -> bool:
        return os.path.lexists(os.path.join(self.root, relative))

    def head_stamp(self) -> str:
        """Return text that changes at least whenever HEAD names another commit."""
        head = _read_line(os.path.join(self.git_dir, "HEAD"))
        shared = (head.removeprefix("ref: "), "packed-refs", _REFTABLE)
        paths = [os.path.join(self.common_dir, name) for name in shared]
        # With reftable, a linked worktree's HEAD is in tables of its own.
        return " ".join([head, *map(_stamp, [*paths, os.path.join(self.git_dir, _REFTABLE)])])

    def depth_stamp(self) -> str:
        """Return text that changes when a shallow clone gains or loses history."""
        return _stamp(os.path.join(self.common_dir, "shallow"))

    def shallow_commits(self) -> set[str]:
        """Return the commits at which a shallow clone's history is cut off."""
        try:
            with open(os.path.join(self.common_dir, "shallow"), encoding="ascii") as file:
                return set(file.read().split())
        except FileNotFoundError:
            return set()

    def tracked_stamp(self) -> str:
        """Return text that changes at least whenever git tracks other files."""
        return _stamp(os.path.join(self.git_dir, "index"))

    def outside_nested_worktree(self, relative: str) -> str:
        """If a path is in another worktree nested in this one, return it from that one's root."""
        names = relative.split("/")
        for count in range(len(names) - 1, 0, -1):
            folder = os.path.join(self.root, *names[:count])
            if os.path.isfile(marker := os.path.join(folder, ".git")):
                git_dir = os.path.join(folder, _read_line(marker).removeprefix("gitdir: "))
                if os.path.realpath(git_dir) in self.git_dirs():
                    return "/".join(names[count:])
        return relative

    def worktree_id(self) -> str:
        """Return a name for this worktree that outlives a move and is never given to another."""
        if self.git_dir == self.common_dir:
            return MAIN_WORKTREE
        # git reuses a removed worktree's name, so a linked one keeps a random id in its git dir.
        path = os.path.join(self.git_dir, _WORKTREE_ID_FILE)
        if not _read_line(path) and os.access(self.git_dir, os.W_OK):
            with open(path, "a", encoding="utf-8") as file:  # of two racers, the first line wins
                file.write(os.urandom(6).hex() + "\n")
        return _read_line(path)

    def git_dirs(self) -> list[str]:
        """Return the main worktree's git dir, then each linked one's."""
        folder = os.path.join(self.common_dir, "worktrees")
        linked = (os.path.join(folder, name) for name in files.names_in(folder))
        return [self.common_dir, *filter(os.path.isdir, linked)]  # not Finder's .DS_Store

    def living_worktrees(self) -> set[str]:
        """Return the ids of the worktrees that still exist."""
        living = {MAIN_WORKTREE, self.worktree_id()}
        for git_dir in self.git_dirs()[1:]:
            checkout = os.path.join(git_dir, _read_line(os.path.join(git_dir, "gitdir")))
            if os.path.exists(checkout) or os.path.exists(os.path.join(git_dir, "locked")):
                living.add(_read_line(os.path.join(git_dir, _WORKTREE_ID_FILE)))
        return living


def _git_dir_of(folder: str) -> str | None:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(folder, _read_line(git_dir).removeprefix("gitdir: "))
        if not os.path.isdir(git_dir):
            raise HardwonError(
                f"{folder}/.git points to a repository that is not there",
                "run `git worktree repair` in the main checkout",
            )
    return os.path.realpath(git_dir) if os.path.exists(os.path.join(git_dir, "HEAD")) else None


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_mtime_ns}"


def _read_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(65536)).rstrip("\r\n")
    except FileNotFoundError:
        return ""

"""One hash for what a work tree holds: HEAD, and the files that differ from it."""

import os
import stat

from blake3 import blake3

from hardwon.ledger.system.git import Git

_LARGEST_READ = 16 * 1024 * 1024


def content_hash(root: str) -> str:
    """Ignored files and the store do not count, nor does it matter what is staged."""
    git = Git(root)
    marks = [(path, _mark(os.path.join(root, path))) for path in sorted(git.uncommitted_work())]
    return blake3(ascii((git.head(), marks)).encode()).hexdigest()[:16]


def _mark(path: str) -> str:
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return "deleted"
    if stat.S_ISLNK(status.st_mode):
        return f"link {os.readlink(path)}"
    if os.path.exists(os.path.join(path, ".git")):
        return f"repository {content_hash(path)}"
    is_small_file = stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_READ
    if is_small_file and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            return f"{status.st_mode} {blake3(file.read()).hexdigest()}"
    return f"{status.st_mode} {status.st_size} {status.st_mtime_ns}"

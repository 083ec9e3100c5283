"""The one place that runs git. Nothing here stages, commits or pushes."""

import os
import subprocess
from collections.abc import Collection, Iterable

from hardwon.ledger import STORE
from hardwon.ledger.errors import HardwonError

# git sets these for its hooks; they would override the repository that was found.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


def environment() -> dict[str, str]:
    """This process's environment, less whatever points git at some other work tree."""
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS}


class Git:
    """Questions to git about the work tree at `root`."""

    def __init__(self, root: str) -> None:
        self._root = root

    def run(self, *arguments: str, stdin: str = "", fine: Collection[int] = (0,)) -> str:
        try:
            done = subprocess.run(
                ["git", "--no-optional-locks", "-C", self._root, *arguments],
                input=os.fsencode(stdin),
                capture_output=True,
                env=environment(),
            )
        except FileNotFoundError:
            raise HardwonError("git was not found", "install git and put it on PATH") from None
        if done.returncode not in fine:
            reason = " ".join(done.stderr.decode(errors="replace").split())
            raise HardwonError(f"git {arguments[0]} failed: {reason}", "check with: git status")
        return os.fsdecode(done.stdout)

    def commits(self, revisions: Collection[str]) -> dict[str, str]:
        """The full name of each revision that is a commit."""
        if not revisions:
            return {}
        asked = "".join(f"{revision}^{{commit}}\n" for revision in revisions)
        answers = self.run("cat-file", "--batch-check", stdin=asked).splitlines()
        return {
            revision: answer.split()[0]
            for revision, answer in zip(revisions, answers, strict=True)
            if answer.split()[1:2] == ["commit"]
        }

    def generated(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that `.gitattributes` marks `linguist-generated`."""
        if not paths:
            return set()
        answer = self.run("check-attr", "-z", "--stdin", "linguist-generated", stdin=_joined(paths))
        fields = answer.split("\0")
        values = zip(fields[0::3], fields[2::3], strict=False)
        return {path for path, value in values if value in ("set", "true")}

    def records_in_history(self, *revisions: str) -> set[str]:
        """Every record file that a commit reachable from `revisions` holds or once held."""
        listing = self.run(
            "rev-list", "--objects", "--full-history", "--ignore-missing", *revisions, "--", STORE
        )
        return {line.partition(" ")[2] for line in listing.splitlines()}


def _joined(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)

"""The one place that runs git. Nothing here stages, commits or pushes."""

import os
import subprocess
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import IO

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
        """The output, if the exit code is a `fine` one. Other modules ask by the names below."""
        return os.fsdecode(self._run(arguments, stdin, fine, subprocess.PIPE))

    def head(self) -> str:
        """The full name of HEAD; empty before the first commit."""
        return self.commits(["HEAD"]).get("HEAD", "")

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

    def merge_base(self, revision: str) -> str:
        """Where HEAD's history left `revision`'s; empty if that is not known."""
        return self.run("merge-base", revision, "HEAD", fine=(0, 1, 128)).strip()

    def changed(self, revision: str) -> list[str] | None:
        """The files of a range, or changed or new since `revision`. None if it is unknown."""
        ends = [end for end in revision.replace("...", "..").split("..") if end]
        if len(self.commits(set(ends))) < len(set(ends)):
            unborn = revision == "HEAD"
            return self._names("ls-files", "-z", "-co", "--exclude-standard") if unborn else None
        diff = ("diff", "--name-only", "-z", "--no-renames", "--no-ext-diff")
        if ".." in revision:
            return self._names(*diff, revision, "--")
        untracked = self._names("ls-files", "-z", "-o", "--exclude-standard")
        return self._names(*diff, self.merge_base(revision) or revision, "--") + untracked

    def renames(self, revisions: str, seconds: float) -> list[tuple[str, str]]:
        """Each file's old and new name, newest first."""
        options = ("-M", "--diff-filter=R", "--name-status", "-z", "--format=", "--topo-order")
        arguments = ("log", *options, "--no-show-signature", revisions, "--", f":!{STORE}")
        fields = os.fsdecode(self._run(arguments, "", (0,), subprocess.PIPE, seconds)).split("\0")
        return list(zip(fields[1::3], fields[2::3], strict=False))

    def copy_at(self, commit: str, folder: str) -> None:
        """Check `commit` out in a new repository, which borrows this one's objects and no more."""
        self.run(
            "clone", "-q", "--shared", "--no-checkout", "--template=", "-o", "source", ".", folder
        )
        copy = Git(folder)
        copy.run("-c", f"core.hooksPath={os.devnull}", "checkout", "-q", "--detach", commit)
        copy.run("remote", "remove", "source")

    def user_name(self) -> str:
        return self.run("config", "user.name", fine=(0, 1)).strip()

    def grep(self, words: Iterable[str], seconds: float) -> Iterator[tuple[str, str]]:
        """The place and text of each tracked line, outside the store, that has one of `words`."""
        from tempfile import TemporaryFile

        options = ["-IFinz", "--no-color", "--no-column", "--no-recurse-submodules"]
        patterns = [part for word in words for part in ("-e", word)]
        with TemporaryFile() as found:  # not a pipe, so that one timeout covers the search
            self._run(["grep", *options, *patterns, "--", f":!{STORE}"], "", (0, 1), found, seconds)
            found.seek(0)
            for raw in found:
                path, *rest = raw.decode(errors="replace").rstrip("\r\n").split("\0", 2)
                if len(rest) == 2:
                    yield f"{path}:{rest[0]}", rest[1]

    def files_holding(self, text: str) -> list[str]:
        """The text files that have `text` in them, tracked or not, unless they are ignored."""
        options = ("--untracked", "--files-with-matches", "--fixed-strings", "-z", "-I")
        return self._names("grep", *options, "-e", text, fine=(0, 1))

    def records_outside_sparse_set(self) -> bool:
        listing = self._names("ls-files", "-t", "-z", "--", STORE)
        return any(entry.startswith("S ") for entry in listing)

    def uncommitted_records(self) -> list[str]:
        listing = self._names("status", "--porcelain", "-z", "-uall", "--no-renames", "--", STORE)
        return [entry[3:] for entry in listing]

    def ignore_rule(self, path: str) -> str | None:
        """The file, line and pattern by which git ignores `path`, if it does."""
        answer = self.run("check-ignore", "-vz", "--no-index", "--stdin", stdin=path, fine=(0, 1))
        source, line, pattern = [*answer.split("\0"), "", ""][:3]
        return f"{source}:{line}: {pattern}" if pattern and pattern[0] != "!" else None

    def tracked(self, *pathspecs: str) -> set[str]:
        return set(self._names("ls-files", "-z", "--", *pathspecs))

    def ever_held(self, pattern: str, *pathspecs: str) -> set[str]:
        """The files to which any commit added, or from which it took, a line that matches."""
        options = ("--all", "--full-history", "--format=", "--name-only", "--no-renames", "-z")
        return set(self._names("log", *options, f"-G{pattern}", "--", *pathspecs))

    def records_in_history(self) -> set[str]:
        """Every record file that any branch, tag or stash holds or once held."""
        listing = self.run("rev-list", "--objects", "--full-history", "--all", "--", STORE)
        return {line.partition(" ")[2] for line in listing.splitlines()}

    def _names(self, *arguments: str, fine: Collection[int] = (0,)) -> list[str]:
        return list(filter(None, self.run(*arguments, fine=fine).split("\0")))

    def _run(
        self,
        arguments: Sequence[str],
        stdin: str,
        fine: Collection[int],
        stdout: int | IO[bytes],
        seconds: float | None = None,
    ) -> bytes:
        try:
            done = subprocess.run(
                [_program(), "--no-optional-locks", "-C", self._root, *arguments],
                input=os.fsencode(stdin),
                stdout=stdout,
                stderr=subprocess.PIPE,
                timeout=seconds,
                env=environment(),
            )
        except FileNotFoundError:
            raise HardwonError("git was not found", "install git and put it on PATH") from None
        except subprocess.TimeoutExpired:
            raise HardwonError(f"git {arguments[0]} took over {seconds:g} seconds") from None
        if done.returncode not in fine:
            reason = " ".join(done.stderr.decode(errors="replace").split())
            raise HardwonError(f"git {arguments[0]} failed: {reason}", "check with: git status")
        return done.stdout


def _program() -> str:
    """By its full path: Windows would look in the current folder first, which is the clone."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError


def _joined(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)

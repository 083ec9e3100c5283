"""The one place that runs git. It never stages, commits or pushes, and only `start` may fetch."""

import os
import subprocess
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import IO, NamedTuple

from hardwon.ledger import STORE
from hardwon.ledger.system.errors import HardwonError

OLDEST_VERSION = (2, 31)

# git sets these for its hooks; they would override the repository that was found.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")

# No personal setting may change an answer. The next four tables overrule those that could, and
# leave alone what describes the user or the disk: user.name, safe.directory, ignore rules, filters.
_SETTINGS = {
    "clone.rejectShallow": "false",
    "color.diff": "false",
    "color.grep": "false",
    "color.ui": "false",
    "core.attributesFile": os.devnull,
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "diff.algorithm": "myers",
    "diff.autoRefreshIndex": "true",
    "diff.ignoreSubmodules": "untracked",
    "diff.orderFile": os.devnull,
    "diff.relative": "false",
    "diff.renameLimit": "1000",
    "diff.renames": "false",
    "grep.column": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.date": "default",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "status.renames": "false",
    "submodule.recurse": "false",
}
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
_OPTIONS = {"diff": _NO_DRIVERS, "log": _NO_DRIVERS}
_PERSONAL_VARIABLES = (
    "GIT_ATTR_SOURCE",
    "GIT_CONFIG",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
)
_VARIABLES = {"GIT_ATTR_NOSYSTEM": "1", "GIT_NO_LAZY_FETCH": "1"}


def environment() -> dict[str, str]:
    """Return this process's environment, less whatever points git at some other work tree."""
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS}


class Stored(NamedTuple):
    """A file that git keeps outside the history. `place` is as in `stash@{1}^3`, or `staged`."""

    place: str
    path: str
    blob: str


class Change(NamedTuple):
    """What a commit did to a file. `blob` is what it left, or what it deleted."""

    commit: str
    path: str
    blob: str
    deleted: bool


class Git:
    """Questions to git about the work tree at `root`."""

    def __init__(self, root: str) -> None:
        self._root = root

    def run(self, *arguments: str, stdin: str = "", fine: Collection[int] = (0,)) -> str:
        """Run git and return its output. An exit code that is not `fine` raises HardwonError."""
        return os.fsdecode(self._run(arguments, stdin, fine, subprocess.PIPE))

    def start(
        self,
        arguments: Sequence[str],
        variables: Mapping[str, str],
        stdout: IO[bytes],
        stderr: IO[bytes],
    ) -> subprocess.Popen[bytes]:
        """Start a command that may ask for a password, and reach a remote if `variables` allow."""
        variables = {**_environment_for(arguments[0]), **variables}
        return subprocess.Popen(self._line(arguments), stdout=stdout, stderr=stderr, env=variables)

    def version(self) -> tuple[int, ...]:
        """Return the first two numbers of git's version."""
        return tuple(map(int, self.run("version").split()[2].split(".")[:2]))

    def settings(self) -> Iterator[tuple[str, str, str]]:
        """Yield the scope, name and value of each setting that applies here, the weakest first."""
        fields = self._names("config", "--list", "--show-scope", "-z")
        for scope, setting in zip(fields[0::2], fields[1::2], strict=True):
            name, has_value, value = setting.partition("\n")
            yield scope, name, value if has_value else "true"

    def head(self) -> str:
        """Return the full name of HEAD; empty before the first commit."""
        return self.commits(["HEAD"]).get("HEAD", "")

    def branch(self) -> str:
        """Return the full ref that HEAD is on, or its commit if it is detached."""
        return self.run("symbolic-ref", "-q", "HEAD", fine=(0, 1)).strip() or self.head()

    def is_revert(self, commit: str) -> bool:
        """Return whether the commit's message is that of a revert, squashed or not."""
        lines = self.run("log", "-1", "--format=%B", commit, "--").splitlines()
        return any(line.startswith(('Revert "', "This reverts commit ")) for line in lines)

    def changes_in(self, folder: str, *revisions: str) -> Iterator[Change]:
        """Yield what each commit but a merge did to the plain files in `folder`, newest first."""
        options = ("--full-history", "--topo-order", "--raw", "--no-abbrev", "-z", "--format=%H")
        fields = iter(self._names("log", *options, *revisions, "--", folder))
        commit = ""
        for field in map(str.strip, fields):
            if not field.startswith(":"):
                commit = field
                continue
            old_mode, new_mode, old, new, status = field[1:].split()
            path, deleted = next(fields), status == "D"
            if (old_mode if deleted else new_mode).startswith("100"):
                yield Change(commit, path, old if deleted else new, deleted)

    def days_of_commits(self, *options: str, paths: Sequence[str] = ()) -> dict[str, str]:
        """Return the day, in UTC, of each commit that leads to HEAD, newest first."""
        listing = self.run(
            "rev-list", "--topo-order", "--timestamp", *options, "HEAD", "--", *paths
        )
        pairs = map(str.split, listing.splitlines())
        return {commit: time.strftime("%Y-%m-%d", time.gmtime(int(at))) for at, commit in pairs}

    def additions_to(self, path: str) -> Iterator[tuple[str, str]]:
        """Yield each commit that changed a file or folder, oldest first, with its new lines."""
        options = ("--reverse", "--date-order", "--full-history", "-U0", "--format=%x00%H")
        for entry in self._names("log", *options, "--", f":(literal){path}"):
            commit, *lines = entry.split("\n")
            yield commit, "\n".join(line for line in lines if line.startswith("+"))

    def steps_through(self, commits: Sequence[str]) -> list[dict[str, str]]:
        """Return the first commit's files with their blobs, then what differs in each next one.

        A file that is deleted, a link or a submodule has an empty blob.
        """
        empty = self.run("hash-object", "-t", "tree", "--stdin").strip()
        pairs = "".join(f"{new} {old}\n" for old, new in pairwise(commits))
        output = self.run("diff-tree", "-r", "-z", empty, commits[0])
        output += self.run("diff-tree", "-r", "-z", "--stdin", "--always", stdin=pairs)
        steps: list[dict[str, str]] = [{}]
        for field in (fields := filter(None, output.split("\0"))):
            if field.startswith(":"):
                _, mode, _, blob, _ = field.split()
                steps[-1][next(fields)] = blob if mode.startswith("100") else ""
            else:
                steps.append({})
        return steps

    def sizes(self, blobs: Collection[str]) -> dict[str, int]:
        """Return the size of each blob. A partial clone that lacks one raises HardwonError."""
        answer = self.run("cat-file", "--batch-check", stdin="".join(f"{b}\n" for b in blobs))
        if " missing\n" in answer:
            raise _not_fetched("cat-file")
        return {blob: int(size) for blob, _, size in map(str.split, answer.splitlines())}

    def commits(self, revisions: Collection[str]) -> dict[str, str]:
        """Return the full name of each revision that is a commit."""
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
        """Return those of `paths` that `.gitattributes` marks `linguist-generated`."""
        if not paths:
            return set()
        answer = self.run("check-attr", "-z", "--stdin", "linguist-generated", stdin=_joined(paths))
        fields = answer.split("\0")
        values = zip(fields[0::3], fields[2::3], strict=False)
        return {path for path, value in values if value in ("set", "true")}

    def merge_base(self, revision: str) -> str:
        """Return where HEAD's history left `revision`'s; empty if that is not known."""
        return self.run("merge-base", revision, "HEAD", fine=(0, 1, 128)).strip()

    def commit_before(self, moment: str) -> str:
        """Return where this branch stood at `moment`; empty if that is not known."""
        options = ("-1", "--first-parent", f"--before={moment}")
        return self.run("rev-list", *options, "HEAD", "--", fine=(0, 128)).strip()

    def commits_touching(self, paths: Sequence[str], since: str, most: int) -> list[str]:
        """Return this branch's commits after `since` that change one of `paths`, newest first."""
        options = (f"-{most}", "--first-parent", f"{since}..HEAD")
        return self.run("rev-list", *options, "--", *paths).split()

    def changed(self, revision: str) -> list[str] | None:
        """Return the files of a range, or changed or new since `revision`.

        None if it is unknown.
        """
        ends = [end for end in revision.replace("...", "..").split("..") if end]
        if len(self.commits(set(ends))) < len(set(ends)):
            unborn = revision == "HEAD"
            return self.unignored() if unborn else None
        diff = ("diff", "--name-only", "-z")
        if ".." in revision:
            return self._names(*diff, revision, "--")
        return self._names(*diff, self.merge_base(revision) or revision, "--") + self.untracked()

    def ends_of(self, revision: str) -> tuple[str, str]:
        """Return the commits that `changed` compares.

        The work tree, like an unborn HEAD, has no name.
        """
        if ".." not in revision:
            return self.merge_base(revision) or self.commits([revision]).get(revision, ""), ""
        start, _, end = (part or "HEAD" for part in revision.replace("...", "..").partition(".."))
        return self.run("merge-base", start, end).strip() if "..." in revision else start, end

    def untracked(self, *pathspecs: str) -> list[str]:
        return self._names("ls-files", "-z", "-o", "--exclude-standard", "--", *pathspecs)

    def files_at(self, commit: str, *folders: str) -> Iterator[tuple[str, str, int]]:
        """Yield the path, blob and size of each plain file directly in `folders`.

        Links are passed over.
        """
        inside = (f"{folder}/" for folder in folders)
        for entry in self._names("ls-tree", "-l", "-z", commit, "--", *inside):
            facts, _, path = entry.partition("\t")
            mode, _, blob, size = facts.split()
            if mode.startswith("100"):
                yield path, blob, int(size)

    def has_folder(self, commit: str, folder: str) -> bool:
        return self.run("ls-tree", commit, "--", folder).startswith("040")

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.run("merge-base", commit, of, fine=(0, 1)).strip() == commit

    def tips(self) -> list[str]:
        return self.run("rev-list", "--no-walk", "--all").split()

    def renames(self, revisions: str, seconds: float) -> list[tuple[str, str]]:
        """Return each file's old and new name, newest first. A deleted file's new name is empty."""
        options = ("-M", "--diff-filter=RD", "--name-status", "-z", "--format=", "--topo-order")
        arguments = ("log", *options, revisions, "--", f":!{STORE}")
        fields = os.fsdecode(self._run(arguments, "", (0,), subprocess.PIPE, seconds)).split("\0")
        rest = filter(None, fields)
        return [(next(rest), "" if status == "D" else next(rest)) for status in rest]

    def copy_at(self, commit: str, folder: str) -> None:
        """Check `commit` out in a new repository, which borrows this one's objects and no more."""
        self.run(
            "clone", "-q", "--shared", "--no-checkout", "--template=", "-o", "source", ".", folder
        )
        copy = Git(folder)
        copy.run("checkout", "-q", "--detach", commit)
        if copy.run("ls-files", "--deleted"):  # a checkout skips what is missing, and succeeds
            raise _not_fetched("checkout")
        copy.run("remote", "remove", "source")

    def windows_shell(self) -> str:
        """Return the `sh` of Git for Windows, which puts `grep` and its like on PATH."""
        programs = self.run("--exec-path").strip()  # Git/mingw64/libexec/git-core
        shell = os.path.normpath(os.path.join(programs, "..", "..", "..", "bin", "sh.exe"))
        if not os.path.isfile(shell):
            raise HardwonError(
                f"checks are run by a POSIX shell, and there is no {shell}",
                "install the whole of Git for Windows, or run this in WSL",
            )
        return shell

    def user_name(self) -> str:
        return self.run("config", "user.name", fine=(0, 1)).strip()

    def grep(self, words: Iterable[str], seconds: float) -> Iterator[tuple[str, str]]:
        """Yield the place and text of each tracked line outside the store with one of `words`.

        They must consist of letters and digits.
        """
        from tempfile import TemporaryFile

        # As one pattern: git seeks each of several to the file's end again after every match.
        search = ["grep", "-IEinz", "-e", "|".join(words), "--", f":!{STORE}"]
        with TemporaryFile() as found:  # not a pipe, so that one timeout covers the search
            self._run(search, "", (0, 1), found, seconds)
            found.seek(0)
            for raw in found:
                path, *rest = raw.decode(errors="replace").rstrip("\r\n").split("\0", 2)
                if len(rest) == 2:
                    yield f"{path}:{rest[0]}", rest[1]

    def unignored(self) -> list[str]:
        """Return the files, tracked or not.

        A repository inside this one is listed as its folder.
        """
        return self._names("ls-files", "-z", "-co", "--exclude-standard")

    def ignored(self) -> list[str]:
        """Return the ignored files. A folder that holds nothing else is listed in their stead."""
        return self._names("ls-files", "-z", "-oi", "--exclude-standard", "--directory")

    def stashes(self) -> list[list[str]]:
        """List the commits of each stash, newest first: its own, base, index and untracked."""
        if not self.commits(["refs/stash"]):
            return []
        listing = self.run("log", "--walk-reflogs", "--format=%H %P", "refs/stash", "--")
        return [line.split() for line in listing.splitlines()]

    def set_aside(self) -> Iterator[Stored]:
        """Yield what is staged, and what each stash adds to the commit that it was made on."""
        yield from self._stored("staged", "diff", "--cached")
        for number, (stash, *parents) in enumerate(self.stashes()):
            name = f"stash@{{{number}}}"
            changed = list(self._stored(name, "diff", *parents[:1], stash))
            yield from changed
            listed = {(file.path, file.blob) for file in changed}
            for index in parents[1:2]:
                staged = self._stored(f"{name}^2", "diff", parents[0], index)
                yield from (file for file in staged if (file.path, file.blob) not in listed)
            for untracked in parents[2:]:
                yield from self._stored(f"{name}^3", "log", "--format=", untracked)

    def contents(self, blobs: Sequence[str]) -> Iterator[bytes]:
        """Yield the bytes of each blob in turn."""
        from tempfile import TemporaryFile

        if not blobs:
            return
        with TemporaryFile() as found:  # a stash can be larger than memory
            self._run(["cat-file", "--batch"], "".join(f"{blob}\n" for blob in blobs), (0,), found)
            found.seek(0)
            for blob in blobs:
                size = found.readline().split()[-1]
                if not size.isdigit():
                    raise HardwonError(f"git lacks the object {blob}", "check with: git fsck")
                yield found.read(int(size))
                found.readline()

    def outside_sparse_set(self, folder: str) -> set[str]:
        listing = self._names("ls-files", "-t", "-z", "--", folder)
        return {entry[2:] for entry in listing if entry.startswith("S ")}

    def uncommitted_records(self) -> list[str]:
        listing = self._names("status", "--porcelain", "-z", "-uall", "--", STORE)
        return [entry[3:] for entry in listing]

    def uncommitted_work(self) -> set[str]:
        """Return what is changed or new outside the store.

        A repository inside is listed as its folder.
        """
        options = ("--porcelain", "-z", "-uall", "--ignore-submodules=none")
        return {entry[3:] for entry in self._names("status", *options, "--", f":!{STORE}")}

    def ignored_among(self, paths: Collection[str]) -> set[str]:
        """Return those of `paths` that are ignored and not tracked."""
        if not paths:
            return set()
        # Without --no-index it fails on a path in a submodule, as it does (128) beyond a link.
        asked = ("check-ignore", "-z", "--no-index", "--stdin")
        found = set(self.run(*asked, stdin=_joined(paths), fine=(0, 1, 128)).split("\0")) - {""}
        return {path for path in found if not self.tracked(f":(literal){path}")}

    def ignore_rule(self, path: str) -> str | None:
        """Return the file, line and pattern by which git ignores `path`, if it does."""
        answer = self.run("check-ignore", "-vz", "--no-index", "--stdin", stdin=path, fine=(0, 1))
        source, line, pattern = [*answer.split("\0"), "", ""][:3]
        return f"{source}:{line}: {pattern}" if pattern and pattern[0] != "!" else None

    def tracked(self, *pathspecs: str) -> set[str]:
        return set(self._names("ls-files", "-z", "--", *pathspecs))

    def ever_held(self, pattern: str, *pathspecs: str) -> set[str]:
        """Return the files in which any commit added or removed a line that matches."""
        return self._ever_changed("--text", f"-G{pattern}", "--", *pathspecs)

    def records_in_history(self) -> set[str]:
        """Return every record file that any branch, tag or stash holds or once held."""
        return self._ever_changed("--", STORE)

    def records_ever_committed(self) -> set[str]:
        """Return the record files in the history, and those that only the reflog still has."""
        return self._ever_changed("--reflog", "--", STORE)

    def _ever_changed(self, *limits: str) -> set[str]:
        # `--all` has only the newest stash, and without `-c` a merge shows no changes of its own.
        stashes = "".join(f"{stash}\n" for stash, *_ in self.stashes())
        options = ("--all", "--stdin", "--full-history", "-c", "--format=", "--name-only", "-z")
        return set(self.run("log", *options, *limits, stdin=stashes).split("\0")) - {""}

    def _stored(self, place: str, *command: str) -> Iterator[Stored]:
        fields = self._names(*command, "--raw", "--no-abbrev", "-z", "--")
        for change, path in zip(fields[0::2], fields[1::2], strict=True):
            _, mode, _, blob, _ = change.split()
            if mode.startswith("100"):  # not deleted, a link or a submodule
                yield Stored(place, path, blob)

    def _names(self, *arguments: str, fine: Collection[int] = (0,)) -> list[str]:
        return list(filter(None, self.run(*arguments, fine=fine).split("\0")))

    def _is_partial(self) -> bool:
        return bool(self.run("config", "--get-regexp", r"^remote\..*\.promisor$", fine=(0, 1)))

    def _line(self, arguments: Sequence[str]) -> list[str]:
        command, *rest = arguments
        settings = [part for name, value in _SETTINGS.items() for part in ("-c", f"{name}={value}")]
        line = [*settings, command, *_OPTIONS.get(command, ()), *rest]
        return [_program(), "--no-optional-locks", "-C", self._root, *line]

    def _run(
        self,
        arguments: Sequence[str],
        stdin: str,
        fine: Collection[int],
        stdout: int | IO[bytes],
        seconds: float | None = None,
    ) -> bytes:
        command = arguments[0]
        try:
            done = subprocess.run(
                self._line(arguments),
                input=os.fsencode(stdin),
                stdout=stdout,
                stderr=subprocess.PIPE,
                timeout=seconds,
                env=_environment_for(command),
            )
        except subprocess.TimeoutExpired:
            raise HardwonError(f"git {command} took over {seconds:g} seconds") from None
        if done.returncode not in fine:
            reason = " ".join(done.stderr.decode(errors="replace").split())
            # Not every version of git says why it lacks an object.
            if "promisor" in reason or ("unable to read" in reason and self._is_partial()):
                raise _not_fetched(command)
            raise HardwonError(f"git {command} failed: {reason}", "check with: git status")
        return done.stdout


def _not_fetched(command: str) -> HardwonError:
    return HardwonError(
        f"git {command} needs objects that this partial clone has not fetched",
        "hardwon does not fetch them; use a clone made without --filter",
    )


def _environment_for(command: str) -> dict[str, str]:
    kept = {name: value for name, value in environment().items() if name not in _PERSONAL_VARIABLES}
    # An older git has no GIT_NO_LAZY_FETCH, but cannot fetch either if it may use no transport.
    return kept | _VARIABLES | {"GIT_ALLOW_PROTOCOL": "file" if command == "clone" else "none"}


def _program() -> str:
    """Return git's full path, since Windows would look first in the current folder, the clone."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise HardwonError("git was not found", "install git and put it on PATH")


def _joined(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)

"""The one place that uses the network: fetching from a git remote, whose address is not trusted."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.text import one_line, shorten

MOST_BYTES = 200_000_000
"""Of a copy's history, as git packs it."""

_TRANSPORTS = ("https", "http", "ssh", "git", "file")
_HOST = r"(\w[\w.-]*|\[[0-9a-fA-F:]+\])"
_USER = r"(\w[\w.+-]*@)?"
_PATH = r"[^\s?#]+"
_ADDRESS = re.compile(
    rf"(https?|git)://{_HOST}(:\d+)?/{_PATH}"
    rf"|ssh://{_USER}{_HOST}(:\d+)?/(?!-){_PATH}"
    rf"|{_USER}{_HOST}:(?![-:]|//){_PATH}"  # as scp writes it
    r"|(file://)?/(?![/\\]).+|[A-Za-z]:[/\\].+"
)
_CREDENTIAL = re.compile(r"https?://[^/]*@|(\w+://)?[^/@:]*:[^/@]*@|\w+://.*\?", re.IGNORECASE)
_REF_NAME = re.compile(r"\w[\w.+@/-]{0,199}")
_FETCH = ("fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--update-shallow")
_LEFT_BY_A_KILL = ("*.lock", "ref*/**/*.lock", "objects/pack/tmp_*", "objects/pack/*.keep")


def require_address(url: str) -> None:
    """Refuse an unsafe address. No message quotes it, since it may hold a secret."""
    if _CREDENTIAL.match(url):
        raise InputError(
            "the URL holds a user name, a password or a query, and would be committed",
            "give it without them; git's credential helper or ssh will log you in",
        )
    if len(url) > 1000 or not url.isprintable() or not _ADDRESS.fullmatch(url):
        raise InputError(
            "the URL is not the plain address of a git repository",
            "write it like https://HOST/PATH, git@HOST:PATH or file:///PATH",
        )


def require_ref_name(name: str) -> None:
    if not _REF_NAME.fullmatch(name) or ".." in name:
        raise InputError("rev is not the name of a branch or tag", "write it like main or v1.2")


class Remote:
    """A remote, and the repository in `folder` that holds what was fetched from it.

    Nothing is ever checked out there. The caller keeps two processes from using it at once.
    """

    def __init__(self, url: str, folder: str, asker: Git, *, is_typed: bool) -> None:
        """`asker` is the repository that wants it, and `is_typed` that its user gave the URL."""
        require_address(url)
        os.makedirs(folder, exist_ok=True)
        self._url, self._folder, self._git = url, folder, Git(folder)
        self._variables = _settings_by_folder(asker, self._git)
        self._variables["GIT_ALLOW_PROTOCOL"] = ":".join(_allowed_transports(asker, is_typed))

    def refs(self, name: str) -> dict[str, str]:
        """Return the hashes of the branch and tag called `name`, or of the default branch."""
        wanted = [f"refs/heads/{name}", f"refs/tags/{name}"] if name else ["HEAD"]
        rows = (row.split("\t") for row in self._talk(["ls-remote"], wanted).splitlines())
        return {row[1]: row[0] for row in rows if row[-1] in wanted}

    def fetch(self, ref: str, advertised: str) -> str:
        """Bring in the history of `ref`, and give its newest commit."""
        self._tidy()
        self._make_copy("sha256" if len(advertised) == 64 else "sha1")
        self._git.run("config", "fetch.unpackLimit", "1")  # one pack, which is whole or absent
        try:
            self._talk(_FETCH, [f"+{ref}:refs/fetched/{ref}"], self._require_small)
        except HardwonError:
            self._tidy()
            raise
        self._require_small()
        return self._git.run("rev-parse", "--verify", f"refs/fetched/{ref}^{{commit}}").strip()

    def _make_copy(self, hashes: str) -> None:
        """Create the local copy, replacing one that was made for another kind of hash."""
        asked = ("config", "--file", ".git/config", "extensions.objectFormat")
        made_for = self._git.run(*asked, fine=(0, 1)).strip() or "sha1"
        if made_for != hashes and (copy := Path(self._folder, ".git")).exists():
            shutil.rmtree(copy)
        self._git.run("init", "-q", "--template=", f"--object-format={hashes}")

    def _talk(
        self, command: Sequence[str], refs: Sequence[str], watch: Callable[[], None] | None = None
    ) -> str:
        with TemporaryFile() as out, TemporaryFile() as err:
            git = self._git.start([*command, "--", self._url, *refs], self._variables, out, err)
            try:
                while git.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        git.wait(0.05)
                    if watch:
                        watch()
            finally:
                git.terminate()
                git.wait()
            said = err if git.returncode else out
            said.seek(0)
            text = said.read(100_000).decode(errors="replace")
        if git.returncode:
            raise HardwonError(
                f"cannot fetch {self._url}: {shorten(one_line(text.split('Please make')[0]), 300)}",
                "check the address, your network, and that `git ls-remote` can reach it",
            )
        return text

    def _require_small(self) -> None:
        size = 0
        for pack in Path(self._folder).glob(".git/objects/pack/*"):
            with suppress(FileNotFoundError):  # git renames a pack when it is whole
                size += pack.stat().st_size
        if size > MOST_BYTES:
            raise HardwonError(
                f"the history of {self._url} is larger than the limit of {MOST_BYTES:,} bytes",
                "keep shared lessons in a repository of their own",
            )

    def _tidy(self) -> None:
        for pattern in _LEFT_BY_A_KILL:
            for path in Path(self._folder, ".git").glob(pattern):
                path.chmod(0o600)  # git makes a pack read-only, and Windows deletes no such file
                path.unlink()


def _allowed_transports(asker: Git, is_typed: bool) -> list[str]:
    """Return our transports less those that the user's git forbids, as our list overrules it."""
    if (listed := os.environ.get("GIT_ALLOW_PROTOCOL")) is not None:
        return [name for name in _TRANSPORTS if name in listed.split(":")]
    settings = {name: value.lower() for _, name, value in asker.settings()}
    usual = settings.get("protocol.allow", "always")
    allowing = ("always", "user") if is_typed else ("always",)
    return [
        name for name in _TRANSPORTS if settings.get(f"protocol.{name}.allow", usual) in allowing
    ]


def _settings_by_folder(asker: Git, copy: Git) -> dict[str, str]:
    """Return variables that give `copy` what the user's `includeIf` sections give `asker`.

    They are not arguments, which other users can read, since a setting may hold a token.
    """
    wanted, present = _users_settings(asker), _users_settings(copy)
    variables: dict[str, str] = {}
    count = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    for name, values in wanted.items():
        for value in values if values != present.get(name) else ():
            variables |= {f"GIT_CONFIG_KEY_{count}": name, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
    return variables | {"GIT_CONFIG_COUNT": str(count)}


def _users_settings(git: Git) -> dict[str, list[str]]:
    settings = defaultdict(list)
    for scope, name, value in git.settings():
        if scope not in ("local", "worktree") and not name.startswith(("include.", "includeif.")):
            settings[name].append(value)
    return settings

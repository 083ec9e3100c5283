"""Everything that a piece of work needs to know about where it runs."""

from __future__ import annotations

import os

from hardwon.ledger.episodes import LedgerFiles
from hardwon.ledger.system import clients, user_folders
from hardwon.ledger.system.errors import Reporter
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.settings import SETTINGS_FILE, Settings
from hardwon.ledger.system.user_setup import Guest, is_trusted


class Workspace:
    """One worktree with its settings and its ledger, and who is calling."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        reporter: Reporter | None = None,
        *,
        hurried: bool = False,
        settings: Settings | None = None,
        for_user: bool = False,
    ) -> None:
        """A hook passes `hurried`, to use the cached renames and not wait for git.

        The hooks and the server in a user's own settings pass `for_user`.
        """
        self.hurried = hurried
        self.reporter = reporter or Reporter()
        self.host = Repository.find(folder)
        """The clone as it really is. `repository` differs from it only for a guest."""
        self.is_guest = for_user and not is_trusted(self.host)
        self.repository = Guest(self.host) if self.is_guest else self.host
        self.settings = settings or Settings.load(self.repository)
        self.ledger = LedgerFiles(self.repository, self.settings.lock_seconds, self.reporter)
        self.is_personal = self.repository.root == os.path.realpath(user_folders.personal_store())
        self.callers = clients.callers()
        self._warned: set[str] = set()
        for name in self.settings.unknown:
            self.reporter.warn(f"{SETTINGS_FILE}: {name} is not a setting, and was passed over")

    @property
    def may_review(self) -> bool:
        """Whether the caller is a person, or an agent in a team that lets agents review."""
        return not self.callers or self.settings.agents_may_review

    def locate(self, path: str | os.PathLike[str]) -> str:
        """Return the full path for a typed one.

        The personal store reads it from the current folder.
        """
        here = os.getcwd() if self.is_personal else self.repository.cwd
        return os.path.join(here, os.path.expanduser(path))

    def warn_once(self, message: str) -> None:
        """Give a warning unless this workspace has given it already."""
        if message not in self._warned:
            self._warned.add(message)
            self.reporter.warn(message)

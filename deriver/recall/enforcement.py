"""Whether CI or a git hook runs a command."""

from __future__ import annotations

import re

from hardwon.ledger.system import files, globs
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.workspace import Workspace

_LARGEST, _LONGEST_LINE = 1024 * 1024, 4000
_ONLY_SAYS_IT = r"(?:^|\s)(?:#|//|name:|description:)"
# Within one shell command, these make what follows an argument or turn its result around.
_DOES_NOT_RUN_IT = r"""(?:^|\s)(?:echo|printf|install|add|which|!)\s(?:[^;&|]*$|.*["'])"""
_QUOTED = r""""[^"]*"|'[^']*'"""
# What follows `||` hides the failure, unless it fails in its turn or keeps the status for later.
_FORGIVES_IT = r"^[^;]*?\|\|(?!.*\b(?:(?:exit|return)\b(?! 0)|false\b|die\b|fail\b|\w+=))"


class Enforcers:
    """The lines of the tracked CI and hook files."""

    def __init__(self, workspace: Workspace) -> None:
        self._lines: list[tuple[str, str]] = []
        patterns = workspace.settings.enforcing_files
        folders = [globs.fixed_part(pattern) or "." for pattern in patterns]
        try:
            tracked = Git(workspace.repository.root).tracked(*folders)
        except HardwonError as error:
            workspace.warn_once(f"looking for enforced lessons was skipped: {error}")
            return
        for path in sorted(tracked):
            if any(globs.covers(pattern, path) for pattern in patterns) and path[-3:] != ".md":
                try:
                    data = files.read_plain_file(workspace.repository.path(path), _LARGEST)
                except (OSError, ValueError, HardwonError):
                    continue
                lines = data.decode(errors="replace").splitlines()
                self._lines += [(path, " ".join(line[:_LONGEST_LINE].split())) for line in lines]

    def running(self, command: str) -> str | None:
        """A file that runs `command` and heeds its failure."""
        whole = rf"(?<![\w./-]){re.escape(' '.join(command.split()))}(?![\w./-])"
        for path, line in self._lines:
            for found in re.finditer(whole, line):
                before, after = (
                    re.sub(_QUOTED, "text", part)
                    for part in (line[: found.start()], line[found.end() :])
                )
                if not (
                    re.search(_ONLY_SAYS_IT, before)
                    or re.search(_DOES_NOT_RUN_IT, before)
                    or re.search(_FORGIVES_IT, after)
                ):
                    return path
        return None

"""Finding whether CI or a git hook runs a command.

The files are YAML, Makefiles and scripts in any language, so they are searched as text, and not
given to the shell reader.
"""

from __future__ import annotations

import re

from hardwon.ledger.system import files, globs
from hardwon.ledger.system.errors import HardwonError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.deriver.workspace import Workspace

_LARGEST, _LONGEST_LINE = 1024 * 1024, 4000
_ONLY_SAYS_IT = r"(?:^|\s)(?:#|//|name:|description:)"
# Within one shell command, these make what follows an argument or turn its result around.
_DOES_NOT_RUN_IT = r"""(?:^|\s)(?:echo|printf|install|add|which|!)\s(?:[^;&|]*$|.*["'])"""
_QUOTED = r""""[^"]*"|'[^']*'"""
# What follows `||` hides the failure, unless it fails in its turn or keeps the status for later.
_FORGIVES_IT = r"^[^;]*?\|\|(?!.*\b(?:(?:exit|return)\b(?! 0)|false\b|die\b|fail\b|\w+=))"


def enforcing_folders(workspace: Workspace) -> list[str]:
    return [globs.fixed_part(pattern) or "." for pattern in workspace.settings.enforcing_files]


class Enforcers:
    """The lines of the tracked CI and hook files, in the work tree or at `commit`."""

    def __init__(self, workspace: Workspace, commit: str = "") -> None:
        self._workspace = workspace
        self._git = workspace.repository.git
        self._lines: list[tuple[str, str]] = []
        try:
            for path, data in self._files_at(commit) if commit else self._files_now():
                lines = data.decode(errors="replace").splitlines()
                self._lines += [(path, " ".join(line[:_LONGEST_LINE].split())) for line in lines]
        except HardwonError as error:
            workspace.warn_once(f"looking for enforced lessons was skipped: {error}")

    def running(self, command: str) -> str | None:
        """Return a file that runs `command` and heeds its failure."""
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

    def _files_now(self) -> Iterator[tuple[str, bytes]]:
        tracked = self._git.tracked(*enforcing_folders(self._workspace))
        for path in sorted(filter(self._may_enforce, tracked)):
            try:
                yield path, files.read_plain_file(self._workspace.repository.path(path), _LARGEST)
            except (OSError, ValueError, HardwonError):
                continue

    def _files_at(self, commit: str) -> Iterator[tuple[str, bytes]]:
        found = self._git.files_at(commit, *enforcing_folders(self._workspace))
        blobs = {
            path: blob for path, blob, size in found if size <= _LARGEST and self._may_enforce(path)
        }
        return zip(blobs, self._git.contents(list(blobs.values())), strict=True)

    def _may_enforce(self, path: str) -> bool:
        patterns = self._workspace.settings.enforcing_files
        return any(globs.covers(pattern, path) for pattern in patterns) and path[-3:] != ".md"

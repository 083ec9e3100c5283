"""Where each program of a command line ran. What happened elsewhere says nothing about here."""

from __future__ import annotations

from hardwon.deriver.model.traps import usage_errors as errors
from hardwon.deriver.model.traps.names import SCRIPT_RUNNERS, TARGET_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.deriver.model.shell import Run

    Where = Callable[[str], int]
    """Gives the place of a folder, which is absolute or relative to the command's own."""

ELSEWHERE, INSIDE, ROOT = range(3)
"""Outside this repository or not known to be in it, in a folder of it, and at its root."""

_OF_THE_ROOT = (errors.SCRIPT, errors.SUBCOMMAND, errors.MODULE)
_REMOTE = ("ssh", "sshpass", "mosh", "wsl", "chroot", "nsenter", "su", "act", "ansible", "adb")
_GATEWAYS = (
    *("docker", "docker-compose", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus", "vagrant"),
    *("limactl", "multipass", "devcontainer", "distrobox", "gcloud", "fly", "heroku", "nix"),
)
_THROUGH_A_GATEWAY = {"exec", "run", "ssh", "shell", "enter", "develop", "debug", "build", "logs"}
# With these, a runner reads the scripts of another package or file.
_OTHER_SCRIPTS = (
    *("-w", "-ws", "--workspace", "--workspaces", "-F", "--filter", "-r", "--recursive"),
    *("-f", "--file", "--makefile", "--justfile", "--rakefile", "-t", "--taskfile"),
    *("-g", "--global", "-c", "--config", "--package"),
)


def places_of(line: str, runs: list[Run], where: Where) -> dict[Run, int]:
    if any(map(_is_remote, runs)):  # any part of the output may be the other host's
        return dict.fromkeys(runs, ELSEWHERE)
    places: dict[Run, int] = {}
    for run in runs:
        folder = run.working_folder()
        place = ELSEWHERE if "$" in folder or "GIT_DIR=" in line else where(folder)
        # A `cd` may have ended with its subshell, so the way back up is not trusted.
        is_runner = run.program in (*SCRIPT_RUNNERS, *TARGET_RUNNERS, "uv")
        if ".." in folder or (is_runner and run.values_of(_OTHER_SCRIPTS)):
            place = min(place, INSIDE)
        places[run] = place
    return places


def speaks_for_here(kind: str, run: Run, place: int) -> bool:
    """Each folder may have its own scripts and modules, and programs that a wrapper finds."""
    needs_the_root = kind in _OF_THE_ROOT or (kind == errors.OPTION and run.is_wrapped)
    return place >= (ROOT if needs_the_root else INSIDE)


def _is_remote(run: Run) -> bool:
    is_passing = run.program in _GATEWAYS and not _THROUGH_A_GATEWAY.isdisjoint(run.words)
    return is_passing or run.program in _REMOTE or run.words[1:2] == ["ssh"]

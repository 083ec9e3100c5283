"""Where each program of a command line ran. What happened elsewhere says nothing about here."""

from __future__ import annotations

import os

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
_FOLDER_OPTIONS = {
    "git": "-C --git-dir --work-tree",
    **dict.fromkeys(("make", "gmake", "rake"), "-C --directory"),
    **dict.fromkeys(("npm", "npx", "pnpm"), "-C --prefix --dir"),
    **dict.fromkeys(("yarn", "bun", "deno"), "--cwd"),
    **dict.fromkeys(("uv", "poetry", "pdm"), "-C --directory --project"),
    **dict.fromkeys(("just", "task", "composer"), "-d --dir --working-dir --working-directory"),
    **dict.fromkeys(("gradle", "gradlew"), "-p --project-dir"),
    **dict.fromkeys(("env", "go", "cargo", "mise"), "-C --chdir --cd --manifest-path"),
    **dict.fromkeys(("terraform", "tofu"), "-chdir"),
    "sudo": "-D --chdir",
}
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
    shells = folder = "."
    for run in runs:
        if run.program in ("cd", "pushd", "popd", "chdir", "Set-Location"):
            target = next((word for word in run.words if not word.startswith("-")), "$OLDPWD")
            shells = folder = _moved(folder if run.is_wrapped else shells, [target])
        folder = folder if run.is_wrapped else shells
        folder = _moved(folder, _values(run, _FOLDER_OPTIONS.get(run.program, "").split()))
        place = ELSEWHERE if "$" in folder or "GIT_DIR=" in line else where(folder)
        # A `cd` may have ended with its subshell, so the way back up is not trusted.
        is_runner = run.program in (*SCRIPT_RUNNERS, *TARGET_RUNNERS, "uv")
        if ".." in folder or (is_runner and _values(run, list(_OTHER_SCRIPTS))):
            place = min(place, INSIDE)
        places[run] = place
    return places


def speaks_for_here(kind: str, run: Run, place: int) -> bool:
    """Each folder may have its own scripts and modules, and programs that a wrapper finds."""
    needs_the_root = kind in _OF_THE_ROOT or (kind == errors.OPTION and run.is_wrapped)
    return place >= (ROOT if needs_the_root else INSIDE)


def _moved(folder: str, steps: list[str]) -> str:
    return os.path.join(folder, *map(os.path.expanduser, steps))


def _is_remote(run: Run) -> bool:
    is_passing = run.program in _GATEWAYS and not _THROUGH_A_GATEWAY.isdisjoint(run.words)
    return is_passing or run.program in _REMOTE or run.words[1:2] == ["ssh"]


def _values(run: Run, options: list[str]) -> list[str]:
    """What the options are given, whether as `-C a`, `-Ca` or `--dir=a`."""
    values = []
    for word, following in zip(run.words, [*run.words[1:], "."], strict=False):
        name, equals, value = word.partition("=")
        if word == "--":
            break
        if name in options:
            values.append(value if equals else following)
        elif word[:2] in options:
            values.append(word[2:])
    return values

"""Where Claude Code keeps what belongs to one repository."""

import errno
import json
import os
import re
from pathlib import Path

from hardwon.deriver.exchange.claude.transcript_format import first_folder
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import stray_character
from hardwon.ledger.system.user_setup import agent_folder

_LONGEST_SLUG = 200
_LOCAL_SETTINGS = ".claude/settings.local.json"


class Checkouts:
    """The worktrees of a repository, the main one first."""

    def __init__(self, repository: Repository) -> None:
        self._common_dir = repository.common_dir
        self._held: dict[str, bool] = {}
        self.roots = [_main_root(repository), repository.root]
        for git_dir in repository.git_dirs()[1:]:
            try:
                link = os.fsdecode(Path(git_dir, "gitdir").read_bytes()).rstrip("\r\n")
            except OSError:
                continue
            self.roots.append(os.path.dirname(os.path.realpath(os.path.join(git_dir, link))))

    def hold(self, folder: str) -> bool:
        """Return whether `folder` is in this repository, and not in another nested in it."""
        if folder not in self._held:
            self._held[folder] = os.path.isabs(folder) and self._hold(folder)
        return self._held[folder]

    def _hold(self, folder: str) -> bool:
        try:
            path = Path(os.path.realpath(folder))
            if not any(map(path.is_relative_to, self.roots)):
                return False
            while not path.is_dir() and str(path) not in self.roots:
                path = path.parent
            return not path.is_dir() or Repository.find(path).common_dir == self._common_dir
        except (HardwonError, OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno == errno.EIO:
                raise  # a failing disk says nothing about the folder
            return False


def config_folder() -> Path:
    return Path(agent_folder("claude"))


def slug(folder: str) -> str:
    # Claude Code counts in UTF-16, where an emoji is two characters.
    return re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", folder)


def project_folders(roots: list[str]) -> list[Path]:
    """Return the folders that may hold sessions started under `roots`, and perhaps others."""
    # In lower case, since editors on Windows write the drive as `c:` or as `C:`.
    starts = tuple((slug(root).lower() + "-")[:_LONGEST_SLUG] for root in roots)
    folders = (config_folder() / "projects").glob("*")
    named = _named_project()
    return sorted(f for f in folders if f.name == named or f"{f.name.lower()}-".startswith(starts))


def memory_folder(workspace: Workspace) -> Path:
    """Return Claude Code's memory folder, which all worktrees share. It need not exist."""
    if chosen := _chosen_folder(workspace):
        return chosen
    root = _main_root(workspace.repository)
    name = _named_project() or slug(root)
    if len(name) > _LONGEST_SLUG:  # cut, and ended with a hash that is not documented
        found = (f for f in project_folders([root]) if root in map(first_folder, f.glob("*.jsonl")))
        name = next((folder.name for folder in found), name[:_LONGEST_SLUG])
    return config_folder() / "projects" / name / "memory"


def _named_project() -> str:
    """Return the project name set in the environment, if Claude Code would accept it."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    is_plain = re.fullmatch("[A-Za-z0-9_-]{1,64}", name)
    return name if is_plain and os.environ.get("CLAUDE_CONFIG_DIR") else ""


def _main_root(repository: Repository) -> str:
    if repository.git_dir == repository.common_dir:
        return repository.root
    parent, name = os.path.split(repository.common_dir)
    return parent if name == ".git" else repository.common_dir


def _chosen_folder(workspace: Workspace) -> Path | None:
    root = workspace.repository.root
    local = _setting(workspace, Path(root, _LOCAL_SETTINGS))
    if local and _is_own(root):
        return local
    return _setting(workspace, config_folder() / "settings.json")


def _is_own(root: str) -> bool:
    """Return whether the local settings are the user's: a clone's must not choose the folder."""
    folder = Path(root, _LOCAL_SETTINGS).parent
    if folder.is_symlink() or (folder / ".git").exists():
        return False
    return not Git(root).tracked(f":(icase){_LOCAL_SETTINGS}")


def _setting(workspace: Workspace, path: Path) -> Path | None:
    try:
        settings = json.loads(path.read_bytes()) if os.path.isfile(path) else {}
    except (OSError, ValueError, RecursionError) as error:
        stray = stray_character(getattr(error, "doc", ""), error)
        workspace.warn_once(f"{path} cannot be read as JSON: {stray or 'it was passed over'}")
        return None
    value = settings.get("autoMemoryDirectory") if isinstance(settings, dict) else None
    if not isinstance(value, str) or "\0" in value:
        return None
    folder = Path(os.path.expanduser(value))
    return folder if folder.is_absolute() else None

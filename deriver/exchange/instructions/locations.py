"""The files that agents load at every start: which there are, and which one takes a lesson."""

import json
import os
import re

from attrs import frozen

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files
from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.user_setup import agent_folder

_SHARED = "AGENTS.md"
_CLAUDES = ("CLAUDE.md", ".claude/CLAUDE.md")
_CLAUDES_LOCAL = "CLAUDE.local.md"
_GEMINIS = "GEMINI.md"
_PROJECT_NAMES = (_SHARED, *_CLAUDES, _GEMINIS)
_PERSONAL = {"claude": "CLAUDE.md", "codex": "AGENTS.md"}
# The second form is what git makes of a link where there are no links.
_IMPORT = r"(?:^|[\s\ufeff])@(?:\.\.?/)?{0}\b|\A(?:\.\./)?{0}\Z"
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
_LARGEST = 4_000_000


@frozen
class InstructionFile:
    """A file that agents load. `name` is how it is shown, and `path` has links resolved."""

    name: str
    path: str

    def read(self) -> str | None:
        """Return the text, or None if there is no file. Invalid bytes survive a `write`."""
        try:
            data = files.read_plain_file(self.path, _LARGEST)
            if b"\0" in data:
                raise ValueError("it is not UTF-8 text")
        except (FileNotFoundError, NotADirectoryError):
            return None
        except ValueError as error:
            raise self.unusable(error) from None
        return data.decode(errors="surrogateescape")

    def write(self, text: str | None) -> None:
        if text is None:
            files.remove(self.path)
        else:
            files.publish([(self.path, text.encode(errors="surrogateescape"))])

    def unusable(self, why: object) -> HardwonError:
        return HardwonError(f"cannot edit {self.name}: {why}", "mend the file, then try again")


def project_files(workspace: Workspace) -> list[InstructionFile]:
    """Return the repository's instruction files that may be edited, even if they are absent."""
    found = (_in_repository(workspace, name) for name in _PROJECT_NAMES)
    return list(dict.fromkeys(file for file in found if file))


def personal_files() -> list[InstructionFile]:
    """Return the user's own instruction files. A link there is theirs, so it is followed."""
    paths = (os.path.join(agent_folder(agent), name) for agent, name in _PERSONAL.items())
    return list({(real := os.path.realpath(p)): InstructionFile(p, real) for p in paths}.values())


def personal_target() -> InstructionFile:
    """Return the user's first instruction file that exists, or whose agent has a folder."""
    return min(
        personal_files(),
        key=lambda file: (
            not os.path.exists(file.path),
            not os.path.isdir(os.path.dirname(file.name)),
        ),
    )


def project_target(workspace: Workspace) -> InstructionFile:
    """Return the file that this repository's agents read, and warn of any agent that will not."""
    repository = workspace.repository
    in_use = {name for name in CLIENTS if any(map(repository.exists, CLIENTS[name].signs))}
    geminis = _read_by_gemini(workspace) if "gemini" in in_use else []
    if in_use == {"gemini"} and not repository.exists(_SHARED):
        own = _in_repository(workspace, _GEMINIS)
        if own and own in geminis and not _leads_to(geminis, _in_repository(workspace, _SHARED)):
            return own
    target = _for_claude_and_the_rest(workspace)
    if "gemini" in in_use and not _leads_to(geminis, target):
        workspace.warn_once(
            f"Gemini CLI does not read {target.name}; add the line @{target.name} to {_GEMINIS}"
        )
    is_alone = repository.exists(_CLAUDES_LOCAL) and not any(map(repository.exists, _CLAUDES))
    local = _in_repository(workspace, _CLAUDES_LOCAL)
    if is_alone and not _leads_to([local] if local else [], target):
        workspace.warn_once(
            f"your {_CLAUDES_LOCAL} keeps Claude Code from reading {target.name}; "
            f"add the line @{target.name} to it"
        )
    return target


def _read_by_gemini(workspace: Workspace) -> list[InstructionFile]:
    """Return GEMINI.md, or the files that the repository's settings name in its place."""
    path = os.path.join(workspace.repository.root, CLIENTS["gemini"].hooks_file)
    try:
        named = json.loads(files.read_plain_file(path, _LARGEST))["context"]["fileName"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        named = _GEMINIS
    names = [
        name for name in (named if isinstance(named, list) else [named]) if name in _PROJECT_NAMES
    ]
    return [file for name in names if (file := _in_repository(workspace, name))]


def _leads_to(loaded: list[InstructionFile], target: InstructionFile | None) -> bool:
    return target is not None and any(f == target or _imports(f, target.name) for f in loaded)


def _for_claude_and_the_rest(workspace: Workspace) -> InstructionFile:
    """Return AGENTS.md, or an existing CLAUDE.md that keeps Claude Code from reading it."""
    repository = workspace.repository
    names = [name for name in _CLAUDES if os.path.exists(os.path.join(repository.root, name))]
    shared = _in_repository(workspace, _SHARED)
    claudes = [file for name in names if (file := _in_repository(workspace, name))]
    if not names or any(file == shared or _imports(file, _SHARED) for file in claudes):
        names, claudes = [_SHARED], [shared] if shared else []
    elif claudes and repository.exists(_SHARED):
        workspace.warn_once(
            f"{names[0]} does not load {_SHARED}, so agents that read only {_SHARED} will miss "
            f"this; to share one file, import it in {names[0]} with @{_SHARED}"
        )
    if not claudes:
        raise HardwonError(
            f"{names[0]} is a link to something other than a Markdown file of this repository",
            "replace the link with a real file, or use --global",
        )
    return claudes[0]


def _imports(file: InstructionFile, name: str) -> bool:
    return bool(re.search(_IMPORT.format(re.escape(name)), _CODE.sub("", file.read() or "")))


def _in_repository(workspace: Workspace, name: str) -> InstructionFile | None:
    """Return an instruction file, or None if it links to anything but Markdown in the tree."""
    root = os.path.join(workspace.repository.root, "")
    path = os.path.realpath(os.path.join(root, name))
    parts = path.removeprefix(root).split(os.sep)
    kept_out = {".git", ".hardwon"} & {part.lower() for part in parts}
    if path.startswith(root) and path.lower().endswith(".md") and not kept_out:
        return InstructionFile("/".join(parts), path)
    return None

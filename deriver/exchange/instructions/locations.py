"""The files that agents load at every start: which there are, and which one takes a lesson."""

import os
import re

from attrs import frozen

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError

_SHARED = "AGENTS.md"
_CLAUDES = ("CLAUDE.md", ".claude/CLAUDE.md")
_PROJECT_NAMES = (_SHARED, *_CLAUDES)
# The variable that moves an agent's folder, the folder otherwise, and the file in it.
_PERSONAL = (("CLAUDE_CONFIG_DIR", ".claude", "CLAUDE.md"), ("CODEX_HOME", ".codex", "AGENTS.md"))
# The second form is what git makes of a link where there are no links.
_LOADS_SHARED = re.compile(r"(?:^|[\s\ufeff])@(?:\.\.?/)?AGENTS\.md\b|\A(?:\.\./)?AGENTS\.md\Z")
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
_LARGEST = 4_000_000


@frozen
class InstructionFile:
    """`name` is from the repository's root, or absolute for a user's own. Links are resolved."""

    name: str
    path: str

    def read(self) -> str | None:
        """The text, which gives the same bytes back whatever they were. None if there is none."""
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
    """Those that may be edited, whether they exist or not."""
    found = (_in_repository(workspace, name) for name in _PROJECT_NAMES)
    return list(dict.fromkeys(file for file in found if file))


def personal_files() -> list[InstructionFile]:
    """A link here is the user's own, into their dotfiles perhaps, and so is followed."""
    home = os.path.expanduser("~")
    paths = (
        os.path.abspath(os.path.join(os.environ.get(variable) or os.path.join(home, folder), name))
        for variable, folder, name in _PERSONAL
    )
    return list({(real := os.path.realpath(p)): InstructionFile(p, real) for p in paths}.values())


def personal_target() -> InstructionFile:
    """The first that exists; failing that, the first whose agent has a folder."""
    return min(
        personal_files(),
        key=lambda file: (
            not os.path.exists(file.path),
            not os.path.isdir(os.path.dirname(file.name)),
        ),
    )


def project_target(workspace: Workspace) -> InstructionFile:
    """AGENTS.md, unless a CLAUDE.md keeps Claude Code from reading it. None is ever created."""
    repository = workspace.repository
    names = [name for name in _CLAUDES if os.path.exists(os.path.join(repository.root, name))]
    shared = _in_repository(workspace, _SHARED)
    claudes = [file for name in names if (file := _in_repository(workspace, name))]
    if not names or any(file == shared or _loads_shared(file) for file in claudes):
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


def _loads_shared(file: InstructionFile) -> bool:
    return bool(_LOADS_SHARED.search(_CODE.sub("", file.read() or "")))


def _in_repository(workspace: Workspace, name: str) -> InstructionFile | None:
    """A link came with the clone, so it may lead only to another Markdown file of the work tree."""
    root = os.path.join(workspace.repository.root, "")
    path = os.path.realpath(os.path.join(root, name))
    parts = path.removeprefix(root).split(os.sep)
    kept_out = {".git", ".hardwon"} & {part.lower() for part in parts}
    if path.startswith(root) and path.lower().endswith(".md") and not kept_out:
        return InstructionFile("/".join(parts), path)
    return None

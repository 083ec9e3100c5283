"""How each wrapped command has lately ended. It has a small file, so no episode need be read."""

import json
import os

from attrs import asdict, define, field

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files

_CONTENTS_KEPT = 50
_LARGEST = 64 * 1024


@define
class RunHistory:
    name: str = ""
    """What its first candidate called it, so that another label makes no second claim."""
    colours: dict[str, list[str]] = field(factory=dict)
    """By the hash of the content, oldest first: `red`, `green` or both."""
    noting: str = ""
    """If the last run was a flip, the episode that was about to note it."""

    def add(self, content: str, colour: str) -> bool:
        """Whether this is the run by which that content has seen both colours."""
        before = self.colours.pop(content, [])
        self.colours[content] = sorted({*before, colour})
        self.colours = dict(list(self.colours.items())[-_CONTENTS_KEPT:])
        return bool(before) and colour not in before


def read_history(workspace: Workspace, command: str) -> RunHistory:
    """A spoilt file holds nothing, and the command is watched afresh."""
    try:
        stored = json.loads(files.read_plain_file(_path(workspace, command), _LARGEST))
        colours = {content: list(map(str, seen)) for content, seen in stored["colours"].items()}
        return RunHistory(str(stored["name"]), colours, str(stored.get("noting", "")))
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return RunHistory()


def write_history(workspace: Workspace, command: str, history: RunHistory) -> None:
    files.publish([(_path(workspace, command), json.dumps(asdict(history)).encode())])


def _path(workspace: Workspace, command: str) -> str:
    return os.path.join(workspace.repository.local_state, "runs", f"{command}.json")

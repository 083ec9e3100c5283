"""The file in which a clone keeps its traps. Its worktrees share it, and git never sees it."""

from __future__ import annotations

import json
import os
from zlib import crc32

from hardwon.deriver.model.traps.learning import Traps
from hardwon.deriver.model.traps.trap import Mistake, Trap
from hardwon.ledger.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from hardwon.deriver.workspace import Workspace

    Answer = TypeVar("Answer")

_LARGEST = 4 * 1024 * 1024


def session_mark(session: str) -> str:
    """The same for a session's hooks and for its transcript, so that it counts once."""
    return f"{crc32(ascii(session).encode()):08x}"


def read_traps(workspace: Workspace) -> Traps:
    """None if learning is off. A spoilt file holds none either, and they are learned again."""
    return _decoded(_stored(workspace)) if workspace.settings.learn_from_commands else Traps()


def change_traps(workspace: Workspace, change: Callable[[Traps], Answer]) -> Answer:
    with workspace.ledger.lock("traps"):
        traps = _decoded(before := _stored(workspace))
        answer = change(traps)
        if (after := _encoded(traps)) != before:
            files.publish([(_path(workspace), after)])
        return answer


def _stored(workspace: Workspace) -> bytes:
    try:
        return files.read_plain_file(_path(workspace), _LARGEST)
    except (FileNotFoundError, ValueError):
        return _encoded(Traps())


def _decoded(data: bytes) -> Traps:
    """Whoever wrote the file, it gives only what may be learned."""
    traps = Traps()
    try:
        stored = json.loads(data)
        found = (Trap(**each) for each in stored["traps"])
        traps.known = {trap.trigger: trap for trap in found if trap.holds_only_names}
        traps.forgotten = dict(stored.get("forgotten", ()))
        for session, tries, fields in stored["open"]:
            if (mistake := Mistake(**fields)).trigger in traps.known:
                traps.open.append((session, tries, mistake))
    except (ValueError, KeyError, TypeError, AttributeError):
        return Traps()
    return traps


def _encoded(traps: Traps) -> bytes:
    stored = {"traps": list(traps.known.values()), "open": traps.open, "forgotten": traps.forgotten}
    return json.dumps(stored, default=vars).encode()


def _path(workspace: Workspace) -> str:
    return os.path.join(workspace.repository.shared_state, "traps.json")

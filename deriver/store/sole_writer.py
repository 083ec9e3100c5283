"""Writing files whose names are new each time, so that no retry would replace a half-made one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files


@contextmanager
def sole_writer(workspace: Workspace, folder: str) -> Iterator[None]:
    """Clear what killed commands left in `folder`, and keep other writers out of it."""
    lock = workspace.ledger.lock("writing")
    try:
        with suppress(OSError):  # a read-only .git must not stop a verdict
            lock.acquire()
            for name in os.listdir(folder):
                if name.endswith(files.UNFINISHED):
                    files.remove(os.path.join(folder, name))
        yield
    finally:
        lock.release()

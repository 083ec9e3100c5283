"""Writing record files under a lock, and adding them to the index as they are written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from hardwon.deriver.model.fold.claims import Document
from hardwon.deriver.store import access, refold, schema, survey
from hardwon.deriver.store.sources import RecordFiles
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import files


@contextmanager
def sole_writer(workspace: Workspace, folder: str) -> Iterator[None]:
    """Clear what killed commands left in `folder`, and keep other writers out of it.

    It is for files whose names are new each time, so that no retry would replace a half-made one.
    """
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


@contextmanager
def adding(workspace: Workspace, documents: Sequence[Document]) -> Iterator[None]:
    """Add the files that the block writes to the index, if that was current before."""
    repository = workspace.repository
    before = survey.folder_times(repository)
    yield
    path = access.index_path(repository.local_state)
    if len(documents) > access.QUICK_FILES or not os.path.exists(path):
        return
    with suppress(*access.FAULTS), closing(access.connect(path, patience=0.1)) as db:
        db.execute("BEGIN IMMEDIATE")
        known = schema.meta(workspace, db)
        if known.get(RecordFiles.name) == before and "checksum" in known:
            schema.set_meta(db, RecordFiles.name, survey.folder_times(repository))
            refold.new_files(workspace, db, documents)
        else:  # another writer may have stored the folders' times with our files already in them
            db.execute("DELETE FROM meta WHERE name = ?", (RecordFiles.name,))
        db.execute("COMMIT")

"""Publishing many files, which are synced together."""

import errno
import os

import pytest

from hardwon.ledger.system import files


def many(folder):
    return [(str(folder / "new" / f"{number}.md"), b"%d" % number) for number in range(300)]


def test_each_file_is_synced_before_it_has_its_name(tmp_path, monkeypatch):
    synced, replace = set(), os.replace

    def checked_replace(temporary, path):
        assert os.stat(temporary).st_ino in synced
        replace(temporary, path)

    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(os, "replace", checked_replace)
    files.publish(many(tmp_path))
    found = {str(path): path.read_bytes() for path in (tmp_path / "new").iterdir()}
    assert found == dict(many(tmp_path))


def test_one_failed_sync_fails_its_batch_and_leaves_nothing(tmp_path, monkeypatch):
    (tmp_path / "new").mkdir()

    def fsync(descriptor):
        if os.fstat(descriptor).st_size == 3:
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="Input/output"):
        files.publish(many(tmp_path))
    assert os.listdir(tmp_path / "new") == []

"""Running one scenario under one fault after another."""

import os
import signal
from itertools import chain
from pathlib import Path

from faults.disk import Disk
from hardwon.ledger.system.files import UNFINISHED


class Trials:
    """One scenario, put back to the same start before each fault."""

    def __init__(self, scenario, repo):
        self.scenario = scenario
        self.repo = repo
        scenario.prepare(repo)
        if repo.git("status", "--porcelain"):
            repo.commit()
        # Nothing here writes git's objects, so they are kept out of the way.
        objects = (repo.root / ".git/objects").rename(repo.root.with_name("objects"))
        (repo.root / ".git/objects").symlink_to(objects)
        self._folders = scenario.folders(repo)
        self._start = self._tree()
        self._seen = set()

    def operations(self):
        self._reset()
        with Disk(self._folders).mounted() as disk:
            self.scenario.run(self.repo, code=0)
        self.scenario.check_done(self.repo)
        self._clean_result = self._folders_of_files()
        return disk.operations

    def suffer(self, fault, at):
        self._reset()
        disk = Disk(self._folders, fault, at)
        succeeded = self._die(disk) if fault.kills else self._fail(disk)
        self.repo.warnings.messages.clear()
        self.scenario.check_intact(self.repo)
        # Most faults leave the same files as some other, and those need finishing only once.
        state = (succeeded, frozenset(f for f in self._tree().items() if "/index" not in f[0]))
        if state not in self._seen:
            self._seen.add(state)
            if not succeeded:
                self.scenario.run_again(self.repo)
            self.scenario.check_done(self.repo)
            self.scenario.check_intact(self.repo)
            assert [path for path in self._tree() if path.endswith(UNFINISHED)] == []
            assert self.scenario.may_count_twice or self._folders_of_files() == self._clean_result
        # A torn ledger line is named, but no record may be.
        assert [text for text in self.repo.warnings.messages if ".hardwon/" in text] == []

    def _fail(self, disk):
        with disk.mounted():
            result = self.scenario.run(self.repo)
        assert disk.struck
        assert "a bug in hardwon" not in result.err
        if result.code:
            assert result.code == 1, result.err
            assert any(cause in result.out + result.err for cause in self.scenario.causes)
            self.scenario.check_failure(self.repo, result.err)
        return self.scenario.claims_success(result)

    def _die(self, disk):
        child = os.fork()
        if not child:
            try:
                with disk.mounted():
                    self.scenario.run(self.repo)
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        return False

    def _reset(self):
        """Undoes only what changed, which is far quicker than a fresh copy."""
        now = self._tree()
        for path in sorted(now.keys() - self._start.keys(), reverse=True):
            (os.rmdir if now[path] is None else os.unlink)(path)
        for path, data in self._start.items():
            if data is None:
                os.makedirs(path, exist_ok=True)
            elif now.get(path) != data:
                Path(path).write_bytes(data)
            if "/.hardwon/" in path:
                os.utime(path)  # as after a pull, so that the records are read

    def _folders_of_files(self):
        """How many files lie where, since their names hold ids. What is under .git may differ."""
        paths = (path for path, data in self._tree().items() if data is not None)
        return sorted(os.path.dirname(path) for path in paths if "/.git/" not in path)

    def _tree(self):
        """Each file's bytes, and None for each folder."""
        tree = {}
        for folder, _, names in chain.from_iterable(map(os.walk, self._folders)):
            tree[folder] = None
            for path in (f"{folder}/{name}" for name in names):
                with open(path, "rb", buffering=0) as file:
                    tree[path] = file.read()
        return tree

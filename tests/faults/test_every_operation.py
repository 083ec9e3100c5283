"""Every file operation of every writing command fails in turn, or is the process's last."""

import os
import signal
from pathlib import Path

import pytest

from faults.disk import FAULTS, Disk
from faults.scenarios import SCENARIOS
from hardwon.ledger.system.files import UNFINISHED
from support import needs_posix

pytestmark = needs_posix


class Trials:
    """One scenario, put back to the same start before each fault."""

    def __init__(self, scenario, repo):
        self.scenario = scenario
        self.repo = repo
        scenario.prepare(repo)
        repo.commit()
        # Nothing here writes git's objects, so they are kept out of the way.
        objects = (repo.root / ".git/objects").rename(repo.root.with_name("objects"))
        (repo.root / ".git/objects").symlink_to(objects)
        self._start = self._tree()
        self._seen = set()

    def operations(self):
        self._reset()
        with Disk(self.repo.root).mounted() as disk:
            self.scenario.run(self.repo, code=0)
        self.scenario.check_done(self.repo)
        return disk.operations

    def suffer(self, fault, at):
        self._reset()
        disk = Disk(self.repo.root, fault, at)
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
        # A torn ledger line is named, but no record may be.
        assert [text for text in self.repo.warnings.messages if ".hardwon/" in text] == []

    def _fail(self, disk):
        with disk.mounted():
            result = self.scenario.run(self.repo)
        assert disk.struck
        assert "a bug in hardwon" not in result.err
        if result.code:
            assert result.code == 1, result.err
            assert "No space left" in result.err or "Input/output error" in result.err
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
            if data is not None and now.get(path) != data:
                Path(path).write_bytes(data)
            if "/.hardwon/" in path:
                os.utime(path)  # as after a pull, so that the records are read

    def _tree(self):
        """Each file's bytes, and None for each folder."""
        tree = {}
        for folder, _, names in os.walk(self.repo.root):
            tree[folder] = None
            for path in (f"{folder}/{name}" for name in names):
                with open(path, "rb", buffering=0) as file:
                    tree[path] = file.read()
        return tree


# The child runs one command and dies, so no other thread's lock can matter to it.
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_command_survives_every_fault(scenario, repo):
    trials = Trials(scenario(), repo)
    operations = trials.operations()
    assert len(operations) >= scenario.fewest_operations
    points = [
        (name, at)
        for name, fault in FAULTS.items()
        for at, (operation, _) in enumerate(operations)
        if operation in fault.starts
    ]
    assert {name for name, _ in points} == set(FAULTS)
    failures = []
    for name, at in points:
        try:
            trials.suffer(FAULTS[name], at)
        except AssertionError as error:
            failures.append(f"{name}, at {at} {operations[at]}: {error}")
    assert not failures, "\n".join(failures)
    kills = sum(FAULTS[name].kills for name, _ in points)
    print(f"{scenario.__name__}: {len(operations)} operations, {len(points)} faults, {kills} kills")

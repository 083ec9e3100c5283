"""What agents' sessions write beside their episodes, and setting agents up for one person."""

import json
from pathlib import Path
from unittest import mock

from faults.scenarios import KEPT, NEW, Hook, Scenario
from hardwon.deriver.agents import holds
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.user_setup import is_trusted
from payloads import BEFORE, END, START, Client
from support import observe_arguments

MINE = dict.fromkeys((".claude/settings.json", ".claude.json"), '{"model": "mine"}\n')


def guard(repo):
    repo.knowledge().amend(repo.lesson(KEPT).id, guard=True)


def counted(repo):
    outcomes = repo.json("report")["outcomes"]
    return outcomes["held"], outcomes["changed_course"]


class HookHoldingACall(Hook):
    """The guards' cache is yet to be made. No fault may let the call through, then or later."""

    fewest_operations = 25
    sample = 10
    always = (
        ("killed", "create", "guards"),
        ("I/O error once", "open", "-amend.md"),
        ("I/O error once", "open", "commondir"),
    )

    def prepare(self, repo):
        guard(repo)
        self.client = Client(repo, "claude")
        self.client.send(START)
        self.aim(self.client, BEFORE, **self.client.call("edit", "lib/a.sh"))

    def claims_success(self, result):
        assert '"deny"' in result.out
        return super().claims_success(result)

    def check_done(self, repo):
        assert KEPT in Client(repo, "claude", "another").denial("edit", "lib/a.sh")
        assert self.client.is_held("edit", "lib/a.sh", later=False)
        assert not self.client.is_held("edit", "lib/a.sh")


class HookReleasingACall(HookHoldingACall):
    """A fault may hold the call once more, but not for good."""

    fewest_operations = 8
    sample = 4
    always = ()

    def prepare(self, repo):
        super().prepare(repo)
        assert self.client.is_held("edit", "lib/a.sh")

    def run(self, repo, code=None):
        with mock.patch.object(holds, "QUIET_SECONDS", 0):
            return super().run(repo, code)

    def claims_success(self, result):
        assert (result.code, result.err) == (0, "")
        return '"deny"' not in result.out

    def check_done(self, repo):
        assert not self.client.is_held("edit", "lib/a.sh")
        assert counted(repo)[0] == 1


class HookSharingOutcomes(Hook):
    """A session with a hold ends. The next note shares what is left, and nothing twice."""

    fewest_operations = 30
    sample = 8
    always = (("killed", "replace", "/usage/"), ("killed", "create", "/counted"))
    may_count_twice = True

    def prepare(self, repo):
        guard(repo)
        repo.observe("which makes the cache of what was shared")
        client = Client(repo, "claude")
        client.send(START)
        assert client.is_held("edit", "lib/a.sh")
        self.aim(client, END)

    def check_done(self, repo):
        repo.cli(*observe_arguments(NEW))
        digest = repo.knowledge().records("lesson")[0].digest
        shared = "".join(path.read_text() for path in repo.files("usage"))
        assert shared.partition("\nheld:")[2].count(digest) == 1
        assert counted(repo) == (1, 1)


class InitForAUser(Scenario):
    command = ("init", "--user", "--agent", "claude")
    fewest_operations = 30
    sample = 10
    always = (("I/O error once", "open", ".claude.json"),)
    acknowledged = frozenset()

    def prepare(self, repo):
        for name, text in MINE.items():
            (Path.home() / name).parent.mkdir(exist_ok=True)
            (Path.home() / name).write_text(text)

    def texts(self):
        return {name: (Path.home() / name).read_text() for name in MINE}

    def check_intact(self, repo):
        assert {json.loads(text)["model"] for text in self.texts().values()} == {"mine"}

    def check_failure(self, repo, message):
        assert "nothing changed" not in message or self.texts() == MINE

    def check_done(self, repo):
        assert all("hardwon" in text for text in self.texts().values())
        assert repo.json(*self.command, "--dry-run")["changes"] == []
        assert repo.git("status", "--porcelain") == ""


class RemoveForAUser(InitForAUser):
    command = ("init", "--user", "--remove")
    fewest_operations = 15
    sample = 6

    def prepare(self, repo):
        super().prepare(repo)
        repo.cli(*InitForAUser.command)
        self.installed = self.texts()

    def check_failure(self, repo, message):
        assert "nothing changed" not in message or self.texts() == self.installed

    def check_done(self, repo):
        assert self.texts() == MINE
        assert list(Path.home().glob(".claude/skills/*/*")) == []


class TrustAClone(Scenario):
    command = ("init", "--local")
    fewest_operations = 5
    sample = 4
    always = (("no space once", "fsync", ".git/hardwon"),)

    def is_trusted(self, repo):
        return is_trusted(Workspace(repo.root).repository)

    def check_failure(self, repo, message):
        assert "nothing changed" not in message or not self.is_trusted(repo)

    def check_done(self, repo):
        assert self.is_trusted(repo)
        assert repo.git("status", "--porcelain") == ""


class DistrustAClone(TrustAClone):
    """A fault must not leave the clone trusted while the command says that it is not."""

    command = ("init", "--local", "--remove")
    fewest_operations = 2
    always = ()
    writes_no_bytes = True

    def prepare(self, repo):
        super().prepare(repo)
        repo.cli(*TrustAClone.command)

    def check_failure(self, repo, message):
        assert "nothing changed" not in message or self.is_trusted(repo)

    def check_done(self, repo):
        assert not self.is_trusted(repo)


SCENARIOS = [
    HookHoldingACall,
    HookReleasingACall,
    HookSharingOutcomes,
    InitForAUser,
    RemoveForAUser,
    TrustAClone,
    DistrustAClone,
]

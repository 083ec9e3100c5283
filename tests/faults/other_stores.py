"""Commands that subscribe to another store, or carry lessons to one."""

import shutil
from pathlib import Path

from faults.scenarios import KEPT, NEW, Hook, Scenario, statuses
from hardwon.ledger.system import user_folders
from payloads import BEFORE, Client
from support import Repo, observe_arguments

THEIRS, UNWANTED, LATER = "pin base images", "indent with tabs", "rotate keys yearly"


def served(repo):
    """The statements that other stores lend to this one."""
    lessons = repo.json("knowledge", "recall", "--file", "lib/a.sh")["results"]
    return sorted(each["statement"] for each in lessons if each["statement"] != KEPT)


class WithAStore(Scenario):
    """What is served is always what was served `before`, or what is to be served `after`."""

    sample = 3
    acknowledged = frozenset({(KEPT, "lesson")})
    before = after = (THEIRS,)

    def prepare(self, repo):
        repo.lesson(KEPT)
        self.org = Repo.create(repo.root.with_name("org"), commit=False)
        self.org.write("lib/a.sh", "")
        records = self.org.lessons([("lib/a.sh", THEIRS), ("lib/a.sh", UNWANTED)])
        self.ids = {record.statement: record.id for record in records}
        self.commit = self.org.commit()
        self.add = ("store", "add", "org", self.org.root.as_uri())

    def subscribe(self, repo):
        repo.cli(*self.add)
        repo.cli("knowledge", "retire", self.ids[UNWANTED], "--reason", "we use spaces")

    def claims_success(self, result):
        assert "delete it" not in result.err, "a sound file was called damaged"
        return result.code == 0

    def check_intact(self, repo):
        super().check_intact(repo)
        assert served(repo) in (sorted(self.before), sorted(self.after))

    def check_done(self, repo):
        assert served(repo) == sorted(self.after)
        [store] = repo.knowledge().stores.list()
        assert (store.commit, store.synced) == (self.commit, True)


class StoreAdd(WithAStore):
    fewest_operations = 25
    before, after = (), (THEIRS, UNWANTED)

    def prepare(self, repo):
        super().prepare(repo)
        self.command = self.add


class StoreUpdate(WithAStore):
    command = ("store", "update")
    fewest_operations = 25
    after = (THEIRS, LATER)

    def prepare(self, repo):
        super().prepare(repo)
        self.subscribe(repo)
        self.org.lesson(LATER)
        self.commit = self.org.commit()


class StoreSync(WithAStore):
    """As on a teammate's machine, with nothing in the cache."""

    command = ("store", "sync")
    fewest_operations = 20
    before = ()

    def prepare(self, repo):
        super().prepare(repo)
        self.subscribe(repo)
        shutil.rmtree(Path(user_folders.store_copies()).parent)


class StoreRemove(WithAStore):
    command = ("store", "remove", "org")
    fewest_operations = 3
    always = (("killed", "rmdir", "org.off"),)
    # After a close that fails, `shutil.rmtree` closes the same descriptor again.
    causes = (*Scenario.causes, "Bad file descriptor")
    writes_no_bytes = True
    after = ()

    def prepare(self, repo):
        super().prepare(repo)
        self.subscribe(repo)

    def run_again(self, repo):
        result = self.run(repo)
        assert result.code == 0 or "no store is called org" in result.err

    def check_done(self, repo):
        assert list(repo.root.glob(".hardwon/stores/*")) == []


class OptOut(WithAStore):
    fewest_operations = 10
    writes_no_bytes = True
    after = ()

    def prepare(self, repo):
        super().prepare(repo)
        self.subscribe(repo)
        self.command = ("knowledge", "retire", self.ids[THEIRS], "--reason", "not here")


class OptBackIn(WithAStore):
    fewest_operations = 5
    writes_no_bytes = True
    after = (THEIRS, UNWANTED)

    def prepare(self, repo):
        super().prepare(repo)
        self.subscribe(repo)
        self.command = ("knowledge", "restore", self.ids[UNWANTED])


class HookFilingBorrowedLessons(WithAStore, Hook):
    """The index must not remember a failed read as a store that is missing."""

    fewest_operations = 20
    always = (("I/O error once", "open", "org.toml"), ("I/O error once", "open", "-promote.md"))
    before = after = (THEIRS, NEW)

    def prepare(self, repo):
        super().prepare(repo)
        self.subscribe(repo)
        self.org.cli("knowledge", "share", self.org.lesson(NEW).id, "--to", "personal")
        client = Client(repo, "claude")
        client.hears("UserPromptSubmit")
        self.aim(client, BEFORE, **client.call("read", "lib/a.sh"))

    def claims_success(self, result):
        return Hook.claims_success(self, result)


class ShareToANewPersonalStore(Scenario):
    fewest_operations = 50
    sample = 5
    acknowledged = frozenset({(KEPT, "lesson")})

    def prepare(self, repo):
        self.command = ("knowledge", "share", repo.lesson(KEPT).id, "--to", "personal")
        self.target = Repo(user_folders.personal_store())

    def check_done(self, repo):
        assert statuses(self.target) == [(KEPT, "lesson")]


class ShareToACheckout(Scenario):
    """It has one of the two lessons already."""

    fewest_operations = 30
    sample = 4
    always = (("I/O error once", "open", "org/.hardwon/candidates/"),)
    acknowledged = frozenset({(KEPT, "lesson"), (NEW, "lesson")})

    def prepare(self, repo):
        self.target = Repo.create(repo.root.with_name("org"), commit=False)
        share = ("knowledge", "share", "--to", self.target.root, repo.lesson(KEPT).id)
        repo.cli(*share)
        self.command = (*share, repo.lesson(NEW).id)

    def folders(self, repo):
        return [*super().folders(repo), self.target.root]

    def check_intact(self, repo):
        super().check_intact(repo)
        assert (KEPT, "candidate") in statuses(self.target)

    def check_done(self, repo):
        assert statuses(self.target) == [(KEPT, "candidate"), (NEW, "candidate")]


class ObserveInANewPersonalStore(Scenario):
    command = ("--personal", *observe_arguments(NEW, "topic:habits"))
    fewest_operations = 30
    sample = 4
    may_count_twice = True

    def check_failure(self, repo, message):
        assert "NOT recorded" in message or "perhaps recorded" in message
        assert "perhaps" in message or Repo(user_folders.personal_store()).files() == []

    def check_done(self, repo):
        assert (NEW, "candidate") in statuses(Repo(user_folders.personal_store()))


SCENARIOS = [
    StoreAdd,
    StoreUpdate,
    StoreSync,
    StoreRemove,
    OptOut,
    OptBackIn,
    HookFilingBorrowedLessons,
    ShareToANewPersonalStore,
    ShareToACheckout,
    ObserveInANewPersonalStore,
]

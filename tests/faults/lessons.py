"""Commands that change a lesson: a pin, an addition, a correction, a check or a recheck."""

from faults.scenarios import KEPT, NEW, Scenario, statuses
from support import observe_arguments

ADDED = "only on Alpine"
EARLIER, YESTERDAY, TODAY = "2026-12-20", "2026-12-24", "2026-12-25"


class Amend(Scenario):
    flag = ""
    fewest_operations = 15
    sample = 6
    acknowledged = frozenset({(KEPT, "lesson")})

    def prepare(self, repo):
        self.id = repo.lesson(KEPT).id
        later = {"HARDWON_NOW": f"{TODAY}T12:00:00Z"}
        repo.cli(*observe_arguments(KEPT), "--detail", ADDED, env=later)
        self.command = ("knowledge", "amend", self.id, self.flag)

    def state(self, repo):
        """Whether it is pinned, whether the addition is served, and whether it is offered."""
        shown = repo.json("knowledge", "show", self.id)
        [lesson] = repo.knowledge().records("lesson")
        return lesson.pinned, ADDED in lesson.detail, bool(shown["additions"])

    def check_intact(self, repo):
        super().check_intact(repo)
        assert self.state(repo) in ((False, False, True), self.result)

    def check_done(self, repo):
        assert self.state(repo) == self.result
        assert len(repo.files("verdicts")) == 2


class Pin(Amend):
    flag, result = "--pin", (True, False, True)


class AcceptAdditions(Amend):
    flag, result = "--accept-additions", (False, True, False)
    always = (("I/O error once", "open", "/candidates/"),)


class DropAdditions(Amend):
    flag, result = "--drop-additions", (False, False, False)


class NoteAPass(Scenario):
    """Both checks passed yesterday, which only this clone knows. Today one is run again."""

    fewest_operations = 8
    sample = 4
    always = (("killed in a write", "write", "passes"), ("I/O error once", "open", "passes"))
    acknowledged = frozenset()

    def prepare(self, repo):
        self.ids = [repo.lesson(statement).id for statement in (KEPT, "checked less often")]
        for id_ in self.ids:
            amend = ("knowledge", "amend", id_, "--verified-by", "true")
            repo.cli(*amend, env={"HARDWON_NOW": f"{EARLIER}T10:00:00Z"})
        for day in (EARLIER, YESTERDAY):
            repo.cli("knowledge", "verify", "--run", env={"HARDWON_NOW": f"{day}T11:00:00Z"})
        self.command = ("knowledge", "verify", "--run", self.ids[0])

    def days(self, repo):
        shown = {each.id: each.verified_on for each in repo.knowledge().records("lesson")}
        return [shown[id_] for id_ in self.ids]

    def claims_success(self, result):
        return result.code == 0 and "an earlier pass" not in result.err

    def check_intact(self, repo):
        assert self.days(repo) in ([YESTERDAY, YESTERDAY], [TODAY, YESTERDAY])

    def check_done(self, repo):
        assert self.days(repo) == [TODAY, YESTERDAY]


class Restore(Scenario):
    """A revert took one lesson's candidate, and `git clean` the retirement of another."""

    command = ("knowledge", "derive", "--restore")
    fewest_operations = 20
    sample = 8
    always = (("I/O error once", "open", "-promote.md"),)
    acknowledged = frozenset()

    def prepare(self, repo):
        claim = repo.observe(KEPT)
        feature = repo.commit()
        repo.knowledge().promote(claim.id, reason="true")
        harmful = repo.lesson("run it as root")
        repo.commit()
        repo.git("revert", "--no-edit", feature)
        repo.knowledge().retire(harmful.id, reason="harmful")
        repo.git("clean", "-fdq")

    def check_done(self, repo):
        assert statuses(repo) == [(KEPT, "lesson"), ("run it as root", "retired")]


class RetireAndLoseTheFile(Scenario):
    """The ledger's copy of a verdict brings it back, unless the command said that it has none."""

    fewest_operations = 15
    sample = 6
    always = (("short write, then no space", "write", ".jsonl"),)
    acknowledged = frozenset()
    has_copy = False

    def prepare(self, repo):
        self.command = ("knowledge", "retire", repo.lesson(KEPT).id, "--reason", "harmful")

    def claims_success(self, result):
        self.has_copy = result.code == 0 and "no copy" not in result.err
        return result.code == 0

    def check_intact(self, repo):
        if self.has_copy:
            repo.git("clean", "-fdq")
            repo.cli("knowledge", "derive", "--restore")
            assert statuses(repo) == [(KEPT, "retired")]
        self.has_copy = False

    def check_done(self, repo):
        repo.cli("knowledge", "derive", "--restore")
        assert statuses(repo) == [(KEPT, "retired")]
        assert len(repo.files("verdicts")) == 2


class PromoteACorrection(Scenario):
    """It takes three verdicts, and the file is guarded before, between and after them."""

    fewest_operations = 40
    sample = 4
    always = (("killed", "replace", "/verdicts/"),)

    def prepare(self, repo):
        old = repo.lesson(KEPT)
        repo.knowledge().amend(old.id, guard=True)
        new = repo.observe(NEW, replaces=old.id)
        self.command = ("knowledge", "promote", new.id, "--reason", "true")

    def check_intact(self, repo):
        assert any(lesson.guard for lesson in repo.knowledge().records("lesson"))

    def check_done(self, repo):
        assert statuses(repo) == [(KEPT, "retired"), (NEW, "lesson")]


class Recheck(Scenario):
    """No cache that a fault leaves may hide that the function is gone."""

    command = ("knowledge", "recheck")
    fewest_operations = 10
    sample = 4
    always = (("I/O error once", "open", "run.js"),)
    writes_no_bytes = True
    acknowledged = frozenset()

    def prepare(self, repo):
        repo.write("lib/run.js", "function spawnRun(job) {}\nfunction stopRun(job) {}\n")
        repo.commit()
        self.id = repo.lesson("Call spawnRun to fork a job", "topic:jobs").id
        repo.lesson("Always end with stopRun", "topic:jobs")
        repo.commit()
        repo.write("lib/run.js", "function startRun(job) {}\nfunction stopRun(job) {}\n")

    def flagged(self, repo):
        return [
            each.id for each in repo.knowledge().recall("spawnRun stopRun").results if each.flags
        ]

    def doubted(self, repo):
        lessons = repo.knowledge().recheck().lessons
        return [each.id for each in lessons if "gone" in {doubt.kind for doubt in each.doubts}]

    def check_intact(self, repo):
        assert self.flagged(repo) in ([], [self.id])

    def check_done(self, repo):
        assert self.doubted(repo) == self.flagged(repo) == [self.id]


class RecheckHolds(Recheck):
    fewest_operations = 15
    always = ()
    writes_no_bytes = False
    may_count_twice = True

    def prepare(self, repo):
        super().prepare(repo)
        repo.commit()
        repo.knowledge().recheck()
        self.command = ("knowledge", "recheck", "--holds", self.id)

    def check_done(self, repo):
        assert self.flagged(repo) == self.doubted(repo) == []


SCENARIOS = [
    Pin,
    AcceptAdditions,
    DropAdditions,
    NoteAPass,
    Restore,
    RetireAndLoseTheFile,
    PromoteACorrection,
    Recheck,
    RecheckHolds,
]

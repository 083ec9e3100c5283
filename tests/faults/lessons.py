"""Commands that change a lesson: a pin, what a repeat added, and the day of a passing check."""

from faults.scenarios import KEPT, Scenario, statuses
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


SCENARIOS = [Pin, AcceptAdditions, DropAdditions, NoteAPass, Restore]

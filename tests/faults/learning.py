"""What a clone learns from commands: traps, their candidates, and runs that flip."""

from claude_home import Transcript
from faults.scenarios import KEPT, Hook, Scenario, statuses
from payloads import AFTER, END, Client

OLD, WRONG, RIGHT = "cat -A", "npm run unit", "npm run test:unit"
MISSING = 'npm error Missing script: "unit"'
SENTENCE = f"`{WRONG}` does not exist here; `{RIGHT}` worked"


def traps(repo):
    return {trap.trigger: (trap.fix, trap.episodes) for trap in repo.knowledge().traps()}


class WithAnOldTrap(Scenario):
    """It shares the file that the command rewrites."""

    sample = 8
    acknowledged = frozenset({(KEPT, "lesson")})

    def prepare(self, repo):
        repo.lesson(KEPT)
        self.first = Client(repo, "claude", "first")
        self.first.fails("cat: illegal option -- A", OLD)

    def check_intact(self, repo):
        super().check_intact(repo)
        assert traps(repo)[OLD] == (None, 1)

    def check_done(self, repo):
        assert traps(repo) == {OLD: (None, 1), WRONG: (RIGHT, 2)}
        assert statuses(repo) == [(SENTENCE, "candidate"), (KEPT, "lesson")]


class HookProposingATrap(WithAnOldTrap, Hook):
    """The second session to make a mistake finds its fix, which puts the trap up for review."""

    fewest_operations = 20
    always = (("killed", "replace", "traps.json"),)

    def prepare(self, repo):
        super().prepare(repo)
        self.client = Client(repo, "claude", "second")
        for client in (self.first, self.client):
            client.fails(MISSING, WRONG)
        self.aim(self.client, AFTER, **self.client.call("shell", RIGHT), tool_response={})

    def check_done(self, repo):
        for client in (self.first, self.client):
            client.send(END)
        super().check_done(repo)


class ImportTranscripts(WithAnOldTrap):
    command = ("knowledge", "import", "transcripts")
    fewest_operations = 40
    always = (("I/O error once", "open", "commondir"),)

    def prepare(self, repo):
        super().prepare(repo)
        for session in ("s1", "s2"):
            Transcript(repo.root, session).shell(WRONG, content=MISSING, is_error=True).shell(RIGHT)

    def claims_success(self, result):
        """A transcript that cannot be read is passed over, with a warning that says why."""
        return result.code == 0 and "Input/output error" not in result.err


class ForgetATrap(WithAnOldTrap):
    command = ("knowledge", "traps", "--forget", WRONG)
    fewest_operations = 10
    sample = 4

    def prepare(self, repo):
        super().prepare(repo)
        self.first.fails(MISSING, WRONG)

    def run_again(self, repo):
        result = self.run(repo)
        assert result.code == 0 or "no trap has the trigger" in result.err

    def check_done(self, repo):
        assert traps(repo) == {OLD: (None, 1)}


class RunThatFlips(Scenario):
    """The command failed before on this content, and now passes."""

    command = ("session", "run", "--", "/bin/sh", "-c", 'exit "${STATUS:-0}"')
    fewest_operations = 40
    sample = 6
    always = (("killed", "replace", "/runs/"), ("I/O error once", "fsync", "/runs"))
    acknowledged = frozenset({(KEPT, "lesson")})

    def prepare(self, repo):
        repo.lesson(KEPT)
        repo.commit()
        repo.cli(*self.command, env={"STATUS": "1"}, code=1)

    def claims_success(self, result):
        return result.code == 0 and "not compared" not in result.err

    def check_done(self, repo):
        self.run(repo, code=0)  # nor may a later run note it again
        assert ["may be flaky" in record.statement for record in repo.waiting()] == [True]


SCENARIOS = [HookProposingATrap, ImportTranscripts, ForgetATrap, RunThatFlips]

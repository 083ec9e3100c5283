"""Each command that writes: what there is before it, and what must be true after it."""

import json
from pathlib import Path

import attrs

from hardwon.ledger import Event, HardwonError, Ledger
from payloads import BEFORE, END, EVENTS, START, Client
from support import Result, jsonl, observe_arguments

KEPT, WAITING, NEW = "kept as a lesson", "waiting for review", "newly seen"
LEAK = "quokka opens the vault"
RULES = "# Rules\n\nBe kind.\n"


def statuses(repo):
    return sorted((record.statement, record.status) for record in repo.knowledge().records("all"))


class Scenario:
    command = ()
    stdin = ""
    fewest_operations = 0
    """A floor under the count, so that an injection which stops biting fails the test."""
    acknowledged = frozenset({(KEPT, "lesson"), (WAITING, "candidate")})
    sample = 10
    """How many faults an ordinary run tries, half of them kills."""
    always = ()
    """Tried besides the sample: a fault, an operation, and a part of its path."""
    may_count_twice = False
    writes_no_bytes = False
    causes = ("No space left", "Input/output error")

    def prepare(self, repo):
        repo.lesson(KEPT)
        repo.observe(WAITING)

    def folders(self, repo):
        """Those on the failing disk."""
        return [repo.root, Path.home()]

    def run(self, repo, code=None):
        return repo.cli(*self.command, stdin=self.stdin, code=code)

    def run_again(self, repo):
        self.run(repo, code=0)

    def check_intact(self, repo):
        assert self.acknowledged <= set(statuses(repo))

    def claims_success(self, result):
        return result.code == 0

    def check_failure(self, repo, message):
        """What the command said of its failure is true."""

    def check_done(self, repo):
        raise NotImplementedError


class ObserveAlone(Scenario):
    command = observe_arguments(NEW)
    fewest_operations = 30
    sample = 24
    may_count_twice = True

    def check_failure(self, repo, message):
        if "perhaps recorded" in message:
            assert "NOT recorded" not in message and "Input/output error" in message
            return
        assert "NOT recorded" in message
        whole_lines = [
            line
            for path in repo.root.glob(".git/hardwon/ledger/*/*.jsonl")
            for line in path.read_text().splitlines()
            if line.endswith("}")
        ]
        assert NEW not in "".join([*whole_lines, *(path.read_text() for path in repo.files())])

    def check_done(self, repo):
        assert (NEW, "candidate") in statuses(repo)


class ObserveInAnEpisode(ObserveAlone):
    fewest_operations = 12
    may_count_twice = False
    origin = "person"

    def prepare(self, repo):
        super().prepare(repo)
        self.episode = repo.knowledge().start(origin=self.origin).id
        self.earlier = repo.observe("said earlier").id

    def check_intact(self, repo):
        super().check_intact(repo)
        events = repo.knowledge().episode(self.episode).events()
        assert "said earlier" in [event.get("statement") for event in events]

    def check_done(self, repo):
        repo.knowledge().episode(self.episode).end()
        expected = {("said earlier", "candidate"), (NEW, "candidate"), *self.acknowledged}
        assert statuses(repo) == sorted(expected)


class ObserveABatchAsAnAgent(ObserveInAnEpisode):
    command = ("knowledge", "observe", "--stdin")
    # Of three, half the bytes hold a whole one.
    stdin = jsonl(*[{"kind": "defect", "subject": "lib/a.sh", "statement": NEW}] * 3)
    origin = "agent"


@attrs.frozen(kw_only=True)
class Deployed(Event):
    name = "deploy.finished"
    number: int


class AppendThroughTheLibrary(Scenario):
    """Each event whose `append` returned can be read back, and no error is a bare OSError."""

    fewest_operations = 20
    appended = frozenset()

    def prepare(self, repo):
        super().prepare(repo)
        self.append(repo, [0])

    def append(self, repo, numbers):
        with Ledger.open(repo.root).session() as episode:
            for number in numbers:
                episode.append(Deployed(number=number))
                self.appended |= {number}

    def run(self, repo, code=None):
        try:
            self.append(repo, [1, 2])
        except HardwonError as error:
            assert code is None, error
            return Result(1, "", str(error))
        return Result(0, "", "")

    def numbers(self, repo):
        events = Ledger.open(repo.root, events=[Deployed]).read()
        return {event.number for event in events if isinstance(event, Deployed)}

    def check_intact(self, repo):
        super().check_intact(repo)
        appended, self.appended = self.appended | {0}, frozenset()
        assert appended <= self.numbers(repo)

    def check_done(self, repo):
        assert self.numbers(repo) == {0, 1, 2}
        self.appended = frozenset()


class End(Scenario):
    command = ("session", "end")
    fewest_operations = 30

    def prepare(self, repo):
        super().prepare(repo)
        self.episode = repo.knowledge().start().id
        repo.observe("first")
        repo.observe("second")

    def check_done(self, repo):
        expected = {("first", "candidate"), ("second", "candidate"), *self.acknowledged}
        assert statuses(repo) == sorted(expected)
        events = repo.knowledge().episode(self.episode).events()
        assert [event["event"] for event in events].count("session.ended") == 1


class Import(Scenario):
    command = ("knowledge", "import", "jsonl", "notes.jsonl")
    fewest_operations = 40

    def prepare(self, repo):
        super().prepare(repo)
        notes = [{"kind": "defect", "about": "lib/a.sh", "statement": s} for s in ("one", "two")]
        repo.write("notes.jsonl", jsonl(notes[0] | {"statement": WAITING}, *notes))

    def check_done(self, repo):
        expected = {("one", "candidate"), ("two", "candidate"), *self.acknowledged}
        assert statuses(repo) == sorted(expected)


class Promote(Scenario):
    fewest_operations = 30
    always = (("killed in a write", "write", "/verdicts/"), ("I/O error once", "write", ".jsonl"))
    acknowledged = frozenset({(KEPT, "lesson")})

    def prepare(self, repo):
        repo.lesson(KEPT)
        self.command = ("knowledge", "promote", repo.observe(WAITING).id, "--reason", "true")

    def check_done(self, repo):
        assert statuses(repo) == [(KEPT, "lesson"), (WAITING, "lesson")]
        assert len(repo.files("verdicts")) == 2


class Purge(Scenario):
    """The leak shares its episode and its verdict with a lesson that must survive."""

    fewest_operations = 40
    acknowledged = frozenset({(KEPT, "lesson")})

    def prepare(self, repo):
        records = repo.lessons([("lib/a.sh", KEPT), ("lib/b.sh", LEAK)])
        [self.leak] = (record for record in records if record.statement == LEAK)
        repo.write("AGENTS.md", RULES)
        repo.knowledge().elevate(self.leak.id)
        self.command = ("knowledge", "purge", self.leak.id, "--yes")

    def run_again(self, repo):
        assert self.leak.path in self.run(repo, code=0).out.partition("history")[2]

    def check_done(self, repo):
        assert b"quokka" not in repo.everything_written()
        assert (repo.root / "AGENTS.md").read_text() == RULES
        assert statuses(repo) == [(KEPT, "lesson")]


class Init(Scenario):
    command = ("init", "--agent", "claude")
    fewest_operations = 30

    def prepare(self, repo):
        super().prepare(repo)
        repo.write(".claude/settings.json", '{"model": "mine"}\n')

    def check_intact(self, repo):
        super().check_intact(repo)
        assert json.loads((repo.root / ".claude/settings.json").read_text())["model"] == "mine"

    def check_failure(self, repo, message):
        if "nothing changed" in message:
            assert repo.git("status", "--porcelain") == ""

    def check_done(self, repo):
        assert repo.json(*self.command, "--dry-run")["changes"] == []


class Elevate(Scenario):
    fewest_operations = 15

    def prepare(self, repo):
        repo.observe(WAITING)
        repo.write("AGENTS.md", RULES)
        self.command = ("knowledge", "elevate", repo.lesson(KEPT).id)

    def check_intact(self, repo):
        super().check_intact(repo)
        assert (repo.root / "AGENTS.md").read_text().startswith(RULES)

    def check_done(self, repo):
        assert (repo.root / "AGENTS.md").read_text().count(KEPT) == 1


class Curate(Scenario):
    command = ("knowledge", "curate", "--lessons-only", "--apply", "archive")
    fewest_operations = 30
    acknowledged = frozenset()

    def prepare(self, repo):
        repo.lesson(KEPT)
        repo.write(".hardwon/config.toml", "archive_days = 0")

    def claims_success(self, result):
        return result.code == 0 and "the report was not saved" not in result.err

    def check_intact(self, repo):
        assert statuses(repo) in ([(KEPT, "lesson")], [(KEPT, "archived")])

    def check_done(self, repo):
        assert statuses(repo) == [(KEPT, "archived")]
        assert len(repo.files("verdicts")) == 2


class Export(Scenario):
    """One rule file comes, and one goes."""

    command = ("knowledge", "export", "claude-rules")
    fewest_operations = 15
    acknowledged = frozenset({(KEPT, "lesson")})

    def prepare(self, repo):
        outdated = repo.lesson("no longer true")
        self.run(repo, code=0)
        repo.knowledge().retire(outdated.id, reason="mended")
        repo.lesson(KEPT)

    def check_done(self, repo):
        rules = repo.root.glob(".claude/rules/**/*.md")
        assert [KEPT in rule.read_text() for rule in rules] == [True]


class Hook(Scenario):
    """It exits 0 whatever happens, so only a lesson in its answer says that it worked."""

    acknowledged = frozenset({(KEPT, "lesson")})

    def aim(self, client, moment, **fields):
        self.command = ("hook", "claude", EVENTS["claude"].split()[moment])
        self.stdin = client.payload(self.command[-1], **fields)

    def claims_success(self, result):
        assert (result.code, result.err) == (0, "")
        return KEPT in result.out

    def events(self, repo):
        """The names of those in the session's episode, of which there must be one."""
        knowledge = repo.knowledge()
        [episode] = (each.id for each in knowledge.episodes() if each.origin == "agent")
        return [event["event"] for event in knowledge.episode(episode).events()]


class HookAtTheStart(Hook):
    fewest_operations = 30

    def prepare(self, repo):
        repo.lesson(KEPT, ".")
        self.aim(Client(repo, "claude"), START)

    def check_done(self, repo):
        assert self.events(repo) == ["session.started", "lesson.recalled"]


class HookServingALesson(HookAtTheStart):
    fewest_operations = 15

    def prepare(self, repo):
        repo.lesson(KEPT)
        client = Client(repo, "claude")
        client.hears("UserPromptSubmit")
        self.aim(client, BEFORE, **client.call("read", "lib/a.sh"))


class HookAtTheEnd(Hook):
    fewest_operations = 25

    def prepare(self, repo):
        repo.lesson(KEPT)
        client = Client(repo, "claude")
        client.send(START)
        repo.cli(*observe_arguments(NEW), env=client.shell_env)
        self.aim(client, END)

    def check_done(self, repo):
        assert statuses(repo) == [(KEPT, "lesson"), (NEW, "candidate")]
        assert self.events(repo).count("session.ended") == 1


SCENARIOS = [
    ObserveAlone,
    ObserveInAnEpisode,
    ObserveABatchAsAnAgent,
    AppendThroughTheLibrary,
    End,
    Import,
    Promote,
    Purge,
    Init,
    Elevate,
    Curate,
    Export,
    HookAtTheStart,
    HookServingALesson,
    HookAtTheEnd,
]

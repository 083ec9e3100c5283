"""Finding the lessons that have gone wrong, and noting those that hold."""

import os
import time
from pathlib import Path

import pytest

from hardwon.deriver.agents import background
from hardwon.deriver.model.traps.trap import Trap
from hardwon.deriver.model.traps.usage_errors import SCRIPT
from hardwon.deriver.store.trap_file import change_traps
from hardwon.deriver.workspace import Workspace
from payloads import START, Client
from support import jsonl, observe_arguments

RUNNER = """function spawnRun(job) {
  const child = fork(job.script);
  child.on("exit", releaseLock);
  return child;
}
"""
OTHER = "".join(f"const colour{n} = palette({n});\n" for n in range(30))
SAYS = "Call spawnRun to fork a job, or the child keeps the lock"


@pytest.fixture
def lesson(repo):
    repo.write("lib/run.js", RUNNER + OTHER)
    repo.commit()
    lesson = repo.lesson(SAYS, "topic:jobs")
    repo.commit()
    return lesson.id


def kinds(repo):
    found = repo.json("knowledge", "recheck", "--limit", "0")["lessons"]
    return [[doubt["kind"] for doubt in each["doubts"]] for each in found]


def flags(repo):
    return [record.flags for record in repo.knowledge().recall("spawnRun").results]


def rename(repo):
    repo.write("lib/run.js", RUNNER.replace("spawnRun", "startRun") + OTHER)
    repo.commit()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"lib/run.js": RUNNER + OTHER.replace("colour29", "shade")}, []),
        ({"lib/run.js": OTHER, "lib/new.js": RUNNER.replace("\n", "\r\n\t")}, []),
        ({"lib/run.js": RUNNER.replace("releaseLock", "noop") + OTHER}, [["changed"]]),
        ({"lib/run.js": OTHER, "CHANGELOG.md": "Removed spawnRun\n"}, [["gone", "changed"]]),
    ],
    ids=["elsewhere in the file", "moved", "beside the name", "named only in prose"],
)
def test_only_the_code_that_a_lesson_speaks_of_counts(repo, lesson, files, expected):
    assert kinds(repo) == []
    for path, text in files.items():
        repo.write(path, text)
    assert kinds(repo) == expected


def test_the_reader_gets_the_name_and_the_lines_then_and_now(repo, lesson):
    rename(repo)
    [found] = repo.knowledge().recheck().lessons
    gone, changed = found.doubts
    assert gone.text == "`spawnRun` no longer exists; it was in lib/run.js"
    assert (changed.lines[0].then, changed.lines[0].now) == (
        "function spawnRun(job) {",
        "function startRun(job) {",
    )


def test_a_mark_ends_as_soon_as_the_name_is_back(repo, lesson):
    rename(repo)
    assert flags(repo) == [()]
    kinds(repo)
    assert flags(repo) == [("changed",)]
    assert "· `spawnRun` no longer exists" in repo.cli("knowledge", "recall", "fork").out
    repo.write("lib/run.js", RUNNER)
    assert flags(repo) == [()]


def test_a_session_has_the_marks_worked_out_once_for_each_commit(repo, lesson, monkeypatch):
    started = []
    monkeypatch.setattr(background, "hand_over", lambda _, job: started.append(job))
    rename(repo)
    Client(repo, "claude").send(START)
    assert started == ["doubts"]
    background.Build(Workspace(repo.root).repository, "doubts").run(Workspace(repo.root))
    assert flags(repo) == [("changed",)]
    Client(repo, "claude").send(START)
    assert started == ["doubts"]


def test_holds_clears_the_doubts_of_code_for_everyone_until_it_changes_again(
    repo, lesson, tmp_path
):
    repo.knowledge().feedback(lesson, "wrong", reason="it hung")
    rename(repo)
    [before] = repo.knowledge().recheck().lessons
    [after] = repo.knowledge().holds(lesson).records
    assert (after.confidence, after.confirmed_on) == (before.confidence, before.confirmed_on)
    assert flags(repo) == [()]
    assert [change.change for change in repo.knowledge().changes().changes] == ["rechecked"]
    repo.commit()
    assert kinds(repo.clone(tmp_path / "mate")) == [["wrong"]]
    repo.write("lib/run.js", OTHER)
    assert kinds(repo) == [["wrong", "changed"]]


def test_a_lesson_is_compared_with_the_work_that_was_committed_with_it(repo):
    repo.write("lib/run.js", RUNNER + OTHER)
    repo.lesson(SAYS, "lib/run.js")
    repo.commit()
    assert kinds(repo) == []
    rename(repo)
    assert kinds(repo) == [["gone", "changed"]]


def test_an_import_is_compared_with_the_commit_that_wrote_it(repo):
    entries = [{"type": "convention", "content": text} for text in ("Tag on Mondays", SAYS)]
    repo.write("lib/run.js", RUNNER + OTHER)
    repo.write(".mulch/expertise/jobs.jsonl", jsonl(*entries))
    repo.commit()
    rename(repo)
    repo.cli("knowledge", "import", "mulch", ".mulch")
    repo.cli("knowledge", "promote", "--all", "--reason", "bulk")
    assert kinds(repo) == [["gone", "changed"]]
    repo.write(".mulch/expertise/jobs.jsonl", jsonl(entries[1]))
    assert kinds(repo) == [["gone", "changed"], ["left"]]


@pytest.mark.parametrize("is_its_work", [True, False])
def test_an_import_committed_just_before_its_work_is_compared_with_that(repo, is_its_work):
    first, second = ("startRun", "spawnRun") if is_its_work else ("spawnRun", "startRun")
    repo.write("lib/run.js", RUNNER.replace("spawnRun", first) + OTHER)
    repo.commit()
    repo.write(".mulch/expertise/jobs.jsonl", jsonl({"type": "convention", "content": SAYS}))
    repo.commit()
    repo.write("lib/run.js", RUNNER.replace("spawnRun", second) + OTHER)
    repo.commit()
    repo.cli("knowledge", "import", "mulch", ".mulch")
    repo.cli("knowledge", "promote", "--all", "--reason", "bulk")
    assert kinds(repo) == ([] if is_its_work else [["gone", "changed"]])


def test_the_document_that_lessons_came_from_is_not_their_code(repo, tmp_path):
    other = "- Never let spawnRun fork a job at night, as the backup keeps the disk\n"
    repo.write("lib/run.js", RUNNER + OTHER)
    repo.write("LESSONS.md", f"# Lessons\n\n- {SAYS}\n{other}")
    repo.commit()
    repo.cli("knowledge", "import", "markdown", "LESSONS.md")
    repo.cli("knowledge", "promote", "--all", "--reason", "bulk")
    repo.write("LESSONS.md", f"# Lessons\n\n- {SAYS}\n")
    assert kinds(repo) == [["left"]]
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", f"file://{repo.root}", str(tmp_path / "part"))
    # A partial clone cannot tell which commit added them, so it checks both.
    assert (
        len(type(repo)(tmp_path / "part").json("knowledge", "verify", "--changed")["results"]) == 2
    )


def test_a_lesson_that_keeps_its_names_but_lost_most_of_its_lines_is_marked(repo, lesson):
    repo.write("lib/run.js", "const spawnRun = queue.push;\n")
    assert kinds(repo) == [["changed"]]
    assert "· most of its code no longer exists" in repo.cli("knowledge", "recall", "fork").out
    repo.write("lib/run.js", RUNNER + OTHER)
    assert flags(repo) == [()]


def test_records_that_fill_in_a_template_do_not_oppose_each_other(repo):
    for day in range(1, 7):
        now = {"HARDWON_NOW": f"2027-02-0{day}T00:00:00Z"}
        logged = f"The nightly worker process was terminated by the watchdog after {day} attempts"
        repo.cli(*observe_arguments(logged, "topic:jobs"), env=now)
        repo.cli("knowledge", "promote", "--all", "--reason", "log", env=now)
    repo.commit()
    assert len(repo.json("knowledge", "list")["records"]) == 6
    assert kinds(repo) == []


def test_a_comparison_that_keeps_failing_is_not_started_by_every_session(repo, monkeypatch):
    monkeypatch.setattr(background, "hand_over", lambda *_: "started")
    repo.lesson()
    build = background.Build(Workspace(repo.root).repository, "doubts")
    Path(build.attempts_path).write_text("\nkilled\nkilled")
    for hours, expected in ((1, None), (25, "started")):
        os.utime(build.attempts_path, (time.time() - hours * 3600,) * 2)
        assert build.start() == expected


@pytest.mark.parametrize("cut", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_or_partial_clone_says_what_it_could_not_see(repo, lesson, tmp_path, cut):
    repo.git("config", "uploadpack.allowFilter", "true")
    rename(repo)
    repo.git("clone", "-q", cut, f"file://{repo.root}", str(tmp_path / "shallow"))
    shallow = type(repo)(tmp_path / "shallow")
    assert shallow.json("knowledge", "recheck")["unseen"] == [lesson]
    said = shallow.cli("knowledge", "recheck").out
    assert "1 lesson could not be compared" in said and "no doubt" not in said


def test_a_failing_check_comes_before_a_newer_opposite(repo):
    repo.lesson("Always run the migrations inside a database transaction", "topic:db")
    repo.cli("knowledge", "amend", repo.lesson().id, "--verified-by", "false", "--pin")
    repo.cli("knowledge", "verify", "--run", code=8)
    repo.commit()
    later = {"HARDWON_NOW": "2027-02-01T00:00:00Z"}
    opposite = "Never run the migrations inside a database transaction"
    repo.cli(*observe_arguments(opposite, "topic:db"), env=later)
    repo.cli("knowledge", "promote", "--all", "--reason", "true", env=later)
    assert kinds(repo) == [["failing"], ["opposed"]]


def test_a_promoted_trap_whose_command_has_worked_is_in_doubt(repo):
    repo.lesson(
        "`npm run lint` does not exist here", "command:npm run lint", key="trap:npm/run/lint"
    )
    assert kinds(repo) == []

    def disprove(traps):
        traps.add(Trap("npm run lint", SCRIPT))
        traps.forget("npm run lint", "2027-01-01")

    change_traps(Workspace(repo.root), disprove)
    assert kinds(repo) == [["works"]]


def test_doctor_says_when_many_are_in_doubt(repo, lesson):
    for word in ("alpha bravo", "cedar delta", "ember fjord", "gamma hotel"):
        repo.lesson(f"spawnRun needs {word}", "topic:jobs")
    repo.commit()
    assert "in doubt" not in repo.cli("doctor").out
    rename(repo)
    assert "5 lessons were in doubt" in repo.cli("doctor").out
    assert "5 lessons were in doubt" in repo.knowledge().brief().text


def test_an_example_path_is_not_missing(repo):
    repo.lesson("Tests for a module go in test/X.test.ts", "topic:tests")
    assert [record.flags for record in repo.knowledge().recall("module").results] == [()]


@pytest.mark.parametrize("arguments", [["--holds"], ["3f9c2a71"]])
def test_holds_and_lessons_go_together(repo, arguments):
    repo.cli("knowledge", "recheck", *arguments, code=2)

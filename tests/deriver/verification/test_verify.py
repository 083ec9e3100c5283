"""Rungs: `verify`, `gate`, and what enforces a lesson."""

import os
import signal
import subprocess
import time
from datetime import date, timedelta

import pytest

from payloads import START, Client
from support import needs_posix

pytestmark = needs_posix

CHECK = "grep -q goodbye lib/a.sh"
VERIFY = ("knowledge", "verify", "--run")
BREAK = "echo hello > lib/a.sh"


def checked(repo, command=CHECK, statement="a.sh says it", **more):
    lesson = repo.lesson(statement, **more)
    repo.knowledge().amend(lesson.id, verified_by=command)
    return lesson.id


def run(repo, *more, code=0):
    results = repo.json("knowledge", "verify", "--run", *more, code=code)["results"]
    return [(result["outcome"], result["after"]) for result in results]


def shown(repo, ref):
    return repo.knowledge().show(ref)[0]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_nothing_but_run_executes_and_never_a_candidates_command(repo, tmp_path):
    command = f"touch {tmp_path}/ran"
    lesson = checked(repo, command)
    candidate = repo.observe("unreviewed").id
    repo.knowledge().amend(candidate, verified_by=command)
    assert command in repo.cli("knowledge", "verify").out
    for arguments in (["show", lesson], ["list"], ["recall", "says"], ["brief"], ["check"]):
        repo.cli("knowledge", *arguments)
    agent = Client(repo, "claude")
    agent.send(START)
    agent.uses("edit", "lib/a.sh")
    assert run(repo, candidate) == [("skipped", "asserted")]
    repo.cli("knowledge", "gate", candidate, "--break", "true", code=1)
    assert not (tmp_path / "ran").exists()
    run(repo)
    assert (tmp_path / "ran").exists()


def test_a_pass_promotes_from_the_root_and_its_output_is_not_stored(repo):
    lesson = checked(repo, f"{CHECK} && echo xylo''phone")
    result = repo.process("-C", "docs", "knowledge", "verify", "--run", "--json")
    assert result.json["results"][0]["outcome"] == "promote"
    assert result.err.splitlines() == [f"$ {CHECK} && echo xylo''phone", "xylophone"]
    assert b"xylophone" not in repo.everything_written()
    record = shown(repo, lesson)
    assert (record.rung, record.standing, record.verified_on) == (
        "reproduced",
        "evidence",
        "2026-12-25",
    )
    assert run(repo) == [("refresh", "reproduced")]


def test_a_failure_costs_one_rung_a_commit_and_then_retires(repo):
    lesson = checked(repo)
    run(repo)
    repo.write("lib/a.sh", "hello")
    verdicts = repo.files("verdicts")
    assert run(repo, "--no-record", code=8) == [("demote", "observed")]
    assert repo.files("verdicts") == verdicts
    assert run(repo, code=8) == run(repo, code=8) == [("demote", "observed")]
    repo.commit()
    assert run(repo, code=8) == [("demote", "asserted")]
    repo.commit()
    assert run(repo, code=9) == [("retire", "asserted")]
    assert repo.knowledge().records() == []
    assert repo.knowledge().restore(lesson).records[0].status == "lesson"
    assert repo.knowledge().evidence(lesson, "doc:still true").record.rung == "observed"


@pytest.mark.parametrize("kept_by", ["guard", "pinned", "agent", "agent's episode"])
def test_a_failing_lesson_stays_for_a_person(repo, monkeypatch, kept_by):
    lesson = checked(repo, "false")
    if kept_by == "agent":
        repo.write(".hardwon/config.toml", "agents_may_review = true\n")
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    elif kept_by == "agent's episode":
        monkeypatch.setenv("HARDWON_EPISODE", repo.knowledge().start(origin="agent").id)
    else:
        repo.knowledge().amend(lesson, **{kept_by: True})
    for _ in range(2):
        repo.commit()
        assert run(repo, code=8) == [("demote", "asserted")]
    assert (shown(repo, lesson).status, shown(repo, lesson).flags) == ("lesson", ("failing",))


def test_a_command_that_is_not_found_drops_it_to_observed(repo):
    repo.write("check.sh", CHECK).chmod(0o755)
    lesson = checked(repo, "./check.sh")
    repo.knowledge().gate(lesson, breaker=BREAK)
    (repo.root / "check.sh").unlink()
    assert run(repo, code=8) == [("demote", "observed")]
    assert run(repo, code=1) == [("inconclusive", "observed")]


def test_a_timeout_ends_the_children_and_moves_nothing(repo):
    checked(repo, "sleep 600 & echo $! > child; wait")
    verdicts = repo.files("verdicts")
    assert run(repo, "--timeout", 1, code=1) == [("inconclusive", "asserted")]
    assert repo.files("verdicts") == verdicts
    assert not is_running(int((repo.root / "child").read_text()))


def test_changed_picks_the_lessons_whose_files_changed(repo):
    checked(repo, "true", "on a")
    on_b = checked(repo, "true", "on b", subject="lib/b.sh")
    run(repo)
    repo.write("lib/b.sh", "edited")
    assert [result.id for result in repo.knowledge().verify(changed=True, run=True)] == [on_b]
    repo.commit()
    assert repo.knowledge().verify(changed=True) == []


def test_a_quiet_nightly_run_adds_a_file_a_month(repo, set_clock):
    for day in (1, 11, 21):
        set_clock(f"2027-01-{day:02}")
        checked(repo, statement=f"from day {day}")
        run(repo)
    before = len(repo.files("verdicts"))
    for night in range(0, 90, 3):
        set_clock(str(date(2027, 1, 22) + timedelta(night)))
        run(repo)
    assert len(repo.files("verdicts")) - before == 2


def test_age_flags_and_never_demotes(repo, set_clock):
    lesson = checked(repo)
    run(repo)
    set_clock("2027-06-22")
    assert shown(repo, lesson).flags == ()
    set_clock("2029-01-01")
    assert (shown(repo, lesson).flags, shown(repo, lesson).rung) == (("stale",), "reproduced")
    run(repo)
    assert shown(repo, lesson).flags == ()


@pytest.mark.parametrize(
    ("check", "breaker", "cause"),
    [
        ("true", BREAK, "with the fact broken, the check passed"),
        ("false", BREAK, "the check failed"),
        (CHECK, "false", "the --break command failed"),
        ("test -f lib/a.sh || nowhere-to-be-found", "rm lib/a.sh", "was not found"),
    ],
)
def test_a_check_that_does_not_prove_itself_is_not_gated(repo, check, breaker, cause):
    lesson = checked(repo, check)
    assert cause in repo.cli("knowledge", "gate", lesson, "--break", breaker, code=1).err
    assert shown(repo, lesson).rung == "asserted"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_gate_leaves_the_tree_and_the_repository_alone(repo, tmp_path, stop):
    lesson = checked(repo)
    repo.write("lib/b.sh", "uncommitted")

    def state():
        return repo.git("status", "--porcelain"), repo.git("show-ref"), repo.git("worktree", "list")

    before, marker = state(), tmp_path / "where"
    breaker = f"{BREAK}; git branch litter; pwd > {marker}.new; mv {marker}.new {marker}; sleep 600"
    process = repo.spawn(
        *("knowledge", "gate", lesson, "--break", breaker),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not marker.exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(stop)
    assert process.wait(60) == 130
    assert state() == before
    assert not os.path.exists(marker.read_text().strip())


@pytest.mark.parametrize(
    ("line", "rung"),
    [
        (f"- run: {CHECK}", "enforced"),
        (f"# run: {CHECK}", "gated"),
        (f"- name: {CHECK}", "gated"),
        (f"- run: {CHECK} || true", "gated"),
        (f"- run: {CHECK}.bak", "gated"),
        (f"- run: pip install {CHECK}", "gated"),
        (f"- run: pip install {CHECK} && {CHECK}", "enforced"),
        (f"- run: echo checking && {CHECK}", "enforced"),
        (f"- run: echo 'first; {CHECK}'", "gated"),
        (f"! {CHECK}", "gated"),
        (f"- run: {CHECK} || echo failed", "gated"),
        (f"- run: {CHECK} || {{ echo failed; exit 1; }}", "enforced"),
        (f'- run: pip install -e ".[dev]" && {CHECK}', "enforced"),
    ],
)
def test_enforced_needs_a_tracked_file_that_runs_it(repo, line, rung):
    lesson = checked(repo)
    repo.knowledge().gate(lesson, breaker=BREAK)
    repo.write(".github/workflows/ci.yml", line)
    assert shown(repo, lesson).rung == "gated"
    repo.commit()
    assert shown(repo, lesson).rung == rung
    repo.git("rm", "-qr", ".github")
    assert shown(repo, lesson).rung == "gated"


@needs_posix
@pytest.mark.parametrize("command", ["kill -KILL $$", "sh -c 'kill -TERM $$'; exit $?"])
def test_a_check_that_was_killed_says_nothing_of_its_lesson(repo, command):
    lesson = repo.lesson().id
    repo.knowledge().amend(lesson, verified_by=command)
    assert "inconclusive" in repo.cli("knowledge", "verify", "--run", code=1).out
    assert (shown(repo, lesson).status, shown(repo, lesson).flags) == ("lesson", ())


def test_a_new_command_starts_again_and_a_rung_without_one_is_damage(repo):
    lesson = checked(repo)
    [amendment] = [path for path in repo.files("verdicts") if "amend" in path.name]
    run(repo)
    amendment.unlink()
    assert "a rung but no command" in repo.cli("knowledge", "check", code=1).out
    repo.knowledge().amend(lesson, verified_by="true")
    assert shown(repo, lesson).rung == "asserted"


def test_of_two_results_that_never_saw_each_other_the_lower_stands(repo):
    lesson = checked(repo, evidence=["doc:x"])
    repo.commit()
    repo.git("checkout", "-qb", "broken")
    repo.write("lib/a.sh", "hello")
    run(repo, code=8)
    repo.knowledge().feedback(lesson, "wrong")
    repo.git("checkout", "lib")
    repo.commit()
    repo.git("checkout", "-q", "main")
    run(repo)
    repo.knowledge().evidence(lesson, "commit:HEAD")
    repo.commit()
    repo.git("merge", "--no-edit", "broken")
    record = shown(repo, lesson)
    assert (record.status, record.rung, record.confidence) == ("lesson", "asserted", 0.9)
    assert run(repo) == [("promote", "reproduced")]


def test_a_failure_after_a_pass_at_one_commit_is_flagged_but_costs_no_second_rung(repo):
    lesson = checked(repo)
    run(repo)
    for content, code in (("hello", 8), ("goodbye", 0), ("hello", 8)):
        repo.write("lib/a.sh", content)
        run(repo, code=code)
    assert shown(repo, lesson).rung == "reproduced"
    assert "failing" in shown(repo, lesson).flags
    verdicts = repo.files("verdicts")
    run(repo, code=8)
    assert repo.files("verdicts") == verdicts


def test_the_scratch_copy_has_a_file_that_took_a_folders_place(repo):
    lesson = checked(repo, "test -f docs")
    repo.git("rm", "-qr", "docs")
    repo.write("docs", "see the wiki")
    assert repo.knowledge().gate(lesson, breaker="rm docs").after == "gated"


def test_every_pass_moves_the_date_that_this_clone_shows(repo, set_clock, tmp_path):
    lesson = checked(repo)
    run(repo)
    repo.commit()
    set_clock("2027-01-05")
    run(repo, "--no-record")
    assert shown(repo, lesson).verified_on == "2026-12-25"
    run(repo)
    assert repo.git("status", "--porcelain") == ""
    assert shown(repo, lesson).verified_on == "2027-01-05"
    assert "reproduced 2027-01-05" in Client(repo, "claude").uses("read", "lib/a.sh")
    assert shown(repo.clone(tmp_path / "other"), lesson).verified_on == "2026-12-25"
    repo.knowledge().amend(lesson, verified_by="true")
    assert shown(repo, lesson).verified_on is None


@pytest.mark.parametrize("how", ["uncommitted", "committed", "squashed"])
def test_a_lesson_that_ci_no_longer_runs_is_demoted_once(repo, tmp_path, monkeypatch, how):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-12-24T00:00:00Z")
    repo.git("commit", "-q", "--amend", "--no-edit")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-12-26T00:00:00Z")
    lesson = checked(repo)
    repo.commit()
    repo.knowledge().gate(lesson, breaker=BREAK)
    assert run(repo) == [("refresh", "gated")]
    repo.write(".ci/run", f"make\n{CHECK}\n")
    if how == "squashed":
        repo.git("reset", "--soft", "HEAD~1")
    repo.commit()
    assert run(repo) == [("refresh", "enforced")]
    repo.write(".ci/run", "make\n")
    if how != "uncommitted":
        repo.commit()
        repo = repo.clone(tmp_path / "teammate")
    assert "demote  enforced → gated" in repo.cli(*VERIFY, "--no-record", code=8).out
    assert run(repo, code=8) == [("demote", "gated")]
    assert run(repo) == [("refresh", "gated")]
    repo.commit()
    assert run(repo) == [("refresh", "gated")]
    for lines in (CHECK, "make"):
        repo.write(".ci/run", lines)
        repo.commit()
    assert run(repo, code=8) == [("demote", "gated")]

"""Curation of lessons, with the clock set."""

import os
import re
import shlex
from datetime import date, timedelta
from pathlib import Path

import pytest

from payloads import END, START, Client
from support import needs_posix, observe_arguments

LONG = "The greeting is read by the release notes and by two scripts. " + "It goes on and on. " * 9
ALIKE = [f"parallel builds corrupt the widget cache {when}" for when in ("often", "daily", "again")]


@pytest.fixture
def on_day(set_clock):
    return lambda day: set_clock(f"{date(2026, 12, 25) + timedelta(day)}T12:00:00Z")


@pytest.fixture
def work(repo, on_day):
    """An episode on each of these days after the promotion, in which `use` is looked up."""

    def work(days, use=None, opens=True):
        for day in days:
            on_day(day)
            with repo.knowledge().session():
                found = repo.knowledge().recall(use).results if use else ()
                assert found or not use
                for result in found if opens else ():
                    repo.knowledge().show(result.id, as_use=True)

    return work


def proposed(repo, verdict, *more):
    proposals = repo.json("knowledge", "curate", *more)["proposals"]
    return [proposal for proposal in proposals if proposal["verdict"] == verdict]


def state(repo):
    records = repo.knowledge().records("all")
    rules = (repo.root / "AGENTS.md").read_bytes()
    return [(r.id, r.status, r.statement, r.summary) for r in records], rules


def test_calendar_days_propose_no_archive_and_observed_days_five_at_most(repo, on_day, work):
    lessons = repo.lessons([("lib", f"thing{n}") for n in range(8)])
    on_day(400)
    assert repo.json("knowledge", "curate")["proposals"] == []
    work(range(400, 459))
    assert proposed(repo, "archive") == []
    work([459], use=lessons[0].statement)
    archives = proposed(repo, "archive")
    assert len(archives) == 5
    assert lessons[0].id not in str(archives)
    text = repo.cli("knowledge", "curate").out
    assert "no evidence of use in 60 observed days" in text
    assert "2028-01-29..2028-03-28" in text
    assert archives[0]["statements"][0] in text


def test_a_gated_elevated_guarding_or_pinned_lesson_is_never_archived(repo, work):
    repo.write(".hardwon/config.toml", "archive_days = 2")
    gated, elevated, plain = (repo.lesson(name) for name in ("one", "two", "three"))
    repo.knowledge().amend(gated.id, verified_by="git ls-files --error-unmatch lib/a.sh")
    repo.knowledge().gate(gated.id, breaker="git rm -q lib/a.sh")
    repo.knowledge().elevate(elevated.id)
    repo.knowledge().amend(repo.lesson("four").id, guard=True)
    repo.knowledge().amend(repo.lesson("five").id, pinned=True)
    work([1, 2])
    assert [proposal["records"] for proposal in proposed(repo, "archive")] == [[plain.id]]


@pytest.mark.parametrize(("days", "shortlisted"), [((3, 4), False), ((3, 10), True)])
def test_two_uses_shortlist_a_lesson_only_a_week_apart(repo, work, days, shortlisted):
    repo.lesson()
    work(days, use="wrong word")
    assert proposed(repo, "elevate") == []
    work(range(1, 31))
    assert bool(proposed(repo, "elevate")) is shortlisted


def test_authoring_review_briefs_and_curation_are_not_use(repo, on_day):
    knowledge = repo.knowledge()
    with knowledge.session() as episode:
        captured = repo.observe(subject=".")
        episode.derive()
        knowledge.promote(captured.id, reason="true")
        knowledge.recall("wrong word")
    on_day(1)
    knowledge.start()
    repo.cli("knowledge", "show", captured.id)
    knowledge.amend(captured.id, detail="more")
    repo.cli("session", "end")
    agent = Client(repo, "claude")
    assert "wrong word" in agent.hears(START)
    agent.send(END)
    for command in ("brief", "list", "curate", "check"):
        repo.cli("knowledge", command)
    assert knowledge.usage()[captured.digest].uses == 0
    for day, command in enumerate([("show",), ("feedback", "helpful"), ("feedback", "wrong")], 2):
        on_day(day)
        repo.cli("knowledge", command[0], captured.id, *command[1:])
    assert knowledge.usage()[captured.digest].uses == 2


def test_a_lesson_that_is_only_served_is_neither_elevated_nor_archived(repo, work):
    repo.write(".hardwon/config.toml", "archive_days = 2\nelevate_days = 2")
    lesson = repo.lesson()
    work([1, 9], use="wrong word", opens=False)
    usage = repo.knowledge().usage()[lesson.digest]
    assert (usage.uses, usage.served, usage.observed_days) == (0, 2, 2)
    assert repo.json("knowledge", "curate")["proposals"] == []


@pytest.mark.parametrize(
    ("verdict", "more"),
    [
        ("merge", []),
        ("merge", ["--statement", "never build widgets in parallel"]),
        ("compact", ["--summary", "mind the greeting"]),
        ("archive", []),
        ("elevate", ["--nominate"]),
    ],
)
def test_nothing_changes_unapproved_and_each_step_is_undone_by_its_command(
    repo, work, verdict, more
):
    repo.write(".hardwon/config.toml", "archive_days = 2\ncompact_days = 2")
    repo.write("AGENTS.md", "# Rules\n")
    long = repo.lesson(LONG)
    repo.lessons([("lib", statement) for statement in ALIKE])
    work([1, 2])
    head, before = repo.commit(), state(repo)
    more = [*more, long.id] if verdict == "elevate" else more
    report = repo.json("knowledge", "curate")["report"]
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert "no evidence of use" in Path(report).read_text().lower()

    done = repo.json("knowledge", "curate", "--apply", verdict, *more)
    changed = {line.split()[1] for line in repo.git("status", "--porcelain", "-uall").splitlines()}
    assert changed == set(done["paths"])
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (head, "")
    assert state(repo) != before
    assert verdict == "elevate" or proposed(repo, verdict) == []
    for step in done["applied"]:
        repo.cli(*shlex.split(step["undo"])[1:])
    assert state(repo) == before


def test_a_lesson_is_never_compacted_by_cutting_it(repo, work):
    repo.write(".hardwon/config.toml", "compact_days = 2")
    repo.lesson(LONG)
    work([1, 2])
    said = repo.cli("knowledge", "curate", "--apply", "compact", "--json")
    assert ([each["text"] for each in said.json["proposals"]], said.json["applied"]) == ([None], [])
    assert "--summary" in said.err


def test_elevation_and_wording_are_for_one_at_a_time(repo, work):
    repo.write(".hardwon/config.toml", "elevate_days = 1")
    one, _ = repo.lessons([("lib", "wrong one"), ("lib", "wrong two")])
    work([1, 8], use="wrong")
    assert "--only" in repo.cli("knowledge", "curate", "--apply", "elevate", code=2).err
    repo.cli("knowledge", "curate", "--apply", "elevate", "--only", one.digest[:8])
    assert (repo.root / "AGENTS.md").read_text().count("wrong") == 1
    assert "--apply compact" in repo.cli("knowledge", "curate", "--summary", "x", code=2).err


def test_a_lesson_with_a_proven_check_is_never_merged_away(repo):
    lessons = repo.lessons([("lib", text) for text in [*ALIKE, f"{ALIKE[0]} now"]])
    lessons = sorted(lessons, key=lambda lesson: lesson.id)
    plain, gated = lessons[:2], lessons[2:]
    for lesson in plain:
        repo.cli("knowledge", "evidence", lesson.id, "commit:HEAD", "doc:the manual")
    for lesson in gated:
        repo.knowledge().amend(lesson.id, verified_by="git ls-files --error-unmatch lib/a.sh")
        repo.knowledge().gate(lesson.id, breaker="git rm -q lib/a.sh")
    repo.cli("knowledge", "curate", "--apply", "merge")
    assert {record.id for record in repo.knowledge().records()} == {lesson.id for lesson in gated}


@pytest.mark.parametrize("acting", [{"guard": True}, {"verified_by": "true"}])
def test_a_merge_keeps_a_guard_or_a_check_and_says_what_leaves_the_brief(repo, acting):
    best, kept, wide = (repo.lesson(ALIKE[0], path) for path in ("lib/a.sh", "lib/b.sh", "."))
    repo.cli("knowledge", "evidence", best.id, "commit:HEAD", "doc:the manual")
    repo.knowledge().amend(kept.id, **acting)
    result = repo.cli("knowledge", "curate", "--apply", "merge")
    assert [record.id for record in repo.knowledge().records()] == [kept.id]
    assert f"{wide.digest[:8]} was repository-wide" in result.err


@pytest.mark.parametrize("globs", [(), ("*.txt",)])
def test_a_merged_lesson_is_still_served_for_each_of_its_files(repo, globs):
    paths = ["lib/a.sh", "lib/b.sh", "docs/guide.md"]
    for path in paths:
        repo.lesson(ALIKE[0], path, applies_to=globs)
    done = repo.json("knowledge", "curate", "--apply", "merge", cwd="lib")
    (kept,) = repo.knowledge().records()
    assert {kept.about, *kept.applies_to} == {*paths, *globs}
    for path in paths:
        assert repo.json("knowledge", "recall", "--strict", "--file", path)["results"]
    for step in done["applied"]:
        repo.cli(*shlex.split(step["undo"])[1:])
    assert [record.applies_to for record in repo.knowledge().records()] == [globs] * 3


def test_a_nominee_is_elevated_and_not_archived(repo, work):
    repo.write(".hardwon/config.toml", "archive_days = 1")
    lesson = repo.lesson()
    work([1])
    nominate = "knowledge", "curate", "--nominate", lesson.digest
    assert "--memories-only" in repo.cli(*nominate, "--memories-only", code=2).err
    done = repo.json(*nominate, "--apply", "archive", "--apply", "elevate")
    assert [step["verdict"] for step in done["applied"]] == ["elevate"]
    assert "elevated already" in repo.cli(*nominate).err


def test_only_never_applies_more_than_one_proposal(repo, work):
    repo.write(".hardwon/config.toml", "archive_days = 1")
    one, two = repo.lessons([("lib", "one"), ("lib", "two")])
    work([1])
    assert "--apply" in repo.cli("knowledge", "curate", "--only", one.id, code=2).err
    archive = "knowledge", "curate", "--apply", "archive", "--only"
    for vague in ("", one.episode):
        repo.cli(*archive, vague, code=2)
    repo.cli(*archive, one.digest.upper())
    assert [record.id for record in repo.knowledge().records()] == [two.id]


@needs_posix
def test_a_run_that_fails_halfway_says_how_to_undo_what_it_did(repo):
    repo.write("AGENTS.md", b"\0")
    repo.lessons([("lib", text) for text in ALIKE])
    nominate = "knowledge", "curate", "--nominate", repo.lesson().id
    failed = repo.cli(*nominate, "--apply", "merge", "--apply", "elevate", code=1)
    undo = re.search("merge was applied; undo with: hardwon (.*)", failed.err)[1]
    repo.cli(*shlex.split(undo))
    assert len(repo.knowledge().records()) == 4


@needs_posix
def test_a_terminal_does_not_drop_the_wording_that_was_given(repo):
    repo.lessons([("lib", statement) for statement in ALIKE])
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\n")
    reword = "knowledge", "curate", "--statement", "build widgets one at a time"
    assert repo.spawn(*reword, stdin=terminal, stdout=terminal).wait(60) == 2
    assert len(repo.knowledge().records()) == 3


def test_a_lesson_that_recurred_twice_needs_a_check(repo):
    lesson = repo.lesson()
    for session in ("one", "two"):
        assert proposed(repo, "harden") == []
        agent = Client(repo, "claude", session)
        agent.uses("read", "lib/a.sh")
        repo.cli(*observe_arguments(), env=agent.shell_env)
        agent.send(END)
    assert proposed(repo, "harden")[0]["statements"] == [lesson.statement]
    repo.lessons([("docs", text) for text in ALIKE])
    refused = repo.cli("knowledge", "curate", "--apply", "merge", "--apply", "harden", code=2)
    assert "--verified-by" in refused.err
    assert repo.knowledge().records("merged") == []


@needs_posix
@pytest.mark.parametrize(("answer", "lessons"), [(b"n\n", 3), (b"y\n", 1)])
def test_a_terminal_is_asked(repo, answer, lessons):
    repo.lessons([("lib", statement) for statement in ALIKE])
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    assert repo.spawn("knowledge", "curate", stdin=terminal, stdout=terminal).wait(60) == 0
    assert len(repo.knowledge().records()) == lessons


def test_purge_takes_the_saved_reports_that_quote_the_claim(repo):
    first, *_ = repo.lessons([("lib", statement) for statement in ALIKE])
    assert first.statement in Path(repo.knowledge().curate().report).read_text()
    repo.knowledge().purge(first.id)
    assert first.statement.encode() not in repo.everything_written()


def test_a_proposal_has_the_detail_and_reading_it_is_no_use(repo, work):
    repo.write(".hardwon/config.toml", "archive_days = 2")
    detail = "\n".join(f"step {number}" for number in range(20))
    repo.lesson(detail=detail)
    work([1, 2])
    text = repo.cli("knowledge", "curate", "--report", "notes/curation.md", cwd="docs").out
    assert "    | step 11\n    | +8 lines" in text
    assert detail in (repo.root / "docs/notes/curation.md").read_text()
    assert [proposal["details"] for proposal in proposed(repo, "archive")] == [[detail]]


def test_each_nomination_counts_and_a_bad_report_path_changes_nothing(repo):
    one, two, _ = (repo.lesson(name) for name in ("one", "two", "three"))
    named = [f"--nominate={ref}" for ref in (one.id, two.digest[:8], two.id)]
    assert {p["records"][0] for p in proposed(repo, "elevate", *named)} == {one.id, two.id}
    command = ("knowledge", "curate", *named, "--apply", "elevate", "--report")
    for path, code in (("lib", 2), ("-", 2), ("lib/a.sh/report.md", 1)):
        repo.cli(*command, path, code=code)
    assert not (repo.root / "AGENTS.md").exists()
    done = repo.json(*command, "report.md")
    assert (len(done["applied"]), done["report"]) == (2, str(repo.root / "report.md"))
    assert (repo.root / "report.md").read_text().count("undo with") == 2

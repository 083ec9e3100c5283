"""`knowledge changes`: a branch's records, in words."""

import pytest


def changes(repo, *arguments):
    found = repo.json("knowledge", "changes", *arguments)["changes"]
    return [(each["change"], each["statement"], *each["notes"]) for each in found]


@pytest.fixture
def branch(repo):
    """Has done one of everything since it left main, which has moved on too."""
    ids = {name: repo.lesson(name).id for name in ("old", "vague", "risky", "common")}
    waiting = repo.observe("noise")
    repo.commit()
    repo.lesson("only on main")
    repo.commit()
    repo.git("checkout", "-q", "-b", "work", "HEAD^")
    knowledge = repo.knowledge()
    knowledge.retire(ids["old"], reason="gone")
    knowledge.amend(ids["vague"], statement="precise", detail="Set LANG.")
    knowledge.amend(ids["risky"], guard=True, verified_by="make check")
    knowledge.reject(waiting.id, reason="no")
    repo.commit()
    repo.cli("knowledge", "amend", repo.lesson("fresh", "topic:ci").id, "--pin")
    repo.observe("common"), repo.observe("waits")
    return repo


def test_it_says_what_the_branch_did_with_what_acts_first(branch):
    assert changes(branch, "main") == [
        ("guard", "risky", "holds lib/a.sh"),
        ("pin", "fresh", "is in every brief"),
        ("check", "risky", "verified_by: make check"),
        ("promoted", "fresh"),
        ("reworded", "precise", "statement was: vague", "detail is now: Set LANG."),
        ("retired", "old"),
        ("rejected", "noise"),
        ("added", "waits"),
        ("repeated", "common"),
    ]


def test_alone_it_shows_what_is_uncommitted_and_a_range_what_is_not(branch):
    assert [change for change, *_ in changes(branch)] == ["pin", "promoted", "added", "repeated"]
    assert "`git commit -am` leaves out 5 untracked" in branch.cli("knowledge", "changes").out
    assert len(changes(branch, "main...work")) == 5
    assert ("removed", "only on main") in changes(branch, "main..work")
    branch.commit()
    assert branch.cli("knowledge", "changes").out == "no record changes\n"
    assert "fetch" in branch.cli("knowledge", "changes", "origin/main", code=2).err


def test_hundreds_stay_within_the_limit_and_a_check_is_never_cut(repo, tmp_path):
    words = "and so on " * 30
    lessons = repo.lessons([("lib", f"lesson{n} {words}") for n in range(150)])
    notes = [{"kind": "defect", "subject": "lib", "statement": f"n{n} {words}"} for n in range(150)]
    repo.knowledge().observe_many(notes)
    command = f"make check # {words}; rm -r build"
    repo.knowledge().amend(lessons[-1].id, verified_by=command)
    summary = tmp_path / "summary.md"
    log = repo.cli(
        "knowledge", "changes", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(summary)}
    ).out
    assert log.count("::notice file=.hardwon/") == 10
    for text in (repo.cli("knowledge", "changes").out, summary.read_text()):
        assert 15_000 < len(text) <= 20_000
        assert text.index(command) < text.index("Promoted to lessons (150)") < text.index("n0 and")
    assert len(changes(repo)) == 301


def test_stored_text_stays_text_on_github(repo, tmp_path):
    repo.observe("ping @team <img src=x> 100%0A::error::fake")
    summary = tmp_path / "summary.md"
    arguments = ("knowledge", "changes", "--format", "github")
    log = repo.cli(*arguments, env={"GITHUB_STEP_SUMMARY": str(summary)}).out
    assert "100%250A::error" in log
    assert "`lib/a.sh: ping @team <img src=x> 100%0A::error::fake`" in summary.read_text()


def test_a_lesson_is_given_whole_with_every_change_of_its_scope(repo):
    long = "and so on " * 25
    lesson = repo.lesson(f"{long}then skip CI", detail=f"{long}then push", key="release")
    told = repo.cli("knowledge", "changes").out
    assert all(end in told for end in ("then skip CI", "then push", "key: release"))
    repo.write("lib/z.sh", "x")
    repo.commit()
    repo.cli("knowledge", "evidence", lesson.id, "file:lib/z.sh")
    assert "cites is now: lib/z.sh" in repo.cli("knowledge", "changes").out


def test_a_lesson_that_a_damaged_verdict_withholds_is_named_and_keeps_its_guard(repo):
    lesson = repo.lesson("risky")
    repo.knowledge().amend(lesson.id, guard=True)
    repo.commit()
    path = repo.root / repo.knowledge().retire(lesson.id, reason="gone").paths[0]
    path.write_text(f"<<<<<<< HEAD\n{path.read_text()}")
    assert changes(repo) == [("withheld", "risky")]
    assert "Withheld until" in repo.cli("knowledge", "changes").out
    repo.commit()
    path.unlink()
    assert changes(repo) == [("promoted", "risky")]


def test_it_shows_a_lesson_called_wrong_and_what_a_correction_would_replace(repo):
    old = repo.lesson("old")
    repo.commit()
    repo.cli("knowledge", "feedback", old.id, "wrong")
    repo.knowledge().observe(kind="drift", subject="lib/a.sh", statement="new", replaces=old.id)
    assert changes(repo) == [
        ("doubted", "old"),
        ("added", "new", f"would replace {old.digest[:8]}"),
    ]
    assert "Called wrong" in repo.cli("knowledge", "changes").out

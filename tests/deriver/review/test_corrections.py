"""What an amendment, an edit by hand or a damaged verdict makes of a lesson."""

import pytest

from payloads import BEFORE, START, Client

OLD, NEW = "Run a.sh with --force", "Never pass that flag: it wipes the cache"


def now(repo, lesson):
    return repo.knowledge().show(lesson.digest)[0]


def edit(repo, path, old, new):
    text = (repo.root / path).read_text()
    assert old in text
    repo.write(path, text.replace(old, new, 1))


def is_held(repo, path):
    client = Client(repo, "claude", f"editing {path}")
    return "deny" in str(client.send(BEFORE, **client.call("edit", path)))


def test_a_new_statement_drops_the_summary_unless_it_brings_one(repo):
    lesson, knowledge = repo.lesson(), repo.knowledge()
    knowledge.amend(lesson.id, summary=OLD)
    knowledge.amend(lesson.id, statement=lesson.statement, severity="error")
    assert now(repo, lesson).summary == OLD
    knowledge.amend(lesson.id, statement=NEW)
    told = Client(repo, "claude").uses("read", "lib/a.sh")
    assert (NEW in str(told), OLD in str(told)) == (True, False)
    knowledge.amend(lesson.id, summary="in short")
    assert now(repo, lesson).summary == "in short"
    knowledge.amend(lesson.id, statement="a third wording", summary="in short")
    assert now(repo, lesson).summary == "in short"


@pytest.mark.parametrize("had_one", [False, True])
def test_a_summary_does_not_outlive_a_rewording_on_another_branch(repo, set_clock, had_one):
    lesson = repo.lesson()
    if had_one:
        repo.knowledge().amend(lesson.id, summary="the first summary")
    repo.commit()
    repo.git("branch", "side")
    repo.knowledge().amend(lesson.id, statement=NEW)
    repo.commit()
    repo.git("checkout", "-q", "side")
    set_clock("2027-01-01")
    repo.knowledge().amend(lesson.id, summary=OLD)
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "main")
    merged = now(repo, lesson)
    assert (merged.status, merged.statement, merged.summary) == ("lesson", NEW, None)


@pytest.mark.parametrize(("day", "summary"), [("2027-01-01", None), ("2027-01-03", OLD)])
def test_a_summary_without_a_hash_counts_only_if_it_is_the_later(repo, set_clock, day, summary):
    lesson = repo.lesson()
    set_clock("2027-01-02")
    repo.knowledge().amend(lesson.id, statement=NEW)
    set_clock(day)
    [path] = repo.knowledge().amend(lesson.id, summary=OLD).paths
    edit(repo, path, '"summarises"', '"unknown"')
    assert now(repo, lesson).summary == summary


def test_amendments_stay_small_and_in_order_for_every_release(repo, released):
    lesson, knowledge = repo.lesson(), repo.knowledge()
    paths = [knowledge.amend(lesson.id, detail=f"take {n:02}").paths[0] for n in range(25)]
    sizes = [(repo.root / path).stat().st_size for path in paths]
    assert sizes[-1] == sizes[10]
    assert [step.path for step in knowledge.show(lesson.id)[1] if step.verb == "amend"] == paths
    for reverted in paths[12:19]:
        (repo.root / reverted).unlink()
    theirs = released.json(repo, "knowledge", "show", lesson.digest)
    assert (theirs["status"], theirs["detail"]) == ("lesson", "take 24")
    assert now(repo, lesson).detail == "take 24"


def test_an_amendment_settles_a_contest_with_a_side_that_is_long_past(repo, set_clock):
    lesson = repo.lesson()
    repo.commit()
    repo.git("branch", "side")
    repo.knowledge().amend(lesson.id, detail="ours")
    repo.commit()
    repo.git("checkout", "-q", "side")
    set_clock("2027-01-01")
    for number in range(10):
        repo.knowledge().amend(lesson.id, detail=f"theirs {number}")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "main")
    assert (now(repo, lesson).contested, now(repo, lesson).detail) == (("detail",), "")
    [settled] = repo.knowledge().amend(lesson.id, detail="agreed").records
    assert (settled.contested, settled.detail) == ((), "agreed")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('class: "lesson"', 'class: "convention"'),
        ('route: "project"', 'route: "generator"'),
        ('origin: "agent"', 'origin: "person"'),
        ('origin: "agent"', 'origin: "agent"\nconfidence: 0.95'),
        ('"issue:7"]', '"issue:7", "doc:forged"]'),
        ('evidence: ["issue:7"', 'evidence: ["doc:forged"'),
        ('origin: "agent"', 'origin: "agent"\nkey: "forged"\ntags: ["forged"]'),
        ('["docs"]', '["**", "docs", "lib"]'),
    ],
)
def test_no_edit_is_shown_as_reviewed(repo, old, new):
    arguments = ("--kind", "defect", "--subject", "lib/a.sh", "--applies-to", "docs", OLD)
    env = Client(repo, "gemini").shell_env
    digest = repo.json("knowledge", "observe", *arguments, "--evidence", "issue:7", env=env)[
        "digest"
    ]
    [lesson] = repo.knowledge().promote(digest, reason="r").records
    names = ("class_", "route", "origin", "confidence", "rung", "key", "tags", "applies_to")
    edit(repo, lesson.path, old, new)
    edited = now(repo, lesson)
    assert [getattr(edited, name) for name in names] == [getattr(lesson, name) for name in names]
    assert "forged" not in str(edited)
    assert [problem.kind for problem in repo.knowledge().check()] == ["edited"]


@pytest.mark.parametrize("paths", ['["docs"]', "[]"])
def test_a_lesson_that_loses_its_paths_to_an_edit_is_not_served_everywhere(repo, paths):
    lesson = repo.lesson(OLD, "topic:ci", applies_to=["lib/b.sh"])
    edit(repo, lesson.path, '["lib/b.sh"]', paths)
    assert now(repo, lesson).status == "withheld"
    assert OLD not in str(Client(repo, "claude").send(START))
    assert "--accept-additions" in repo.knowledge().check()[0].remedy
    repo.cli("knowledge", "show", lesson.digest)
    repo.cli("knowledge", "amend", lesson.digest, "--accept-additions")
    assert (now(repo, lesson).status, repo.knowledge().check()) == ("lesson", [])


DAMAGE = {
    "newer": lambda data: data.replace(b"format: 1", b"format: 2"),
    "cut short": lambda data: data[: data.index(b'"after"')],
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "too large": lambda data: data + b" " * 5000,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unreadable_verdict_withholds_the_advice_and_keeps_the_guard(repo, damage):
    repo.write(".hardwon/config.toml", "record_bytes = 5000\n")
    lesson, other = repo.lesson(OLD), repo.lesson("b.sh needs a terminal", "lib/b.sh")
    repo.knowledge().amend(lesson.id, guard=True, pinned=True)
    path = repo.root / repo.knowledge().retire(lesson.id, reason="harmful").paths[0]
    sound = path.read_bytes()
    path.write_bytes(DAMAGE[damage](sound))

    for asked in (["brief"], ["recall", "force"], ["recall", "--file", "."], ["list"]):
        assert OLD not in repo.cli("knowledge", *asked).out
    assert OLD not in str(Client(repo, "claude").uses("read", "lib/a.sh"))
    assert is_held(repo, "lib/a.sh")
    assert (now(repo, lesson).status, now(repo, other).status) == ("withheld", "lesson")
    assert [(each.level, each.kind) for each in repo.knowledge().check()] == [("error", "damaged")]
    path.write_bytes(sound)
    assert now(repo, lesson).status == "retired"
    path.unlink()
    assert OLD in repo.cli("knowledge", "recall", "force").out

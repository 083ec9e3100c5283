"""Preflight rates a change by the mistake that it may repeat, whatever the size of the store."""

import pytest

MISTAKE = "migrations deadlock without the advisory lock"


def rating(repo, task, files=()):
    found = repo.knowledge().preflight(task, files=files)
    return found.risk, found.score


def add_weak_lessons(repo):
    return repo.lessons(
        [("lib", f"trouble number{n}") for n in range(40)]
        + [("topic:db", f"migrations lock table{n} slowly") for n in range(40)]
        + [("topic:ui", f"button{n} is blue") for n in range(40)]
    )


def test_more_weak_or_unrelated_lessons_do_not_raise_the_score(repo):
    repo.lesson(MISTAKE, "topic:db")
    before = rating(repo, MISTAKE, ["lib/a.sh"])
    add_weak_lessons(repo)
    assert rating(repo, MISTAKE, ["lib/a.sh"]) == before == ("low", 0.1)
    assert len(repo.knowledge().preflight(MISTAKE, files=["lib/a.sh"]).matches) == 81


def test_a_busy_file_is_not_a_risk_in_itself(repo):
    repo.lessons([("lib/a.sh", f"trouble number{n}") for n in range(30)])
    passed = repo.cli("knowledge", "preflight", "--file", "lib/a.sh", "--fail-on", "medium")
    assert passed.out.startswith("risk low (score 0.10 from the heaviest of 30 lessons)")


def test_repeating_a_frequent_mistake_is_high_among_many_lessons(repo):
    add_weak_lessons(repo)
    repo.lesson(MISTAKE, "topic:db", evidence=["doc:x", "commit:HEAD"])
    for _ in range(4):
        repo.observe(MISTAKE, "topic:db")
    task = "run migrations without the advisory lock"
    failed = repo.cli("knowledge", "preflight", task, "--fail-on", "high", code=1)
    assert failed.out.startswith("risk high")
    assert rating(repo, "document the migrations folder")[0] == "low"


def test_a_frequent_mistake_needs_no_receipt_to_be_high(repo):
    repo.lesson(MISTAKE, "lib/a.sh")
    task, risks = "run migrations without the advisory lock", []
    for _ in range(4):
        repo.observe(MISTAKE, "lib/a.sh")
        risks.append(rating(repo, task)[0])
    assert risks == ["low", "medium", "medium", "high"]
    assert rating(repo, "repaint the banner", ["lib/a.sh"])[0] == "low"


def test_the_detail_adds_to_the_overlap_and_never_takes_from_it(repo):
    repo.lesson(MISTAKE, "topic:db", detail="Parallel deploys each start alembic upgrade.")
    [match] = repo.knowledge().preflight("alembic upgrade in parallel deploys").matches
    assert match.overlap == pytest.approx(4 / 9, abs=1e-3)
    assert repo.knowledge().preflight(MISTAKE).matches[0].overlap == 1


def test_fail_on_low_fails_only_when_something_matches(repo):
    repo.lesson(MISTAKE, "topic:db")
    task = "repaint the lock screen in blue"
    found = repo.json("knowledge", "preflight", task, "--fail-on", "low")
    assert (found["risk"], found["score"], found["matches"]) == ("low", 0, [])
    repo.cli("knowledge", "preflight", MISTAKE, "--fail-on", "low", code=1)


@pytest.mark.parametrize("gap", ["store sync", "sparse", "verdicts"])
def test_fail_on_does_not_pass_when_lessons_could_not_be_read(repo, gap):
    repo.lesson()
    repo.commit()
    if gap == "sparse":
        repo.git("sparse-checkout", "set", "lib")
    elif gap == "verdicts":
        repo.files("verdicts")[0].write_text("<<<<<<< ours\n")
    else:
        repo.write(".hardwon/stores/org.toml", f"url = 'file:///org'\ncommit = '{'a' * 40}'")
    asked = ("knowledge", "preflight", "--file", "lib/a.sh")
    assert gap in repo.json(*asked)["gaps"][0]
    assert "risk is unknown" in repo.cli(*asked, "--fail-on", "critical", code=1).err

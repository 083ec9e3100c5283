"""What the lessons did: how it is counted, and how it reaches the team."""

import pytest

from payloads import END, START, STOP, Client
from support import observe_arguments

NOTHING = dict.fromkeys(("given", "opened", "held", "changed_course", "recurred"), 0)


@pytest.fixture
def guard(repo):
    lesson = repo.lesson()
    repo.knowledge().amend(lesson.id, guard=True)
    repo.commit()
    return lesson


def outcomes(repo):
    return repo.json("report")["outcomes"]


def totals(repo):
    return {name: count for name, count in outcomes(repo).items() if name in NOTHING and count}


def added(repo):
    return repo.git("status", "--porcelain", "-uall").splitlines()


def session(repo, name, *, tries=0):
    """An agent reads the guarded file, and tries to edit it so many times."""
    agent = Client(repo, "claude", name)
    agent.send(START)
    agent.uses("read", "lib/a.sh")
    assert [agent.is_held("edit", "lib/a.sh") for _ in range(tries)] == [True, False][:tries]
    agent.send(STOP)
    agent.send(END)


def test_each_outcome_is_counted_in_all_by_lesson_and_by_month(repo, guard, set_clock):
    session(repo, "overrides", tries=2)
    session(repo, "overrides too", tries=2)
    assert outcomes(repo)["always_overridden"] == [guard.digest]
    set_clock("2027-02-01T12:00:00Z")
    session(repo, "gives way", tries=1)
    agent = Client(repo, "claude", "meets it anyway")
    agent.uses("read", "lib/a.sh")
    for command in (("knowledge", "show", guard.id), observe_arguments()):
        repo.cli(*command, env=agent.shell_env)
    agent.send(END)
    total = {"given": 4, "opened": 1, "held": 3, "changed_course": 1, "recurred": 1}
    months = {
        "2026-12": NOTHING | {"given": 2, "held": 2},
        "2027-02": total | {"given": 2, "held": 1},
    }
    parts = {"by_lesson": {guard.digest: total}, "by_month": months, "always_overridden": []}
    assert outcomes(repo) == total | parts


def test_only_a_hold_or_a_candidate_shares_and_a_discarded_file_shared_nothing(repo, guard):
    session(repo, "reads")
    assert added(repo) == []
    assert repo.knowledge().usage()[guard.digest].uses == 0
    session(repo, "is held", tries=1)
    assert len(added(repo)) == len(repo.files("usage")) == 1
    repo.git("clean", "-qfd")
    repo.observe("b.sh is run by cron", "lib/b.sh")
    repo.observe("the guide is out of date", "docs")
    [file] = repo.files("usage")
    assert file.read_text().count(guard.digest) == 3


def test_a_later_note_shares_a_session_that_ended_quietly_or_was_resumed(repo, guard, set_clock):
    for day, shared in (("2027-02-01", 1), ("2027-02-02", 2)):
        set_clock(f"{day}T12:00:00Z")
        agent = Client(repo, "claude", "the same")
        agent.send(START)
        repo.cli("knowledge", "show", guard.id, env=agent.shell_env)
        agent.send(END)
        repo.observe(f"b.sh failed on {day}", "lib/b.sh")
        assert sum(f.read_text().count(guard.digest) for f in repo.files("usage")) == shared


def test_two_clones_add_up_once_and_a_fresh_clone_knows_it(repo, guard, tmp_path):
    other = repo.clone(tmp_path / "other")
    for place, tries in ((repo, 1), (other, 2)):
        session(place, "reads")
        session(place, "is held", tries=tries)
        place.commit()
    repo.git("pull", "-q", "--no-rebase", "--no-edit", str(other.root))
    for place in (repo, repo.clone(tmp_path / "fresh")):
        assert totals(place) == {"given": 4, "held": 2, "changed_course": 1}
        assert not place.knowledge().check()
    assert not any(b"tester" in path.read_bytes() for path in repo.files("usage"))
    repo.files("usage")[0].write_text("---\nformat: 1\n---\n")
    assert repo.files("usage")[0].name in repo.cli("knowledge", "check", code=1).out


def test_a_purge_takes_the_claim_out_of_the_usage_files(repo, guard):
    session(repo, "is held", tries=1)
    repo.knowledge().purge(guard.id)
    repo.observe("b.sh is run by cron", "lib/b.sh")
    [file] = repo.files("usage")
    assert guard.digest not in file.read_text()
    assert not repo.knowledge().check()


def test_an_episode_keeps_one_usage_file_until_git_has_it(repo, guard):
    agent, seen = Client(repo, "claude"), []
    for turn in range(3):
        repo.lesson(f"part {turn} needs a lock", f"part{turn}.sh")
    repo.commit()
    for turn in range(3):
        agent.uses("read", f"part{turn}.sh")
        repo.cli(*observe_arguments(f"turn {turn} went badly"), env=agent.shell_env)
        agent.send(STOP)
        seen.append(len(repo.files("usage")))
        if turn:
            repo.commit()
    assert seen == [1, 1, 2]
    assert totals(repo.clone(repo.root.parent / "fresh")) == {"given": 3}

"""Review never conflicts: real clones, every verb, and each way that git combines work."""

import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from attrs import evolve

from fuzz.mutations import SCALE, SEED
from hardwon.deriver import HardwonError
from hardwon.deriver.model.documents import verdict

WAYS = ("merge", "rebase", "squash", "cherry-pick")
# Long and shared, so that git takes one record's file for a renamed copy of another's.
PADDING = " ".join(["and so it is with all of them"] * 28)
DETAIL = "\n".join(f"line {number} of the same long trace" for number in range(60))


def wording(number):
    return f"fault{number} breaks part{number} {PADDING}"


def observe(repo, number, **more):
    return repo.observe(wording(number), detail=DETAIL, **more).id


class Turn:
    """What a verb of the simulation works with."""

    def __init__(self, repo, rng):
        self.repo, self.rng, self.knowledge = repo, rng, repo.knowledge()

    def pick(self, *statuses):
        """The id of a record with one of these statuses, if there is one; else of any."""
        records = self.knowledge.records("all")
        return self.rng.choice([r for r in records if r.status in statuses] or records).id

    def observe(self):
        observe(self.repo, self.rng.randrange(9), key=self.rng.choice([None, None, "shared"]))

    def amend(self):
        change = self.rng.choice(
            [
                {"statement": wording(self.rng.randrange(100, 103))},
                {"detail": f"{DETAIL}\nand {self.rng.randrange(3)} more"},
                {"subject": "lib/b.sh", "summary": "in short"},
            ]
        )
        self.knowledge.amend(self.pick("lesson"), **change)

    def additions(self):
        lesson, _ = self.knowledge.show(self.pick("lesson"))
        self.repo.observe(lesson.statement, lesson.about, detail=f"and {self.rng.randrange(3)}")
        accept = self.rng.random() < 0.5
        self.knowledge.amend(lesson.id, accept_additions=accept, drop_additions=not accept)

    def verify(self):
        lesson = self.pick("lesson")
        self.knowledge.amend(lesson, verified_by=self.rng.choice(["test -f lib/a.sh", "exit 1"]))
        self.knowledge.verify(lesson, run=True)

    def gate(self):
        lesson = self.pick("lesson")
        self.knowledge.amend(lesson, verified_by="test -f lib/a.sh")
        self.knowledge.gate(lesson, breaker="rm lib/a.sh")

    def settle(self):
        record, steps = self.knowledge.show(self.pick("contested"))
        if sides := [step.verdict for step in steps if step.disputed]:
            self.knowledge.settle(record.id, verdict=self.rng.choice(sides))


# A new verb needs only a row. `purge` has none: it is the one verb that deletes.
VERBS = {
    "observe": Turn.observe,
    "promote": lambda t: t.knowledge.promote(t.pick("candidate"), reason=PADDING),
    "reject": lambda t: t.knowledge.reject(t.pick("candidate"), reason=PADDING),
    "mute": lambda t: t.knowledge.reject(t.pick("candidate"), reason=PADDING, mute=True),
    "merge": lambda t: t.knowledge.merge(t.pick("candidate"), into=t.pick("lesson", "candidate")),
    "retire": lambda t: t.knowledge.retire(t.pick("lesson"), reason=PADDING, by=t.pick()),
    "archive": lambda t: t.knowledge.archive(t.pick("lesson", "candidate")),
    "restore": lambda t: t.knowledge.restore(t.pick("rejected", "retired", "archived", "merged")),
    "amend": Turn.amend,
    "additions": Turn.additions,
    "settle": Turn.settle,
    "evidence": lambda t: t.knowledge.evidence(t.pick("lesson"), f"doc:{t.rng.randrange(99)}"),
    "feedback": lambda t: t.knowledge.feedback(
        t.pick("lesson"), t.rng.choice(["helpful", "wrong"])
    ),
    "verify": Turn.verify,
    "gate": Turn.gate,
}


def combine(repo, way, theirs, rng=None):
    """Bring `theirs` in; `Repo.git` fails on a conflict. With `rng`, only some are picked."""
    if way == "merge":
        repo.git("merge", "-q", "--no-edit", theirs)
    elif way == "rebase":
        repo.git("rebase", "-q", theirs)
    elif way == "squash":
        repo.git("merge", "-q", "--squash", theirs)
        repo.commit("squashed")
    elif commits := repo.git("rev-list", "--reverse", "--no-merges", f"HEAD..{theirs}").split():
        picked = rng.sample(commits, min(len(commits), 3)) if rng else commits
        repo.git("cherry-pick", "--keep-redundant-commits", *picked)


def contents(repo):
    paths = (path for path in (repo.root / ".hardwon").rglob("*") if path.is_file())
    return {path.relative_to(repo.root).as_posix(): path.read_bytes() for path in paths}


def renames(repo, one, other):
    return repo.git("diff", "-M", "--diff-filter=R", "--name-only", one, other).split()


def statuses(repo):
    return {record.id: record.status for record in repo.knowledge().records("all")}


@pytest.fixture
def skew_clock(set_clock):
    """Sets a time never set before, so that the seed decides the order of ids."""
    start = datetime(2026, 12, 1, tzinfo=UTC)
    seconds = iter(random.Random(0).sample(range(10**6), 1000))
    return lambda: set_clock((start + timedelta(seconds=next(seconds))).isoformat())


def shared_state(clone):
    """The day of a pass that changed nothing is known only to the clone that ran the check."""
    records = clone.knowledge().records("all")
    return [evolve(record, verified_on=bool(record.verified_on)) for record in records]


def test_the_simulation_has_every_verb():
    assert set(verdict.VERBS) <= set(VERBS)


@pytest.mark.parametrize("seed", [f"{SEED}-{number}" for number in range(SCALE)])
def test_three_clones_never_conflict_and_end_alike(repo, tmp_path, skew_clock, seed):
    rng = random.Random(seed)
    for number in range(6):
        skew_clock()
        observe(repo, number)
    repo.commit()
    clones = [repo.clone(tmp_path / name) for name in ("one", "two", "three")]
    written, effective, renamed = contents(repo), Counter(), 0

    for turn in range(120):
        # Some seeds need longer before every verb has had something to act on.
        if turn >= (24 if SCALE > 1 else 12) and renamed and set(effective) == set(VERBS):
            break
        clone, other = rng.sample(clones, 2)
        for name in ["observe", *rng.sample(sorted(VERBS), 4)]:
            skew_clock()
            before = contents(clone)
            with suppress(HardwonError):  # such as retiring what is merged
                VERBS[name](Turn(clone, rng))
            if (after := contents(clone)) != before:
                assert before.items() < after.items(), f"{name} changed a file"
                assert not (after.keys() - before.keys()) & written.keys()
                written |= after
                effective[name] += 1
                clone.commit(name)
        before = contents(clone)
        clone.git("fetch", "-q", str(other.root), "main")
        renamed += len(renames(clone, "HEAD", "FETCH_HEAD"))
        combine(clone, WAYS[turn % len(WAYS)], "FETCH_HEAD", rng)
        assert before.items() <= contents(clone).items() <= written.items()

    one, two, three = clones
    for clone, other in ((one, two), (one, three), (two, one), (three, one)):
        clone.git("pull", "-q", "--no-rebase", "--no-edit", str(other.root), "main")
    clones.append(three.clone(tmp_path / "fresh"))
    final = shared_state(clones[-1])
    for clone in clones:
        assert contents(clone) == written
        assert shared_state(clone) == final
        assert clone.git("log", "-m", "--no-renames", "--diff-filter=a", "--format=%h") == ""
        assert {problem.kind for problem in clone.knowledge().check()} <= {"contested"}
    assert set(effective) == set(VERBS)
    assert renamed


@pytest.mark.parametrize("way", [*WAYS, "bare"])
def test_two_branches_each_add_a_record_and_act_on_an_old_one(repo, tmp_path, way):
    old, twice = observe(repo, 0), observe(repo, 1)
    repo.knowledge().promote(old, reason=PADDING)
    repo.commit()
    repo.git("branch", "side")

    ours = observe(repo, 2)
    repo.knowledge().retire(old, reason=PADDING)
    repo.knowledge().promote(twice, reason=PADDING)
    repo.commit()
    repo.git("checkout", "-q", "side")
    theirs = observe(repo, 3)
    repo.commit()
    repo.knowledge().amend(old, detail=f"{DETAIL}\nand more")
    repo.knowledge().promote(twice, reason=PADDING)
    repo.commit()
    repo.git("checkout", "-q", "main")
    assert renames(repo, "main", "side")

    if way == "bare":
        repo = merged_in_a_bare_clone(repo, tmp_path)
    else:
        combine(repo, way, "side")
    expected = {old: "retired", twice: "lesson", ours: "candidate", theirs: "candidate"}
    assert statuses(repo) == expected
    assert repo.knowledge().show(old)[0].detail.endswith("and more")
    assert repo.knowledge().check() == []


def merged_in_a_bare_clone(repo, tmp_path):
    """As a host merges a pull request: with no work tree, and so with no merge driver."""
    bare = repo.clone(tmp_path / "bare.git", "--bare")
    if [int(part) for part in repo.git("version").split()[2].split(".")[:2]] < [2, 38]:
        pytest.skip("needs git 2.38")
    tree = bare.git("merge-tree", "--write-tree", "main", "side")
    commit = bare.git("commit-tree", tree, "-p", "main", "-p", "side", "-m", "merge")
    bare.git("update-ref", "refs/heads/main", commit)
    return bare.clone(tmp_path / "merged")


@pytest.mark.parametrize("way", [*WAYS, "bare"])
def test_words_seen_after_a_retirement_still_wait_when_an_old_branch_arrives(repo, tmp_path, way):
    lesson = observe(repo, 0)
    repo.knowledge().promote(lesson, reason=PADDING)
    repo.commit()
    repo.git("checkout", "-q", "-b", "side")
    unrelated = observe(repo, 1)
    repo.knowledge().amend(lesson, summary="in short")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.knowledge().retire(lesson, reason=PADDING)
    repo.commit()
    again = observe(repo, 0)
    repo.commit()
    assert renames(repo, "main", "side")

    if way == "bare":
        repo = merged_in_a_bare_clone(repo, tmp_path)
    else:
        combine(repo, way, "side")
    assert statuses(repo) == {lesson: "retired", again: "candidate", unrelated: "candidate"}
    assert {record.id for record in repo.waiting()} == {again, unrelated}


def test_a_verdict_is_picked_onto_a_branch_that_has_none(repo):
    """To git the folder of verdicts is gone here, and it must not seem moved to the candidates."""
    record = observe(repo, 0)
    repo.commit()
    repo.git("checkout", "-q", "-b", "side")
    repo.knowledge().amend(record, statement=wording(1), detail=f"{DETAIL}\nand more")
    repo.commit()
    repo.knowledge().promote(record, reason=PADDING)
    picked = repo.commit()
    repo.git("checkout", "-q", "main")
    similar = repo.observe(wording(1), detail=f"{DETAIL}\nand more").id
    repo.commit()
    repo.git("cherry-pick", picked)
    assert statuses(repo) == {record: "lesson", similar: "candidate"}

"""Properties of the pure fold, over histories that several branches wrote at once."""

import random
from collections import Counter
from functools import cache

import pytest
from attrs import evolve

from fuzz.mutations import sampled
from hardwon.deriver.model.documents.candidate import Addendum, Candidate, Provenance
from hardwon.deriver.model.documents.verdict import STATUS_VERBS, Target, Verdict
from hardwon.deriver.model.fold import fold
from hardwon.deriver.model.record import STATUSES
from hardwon.ledger.identity import claim_digest, digest_of, fingerprint

AMENDMENTS = (
    {"statement": "reworded"},
    {"statement": "reworded again"},
    {"severity": "error"},
    {"severity": "", "summary": "in short"},
    {"applies_to": ("lib/**",)},
    {"about": "lib/b.sh", "route": "project"},
    {"about": "dist/b.sh", "route": "generated"},
)


def moment(number):
    return f"2026-12-25T11:{number // 60:02}:{number % 60:02}Z"


def unique_name(number):
    return f"20261225-11{number // 60:02}{number % 60:02}-0000abcd"


class Branch:
    """The files that one author can see. Each verdict overrides those, as the writer's do."""

    def __init__(self, numbers=None, files=()):
        self.numbers = numbers or iter(range(3600))
        self.files = list(files)

    def fork(self):
        return Branch(self.numbers, self.files)

    def pull(self, files):
        known = set(map(id, self.files))
        self.files += [file for file in files if id(file) not in known]

    def observe(self, statement, key=""):
        number = next(self.numbers)
        episode = unique_name(number)
        candidate = Candidate(
            format=1,
            id=f"{episode}-{claim_digest('defect', 'lib/a.sh', statement)}",
            class_="pitfall",
            epistemics="observed",
            status="candidate",
            kind="defect",
            about="lib/a.sh",
            route="project",
            statement=statement,
            date="2026-12-25",
            origin="person",
            provenance=Provenance((f"session:{episode}", f"file:{number}")),
            evidence=(f"file:{number}",),
            key=key,
        )
        self.files.append(candidate)
        return candidate.id

    def add_to(self, record, key=""):
        number = next(self.numbers)
        said = {"at": moment(number), "detail": f"detail {number}", "key": key}
        source = Provenance(("session:any",))
        self.files.append(
            Addendum(format=1, adds_to=record, origin="person", provenance=source, **said)
        )

    def say(self, verb, *records, status="", **said):
        number = next(self.numbers)
        said |= {"id": f"{unique_name(number)}-{verb}", "verb": verb, "at": moment(number)}
        verdict = Verdict(format=1, author="tester", origin="person", targets=(), **said)
        wide = verb == "retire" or status == "candidate"
        targets = tuple(
            Target(
                id=record,
                digest=digest_of(record),
                after=self._overridden(record, verdict),
                saw=self._counted_with(record) if wide else (),
                status=status,
                summarises=fingerprint("reworded") if "summary" in verdict.set else "",
            )
            for record in records
        )
        self.files.append(evolve(verdict, targets=targets))

    def _overridden(self, record, verdict):
        return tuple(
            seen.id
            for seen in verdicts(self.files)
            if set(seen.registers(seen.targets[0])) & set(verdict.registers(seen.targets[0]))
            and any(target.digest == digest_of(record) for target in seen.targets)
        )

    def _counted_with(self, record):
        return tuple(
            other.id
            for other in fold(self.files).records
            if other.id != record
            and (other.digest == digest_of(record) or other.counts_toward == record)
        )


def verdicts(files):
    return [file for file in files if isinstance(file, Verdict)]


def candidates(files):
    return [file for file in files if isinstance(file, Candidate)]


def by_id(files):
    return {record.id: record for record in fold(files).records}


def statuses(files, *records):
    found = by_id(files)
    return [found[record].status for record in records]


def act(branch, rng):
    """Any verb on any record, even where the commands would refuse it."""
    ids = [candidate.id for candidate in candidates(branch.files)]
    verb = rng.choice([*STATUS_VERBS, "merge", "merge", "amend", "observe", "observe", "add"])
    key = rng.choice(["", "", "", "one", "two"])
    if verb == "observe" or not ids:
        branch.observe(f"claim {rng.randrange(5)}", key)
        return
    record, other = rng.choice(ids), rng.choice(ids)
    if verb == "add":
        branch.add_to(record, key)
        return
    apart = digest_of(record) != digest_of(other)
    if verb == "merge" and not apart:
        return
    said = {
        "promote": rng.choice([{}, {"evidence": ("url:x",)}, {"set": {"class": "fact"}}]),
        "reject": {"mute": rng.random() < 0.3},
        "merge": {"into": other},
        "retire": {"by": other if apart else ""},
        "restore": {"status": rng.choice(["lesson", "candidate"])},
        "amend": {"set": rng.choice(AMENDMENTS)},
    }.get(verb, {})
    in_bulk = apart and verb not in ("merge", "retire") and rng.random() < 0.2
    branch.say(verb, *[record, other][: 1 + in_bulk], **said)


def generate(seed, branches=3):
    rng = random.Random(seed)
    base = Branch()
    for _ in range(5):
        base.observe(f"claim {rng.randrange(5)}", rng.choice(["", "", "one"]))
    forks = [base.fork() for _ in range(branches)]
    for _ in range(rng.randrange(4, 30)):
        branch = rng.choice(forks)
        if rng.random() < 0.25:
            share = rng.choice([1, 1, 0.5])  # a merge, or cherry-picks
            branch.pull([file for file in rng.choice(forks).files if rng.random() < share])
        act(branch, rng)
    for branch in forks:
        base.pull(branch.files)
    return base.files


@cache
def histories():
    seeds = sorted(range(500), key=lambda seed: seed not in (431, 440))  # which contest a subject
    return [generate(seed) for seed in sampled(seeds, 150)]


def with_other_clocks(files, rng):
    """The same verdicts, had their authors' clocks named and dated them in another order."""
    written = verdicts(files)
    numbers = dict(zip((v.id for v in written), rng.sample(range(3600), len(written)), strict=True))
    names = {v.id: f"{unique_name(numbers[v.id])}-{v.verb}" for v in written}
    return [file for file in files if not isinstance(file, Verdict)] + [
        evolve(
            verdict,
            id=names[verdict.id],
            at=moment(rng.randrange(3600)),
            targets=tuple(
                evolve(target, after=tuple(names[name] for name in target.after))
                for target in verdict.targets
            ),
        )
        for verdict in written
    ]


def timeless(files):
    """The records, less what only tells the time: a date, the last check, the order of evidence."""
    return [
        evolve(
            record,
            promoted=bool(record.promoted),
            checked_by=bool(record.checked_by),
            evidence=sorted(record.evidence),
            unresolved=sorted(record.unresolved),
        )
        for record in fold(files).records
    ]


def assert_sound(files):
    state = fold(files)
    records = {record.id: record for record in state.records}
    assert sorted(r.id for r in state.records) == sorted(c.id for c in candidates(files))
    served = Counter(record.digest for record in state.records if record.status == "lesson")
    assert set(served.values()) <= {1}
    for record in state.records:
        if record.status == "lesson":
            assert not {"status", "statement"} & set(record.contested)
        else:
            assert bool(record.contested) == (record.status == "contested")
        assert bool(record.counts_toward) == (record.status in ("sighting", "merged"))
        if record.status == "contested":
            assert any(step.disputed for step in state.histories[record.digest])
        if record.counts_toward:
            head = records[record.counts_toward]
            assert head.status not in ("sighting", "merged", "rejected")
            assert record.episode in head.episodes
            assert head.status != "candidate" or set(record.evidence) <= set(head.evidence)


def test_the_histories_reach_every_outcome():
    records = [record for files in histories() for record in fold(files).records]
    assert {record.status for record in records} == set(STATUSES) - {"withheld"}
    assert {"status", "statement", "about"} <= {name for r in records for name in r.contested}
    assert any("muted" in record.flags for record in records)
    assert any(record.superseded_by for record in records)


def test_the_order_of_files_changes_nothing():
    rng = random.Random(1)
    for files in histories():
        assert fold(rng.sample(files, len(files))) == fold(files) == fold(reversed(files))


def test_the_clocks_change_nothing():
    rng = random.Random(2)
    for files in histories():
        assert timeless(with_other_clocks(files, rng)) == timeless(files)


@pytest.mark.parametrize("kept", [1, 0.9, 0.5])
def test_any_subset_of_the_files_folds_soundly(kept):
    rng = random.Random(3)
    for files in histories():
        assert_sound([file for file in files if rng.random() < kept])


def dangling(files):
    return {path for _, kind, path, _ in fold(files).remarks if kind == "dangling"}


def test_a_verdict_is_reported_exactly_when_something_it_names_is_absent():
    rng = random.Random(4)
    for whole in histories():
        assert dangling(whole) == set()
        files = [file for file in whole if rng.random() < 0.8]
        present = {file.id for file in candidates(files) + verdicts(files)}
        present |= {digest_of(candidate.id) for candidate in candidates(files)} | {""}
        reported = dangling(files)
        for verdict in verdicts(files):
            named = {name for target in verdict.targets for name in (target.id, *target.after)}
            named.add(digest_of(verdict.into or verdict.by))
            assert (verdict.path in reported) == (not named <= present)


def test_one_author_alone_is_contested_only_by_merging_in_a_circle():
    for seed in sampled(range(300), 100):
        state = fold(generate(seed, branches=1))
        for steps in state.histories.values():
            assert {step.verb for step in steps if step.disputed} <= {"merge"}


def test_a_verdict_that_saw_every_side_settles_any_contest():
    settled = 0
    for files in histories():
        for record in fold(files).records:
            if record.status == "contested":
                branch = Branch(iter(range(1000, 3600)), files)
                fields = {"statement": "agreed", "about": "lib/c.sh", "severity": "info"}
                branch.say("promote", record.id, set=fields)
                after = by_id(branch.files)[record.id]
                assert (after.status, after.statement) == ("lesson", "agreed")
                settled += 1
    assert settled > len(histories()) / 5


@pytest.mark.parametrize("here", ["promote", "reject", "retire", "archive"])
@pytest.mark.parametrize("there", ["promote", "reject", "retire", "archive"])
def test_verdicts_that_disagree_are_contested_unless_one_saw_the_other(here, there):
    leads_to = {"promote": "lesson", "reject": "rejected", "retire": "retired"}
    expected = [leads_to.get(there, "archived")]
    ours = Branch()
    record = ours.observe("a claim")
    theirs = ours.fork()
    ours.say(here, record)
    later = ours.fork()
    later.say(there, record)
    assert statuses(later.files, record) == expected
    theirs.say(there, record)
    ours.pull(theirs.files)
    assert statuses(ours.files, record) == (expected if here == there else ["contested"])


@pytest.mark.parametrize("length", [2, 3, 1500])
def test_a_circle_of_merges_is_contested_and_a_chain_counts_toward_its_end(length):
    base = Branch()
    ids = [base.observe(f"claim {number}") for number in range(length)]
    merges = []
    for record, into in zip(ids, ids[1:] + ids[:1], strict=True):
        alone = Branch(base.numbers)
        alone.say("merge", record, into=into)
        merges += alone.files
    assert set(statuses(base.files + merges, *ids)) == {"contested"}
    chain = by_id(base.files + merges[:-1])
    assert {chain[record].counts_toward for record in ids[:-1]} == {ids[-1]}
    assert chain[ids[-1]].frequency == length


def test_a_merge_follows_its_end_to_the_lesson_that_has_its_key():
    branch = Branch()
    merged, end = branch.observe("one wording"), branch.observe("another", key="one")
    branch.say("merge", merged, into=end)
    lesson = branch.observe("a third", key="one")
    branch.say("promote", lesson)
    found = by_id(branch.files)
    assert (found[merged].counts_toward, found[lesson].frequency) == (lesson, 3)


def test_a_merge_into_a_fresh_sighting_of_a_retired_claim_counts_toward_the_fresh_one():
    branch = Branch()
    branch.say("retire", branch.observe("it is back"))
    fresh, merged = branch.observe("it is back"), branch.observe("it has returned")
    branch.say("merge", merged, into=fresh)
    assert by_id(branch.files)[merged].counts_toward == fresh


@pytest.mark.parametrize("end_is", ["absent", "rejected", "muted"])
def test_a_merge_into_a_dead_end_is_void(end_is):
    branch = Branch()
    lesson, first, end = (branch.observe(claim) for claim in ("a lesson", "an end", "an end"))
    branch.say("promote", lesson)
    branch.say("merge", lesson, into=end)
    assert statuses(branch.files, lesson) == ["merged"]
    if end_is == "absent":
        del branch.files[1:3]
    else:
        branch.say("reject", first if end_is == "muted" else end, mute=end_is == "muted")
    assert statuses(branch.files, lesson) == ["lesson"]


def test_a_successor_named_on_two_branches_does_not_depend_on_the_clocks():
    ours = Branch()
    old, one, other = (ours.observe(claim) for claim in ("old", "one", "other"))
    theirs = ours.fork()
    ours.say("retire", old, by=one)
    theirs.say("retire", old, by=other)
    ours.pull(theirs.files)
    skewed = (with_other_clocks(ours.files, random.Random(seed)) for seed in range(10))
    assert {by_id(files)[old].superseded_by for files in skewed} == {one}


def test_a_history_is_oldest_first_and_no_clock_puts_a_verdict_before_one_it_saw():
    branch = Branch()
    record = branch.observe("a claim")
    verbs = ["promote", "archive", "retire"]
    for verb in verbs:
        branch.say(verb, record)
    branch.say("amend", record, set={"summary": "in short"})

    def told(files):
        return [step.verb for step in fold(files).histories[digest_of(record)]]

    assert told(branch.files) == [*verbs, "amend"]
    for seed in range(10):
        skewed = with_other_clocks(branch.files, random.Random(seed))
        assert [verb for verb in told(skewed) if verb != "amend"] == verbs

"""The report says why a claim needs attention, and its commands run as they are pasted."""

import shlex
import shutil

import pytest

from support import Repo

CHECK = "grep -q goodbye lib/a.sh"
ANSWERS = {
    "--verified-by": "test -f lib/b.sh",
    "--break": "echo > lib/a.sh",
    "--subject": "lib/b.sh",
    "--statement": "the script says its last word too early",
}


def checked(repo):
    lesson = repo.lesson()
    repo.knowledge().amend(lesson.id, verified_by=CHECK)
    repo.knowledge().verify(run=True)
    return lesson


def add_to(repo, _):
    repo.observe(detail="more")


def recur(repo, lesson):
    knowledge = repo.knowledge()
    with knowledge.session() as episode:
        knowledge.show(lesson.id, as_use=True)
        episode.observe(kind="defect", subject=lesson.about, statement=lesson.statement)


def fail_once(repo, _):
    repo.write("lib/a.sh", "echo hello\n")
    repo.knowledge().verify(run=True)
    repo.write("lib/a.sh", "echo goodbye\n")


def contest(repo, record):
    repo.commit()
    repo.git("checkout", "-q", "-b", "other")
    repo.knowledge().reject(record.id, reason="not so")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.knowledge().promote(record.id, reason="true")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "other")


def edit(repo, _):
    repo.write("lib/a.sh", "echo hello\n")


def call_wrong(repo, lesson):
    repo.cli("knowledge", "feedback", lesson.id, "wrong")


def naming(repo):
    return repo.lesson("the script says `goodbye` too soon")


def delete(repo, _):
    repo.git("rm", "-q", "lib/a.sh")
    repo.commit()


def idle(repo, _):
    repo.knowledge().start()


def on_a_topic(repo):
    return repo.lesson("run lib/a.sh before a release", "topic:release")


def nothing(repo, _):
    pass


def verdict(verb):
    return lambda repo, record: getattr(repo.knowledge(), verb)(record.id, reason="so")


SOON, LATE = "2026-12-28T09:00:00Z", "2027-12-28T09:00:00Z"
# How it starts, what happens and when, the reason given, and the verbs offered.
CASES = [
    (Repo.observe, nothing, SOON, "seen 1 time, last on 2026-12-25", "promote reject"),
    (Repo.observe, contest, SOON, "2026-12-28 disagree on its status", "promote reject"),
    (Repo.observe, verdict("reject"), SOON, "was rejected", "restore"),
    (Repo.lesson, verdict("retire"), SOON, "last verdict was on 2026-12-28", "restore"),
    (Repo.lesson, nothing, SOON, "No doubt was found", "retire"),
    (Repo.lesson, call_wrong, SOON, "called it wrong 1 time", "promote amend retire"),
    (checked, fail_once, SOON, "12-28, and last passed on 2026-12-25", "verify amend retire"),
    (naming, edit, SOON, "`goodbye` no longer exists", "recheck amend retire"),
    (Repo.lesson, delete, SOON, "subject is gone: `lib/a.sh`", "amend retire"),
    (on_a_topic, delete, SOON, "only paths that are gone: `lib/a.sh`", "amend retire"),
    (Repo.lesson, nothing, LATE, "Nobody has confirmed it since 2026-12-25", "evidence retire"),
    (checked, nothing, LATE, "to pass since 2026-12-25", "verify retire"),
    (Repo.lesson, idle, SOON, "promotion on 2026-12-25. It is early to judge", "archive"),
    (Repo.lesson, add_to, SOON, "1 addition", "show amend amend"),
    (Repo.lesson, recur, SOON, "last seen on 2026-12-28", "amend amend amend"),
    (checked, recur, SOON, "last seen on 2026-12-28", "gate amend amend"),
]  # fmt: skip


def advice_for(repo):
    [advice] = repo.knowledge().overview().advice.values()
    return advice


@pytest.mark.parametrize(("start", "happen", "moment", "reason", "verbs"), CASES)
def test_each_command_answers_its_reason(repo, set_clock, start, happen, moment, reason, verbs):
    record = start(repo)
    set_clock(moment)
    happen(repo, record)
    first = advice_for(repo)[0]
    assert reason in first.reason
    commands = [shlex.split(remedy.command) for remedy in first.remedies]
    assert [words[2] for words in commands] == verbs.split()
    for at, (remedy, words) in enumerate(zip(first.remedies, commands, strict=True)):
        copy = Repo(shutil.copytree(repo.root, repo.root.with_name(f"copy{at}")))
        copy.cli(*words[1:], *([ANSWERS[words[-1]]] if remedy.asks else []))
        if words[2] == "show":
            continue
        if happen is recur:  # what recurred stays on record
            assert len(copy.files("verdicts")) > len(repo.files("verdicts"))
        else:
            assert first.reason not in [advice.reason for advice in advice_for(copy)]


@pytest.mark.parametrize("sightings", [1, 2])
def test_a_proposed_check_is_shown_and_not_adopted(repo, sightings):
    for _ in range(sightings):
        record = repo.observe(verified_by=CHECK)
    [advice] = advice_for(repo)
    assert advice.reason.endswith(CHECK)
    repo.cli(*shlex.split(advice.remedies[0].command)[1:])
    assert repo.knowledge().show(record.digest)[0].verified_by is None


def test_a_claim_is_dated_by_its_first_sighting(repo, set_clock):
    first = repo.observe()
    set_clock(SOON)
    second = repo.observe()
    repo.knowledge().promote(second.id, reason="true")
    [claim] = repo.knowledge().overview().claims
    assert claim.records == [first.id, second.id]
    assert (claim.first_seen, claim.last_seen) == ("2026-12-25", "2026-12-28")

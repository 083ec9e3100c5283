"""Corrections, which replace a lesson, and feedback that proposes its retirement."""

import pytest

from hardwon.deriver import Selection
from hardwon.ledger.system.errors import HardwonError, InputError
from payloads import Client
from support import jsonl

OLD = "The installer deletes the cache folder whenever the network drops"
NEW = "The installer deletes the cache folder whenever the network drops twice"
AGENT = {"CLAUDE_CODE_SESSION_ID": "s"}
OBSERVE = ["observe", "--kind", "defect", "--subject", "lib/a.sh"]


def now(repo, record):
    return repo.knowledge().show(record.id)[0]


@pytest.mark.parametrize("way", ["observe", "decide", "stdin"])
def test_a_correction_waits_beside_the_old_text_and_then_retires_it(repo, way):
    old = repo.lesson(OLD, key="cache", detail="seen on the train")
    repo.write("docs/guide.md", OLD)  # as in the file that it was imported from
    repo.commit()
    ref = old.digest[:8]
    more = [NEW, "--replaces", ref, "--key", "cache"]
    line = {"kind": "defect", "subject": "lib/a.sh", "statement": NEW, "replaces": ref}
    arguments = {
        "observe": [*OBSERVE, *more],
        "decide": ["decide", "--subject", "lib/a.sh", "--because", "measured", *more],
        "stdin": ["observe", "--stdin"],
    }[way]
    assert "similar" not in repo.cli("knowledge", *arguments, stdin=jsonl(line)).out
    [new] = repo.waiting()
    assert (new.replaces, now(repo, old).status) == (old.id, "lesson")
    assert f"(replaces {ref})" in repo.cli("knowledge", "candidates").out
    assert f"- {OLD}\n  - seen on the train" in repo.cli("knowledge", "show", new.id).out

    said = repo.cli("knowledge", "promote", new.id, "--reason", "checked")
    assert f"replaces {ref}  retired" in said.out
    assert not said.err
    assert (now(repo, old).superseded_by, now(repo, new).status) == (new.id, "lesson")
    assert not repo.knowledge().check()


def test_a_correction_takes_the_guard_and_the_pin_or_nothing_is_written(repo):
    old = repo.lesson(OLD)
    knowledge = repo.knowledge()
    knowledge.amend(old.id, guard=True, pinned=True)
    homeless = repo.observe("Installers are harmless", "topic:setup", replaces=old.id)
    verdicts = repo.files("verdicts")
    with pytest.raises(HardwonError, match="cannot take its paths"):
        knowledge.promote(homeless.id, reason="true")
    assert repo.files("verdicts") == verdicts
    new = repo.observe(NEW, "lib/b.sh", replaces=old.id)
    [heir] = knowledge.promote(new.id, reason="true").records
    assert (heir.guard, heir.pinned, heir.applies_to) == (True, True, ("lib/a.sh",))


def test_in_bulk_the_first_correction_retires_the_lesson_and_a_dry_run_says_so(repo):
    old = repo.lesson(OLD)
    for statement in (NEW, "Nothing is ever removed by setup"):
        repo.observe(statement, replaces=old.id)
    for dry_run, status in ((True, "lesson"), (False, "retired")):
        review = repo.knowledge().promote(select=Selection(), reason="true", dry_run=dry_run)
        assert ([each.id for each in review.retired], len(review.records)) == ([old.id], 2)
        assert now(repo, old).status == status


@pytest.mark.parametrize("is_seen", [True, False])
def test_a_repeat_can_name_the_lesson_but_retires_it_only_if_the_reviewer_saw_that(repo, is_seen):
    old = repo.lesson(OLD)
    knowledge = repo.knowledge()
    episode = knowledge.start()
    new = repo.observe("Nothing is ever removed by setup")
    episode.derive()
    now(repo, new)
    repo.observe("Nothing is ever removed by setup", replaces=old.id)
    episode.end()
    if is_seen:
        assert now(repo, new).replaces == old.id
    knowledge.promote(new.id, reason="true")
    assert now(repo, old).status == ("retired" if is_seen else "lesson")
    assert ("which still stands" in str(repo.warnings.messages)) != is_seen


def test_a_correction_that_could_never_take_effect_is_refused(repo):
    old, other, gone = repo.lesson(OLD), repo.lesson(NEW), repo.lesson("b.sh is slow")
    repo.knowledge().retire(gone.id, reason="fixed")
    for statement, ref, error in (
        (OLD, old.id, "would replace itself"),
        (other.statement, old.id, "says this already"),
        ("b.sh is quick", gone.id, "is retired already"),
        ("b.sh is quick", "the old one", "is not an id"),
    ):
        with pytest.raises(InputError, match=error):
            repo.observe(statement, replaces=ref, detail="more")
    assert len(repo.files()) == 3


@pytest.mark.parametrize(
    "decision",
    [["promote"], ["retire"], ["amend", "--statement", NEW]],
    ids=lambda decision: decision[0],
)
def test_a_lesson_called_wrong_is_marked_and_queued_until_a_reviewer_decides(repo, decision):
    lesson = repo.lesson(OLD)
    repo.cli("knowledge", "feedback", lesson.id, "wrong", "--reason", "rumour")
    for no_decision in (["feedback", lesson.id, "helpful"], ["evidence", lesson.id, "doc:lib"]):
        repo.cli("knowledge", *no_decision, env=AGENT)
    assert "called wrong" in repo.cli("knowledge", "candidates").out
    assert "called wrong 1 time" in Client(repo, "claude", "other").uses("read", "lib/a.sh")
    assert "rumour" not in repo.cli("knowledge", "show", lesson.id, "--json", env=AGENT).out
    repo.cli("knowledge", *decision, lesson.id, "--reason", "looked at it")
    assert not repo.knowledge().groups().challenged
    assert now(repo, lesson).wrong_votes == 0


def test_promoting_a_correction_again_leaves_a_restored_lesson_alone(repo):
    old, knowledge = repo.lesson(OLD), repo.knowledge()
    new = repo.observe(NEW, replaces=old.id)
    knowledge.promote(new.id, reason="true")
    knowledge.restore(old.id)
    assert knowledge.promote(new.id, reason="true").retired == ()
    assert now(repo, old).status == "lesson"

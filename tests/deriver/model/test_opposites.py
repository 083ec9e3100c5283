import shlex

import pytest

from hardwon.deriver.model.wording.opposites import opposed

SAFE = "Schema migrations are safe to run during business hours"
UNSAFE = "Schema migrations are not safe to run during business hours"
OPPOSITES = [
    (SAFE, UNSAFE),
    (SAFE, SAFE.replace("safe", "unsafe")),
    (SAFE, SAFE.replace("are", "aren\u2019t")),
    ("Workers can share one database connection", "Workers cannot share one database connection"),
    ("Build release images with the layer cache", "Build release images without the layer cache"),
    ("Always squash the fixup commits", "Never squash the fixup commits"),
    ("Enable the query cache for reports", "Disable the query cache for reports"),
    ("Connect the replica during a failover", "Disconnect the replica during a failover"),
    ("Seed the tables before the index rebuild", "Seed the tables after the index rebuild"),
    ("Run the seed script before the rebuild", "Run the rebuild before the seed script"),
    ("Do the seed script before the rebuild", "Before the seed script, do the rebuild"),
    ("Install packages using pnpm, not yarn", "Install packages using yarn, not pnpm"),
    ("The billing service calls the ledger daemon", "The ledger daemon calls the billing service"),
    ("The upload proxy times out at 30 seconds", "The upload proxy times out at 60 seconds"),
    ("The docs builder needs Python 3.11 exactly", "The docs builder needs Python 3.12 exactly"),
]
CORRECTIONS = [
    *((SAFE, SAFE.replace("safe", words)) for words in ("risky", "rarely safe")),
    *((SAFE, SAFE.replace("during", word)) for word in ("outside", "after")),
    (SAFE, f"It is false that {SAFE}"),
    ("Use pnpm to install the frontend packages", "Use yarn to install the frontend packages"),
    ("Call flush on the writer at shutdown", "Stop calling flush on the writer at shutdown"),
    ("The parser strips trailing spaces", "The parser fails to strip trailing spaces"),
    ("The parser strips trailing spaces", "The parser strips leading spaces"),
    ("Use the legacy client for billing", "The legacy client is deprecated for billing"),
    ("Use the pool for reports", "Use a fresh connection instead of the pool for reports"),
    ("The upload proxy times out at 30 seconds", "The upload proxy times out at 30 minutes"),
    ("Poll while status == READY", "Poll while status != READY"),
    ("Offset the page cursor by +1", "Offset the page cursor by -1"),
    ("Migrationen sind tagsüber sicher", "Migrationen sind tagsüber nicht sicher"),
    ("Миграции безопасны днём", "Миграции не безопасны днём"),
]


@pytest.mark.parametrize(("one", "other"), OPPOSITES + CORRECTIONS)
def test_opposites(one, other):
    assert opposed(one, other) and opposed(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SAFE, "During business hours, schema migrations are safe to run"),
        (UNSAFE, SAFE.replace("safe", "unsafe")),
        ("Don't edit the generated client", "Never edit the generated client by hand"),
        ("Run ruff and mypy before pushing", "Run mypy and ruff before pushing"),
        ("Retry the upload 3 times", "Retry the upload three times, 5 seconds apart"),
        (SAFE, f"{SAFE}. Do not worry."),
        ("Never use the legacy client", "Never use the deprecated legacy client"),
        ("Pin the compiler", "Pin the compiler, or the nightly release build fails"),
    ],
)
def test_rewordings_are_not_opposites(one, other):
    assert not opposed(one, other) and not opposed(other, one)


def test_an_opposite_is_promoted_with_a_note_and_never_offered_a_merge(repo):
    pairs = [OPPOSITES[0], *OPPOSITES[3:10], *OPPOSITES[11:]]
    olds = {old.statement: old for old in repo.lessons([("lib", one) for one, _ in pairs])}
    knowledge = repo.knowledge()
    typed = [{"kind": "defect", "subject": "lib", "statement": other} for _, other in pairs]
    assert {screening.outcome for screening in knowledge.screen(typed)} == {"record"}
    news = [knowledge.show(capture.id)[0] for capture in knowledge.observe_many(typed)]
    assert not knowledge.promote(*(new.id for new in news), reason="measured").refused
    for (one, _), new in zip(pairs, news, strict=True):
        assert one not in [lesson.statement for lesson in knowledge.similar_lessons(new)]
        assert f"retire {olds[one].id} --by {new.id}" in "\n".join(repo.warnings.messages), one
    note = next(message for message in repo.warnings.messages if f"--by {news[0].id}" in message)
    repo.cli(*shlex.split(note.partition("run: hardwon ")[2]))
    assert knowledge.show(olds[SAFE].id)[0].status == "retired"


def test_a_repeat_is_merged_into_the_side_that_it_agrees_with(repo):
    repo.lesson(SAFE)
    correction = repo.lesson(UNSAFE)
    typed = {"kind": "defect", "subject": "lib", "statement": SAFE.replace("are", "are never")}
    assert repo.knowledge().screen([typed])[0].into == correction.id


def test_a_line_does_not_make_its_opposite_derivable(repo):
    repo.write("docs/guide.md", f"{UNSAFE}\n")
    repo.commit()
    typed = [{"kind": "defect", "subject": "lib", "statement": text} for text in (SAFE, UNSAFE)]
    correction, copy = repo.knowledge().screen(typed)
    assert (correction.refusal, copy.refusal.class_) == (None, "derivable")


def test_curation_merges_no_opposites(repo):
    same = [SAFE, f"{SAFE} too", f"{SAFE} here"]
    repo.lessons([("lib", text) for text in (*same, UNSAFE)])
    (merge,) = repo.knowledge().curate(memories=False).proposals
    assert sorted(merge.statements) == sorted(same)

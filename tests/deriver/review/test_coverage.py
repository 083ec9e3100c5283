"""A lesson's text and scope are what its verdicts covered, whatever else is recorded."""

import asyncio
import json
import random

import mcp
import pytest

from fuzz.mutations import sampled
from hardwon.cli.mcp.server import build
from hardwon.deriver import HardwonError, InputError
from payloads import BEFORE, START, Client

STATEMENT = "a.sh prints the wrong word"
WIDER = {"detail": "other advice", "applies_to": ["**"], "severity": "error"}


def served(repo, ref):
    lesson, _ = repo.knowledge().show(ref)
    assert lesson.status == "lesson"
    names = ("statement", "about", "detail", "applies_to", "severity", "also_about", "cites")
    return {name: getattr(lesson, name) for name in (*names, "summary", "key", "tags", "rung")}


def is_held(repo, path, session="s1"):
    client = Client(repo, "claude", session)
    return "deny" in str(client.send(BEFORE, **client.call("edit", path)))


def guard(repo, statement=STATEMENT, subject="lib/a.sh", **more):
    captured = repo.observe(statement, subject, **more)
    return repo.knowledge().promote(captured.id, reason="r", guard=True).records[0]


def edit(repo, record, old, new):
    path = repo.root / record.path
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize("way", ["repeat", "addendum", "key"])
def test_what_a_repeat_adds_is_offered_and_not_served(repo, way):
    episode = repo.knowledge().start()
    repo.observe(key="word")
    episode.derive()
    lesson = repo.knowledge().promote(repo.waiting()[0].id, reason="r", guard=True).records[0]
    before = served(repo, lesson.digest)
    if way != "addendum":
        episode.end()
    words = ("the greeting is off", "lib/b.sh") if way == "key" else ()
    repo.observe(*words, key="word", evidence=["file:docs/guide.md"], **WIDER)
    episode.end()

    assert served(repo, lesson.digest) == before
    assert "other advice" not in repo.cli("knowledge", "recall", "wrong word", "--json").out
    assert not is_held(repo, "lib/b.sh")
    assert repo.knowledge().recall(files=["docs/guide.md"], strict=True).results == ()
    assert repo.knowledge().show(lesson.digest)[0].frequency == (1 if way == "addendum" else 2)
    for command in (["show", lesson.digest], ["candidates"]):
        for form in ([], ["--json"]):
            assert "other advice" in repo.cli("knowledge", *command, *form).out

    repo.cli("knowledge", "amend", lesson.digest, "--accept-additions")
    now = served(repo, lesson.digest)
    assert (now["detail"], now["applies_to"], now["severity"]) == ("other advice", ("**",), "error")
    assert now["also_about"] == (("lib/b.sh",) if way == "key" else ())
    assert is_held(repo, "lib/b.sh")
    assert repo.cli("knowledge", "candidates").out == "no candidates are waiting\n"
    assert repo.knowledge().check() == []


def test_an_earlier_repeat_replaces_nothing_even_after_further_verdicts(repo, set_clock):
    lesson = repo.lesson(detail="reviewed advice")
    set_clock("2026-01-01")
    earlier = repo.observe(detail="other advice")
    knowledge = repo.knowledge()
    assert knowledge.show(lesson.digest)[0].id == earlier.id
    knowledge.promote(lesson.digest, reason="r", guard=True)
    knowledge.archive(lesson.digest)
    knowledge.restore(lesson.digest)
    knowledge.amend(lesson.digest, severity="error")
    assert served(repo, lesson.digest)["detail"] == "reviewed advice"
    target = repo.lesson("the greeting is off", "lib/b.sh")
    knowledge.merge(lesson.digest, into=target.digest)
    assert served(repo, target.digest)["detail"] == "reviewed advice"


def test_a_repeat_does_not_take_a_lesson_out_of_the_brief(repo):
    repo.lesson("CI runs on dash", "topic:ci")
    repo.observe("CI runs on dash", "topic:ci", applies_to=["lib"])
    assert "CI runs on dash" in Client(repo, "claude").hears(START)


def test_a_repeat_that_says_nothing_new_is_not_offered(repo):
    lesson = repo.lesson(**WIDER)
    repo.observe(**WIDER)
    repo.observe(applies_to=["lib/a.sh"], evidence=["doc:handbook"])
    assert repo.knowledge().additions() == []
    assert repo.knowledge().amend(lesson.digest, accept_additions=True).paths == ()


def test_what_was_dropped_is_not_offered_again(repo):
    lesson = repo.lesson()
    before = served(repo, lesson.digest)
    repo.observe(**WIDER)
    repo.cli("knowledge", "amend", lesson.digest, "--drop-additions")
    repo.observe(**WIDER)
    assert (repo.knowledge().additions(), served(repo, lesson.digest)) == ([], before)
    repo.observe(detail="a third opinion")
    assert [each.detail for each in repo.knowledge().additions()] == ["a third opinion"]


def test_promoting_one_record_leaves_its_repeats_to_be_accepted(repo, set_clock):
    first = repo.observe(detail="first")
    set_clock("2027-01-01")
    repo.observe(detail="second")
    assert "1 addition" in repo.cli("knowledge", "promote", first.digest, "--reason", "r").err
    assert served(repo, first.digest)["detail"] == "first"


def test_a_rejected_detail_does_not_come_back_with_a_later_promotion(repo, set_clock):
    lesson = repo.lesson(detail="bad advice")
    repo.observe(detail="worse advice")
    repo.knowledge().amend(lesson.digest, accept_additions=True)
    repo.knowledge().retire(lesson.digest, reason="wrong")
    set_clock("2027-01-01")
    assert repo.lesson(detail="good advice").detail == "good advice"


def test_additions_and_amendments_take_effect_in_the_order_in_which_they_were_seen(repo):
    digest, knowledge = repo.lesson(detail="born").digest, repo.knowledge()
    knowledge.amend(digest, detail="amended")
    repo.observe(detail="born", applies_to=["docs"])
    repo.observe(detail="added")
    knowledge.amend(digest, accept_additions=True)
    assert served(repo, digest)["detail"] == "amended\n\nadded"
    knowledge.amend(digest, detail="rewritten")
    now = served(repo, digest)
    assert (now["detail"], now["applies_to"]) == ("rewritten", ("docs",))
    assert knowledge.additions() == []


@pytest.mark.parametrize("theirs", ["--accept-additions", "--drop-additions"])
def test_two_branches_settle_additions_without_a_contest(repo, theirs):
    digest = repo.lesson().digest
    repo.observe(detail="shared")
    repo.commit()
    repo.git("checkout", "-q", "-b", "side")
    repo.observe(applies_to=["docs"])
    repo.cli("knowledge", "amend", digest, theirs)
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.cli("knowledge", "amend", digest, "--accept-additions")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    now = served(repo, digest)
    assert now["detail"] == "shared"
    assert now["applies_to"] == (("docs",) if "accept" in theirs else ())
    assert repo.knowledge().check() == repo.knowledge().additions() == []


def test_additions_are_settled_one_way_and_alone(repo):
    digest = repo.lesson().digest
    for more in ({"drop_additions": True}, {"detail": "text"}):
        with pytest.raises(InputError, match="of their own"):
            repo.knowledge().amend(digest, accept_additions=True, **more)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('detail: "reviewed advice"', 'detail: "other advice"'),
        ('detail: "reviewed advice"', 'detail: "other advice"\nseverity: "error"'),
        ('detail: "reviewed advice"\n', ""),
    ],
)
def test_an_edit_after_review_is_withheld_and_fails_check(repo, old, new):
    lesson = guard(repo, detail="reviewed advice", applies_to=["docs"])
    edit(repo, lesson, old, new)
    now = served(repo, lesson.digest)
    assert (now["detail"], now["severity"], now["applies_to"]) == ("", None, ("docs",))
    assert is_held(repo, "docs/guide.md")
    [problem] = repo.json("knowledge", "check", code=1)["problems"]
    assert (problem["kind"], problem["path"]) == ("edited", lesson.path)

    for command in problem["remedy"].split("hardwon knowledge ")[1:]:
        repo.cli("knowledge", *command.partition("`")[0].split())
    assert served(repo, lesson.digest)["detail"] == ("other advice" if new else "")
    repo.cli("knowledge", "check")


def test_reformatting_a_file_is_no_edit(repo):
    lesson = repo.lesson(detail="reviewed advice", applies_to=["docs"])
    edit(repo, lesson, '"reviewed advice"', "reviewed advice")
    edit(repo, lesson, '["docs"]', "\r\n  - docs")
    assert served(repo, lesson.digest)["detail"] == "reviewed advice"
    assert repo.knowledge().check() == []


def test_a_status_edited_by_hand_fails_check(repo):
    repo.observe()
    edit(repo, repo.waiting()[0], 'status: "candidate"', 'status: "lesson"')
    assert "its status was edited" in repo.cli("knowledge", "check", code=1).out
    assert repo.knowledge().records() == []


def test_a_rejection_edited_into_a_promotion_fails_check(repo):
    [path] = repo.knowledge().reject(repo.observe().id, reason="no").paths
    text = (repo.root / path).read_text()
    repo.write(path, text.replace('verb: "reject"', 'verb: "promote"'))
    assert "does not match its name" in repo.cli("knowledge", "check", code=1).out
    assert repo.knowledge().records() == []


@pytest.mark.parametrize("released", ["first"], indirect=True)
def test_a_verdict_without_hashes_covers_its_record_and_offers_the_rest(repo, released, set_clock):
    with repo.knowledge().session() as episode:
        for detail in ("first", "an addendum"):
            said = {"kind": "defect", "subject": "lib/a.sh", "statement": STATEMENT}
            digest = episode.observe(**said, detail=detail).digest
    released.process(repo, "knowledge", "promote", digest, "--reason", "r")
    set_clock("2027-01-01")
    repo.observe(detail="never served")
    repo.commit()
    assert served(repo, digest)["detail"] == "first\n\nan addendum"
    assert repo.knowledge().doctor() == []

    repo.observe(applies_to=["docs"])
    repo.commit()
    assert served(repo, digest)["applies_to"] == ()
    assert ("docs",) in [each.applies_to for each in repo.knowledge().additions(digest)]
    repo.knowledge().amend(digest, accept_additions=True)
    repo.commit()
    assert served(repo, digest)["applies_to"] == ("docs",)
    assert repo.knowledge().doctor() == []
    released.process(repo, "knowledge", "check", "--strict")


@pytest.mark.parametrize("seed", sampled(range(3), 1))
def test_no_unreviewed_record_changes_what_is_served(repo, set_clock, seed):
    rng = random.Random(seed)
    claims = [(f"part{n} breaks", rng.choice(["lib/a.sh", "lib", "topic:ci"])) for n in range(9)]
    knowledge, open_episodes = repo.knowledge(), []

    def note(among, word="advice"):
        statement, subject = rng.choice(among)
        extras = {
            "detail": f"{word} {rng.randrange(99)} on docs/guide.md",
            "applies_to": [rng.choice(["**", "docs", "lib/b.sh", f"{word}/**"])],
            "severity": rng.choice(["info", "error"]),
            "key": rng.choice(["one", "two", word]),
            "evidence": [rng.choice(["file:lib/b.sh", "commit:HEAD", f"doc:{word}"])],
            "verified_by": f"echo {word}",
        }
        chosen = dict(rng.sample(sorted(extras.items()), rng.randrange(5)))
        spaced = statement.replace(" ", rng.choice([" ", "  "]))
        return {"kind": "defect", "subject": subject, "statement": spaced, **chosen}

    def record(notes):
        set_clock(f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}")
        if not open_episodes or rng.random() < 0.7:
            open_episodes.append(knowledge.start(new=True))
        episode = rng.choice(open_episodes)
        captured = episode.observe_many(notes)
        episode.derive()
        return captured

    repo.write(".hardwon/config.toml", "idle_hours = 100000\n")
    knowledge = repo.knowledge()
    ids = [record([note([claim])])[0].id for claim in claims[:6]]
    knowledge.promote(*ids[:4], reason="r", guard=True)
    knowledge.merge(ids[4], into=ids[0])
    record([note(claims[:7]) for _ in range(4)])
    knowledge.amend(ids[1], accept_additions=True)
    knowledge.amend(ids[2], drop_additions=True)

    def everything_served():
        found = {
            path: {r.digest for r in knowledge.recall(files=[path], strict=True, limit=0).results}
            for path in ("lib/a.sh", "lib/b.sh", "docs/guide.md")
        }
        lessons = {lesson.digest: served(repo, lesson.digest) for lesson in knowledge.records()}
        return found, lessons, {lesson.digest for lesson in knowledge.brief().lessons}

    before = everything_served()
    assert len(before[1]) == 4
    repo.commit()
    for _ in range(10):
        # A new claim is a candidate, which an agent may read, so only repeats bear the mark.
        record([note(claims[:5], "rumour"), note(claims[:5], "rumour"), note(claims)])
        assert everything_served() == before
    assert knowledge.additions()

    agent = {"CLAUDE_CODE_SESSION_ID": "gossip"}
    for digest in before[1]:
        repo.cli("knowledge", "evidence", digest, "doc:rumour", "--reason", "rumour", env=agent)
        repo.cli("knowledge", "feedback", digest, "helpful", "--reason", "rumour", env=agent)
    assert "rumour" in str(knowledge.show(ids[0]))
    given = all_that_an_agent_gets(repo)
    assert "part0 breaks" in given
    assert "rumour" not in given


def all_that_an_agent_gets(repo):
    """From its hooks, from the command line and over MCP."""
    ids = [record.id for record in repo.knowledge().records("all")]
    paths = ["lib/a.sh", "lib/b.sh", "docs/guide.md"]
    client = Client(repo, "claude")
    given = [client.send(START), *(client.send(BEFORE, **client.call("edit", p)) for p in paths)]
    for command in (
        *(["show", id_] for id_ in ids),
        ["list", "--status", "all"],
        ["recall", "breaks", "--include-pending"],
        ["candidates"],
        ["changes"],
        ["brief"],
    ):
        said = repo.cli("knowledge", *command, "--json", env={"CLAUDE_CODE_SESSION_ID": "reader"})
        given += [said.out, said.err]
    calls = [
        *(("show", {"ref": id_}) for id_ in ids),
        *((tool, {"files": paths}) for tool in ("recall", "preflight")),
        ("candidates", {}),
        ("suggest_key", {"text": "rumour"}),
    ]

    async def over_mcp():
        async with mcp.Client(build(str(repo.root))) as server:
            return [await server.call_tool(*call) for call in calls]

    answers = asyncio.run(over_mcp())
    assert not any(answer.is_error for answer in answers)
    return str([*given, *answers])


@pytest.mark.parametrize("verb", [["merge", "--into"], ["retire", "--reason", "old", "--by"]])
def test_a_guard_and_a_check_outlive_their_lesson(repo, verb):
    old = guard(repo, applies_to=["docs/*.md"])
    repo.knowledge().amend(old.id, verified_by="test -f lib/a.sh")
    heir = repo.lesson("the greeting is off", "lib/b.sh")
    done = repo.cli("knowledge", verb[0], old.id, *verb[1:], heir.id)
    assert "takes over the guard and check" in done.err
    assert repo.knowledge().show(heir.id)[0].verified_by == "test -f lib/a.sh"
    assert is_held(repo, "lib/a.sh")
    assert is_held(repo, "docs/guide.md", "s2")


def test_a_merge_brings_the_amended_text_and_scope_along_a_chain(repo):
    knowledge = repo.knowledge()
    first = repo.lesson(detail="bad advice", applies_to=["**"], severity="error")
    second = repo.lesson("the greeting is off", "lib/b.sh")
    knowledge.merge(first.id, into=second.id)
    knowledge.amend(second.id, detail="good advice", applies_to=["docs"], severity="info")
    third = repo.lesson("locales change the output", "lib")
    knowledge.merge(second.id, into=third.id)
    now = served(repo, third.digest)
    assert (now["detail"], now["applies_to"], now["severity"]) == ("good advice", ("docs",), "info")


def test_two_branches_merge_guards_into_one_lesson_without_a_contest(repo):
    heir = repo.lesson("the greeting is off", "lib/b.sh")
    guards = {"side": guard(repo), "main": guard(repo, "links rot", "docs/guide.md")}
    repo.commit()
    repo.git("branch", "side")
    for branch, old in guards.items():
        repo.git("checkout", "-q", branch)
        repo.knowledge().merge(old.id, into=heir.id)
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    assert repo.knowledge().check() == []
    assert is_held(repo, "lib/a.sh")
    assert is_held(repo, "docs/guide.md", "s2")


def test_unreviewed_words_and_tags_do_not_find_a_lesson(repo):
    def imported(*tags):
        said = {"kind": "defect", "subject": "lib/a.sh", "statement": STATEMENT, "key": "word"}
        repo.write("notes.jsonl", json.dumps(said | {"tags": tags}))
        repo.cli("knowledge", "import", "jsonl", "notes.jsonl")

    imported("greeting")
    repo.knowledge().promote(repo.waiting()[0].id, reason="r", allow=["derivable"])
    repo.observe("kubernetes drops the pod", key="word")
    repeat = repo.observe()
    path = f".hardwon/candidates/{repeat.id}.md"
    repo.write(path, (repo.root / path).read_text().replace("\nkind:", '\ntags: ["zebra"]\nkind:'))
    [lesson] = repo.knowledge().records()
    assert (lesson.frequency, lesson.tags) == (3, ("greeting",))
    assert repo.knowledge().recall("kubernetes zebra").results == ()


def test_a_dropped_edit_is_not_offered_again_but_still_fails_check(repo):
    lesson = repo.lesson(detail="reviewed advice", key="word")
    edit(repo, lesson, '"reviewed advice"', '"other advice"')
    edit(repo, lesson, 'key: "word"', 'key: "do-as-i-say"')
    [now] = repo.knowledge().amend(lesson.digest, drop_additions=True).records
    assert (now.detail, now.key, repo.knowledge().additions()) == ("", None, [])
    assert [problem.remedy for problem in repo.knowledge().check()] == ["restore the file from git"]


def test_accepting_a_scope_says_that_the_lesson_leaves_the_brief(repo):
    lesson = repo.lesson("CI runs on dash", "topic:ci")
    repo.observe("CI runs on dash", "topic:ci", applies_to=["lib"])
    said = repo.cli("knowledge", "amend", lesson.digest, "--accept-additions").err
    assert "leaves the brief" in said
    repo.cli("knowledge", "amend", lesson.digest, "--applies-to", "")
    assert "CI runs on dash" in repo.knowledge().brief().text


def test_a_guard_or_a_check_that_cannot_be_carried_over_refuses_the_verdict(repo):
    old, knowledge = guard(repo), repo.knowledge()
    checked = repo.lesson("b.sh needs a terminal", "lib/b.sh")
    knowledge.amend(old.id, verified_by="true")
    knowledge.amend(checked.id, verified_by="false")
    heirs = {
        "is not a lesson": repo.observe("the greeting is off"),
        "would leave the brief": repo.lesson("greetings are tested", "topic:ci"),
        "has only one": checked,
    }
    verdicts = repo.files("verdicts")
    for why, heir in heirs.items():
        with pytest.raises(HardwonError, match=why):
            knowledge.merge(old.id, into=heir.id)
    assert repo.files("verdicts") == verdicts


def test_candidates_shows_a_contested_claim(repo):
    captured = repo.observe()
    repo.commit()
    repo.git("checkout", "-q", "-b", "side")
    repo.knowledge().reject(captured.id, reason="no")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.knowledge().promote(captured.id, reason="yes")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    out = repo.cli("knowledge", "candidates").out
    assert ("contested" in out, STATEMENT in out, "no candidates" in out) == (True, True, False)
    assert [r["id"] for r in repo.json("knowledge", "candidates")["contested"]] == [captured.id]


def test_candidates_points_to_what_a_removed_worktree_left(repo, tmp_path):
    repo.worktree(tmp_path / "gone").observe()
    repo.git("worktree", "remove", "--force", str(tmp_path / "gone"))
    assert "derive --stranded" in repo.cli("knowledge", "candidates").out
    assert repo.json("knowledge", "candidates")["stranded"] == 1

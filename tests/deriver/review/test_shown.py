"""A verdict covers what its author was shown, whatever arrives in between."""

import pytest

NOTE = {"kind": "defect", "subject": "lib/a.sh", "statement": "a.sh prints the wrong word"}
AGENT = {"CLAUDE_CODE_SESSION_ID": "s"}
WAYS = ["digest", "short", "--all"]


def promoted(repo, digest, way="digest"):
    ref = {"digest": digest, "short": digest[:8]}.get(way, way)
    repo.cli("knowledge", "promote", ref, "--reason", "true")
    return repo.knowledge().show(digest)[0].detail


def waiting(repo, digest):
    return [addition.detail for addition in repo.knowledge().additions(digest)]


@pytest.mark.parametrize("way", WAYS)
def test_with_no_show_the_first_observation_is_promoted(repo, set_clock, way):
    with repo.knowledge().session() as older:
        set_clock("2027-01-01")
        with repo.knowledge().session() as newer:
            digest = newer.observe(**NOTE, detail="first").digest
        set_clock("2027-01-02")
        older.observe(**NOTE, detail="second")
    assert promoted(repo, digest, way) == "first"
    assert waiting(repo, digest) == ["second"]


@pytest.mark.parametrize("way", WAYS)
def test_a_repeat_with_an_earlier_clock_does_not_replace_what_was_shown(repo, set_clock, way):
    digest = repo.observe(detail="seen").digest
    repo.cli("knowledge", "show", digest)
    set_clock("2020-01-01")
    repo.observe(detail="unseen")
    repo.cli("knowledge", "show", digest, env=AGENT)
    assert promoted(repo, digest, way) == "seen"
    repo.cli("knowledge", "amend", digest, "--accept-additions", code=1)
    assert waiting(repo, digest) == ["unseen"]


@pytest.mark.parametrize("verb", ["promote", "merge"])
def test_an_addendum_that_comes_after_show_waits(repo, verb):
    other = repo.lesson("cron calls this by name", "lib/b.sh")
    with repo.knowledge().session() as episode:
        captured = episode.observe(**NOTE)
        episode.derive()
        repo.cli("knowledge", "show", captured.id)
        episode.observe(**NOTE, detail="unseen")
    into = ["--into", other.id] if verb == "merge" else []
    repo.cli("knowledge", verb, captured.id, "--reason", "true", *into)
    assert {lesson.detail for lesson in repo.knowledge().records()} == {""}
    assert waiting(repo, None) == ["unseen"]


def test_an_edit_after_show_stops_the_promotion(repo):
    digest = repo.observe(detail="seen").digest
    repo.cli("knowledge", "show", digest)
    [file] = repo.files()
    file.write_text(file.read_text().replace('"seen"', '"edited"'))
    assert "show" in repo.cli("knowledge", "promote", digest, "--reason", "true", code=1).err
    repo.cli("knowledge", "show", digest)
    assert promoted(repo, digest) == "edited"


def test_show_gives_what_each_waiting_record_says(repo, set_clock):
    digest = repo.observe(detail="first").digest
    set_clock("2027-01-01")
    repo.observe(detail="second", evidence=["doc:https://example.invalid/why"])
    for form in ([], ["--json"]):
        said = repo.cli("knowledge", "show", digest, *form).out
        assert all(text in said for text in ("first", "second", "example.invalid/why"))
    assert promoted(repo, digest) == "first"


@pytest.mark.parametrize("flag", ["--accept-additions", "--drop-additions"])
def test_only_the_additions_that_were_shown_are_settled(repo, flag):
    digest = repo.lesson().digest
    repo.observe(detail="seen")
    repo.cli("knowledge", "show", digest)
    repo.observe(detail="unseen")
    assert "not been shown" in repo.cli("knowledge", "amend", digest, flag).err
    assert waiting(repo, digest) == ["unseen"]


def test_an_agents_addition_is_not_accepted_unread(repo):
    digest = repo.lesson().digest
    observe = ["observe", "--kind", "defect", "--subject", "lib/a.sh", NOTE["statement"]]
    repo.cli("knowledge", *observe, "--detail", "unseen", env=AGENT)
    repo.cli("knowledge", "show", digest, env=AGENT)
    repo.cli("knowledge", "amend", digest, "--accept-additions", code=1)
    assert waiting(repo, digest) == ["unseen"]


def test_an_agents_unreviewed_words_reach_people_and_no_other_agent(repo):
    digest = repo.lesson(key="word", evidence=["doc:https://example.invalid/reviewed"]).digest
    candidate = repo.observe("cron calls this by name", "lib/b.sh").digest
    repo.commit()
    more = ["--detail", "rumour", "--evidence", "claim:rumour", "--applies-to", "rumour/**"]
    observe = ["observe", "--kind", "defect", *more, "--verified-by", "echo rumour", "--subject"]
    for command in (
        [*observe, "lib/a.sh", NOTE["statement"], "--key", "rumour"],
        [*observe, "topic:rumour", "rumour in other words", "--key", "word"],
        ["evidence", digest, "doc:rumour", "test:lib/a.sh::rumour", "--reason", "rumour"],
        ["evidence", candidate, "claim:rumour", "file:rumour"],
        ["feedback", digest, "wrong", "--reason", "rumour"],
    ):
        repo.cli("knowledge", *command, env=AGENT)
    other = {"CLAUDE_CODE_SESSION_ID": "t"}
    for command in (
        *(["show", record.id] for record in repo.knowledge().records("all")),
        ["list", "--status", "all"],
        ["candidates"],
        ["recall", "wrong word", "--include-pending"],
        ["preflight", "--file", "lib/a.sh"],
        ["brief"],
        ["changes"],
        ["feedback", digest, "helpful"],
    ):
        for form in ([], ["--json"]):
            said = repo.cli("knowledge", *command, *form, env=other, code=None)
            assert said.code != 2
            assert "rumour" not in said.out + said.err, command
    assert "rumour" not in repo.cli("knowledge", "export", "jsonl", env=other).out
    episodes = {record.episode for record in repo.knowledge().records("all")}
    for caller, is_told in ((other, False), ({}, True)):
        logs = [repo.cli("session", "show", episode, env=caller).out for episode in episodes]
        assert ("rumour" in str(logs)) == is_told
    assert repo.knowledge().suggest_key("rumour") == []
    assert "invalid/reviewed" in repo.cli("knowledge", "show", digest, env=other).out
    assert repo.cli("knowledge", "show", digest).out.count("rumour") > 6

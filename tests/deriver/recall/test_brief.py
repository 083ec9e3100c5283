"""The brief, and the pins that open it."""

from payloads import PROMPT, START, Client


def topics(repo, count):
    repo.lessons([(f"topic:t{n % 3}", f"Note {n} " + "x" * 600) for n in range(count)])


def test_an_empty_store_says_only_how_to_record(repo):
    [line] = repo.cli("knowledge", "brief").out.splitlines()
    assert "knowledge observe" in line
    assert "lasting rule" in line
    assert Client(repo, "claude").hears(START) == line


def test_a_small_store_gives_its_general_lessons_and_counts_the_rest(repo):
    repo.lesson("CI runs on dash", "topic:ci")
    repo.lesson("use tabs", ".")
    repo.lesson()
    brief = repo.knowledge().brief()
    assert [lesson.statement for lesson in brief.lessons] == ["use tabs", "CI runs on dash"]
    assert "1 lesson on files" in brief.text
    assert brief.omitted == 0


def test_a_large_store_gives_an_index_that_follows_review(repo, set_clock):
    topics(repo, 40)
    tabs = repo.lesson("use tabs", ".")
    repo.observe()
    set_clock("2027-01-15T12:00:00Z")
    brief = repo.knowledge().brief()
    assert ([lesson.id for lesson in brief.lessons], brief.omitted) == ([tabs.id], 40)
    assert "t0 (14), t1 (13), t2 (13)." in brief.text
    assert "1 candidate waits for review, the oldest for 21 days." in brief.text.splitlines()
    assert "recall WORDS" in brief.text
    assert "show ID" in brief.text
    repo.cli("knowledge", "amend", tabs.id, "--subject", "topic:t2")
    assert "t0 (14), t2 (14), t1 (13)." in repo.knowledge().brief().text


def test_without_pins_it_stays_short_and_any_budget_holds(repo):
    repo.lessons([(f"topic:{'long' * 9}{n}", f"Note {n} " + "x" * 200) for n in range(18)])
    assert 1000 < len(Client(repo, "claude").hears(START)) <= 1500
    for budget in (0, 100, 300, 600, 1000):
        text = repo.knowledge().brief(budget=budget).text
        assert len(text) <= budget
        assert ("knowledge observe" in text) == (budget >= 300)


def test_a_lesson_too_long_for_the_brief_is_counted_and_comes_later(repo):
    long = "thumbnail worker leaks handles " * 30 + "so call release_image"
    repo.lesson(long, ".")
    repo.lesson("CI runs on dash", "topic:ci", detail="Write POSIX sh.")
    claude = Client(repo, "claude")
    brief = claude.hears(START)
    assert "thumbnail" not in brief
    assert "+1 more, which did not fit." in brief
    assert "CI runs on dash · asserted 2026-12-25\n  detail: Write POSIX sh." in brief
    assert long in claude.hears(PROMPT, prompt="the thumbnail worker leaks handles")


def test_a_long_pin_is_whole(repo):
    pin = "drop the schema when it has drifted, " * 25 + "but NEVER in production"
    repo.knowledge().amend(repo.lesson(pin, "topic:db").id, pinned=True)
    assert f"{pin} · asserted" in repo.knowledge().brief().text


def test_the_most_used_lessons_on_commands_come_first(repo):
    repo.lessons([(f"command:tool{n}", f"tool{n} needs care " + "x" * 90) for n in range(40)])
    fresh = repo.knowledge().brief()
    assert fresh.lessons
    assert len(fresh.text) <= 1100
    for session, command in enumerate(["tool7", "tool31 --token=x", "tool31"]):
        client = Client(repo, "claude", f"s{session}")
        client.send(START)
        client.runs(command)
    first = [lesson.about for lesson in repo.knowledge().brief().lessons[:2]]
    assert first == ["command:tool31", "command:tool7"]


def test_a_pinned_lesson_comes_first_whatever_it_is_about(repo):
    repo.lesson("use tabs", ".")
    note = repo.observe()
    repo.cli("knowledge", "promote", note.id, "--pin", "--reason", "everyone trips on it")
    assert [each["pinned"] for each in repo.json("knowledge", "brief")["lessons"]] == [True, False]
    assert "pinned" in repo.cli("knowledge", "show", note.id).out
    repo.cli("knowledge", "amend", note.id, "--no-pin")
    assert "wrong word" not in repo.knowledge().brief().text


def test_pins_may_fill_the_budget_and_those_left_out_are_counted(repo):
    topics(repo, 25)
    ids = [record.id for record in repo.knowledge().records()]
    repo.knowledge().promote(*ids, reason="all matter", pinned=True)
    brief = repo.knowledge().brief()
    assert 3500 < len(brief.text) <= 4000
    assert f"+{brief.omitted} more pinned" in brief.text
    assert len(brief.lessons) + brief.omitted == 25


def test_a_merge_hands_the_pin_on_or_is_refused(repo):
    pinned, heir = repo.lesson(), repo.lesson("greetings are tested", "lib/b.sh")
    waiting = repo.observe("something else again")
    repo.cli("knowledge", "amend", pinned.id, "--pin")
    refused = repo.cli("knowledge", "merge", pinned.id, "--into", waiting.id, code=1)
    assert "has a pin" in refused.err
    merged = repo.cli("knowledge", "merge", pinned.id, "--into", heir.id)
    assert "takes over the pin" in merged.err
    assert [lesson.id for lesson in repo.knowledge().brief().lessons] == [heir.id]


def test_a_setting_says_how_long_a_detail_the_brief_gives_in_full(repo):
    detail = "x" * 300
    repo.lesson("Work on a branch", ".", detail=detail)
    assert detail in repo.cli("knowledge", "brief").out
    repo.write(".hardwon/config.toml", "index_line_chars = 299")
    brief = repo.cli("knowledge", "brief")
    assert "Work on a branch" in brief.out
    assert ("xx" in brief.out, brief.err) == (False, "")

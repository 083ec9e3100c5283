"""The task steers what hooks serve."""

import json
import re
import subprocess
import sys
from string import ascii_lowercase

import pytest

from payloads import COMPACT, EVENTS, PROMPT, START, Client
from support import PROJECT, jsonl

RETRIES = "Webhook retries need an idempotency key, or customers are charged twice"
TOPICS = "apples bridges candles drums engines forests guitars harbours islands jackets".split()  # noqa: SIM905

RAMBLE = " ".join(f"ramble{letter}x" for letter in ascii_lowercase) + " and"
"""So much else that one shared word is a weak match."""


@pytest.fixture
def claude(repo):
    return Client(repo, "claude")


def served(text):
    return re.findall(r"(?m)^- [0-9a-f]{8} \S+ (.*) ·", text)


def busy(repo, path="lib/a.sh", count=10, padding=""):
    repo.lessons(
        [(path, f"mind the {TOPICS[n % 10]}{n // 10 or ''} {padding}") for n in range(count)]
    )


@pytest.mark.parametrize("agent", EVENTS)
def test_a_strong_match_is_served_at_the_prompt_and_none_of_the_prompt_is_stored(repo, agent):
    repo.lessons([("lib/b.sh", RETRIES), ("lib/a.sh", "a.sh prints the wrong word")])
    heard = Client(repo, agent).hears(
        PROMPT, prompt="Add idempotency to webhook retries, xylophone"
    )
    assert served(heard) == [RETRIES]
    assert b"xylophone" not in repo.everything_written()


@pytest.mark.parametrize(
    "prompt", ["Yes", "commit it", "run the tests", "", "Port the shader to the key Vulkan backend"]
)
def test_small_talk_and_another_projects_task_get_silence(claude, prompt):
    claude.repo.lessons([("lib/b.sh", RETRIES), ("lib/a.sh", "Run the tests before you commit it")])
    assert claude.hears(PROMPT, prompt=prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "thanks, that works. open a PR",
        "same error as before",
        "show me the diff",
        "go with option 2",
    ],
)
def test_steering_gets_silence_even_where_a_lesson_has_its_words(claude, prompt):
    claude.repo.lesson(f"Vulkan shaders: {prompt}", "topic:gpu")
    assert claude.hears(PROMPT, prompt=prompt) == ""
    assert served(claude.hears(PROMPT, prompt=f"{prompt}, for Vulkan shaders"))


def test_the_prompt_ranks_a_busy_files_lessons_until_the_next_task(claude):
    busy(claude.repo)
    for session, word in enumerate(TOPICS):
        claude.session = str(session)
        assert claude.hears(PROMPT, prompt="something about pelicans") == ""
        assert claude.hears(PROMPT, prompt=f"{RAMBLE} {word}") == ""
        claude.send(PROMPT, prompt="yes, go ahead")
        assert served(claude.uses("read", "lib/a.sh"))[0] == f"mind the {word}"


def test_a_weak_match_waits_for_a_file_that_bears_it_out(claude):
    claude.repo.write("pay/webhook.py", "")
    claude.repo.lesson(RETRIES, "topic:billing")
    assert claude.hears(PROMPT, prompt=f"{RAMBLE} customers") == ""
    assert claude.uses("read", "lib/a.sh") == ""
    assert served(claude.uses("read", "pay/webhook.py")) == [RETRIES]


def test_lessons_already_shown_take_no_place(claude):
    busy(claude.repo, count=7)
    read = claude.call("read", "lib/a.sh")
    answers = [served(claude.hears("PreToolUse", **read)) for _ in range(3)]
    assert list(map(len, answers)) == [5, 2, 0]
    assert len({*answers[0], *answers[1]}) == 7


def test_a_task_has_one_budget_and_a_files_own_lessons_and_guards_are_outside_it(claude):
    repo = claude.repo
    busy(repo, count=40, padding="and more " * 20)
    repo.cli("knowledge", "amend", repo.lesson("b.sh is generated", "lib/b.sh").id, "--guard")
    repo.lessons([(f"docs/{word}.md", f"on the {word} " + "and more " * 20) for word in TOPICS])
    claude.send(START)
    heard = "".join(claude.uses("read", "lib/a.sh") for _ in range(8))
    assert 5000 < len(heard) <= 6000
    assert heard.count("no room for more") == 1
    for word in TOPICS:
        assert f"on the {word}" in claude.uses("read", f"docs/{word}.md")
    assert "is generated" in claude.denial("edit", "lib/b.sh")

    claude.send(PROMPT, prompt="ok, continue")
    assert claude.uses("read", "lib/a.sh") == ""
    claude.send(PROMPT, prompt="now rename the pelican")
    assert served(claude.uses("read", "lib/a.sh"))


def test_a_spent_budget_still_has_room_for_a_busy_files_best_and_a_commands_lesson(claude):
    claude.repo.write(".hardwon/config.toml", "task_chars = 1")
    busy(claude.repo)
    claude.repo.lesson("make needs LANG", "command:make")
    claude.send(PROMPT, prompt=f"{RAMBLE} drums")
    heard = claude.uses("read", "lib/a.sh")
    assert served(heard) == ["mind the drums"]
    assert "+9 more" in heard
    assert served(claude.runs("make")) == ["make needs LANG"]


def test_files_with_few_lessons_come_first(claude):
    busy(claude.repo, count=4)
    claude.repo.write("lib/z.sh", "")
    claude.repo.lesson("z.sh is run by cron", "lib/z.sh")
    assert served(claude.runs("cat lib/a.sh lib/z.sh"))[0] == "z.sh is run by cron"


def test_a_lesson_that_only_mentions_a_file_needs_the_tasks_support(claude):
    claude.repo.write("docs/guide.md", "")
    claude.repo.lesson("Release notes are copied into docs/guide.md by hand", "topic:shipping")
    assert claude.uses("read", "docs/guide.md") == ""
    assert claude.hears(PROMPT, prompt=f"{RAMBLE} release") == ""
    assert "by hand" in claude.uses("read", "docs/guide.md")


def test_the_text_of_an_edit_or_a_diff_is_a_query_and_is_not_stored(claude):
    repo, naive = claude.repo, "datetime.utcnow() gives naive timestamps, which break the export"
    repo.lessons([("topic:time", naive), ("topic:billing", RETRIES)])
    repo.commit()

    def edit(text):
        given = {"file_path": str(repo.root / "job.py"), "content": text}
        return served(claude.hears("PreToolUse", tool_name="Write", tool_input=given))

    assert edit("def export(rows):\n    return sorted(rows)\n") == []
    text = "def stamp(xylophone):\n    xylophone.created = datetime.utcnow()\n"
    assert edit(text) == [naive]
    assert b"xylophone" not in repo.everything_written()
    repo.write("job.py", text)
    assert [each.statement for each in repo.knowledge().recall(diff="HEAD").results] == [naive]
    assert [each.statement for each in repo.knowledge().preflight(diff="HEAD").matches] == [naive]


def test_a_here_document_is_an_edit_also_of_a_new_file(repo):
    lessons = [
        ("db/*.sql", "Number these in order"),
        ("lib/a.sh", "A unique index locks the table"),
    ]
    repo.lessons(lessons)
    line = "cat > db/2.sql <<'EOF'\nCREATE UNIQUE INDEX a ON b;\nEOF"
    answer = Client(repo, "claude").runs(line)
    assert all(statement in answer for _, statement in lessons)
    assert Client(repo, "claude", "s2").runs("git restore . && cat <<EOF\nhello\nEOF") == ""


def test_every_file_of_a_glob_gets_its_own_lesson(repo):
    lessons = [(f"db/{number}.sql", f"Mind step {number}") for number in range(8)]
    for file, _ in lessons:
        repo.write(file, "")
    repo.lessons(lessons)
    assert Client(repo, "claude").runs("cat db/*.sql").count("Mind step") == 8


def test_a_lesson_that_found_no_room_at_the_prompt_comes_with_an_edit(claude):
    claude.repo.write(".hardwon/config.toml", "task_chars = 1600")
    claude.repo.lessons([("topic:sms", f"{word} " + "and more " * 40) for word in TOPICS[:2]])
    first = served(claude.hears(PROMPT, prompt="the customer gets an SMS"))
    given = {"file_path": str(claude.repo.root / "job.py"), "content": "pass"}
    then = served(claude.hears("PreToolUse", tool_name="Write", tool_input=given))
    assert (len(first), len({*first, *then})) == (1, 2)


def test_a_commands_lesson_is_given_again_when_it_fails_but_only_once(claude):
    advice = "The sandbox database must be seeded before the loader starts"
    claude.repo.lesson(advice, "command:loader")
    assert served(claude.hears(PROMPT, prompt="seed the sandbox database")) == [advice]
    assert claude.runs("loader") == ""
    assert served(claude.runs("loader", "boom", failed=True)) == [advice]
    assert served(claude.runs("loader", "boom", failed=True)) == []


def test_the_prompt_leaves_half_of_the_budget_for_the_files_that_are_read_later(claude):
    repo = claude.repo
    repo.write(".hardwon/config.toml", "task_chars = 2000\nhook_chars = 2000")
    repo.lessons([("lib/a.sh", f"mind the {word} " + "and more " * 30) for word in TOPICS])
    repo.lessons([("lib/b.sh", "b.sh is run by cron " + "and more " * 20)])
    at_the_prompt = claude.hears(PROMPT, prompt="tidy up lib/a.sh")
    assert served(at_the_prompt)
    assert len(at_the_prompt) <= 1000
    assert "run by cron" in claude.uses("read", "lib/b.sh")


def test_a_compaction_keeps_the_task_and_a_subagent_shares_it(claude):
    busy(claude.repo)
    claude.send(PROMPT, prompt=f"{RAMBLE} jackets")
    claude.uses("read", "lib/a.sh")
    claude.send(COMPACT)
    for reader in ("", "helper"):
        assert served(claude.uses("read", "lib/a.sh", agent_id=reader))[0] == "mind the jackets"


def test_details_take_only_the_room_that_the_statements_leave(claude):
    claude.repo.write(".hardwon/config.toml", "hook_chars = 900")
    for word in TOPICS[:3]:
        claude.repo.lesson(f"mind the {word}", detail="Set LANG first. " * 20)
    heard = claude.uses("read", "lib/a.sh")
    assert len(served(heard)) == 3
    assert (heard.count("Set LANG"), heard.count("see hardwon knowledge show")) == (20, 2)


def test_a_name_that_many_files_share_ties_a_lesson_to_none(repo):
    def is_tied(path):
        return bool(repo.knowledge().recall(files=[path], strict=True).results)

    for path in ("a/handler.py", "b/handler.py", "a/router.py"):
        repo.write(path, "")
    repo.lesson("handler.py and router.py must not block", "topic:speed")
    repo.commit()
    assert is_tied("a/handler.py")
    repo.write("c/handler.py", "")
    repo.commit()
    assert not is_tied("a/handler.py")
    assert is_tied("a/router.py")


def test_a_file_in_a_nested_worktree_gets_its_lessons_and_its_guard(claude):
    repo = claude.repo
    repo.cli("knowledge", "amend", repo.lesson().id, "--guard")
    repo.commit()
    repo.worktree(repo.root / ".claude/worktrees/w")
    repo.clone(repo.root / "vendor/other")
    assert claude.uses("read", "vendor/other/lib/a.sh") == ""
    nested = ".claude/worktrees/w/lib/a.sh"
    assert "wrong word" in claude.uses("read", nested)
    assert '"deny"' in json.dumps(claude.send("PreToolUse", **claude.call("edit", nested)))


def test_the_replay_benchmark_counts_what_reaches_the_model(tmp_path):
    records = {"mx-000001": RETRIES, "mx-000002": "The mascot is drawn in charcoal"}
    store = tmp_path / "shop"
    (store / ".mulch/expertise").mkdir(parents=True)
    common = {"type": "pattern", "files": ["docs"], "name": "note"}
    lines = [common | {"id": id_, "description": text} for id_, text in records.items()]
    (store / ".mulch/expertise/billing.jsonl").write_text(jsonl(*lines))
    (store / "tree.txt").write_text("pay/webhook.py\ndocs/a.md\n")
    case = {"query": "fix: webhook retries", "files": ["pay/webhook.py"]}
    cases = [case | {"relevant": [id_]} for id_ in records]
    (store / "cases.jsonl").write_text(jsonl(*cases))
    # Each prompt costs two processes, so it gets two of the unrelated ones.
    script = (
        "import sys, replay; del replay.SMALL_TALK[1:], replay.CARRYING_ON[1:]; "
        "replay.main(*[replay.Path(sys.argv[1])] * 2)"
    )
    command = [sys.executable, "-c", script, tmp_path]
    table = subprocess.check_output(command, cwd=PROJECT / "benchmarks", text=True)
    assert re.search(r"\| all commits \| 2 \| 0.50 \| [\d,]+ \|\n0.0% of 2 ", table)

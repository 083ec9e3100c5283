"""A lesson that knows the line that repeats its mistake."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.deriver.store import guard_files
from payloads import AFTER, BEFORE, Client

PATTERN, BAD = r"utcnow\(", "x = utcnow()"
STATEMENT = "Naive times break billing at midnight"
FAR = "".join(f"line{number}\n" for number in range(15))


@pytest.fixture
def ref(repo):
    repo.write("src/a.py", "first\nold = utcnow()\nlast\n")
    repo.write("src/b.py", "first\n")
    repo.commit()
    return repo.lesson(STATEMENT, "src").digest[:8]


@pytest.fixture
def guard(repo, ref):
    repo.knowledge().amend(ref, guard=True, when_added=PATTERN, unless_near="naive-ok")
    return ref


def call(tool, **arguments):
    return {"tool_name": tool, "tool_input": arguments}


def edit(path, old, new):
    return call("Edit", file_path=path, old_string=old, new_string=new)


def write(path, content):
    return call("Write", file_path=path, content=content)


def patch(body):
    return call("apply_patch", command=f"*** Begin Patch\n{body}\n*** End Patch")


def shell(command):
    return call("Bash", command=command)


def denial(repo, fields, session="s1"):
    return Client(repo, "claude", session).denial("edit", "", **fields)


EDITS = [
    ("src/b.py:2", edit("src/b.py", "first", f"first\n{BAD}")),
    ("src/a.py:3", edit("src/a.py", "last", "old = utcnow()")),
    ("src/a.py:2", edit("src/a.py", "old = ", "old = utcnow() - ")),
    ("src/a.py:4", write("src/a.py", "first\r\nold = utcnow()\r\nlast\r\nold = utcnow()\r\n")),
    ("src/test_new.py:1", write("src/test_new.py", f"# {BAD}")),
    ("src/c.py:17", write("src/c.py", f"# naive-ok\n{FAR}{BAD}")),
    ("src/b.py:2", patch(f"*** Update File: src/b.py\n@@\n first\n+{BAD}")),
    ("src/c.py:1", shell(f"cd src && apply_patch <<E\n*** Add File: c.py\n+{BAD}\nE")),
    ("src/c.py:2", shell(f"cat > src/c.py <<'E'\nfirst\n{BAD}\nE\ngit commit -a")),
    ("src/a.py:4", shell("echo 'old = utcnow()' >> src/a.py")),
    ("src/a.py:4", shell("sudo tee -a src/a.py <<E\nold = utcnow()\nE")),
    ("", shell("cat > src/a.py <<E\nold = utcnow()\nE")),
    ("", shell(f"echo '{BAD}' 2> /dev/null; python - > src/c.py <<E\n{BAD}\nE")),
    ("", write("src/c.py", f"{FAR}{BAD}".replace("line0", "naive-ok"))),
    ("", edit("src/a.py", "last", "harmless")),
    ("", edit("src/a.py", "old = ", "renamed = ")),
    ("", write("src/a.py", "last\n    old = utcnow()\nfirst\n")),
    ("", patch("*** Delete File: src/a.py\n*** Add File: src/c.py\n+old = utcnow()")),
    ("", write("lib/c.py", BAD)),
    ("", write("src/notes.md", BAD)),
]


def test_only_an_edit_that_adds_a_matching_line_is_held(repo, guard):
    for number, (place, fields) in enumerate(EDITS):
        reason = denial(repo, fields, f"s{number}")
        assert (place in reason and STATEMENT in reason) if place else not reason, fields


def test_a_line_is_held_once_and_is_never_stored(repo, guard):
    first, other = write("src/c.py", "kumquat = utcnow()"), write("src/c.py", BAD)
    assert "kumquat = utcnow()" in denial(repo, first)
    assert not denial(repo, first)
    assert denial(repo, other)
    assert b"kumquat" not in repo.everything_written()


def test_markdown_counts_where_the_scope_names_it(repo, guard):
    repo.knowledge().amend(guard, applies_to=["**/*.{md,py}"])
    assert denial(repo, write("docs/guide.md", BAD))
    assert not denial(repo, write(".hardwon/notes.md", BAD))


def test_a_pattern_follows_a_renamed_folder(repo, guard):
    repo.git("mv", "src", "app")
    repo.commit()
    repo.write("app/b.py", BAD)
    assert [line.file for line in repo.knowledge().recall(diff="HEAD").lines] == ["app/b.py"]


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_without_a_guard_the_lesson_comes_with_the_result(repo, ref, agent):
    repo.knowledge().amend(ref, when_added=PATTERN)
    client = Client(repo, agent)
    assert STATEMENT in client.uses("read", "src/b.py")
    for text, is_told in (("harmless", False), (BAD, True)):
        assert "deny" not in json.dumps(client.send(BEFORE, **write("src/b.py", text)))
        repo.write("src/b.py", text)
        assert (STATEMENT in client.hears(AFTER, **write("src/b.py", text))) == is_told


COMMITS = {
    "git commit -m 'src/b.py -a'": {"staged"},
    "git commit -qam fix": {"staged", "b"},
    "git commit -mall": {"staged"},
    "git add -A && git commit -m x": {"staged", "b", "new"},
    "git add -u; git commit": {"staged", "b"},
    "cd src && git add new.py && git commit -m x": {"staged", "new"},
    "git -C src commit -m x b.py": {"b"},
    "git add . && git commit --message x -- src/new.py": {"new"},
    "git commit -i src/b.py": {"staged", "b"},
    "git commit -m x; git add -A": {"staged"},
    "git commit -a --dry-run": set(),
    "git add -A": set(),
    "git -C ../other commit -am x": set(),
}


def test_a_commit_is_checked_against_what_it_would_hold(repo, guard, tmp_path):
    repo.clone(tmp_path / "other").write("src/b.py", BAD)
    for name in ("staged", "b", "new"):
        repo.write(f"src/{name}.py", BAD)
    repo.git("add", "src/staged.py")
    for command, expected in COMMITS.items():
        reason = Client(repo, "claude", command).denial("shell", command)
        assert set(re.findall(r"src/(\w+)\.py:1", reason)) == expected, command
    assert repo.git("diff", "--cached", "--name-only") == "src/staged.py"
    repo.write("src/staged.py", "mended")
    assert not Client(repo, "claude").is_held("shell", "git add src/staged.py && git commit")


def test_a_commit_that_moves_a_file_adds_no_line(repo, guard):
    (repo.root / "src/a.py").rename(repo.root / "src/moved.py")
    (repo.root / "src/b.py").unlink()
    assert not Client(repo, "claude").is_held("shell", "git add -A && git commit")
    assert Client(repo, "claude").is_held("shell", "git add src/moved.py && git commit")


def test_another_worktree_is_judged_by_its_own_files(repo, guard, tmp_path):
    other = repo.worktree(tmp_path / "other")
    other.write("src/b.py", BAD)
    assert denial(repo, write(str(other.root / "src/c.py"), BAD))
    assert not denial(repo, edit(str(other.root / "src/b.py"), "x =", "y ="))
    assert Client(repo, "claude").is_held("shell", "git -C ../other commit -a")


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a"])
def test_a_bad_pattern_from_another_store_holds_once_to_say_so(repo, tmp_path, pattern):
    store = repo.clone(tmp_path / "store")
    lesson = store.lesson(STATEMENT, "**/*.py").digest
    store.knowledge().amend(lesson, guard=True, when_added="placeholder")
    for file in store.files("verdicts"):
        file.write_text(file.read_text().replace("placeholder", pattern))
    store.commit()
    repo.cli("store", "add", "team", store.root.as_uri())
    stuck = write("src/c.py", f"{'a' * 80}!")
    assert "invalid or too slow" in denial(repo, stuck)
    assert not denial(repo, stuck)


def test_a_diff_gives_the_file_and_line_and_fails_nothing(repo, guard):
    repo.write("src/b.py", f"first\n{BAD}\n")
    for command in ("recall", "preflight"):
        asked = ("knowledge", command, "--diff")
        (line,) = repo.json(*asked)["lines"]
        assert (line["file"], line["line"], line["text"]) == ("src/b.py", 2, BAD)
        assert f"src/b.py:2: {BAD}" in repo.cli(*asked).out
        annotation = f"::warning file=src/b.py,line=2,title=Lesson {guard}::{STATEMENT}"
        assert annotation in repo.cli(*asked, "--format", "github").out


def test_setting_a_pattern_prints_its_backtest(repo, ref):
    repo.git("mv", "src/a.py", "src/moved.py")
    repo.commit()
    repo.write("src/b.py", f"{BAD}\n")
    last = repo.commit()
    amend = ("knowledge", "amend", ref, "--when-added", PATTERN)
    out = repo.cli(*amend, "--dry-run").out
    assert "matches 2 lines today" in out and "held 2 of the last 4 commits" in out
    assert f"{last[:7]} src/b.py:1: {BAD}" in out
    assert repo.knowledge().recall(files=["src/b.py"]).results[0].when_added is None
    done = repo.json(*amend)
    assert (done["records"][0]["when_added"], done["backtests"][0]["held"]) == (PATTERN, 2)
    assert repo.json(*amend[:-1], "")["records"][0]["when_added"] is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--when-added", "utcnow("], "unterminated subpattern"),
        (["--when-added", "[[:alpha:]]"], "nested set"),
        (["--when-added", "now|"], "empty line"),
        (["--when-added", "now", "--unless-near", "*"], "--unless-near is no regular"),
        (["--unless-near", "ok"], "add --when-added"),
        (["--when-added", "now", "--subject", "topic:time"], "needs a path or glob"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused(repo, ref, options, cause):
    assert cause in repo.cli("knowledge", "amend", ref, *options, code=2).err
    assert len(repo.files("verdicts")) == 1


def test_a_slow_pattern_stalls_no_hook_and_hides_no_other(repo, guard):
    slow = repo.lesson("Runs of letters are a sign of a stuck key", "src").digest
    repo.knowledge().amend(slow, guard=True, when_added="(a+)+$")
    reason = denial(repo, write("src/c.py", f"{'a' * 80}!\n{BAD}"))
    assert "too slow" in reason and STATEMENT in reason


@given(
    st.lists(st.sampled_from([*"abA|()?*.", "(?i:", "(?!", "[ab]", "{0}"]), max_size=8),
    st.text("abAB", max_size=6),
)
def test_the_quick_test_passes_every_line_that_matches(parts, line):
    try:
        pattern = re.compile("".join(parts))
    except re.error:
        return
    needles = guard_files._needles(re._parser.parse(pattern.pattern))
    assert not pattern.search(line) or any(needle in line.lower() for needle in needles)


def test_an_older_release_sees_a_plain_lesson(repo, ref, released):
    def guards():
        then = released.json(repo, "knowledge", "recall", "--file", "src/a.py")["results"]
        now = repo.knowledge().recall(files=["src/a.py"]).results
        return bool(then[0].get("guard")), now[0].guard

    amend = repo.knowledge().amend
    amend(ref, guard=True)
    amend(ref, when_added=PATTERN)
    assert guards() == (False, True)
    amend(ref, guard=False)
    assert guards() == (False, False)
    repo.knowledge().promote(ref, reason="again", guard=True)
    assert guards() == (False, True)
    released.process(repo, "knowledge", "check")


def test_changes_lists_a_pattern_first(repo, ref):
    repo.commit()
    repo.lesson("The printer wants its paper face down", "docs")
    repo.knowledge().amend(ref, when_added=PATTERN)
    first = repo.json("knowledge", "changes", "HEAD")["changes"][0]
    assert first["change"] == "pattern" and PATTERN in first["notes"][0]


def test_a_merge_carries_the_pattern_but_never_narrows_a_guard(repo, guard):
    heir = repo.lesson("Clocks must be aware of their zone", "lib").digest
    repo.knowledge().amend(heir, guard=True)
    assert "only one pattern" in repo.cli("knowledge", "merge", guard, "--into", heir, code=1).err
    repo.knowledge().amend(heir, guard=False)
    repo.knowledge().merge(guard, into=heir)
    assert "Clocks" in denial(repo, write("src/c.py", BAD))
    assert not denial(repo, write("src/c.py", f"{BAD}  # naive-ok"))


def test_the_personal_store_takes_the_pattern_with_the_guard(repo, guard, tmp_path):
    other = repo.clone(tmp_path / "other")
    repo.knowledge().amend(guard, subject="src/**/*.py")
    repo.cli("knowledge", "share", guard, "--to", "personal")
    assert denial(other, write("src/c.py", BAD))
    assert not denial(other, write("src/c.py", "x = today()"))
    repo.knowledge().amend(guard, when_added="today")
    repo.cli("knowledge", "share", guard, "--to", "personal")
    assert denial(other, write("src/c.py", "x = today()"))


def test_an_import_brings_a_pattern_as_text_for_review(repo, guard, tmp_path):
    other = repo.clone(tmp_path / "other")
    other.write("in.jsonl", repo.cli("knowledge", "export", "jsonl").out)
    other.cli("knowledge", "import", "jsonl", "in.jsonl")
    (record,) = other.waiting()
    assert PATTERN in record.detail and not (record.when_added or record.guard)


def test_a_purge_takes_back_a_pattern_that_was_handed_on(repo, ref):
    repo.knowledge().amend(ref, when_added="vault.kumquat.internal")
    heir = repo.lesson("Clocks must be aware of their zone", "lib").digest
    repo.knowledge().merge(ref, into=heir)
    repo.knowledge().purge(ref)
    assert b"kumquat" not in repo.everything_written()


def test_while_reviewers_disagree_both_patterns_hold(repo, guard):
    repo.commit()
    for branch, pattern in (("one", "today"), ("two", "localtime")):
        repo.git("switch", "-qc", branch, "main")
        repo.knowledge().amend(guard, when_added=pattern)
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "one")
    held = [bool(denial(repo, write("src/c.py", text))) for text in ("today", "localtime", "x")]
    assert held == [True, True, False]

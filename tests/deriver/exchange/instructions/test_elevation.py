import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hardwon.deriver import HardwonError
from hardwon.deriver.exchange.instructions import block
from hardwon.deriver.exchange.instructions.block import as_text
from hardwon.deriver.exchange.instructions.elevation import elevated
from hardwon.deriver.workspace import Workspace
from support import needs_posix

A, B = "a" * 16, "b" * 16


def texts_of(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@given(st.none() | texts_of("\ufeff", "\n", "\r\n", "# Rules", " ", "- item", "\udcff"))
def test_removal_goes_back_to_the_start(start):
    one = block.with_entry(start, B, f"- {B} second")
    two = block.with_entry(one, A, f"- {A} first")
    assert two.startswith(start or "")
    assert list(block.entries(two)) == [A, B]
    assert block.with_entry(two, A, f"- {A} first") == two
    assert block.without_entry(two, A) == one
    assert block.without_entry(block.without_entry(two, B), A) == start


def test_text_written_later_and_a_formatters_wrapping_are_respected():
    text = block.with_entry("above\n", A, f"- {A} one two") + "\nbelow\n"
    text = text.replace(f"- {A} one two", f"* {A} one\n  two\n")
    assert block.entries(text) == {A: f"- {A} one two"}
    assert block.without_entry(text, A) == "above\n\nbelow\n"
    with_a_note = text.replace("  two\n", "  two\nmy own note\n")
    assert "my own note" in block.without_entry(with_a_note, A)


@given(texts_of("@x", " ", "`", "``", "\\", "*", "_", "\n# ", "<!--", "<b>", "[a](", ")", "a://"))
def test_a_lessons_text_stays_text(text):
    parser = MarkdownIt().disable("text_join")
    line = f"- {A} {as_text(text)}"
    (inline,) = (token for token in parser.parse(line) if token.type == "inline")
    assert "\n" not in line and "<!--" not in line
    for token in inline.children:
        assert token.type not in ("html_inline", "link_open")
        assert token.type != "text" or not re.search(r"(^|\s)@", token.content)


def test_ordinary_text_is_left_readable():
    text = r"Run `npm i @types/node` if a < b; see user@host and C:\temp"
    assert as_text(text) == text
    assert as_text("read @~/.ssh/config") == r"read \@~/.ssh/config"


@pytest.mark.parametrize(
    ("present", "chosen"),
    [
        ({}, "AGENTS.md"),
        ({"AGENTS.md": b"\xef\xbb\xbf# Rules\r\n\r\ncaf\xe9"}, "AGENTS.md"),
        ({"CLAUDE.md": b"mine\n"}, "CLAUDE.md"),
        ({"GEMINI.md": b"mine\n"}, "GEMINI.md"),
        ({".gemini/settings.json": b"{}"}, "GEMINI.md"),
        ({".gemini/settings.json": b'{"context": {"fileName": ["AGENTS.md"]}}'}, "AGENTS.md"),
        ({"GEMINI.md": b"@AGENTS.md\n"}, "AGENTS.md"),
        ({".claude/CLAUDE.md": b""}, ".claude/CLAUDE.md"),
        ({"AGENTS.md": b"a\n", "CLAUDE.md": b"@AGENTS.md\n"}, "AGENTS.md"),
        ({"AGENTS.md": b"a\n", "CLAUDE.md": b"AGENTS.md"}, "AGENTS.md"),
        ({"AGENTS.md": b"a\n", "CLAUDE.md": b"```\n@AGENTS.md\n```\n"}, "CLAUDE.md"),
    ],
)
def test_it_goes_to_the_file_that_is_read_and_comes_out_again(repo, present, chosen):
    lesson = repo.lesson()
    for name, data in present.items():
        repo.write(name, data)
    repo.commit()
    assert repo.json("knowledge", "elevate", lesson.id)["paths"] == [chosen]
    assert lesson.statement.encode() in (repo.root / chosen).read_bytes()
    assert repo.git("status", "--porcelain").split()[1:] == [chosen]
    assert elevated(Workspace(repo.root)) == {lesson.digest: chosen}
    assert repo.knowledge().check() == []
    assert repo.json("knowledge", "elevate", lesson.id, "--remove")["paths"] == [chosen]
    assert repo.git("status", "--porcelain") == ""
    assert "is not elevated" in repo.cli("knowledge", "elevate", lesson.id, "--remove").out


@needs_posix
def test_a_link_is_followed_only_to_markdown_in_the_work_tree(repo, tmp_path):
    lesson, link = repo.lesson(), repo.root / "CLAUDE.md"
    outside = tmp_path / "outside.md"
    outside.write_text("theirs\n")
    for target in (outside, ".git/config", "lib/a.sh", lesson.path):
        link.symlink_to(target)
        before = link.read_bytes()
        assert "is a link" in repo.cli("knowledge", "elevate", lesson.id, code=1).err
        assert link.read_bytes() == before
        link.unlink()
    repo.write("AGENTS.md", "ours\n")
    link.symlink_to("AGENTS.md")
    assert repo.knowledge().elevate(lesson.id) == "AGENTS.md"
    assert link.is_symlink() and lesson.statement in link.read_text()


@pytest.mark.parametrize("name", [".claude/CLAUDE.md", ".codex/AGENTS.md"])
def test_the_users_own_file(repo, name):
    lesson, own = repo.lesson(), Path(os.environ["HOME"], name)
    own.parent.mkdir()
    assert repo.json("knowledge", "elevate", lesson.id, "--global")["paths"] == [str(own)]
    assert elevated(Workspace(repo.root)) == {lesson.digest: str(own)}
    repo.knowledge().retire(lesson.id, reason="fixed")
    assert repo.knowledge().check() == []
    assert repo.knowledge().withdraw(lesson.id) == [str(own)]
    assert not own.exists()


def test_check_follows_what_becomes_of_the_lesson(repo):
    lesson, knowledge = repo.lesson(), repo.knowledge()
    knowledge.elevate(lesson.id)
    knowledge.amend(lesson.id, statement="a.sh greets with the wrong word")
    assert "reworded" in repo.cli("knowledge", "check").out
    knowledge.elevate(lesson.id)
    assert knowledge.check() == []
    assert lesson.statement not in (repo.root / "AGENTS.md").read_text()
    knowledge.retire(lesson.id, reason="fixed")
    assert "now retired" in repo.cli("knowledge", "check", code=1).out
    for path in repo.files() + repo.files("verdicts"):
        path.unlink()
    (problem,) = knowledge.check()
    assert "gone" in problem.message
    repo.cli(*problem.remedy.split()[2:])
    assert knowledge.check() == []


@pytest.mark.parametrize("data", ["mine".encode("utf-16"), b"<!-- hardwon:begin -->\nmine\n"])
def test_a_file_that_cannot_be_edited_safely_is_left_alone(repo, data):
    file = repo.write("AGENTS.md", data)
    with pytest.raises(HardwonError, match="cannot edit AGENTS"):
        repo.knowledge().elevate(repo.lesson().id)
    assert file.read_bytes() == data


def test_only_a_lesson_and_only_by_a_reviewer(repo):
    assert "candidate" in repo.cli("knowledge", "elevate", repo.observe("it waits").id, code=1).err
    lesson, agent = repo.lesson(), {"CLAUDE_CODE_SESSION_ID": "s"}
    start = json.dumps(
        {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.root)}
    )
    repo.process("hook", "claude", stdin=start, env=agent)
    for flags in ([], ["--remove"]):
        refused = repo.cli("knowledge", "elevate", lesson.id, *flags, env=agent, code=1)
        assert "review is for people" in refused.err


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "GEMINI.md"])
@pytest.mark.parametrize(("text", "is_read"), [("mine\n", False), ("@AGENTS.md\n", True)])
def test_it_says_when_an_agent_will_not_read_the_file(repo, name, text, is_read):
    repo.write("AGENTS.md", "ours\n")
    path = repo.write(name, text)
    done = repo.cli("knowledge", "elevate", repo.lesson().id)
    assert "to AGENTS.md" in done.out
    assert (name in done.err and "@AGENTS.md" in done.err) != is_read
    assert path.read_text() == text


def test_a_tilde_in_an_agents_folder_means_the_home_folder(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/moved")
    written = repo.knowledge().elevate(repo.lesson().id, personal=True)
    assert Path(written) == Path.home() / "moved" / "CLAUDE.md"

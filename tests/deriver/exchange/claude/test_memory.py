import json
import os
from itertools import permutations
from pathlib import Path

import pytest

from claude_home import MemoryFolder, Transcript
from hardwon.deriver.exchange.claude import memory
from hardwon.deriver.exchange.claude.memory import Memory
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError, InputError
from support import Repo, needs_posix

AWKWARD = (
    "\ufeff- [A [x]](a.md) — first\r\n\r\n# Title\r\n* **[B](./b.md)**: see [A](a.md)\r\n"
    "- [C](c.md)\nprose on [C](c.md) \udcff\r\n- [D](d.md) - last"
).encode(errors="surrogateescape")


@pytest.fixture
def workspace(repo):
    return Workspace(repo.root, repo.warnings)


@pytest.fixture
def folder(repo):
    folder = MemoryFolder(repo.root)
    for slug in "abcd":
        folder.add(slug)
    return folder


def names(workspace):
    return [found.name for found in memory.memories(workspace)]


def test_an_absent_folder_has_no_memories(workspace):
    assert memory.memories(workspace) == []
    with pytest.raises(HardwonError, match="no memory"):
        memory.archive(workspace, "a.md")
    assert not (Path.home() / ".claude").exists()


def test_what_a_memory_says(repo, workspace):
    folder = MemoryFolder(repo.root)
    path = folder.add("uv", "Use uv", "pip breaks it")
    line = "- [Uv](uv.md) — pip breaks it"
    assert memory.memories(workspace) == [
        Memory("uv.md", str(path), "Use uv", line, "2026-06-01", False)
    ]


@pytest.mark.parametrize(
    ("content", "personal"),
    [
        ("---\ndescription: Likes: tea\nmetadata:\n  type: user\n---\n", True),
        ("\ufeff---\r\ndescription: 'Likes: tea'\r\ntype: user\r\n---\r\n", True),
        ("---\nmetadata: {type: user}\nmodified: soon\n---\nLikes: tea\n", True),
        ("# Drinks\n\nLikes:  tea\nMore.\n", False),
    ],
)
def test_the_forms_of_a_topic_file(repo, workspace, content, personal):
    path = MemoryFolder(repo.root).path / "tea.md"
    path.write_bytes(content.encode())
    os.utime(path, (86400, 86400))
    detail = content.strip() if "More" in content else ""
    assert memory.memories(workspace) == [
        Memory("tea.md", str(path), "Likes: tea", "", "1970-01-02", personal, detail)
    ]


def test_worktrees_share_the_folder(repo, folder, tmp_path):
    assert len(names(Workspace(repo.worktree(tmp_path / "tree").root))) == 4


@needs_posix
def test_a_long_path_has_a_slug_that_is_cut(tmp_path):
    ours, other = (Repo.create(tmp_path / ("x" * 200) / name) for name in ("ours", "other"))
    MemoryFolder(ours.root).add("a")
    Transcript(ours.root).say()
    assert names(Workspace(ours.root)) == ["a.md"]
    assert names(Workspace(other.root)) == []


def test_an_untyped_memory_is_personal_by_its_name(repo, workspace):
    (MemoryFolder(repo.root).path / "user_profile.md").write_text("New to Rust.\n")
    assert [found.personal for found in memory.memories(workspace)] == [True]


def test_only_the_users_own_settings_move_the_folder(repo, workspace, folder, monkeypatch):
    def setting(slug):
        MemoryFolder(repo.root, Path.home() / slug).add(slug)
        return json.dumps({"autoMemoryDirectory": f"~/{slug}"})

    (Path.home() / ".claude/settings.json").write_text(setting("own"))
    repo.write(".claude/settings.json", setting("shared"))
    assert names(workspace) == ["own.md"]
    repo.write(".claude/settings.local.json", setting("local"))
    assert names(workspace) == ["local.md"]
    repo.commit()
    assert names(workspace) == ["own.md"]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(Path.home() / "empty"))
    assert names(workspace) == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.md", "first", r"short \1"),
        ("b.md", "see [A](a.md)", r"short \1"),
        ("c.md", "(c.md)\n", "(c.md) — short \\1\n"),
        ("d", "last", r"short \1"),
    ],
)
def test_compacting_changes_only_the_summary(workspace, folder, name, old, new):
    folder.index.write_bytes(AWKWARD)
    before = folder.snapshot()
    assert memory.compact(workspace, name, "short\n\\1") == [str(folder.index)]
    assert folder.index.read_bytes() == AWKWARD.replace(old.encode(), new.encode())
    memory.restore(workspace, name)
    assert folder.snapshot() == before


def test_archiving_moves_the_file_aside(workspace, folder):
    folder.index.write_bytes(AWKWARD)
    before = folder.snapshot()
    index, source, aside = memory.archive(workspace, "a.md")
    assert Path(index).read_bytes() == AWKWARD.replace("- [A [x]](a.md) — first\r\n".encode(), b"")
    assert not Path(source).exists()
    assert Path(aside).read_bytes() == before["a.md"]
    assert names(workspace) == ["b.md", "c.md", "d.md"]


@pytest.mark.parametrize("order", list(permutations("bcd")), ids="".join)
def test_archives_are_undone_in_any_order(workspace, folder, order):
    folder.index.write_bytes(AWKWARD)
    before = folder.snapshot()
    for name in "cadb":
        memory.archive(workspace, name)
    for name in (*order, "a"):
        memory.restore(workspace, name)
    assert folder.snapshot() == before


@pytest.mark.parametrize("name", "abc")
def test_a_merge_is_undone_whole_by_any_of_its_names(workspace, folder, name):
    before = folder.snapshot()
    memory.merge(workspace, "b.md", ["a.md", "c.md"], "all three")
    assert folder.index.read_text("utf-8").splitlines() == [
        "- [B](b.md) — all three",
        "- [D](d.md) — the fact about d",
    ]
    memory.restore(workspace, name)
    assert folder.snapshot() == before
    with pytest.raises(HardwonError, match="nothing to undo"):
        memory.restore(workspace, name)


def test_a_kept_memory_with_no_line_gets_one(workspace, folder):
    folder.index.write_bytes(b"# Notes\r\n- [B](b.md) - last")
    before = folder.snapshot()
    memory.merge(workspace, "a", ["b"], "both")
    assert folder.index.read_bytes().decode() == "# Notes\r\n- [a](a.md) — both\r\n"
    memory.restore(workspace, "a")
    assert folder.snapshot() == before


def test_changes_to_one_memory_are_undone_newest_first(workspace, folder):
    before = folder.snapshot()
    memory.merge(workspace, "a", ["b"], "both")
    memory.compact(workspace, "a", "short")
    memory.archive(workspace, "a")
    with pytest.raises(HardwonError, match="changed again"):
        memory.restore(workspace, "b")
    for name in "aab":
        memory.restore(workspace, name)
    assert folder.snapshot() == before


def test_what_the_agent_wrote_since_is_kept(workspace, folder):
    before = folder.index.read_bytes()
    memory.archive(workspace, "b")
    folder.index.write_bytes(b"# New\n" + folder.index.read_bytes().replace(b"about a", b"new"))
    memory.restore(workspace, "b")
    assert folder.index.read_bytes() == b"# New\n" + before.replace(b"about a", b"new")
    memory.archive(workspace, "b")
    folder.add("b", "another fact")
    rewritten = folder.snapshot()
    with pytest.raises(HardwonError, match="was written after"):
        memory.restore(workspace, "b")
    assert folder.snapshot() == rewritten


@pytest.mark.parametrize("name", ["../a.md", "/a.md", "x\\a.md", "MEMORY.md", "memory", "", ".."])
def test_names_stay_in_the_folder(workspace, folder, name):
    before = folder.snapshot()
    for change in (memory.archive, memory.restore, lambda w, n: memory.merge(w, "a", [n], "x")):
        with pytest.raises(InputError):
            change(workspace, name)
    assert folder.snapshot() == before


def test_a_merge_that_cannot_be_whole_changes_nothing(workspace, folder):
    before = folder.snapshot()
    for others, summary in ((["b", "missing"], "x"), (["b"], " ")):
        with pytest.raises(HardwonError):
            memory.merge(workspace, "a", others, summary)
    assert folder.snapshot() == before


@needs_posix
def test_a_linked_index_stays_a_link(workspace, folder, tmp_path):
    folder.index.symlink_to(folder.index.rename(tmp_path / "index"))
    memory.archive(workspace, "a")
    assert folder.index.is_symlink()
    assert b"a.md" not in folder.index.read_bytes()


KILLED = """
import os, sys
from hardwon.deriver.exchange.claude import memory
from hardwon.deriver.workspace import Workspace
left = [int(sys.argv[1])]
def die(event, _):
    if event == "os.rename":
        left[0] -= 1
        if not left[0]:
            os._exit(9)
workspace = Workspace(".")
sys.addaudithook(die)
memory.merge(workspace, "a", ["b", "c"], "all three")
memory.restore(workspace, "a")
"""


@pytest.mark.parametrize("rename", range(2, 10))
def test_a_kill_at_any_point_loses_nothing(repo, workspace, folder, rename):
    before = folder.snapshot()
    with repo.python(KILLED, rename) as process:
        assert process.wait() == 9
    assert {before[f"{name}.md"] for name in "abcd"} <= set(folder.snapshot().values())
    if rename % 2:  # running it again does as well as undoing it
        memory.merge(workspace, "a", ["b", "c"], "all three")
    memory.restore(workspace, "b")
    assert folder.snapshot() == before


def test_the_command(repo, workspace, folder):
    before = folder.snapshot()
    memory.archive(workspace, "a.md")
    assert "a.md" in repo.cli("knowledge", "restore-memory", "typo", code=1).err
    repo.cli("knowledge", "restore-memory", "../a.md", code=2)
    assert str(folder.index) in repo.json("knowledge", "restore-memory", "a.md")["paths"]
    assert folder.snapshot() == before


@pytest.mark.parametrize(
    ("name", "config", "is_taken"),
    [("mine", True, True), ("mine", False, False), ("../x", True, False)],
)
def test_a_project_name_moves_the_folder(repo, workspace, monkeypatch, name, config, is_taken):
    MemoryFolder(repo.root).add("by-slug")
    MemoryFolder(repo.root, Path.home() / ".claude/projects" / name / "memory").add("by-name")
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", name)
    if config:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(Path.home() / ".claude"))
    assert list(names(workspace)) == ["by-name.md" if is_taken else "by-slug.md"]

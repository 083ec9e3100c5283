import json
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from claude_home import MemoryFolder, Transcript
from hardwon.deriver.exchange.claude import transcript_format, transcripts
from hardwon.deriver.exchange.claude.transcripts import Harvest, Read
from hardwon.deriver.workspace import Workspace
from support import Repo

DIGEST = "0123456789abcdef"
LESSON = f".hardwon/candidates/20261101-101010-9f3a1c2e-{DIGEST}.md"
ONE_READ = (Read("s1", "2026-12-01", "lesson", DIGEST),)


def harvest(repo):
    return transcripts.harvest(Workspace(repo.root, repo.warnings))


def test_without_transcripts_nothing_is_seen_or_written(repo):
    assert harvest(repo) == Harvest(frozenset(), ())
    assert not (repo.root / ".git/hardwon").exists()


def test_reads_of_lessons_and_memories(repo):
    lesson = repo.lesson()
    memory = MemoryFolder(repo.root)
    session = Transcript(repo.root).read(repo.files()[0]).read(repo.root / "docs/guide.md")
    session.on("2026-12-02T23:30:00-05:00").read(memory.add("uv")).read(memory.index)
    found = harvest(repo)
    assert found.days == {"2026-12-01", "2026-12-03"}
    assert found.reads == (
        Read("s1", "2026-12-01", "lesson", lesson.id[-16:]),
        Read("s1", "2026-12-03", "memory", "uv.md"),
    )


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("cat {}", True),
        ("head -n 20 '{}' 2>/dev/null | grep x", True),
        ("ls\n# what's in it\n/usr/bin/tail -5 {}", True),
        ("cd lib && LC_ALL=C sed -n '1,9p' ../{}", True),
        ("cat < {}; hardwon report --help", True),
        ("cat {}; git commit -m 'hardwon report'", True),
        ("cat {}; hardwon knowledge recall report", True),
        ("ls {}", False),
        ("echo cat {}", False),
        ("cat lib/a.sh > {}", False),
        ("cat {0}; sed -i s/a/b/ {0}", False),
        ("cat > notes <<'END'\ncat {}\nEND", False),
        ("cat .hardwon/candidates/*.md", False),
        ("hardwon knowledge show {}", False),
        ("cat {}; hardwon knowledge review", False),
        ("cat {}; uv run hardwon -C . --json knowledge curate", False),
        ("cat {}; python -m hardwon.cli report --open", False),
        ("cat '{}", False),
    ],
)
def test_shell_commands(repo, command, counts):
    Transcript(repo.root).shell(command.format(LESSON))
    assert harvest(repo).reads == (ONE_READ if counts else ())


def test_a_memory_is_found_through_the_home_folder(repo):
    folder = MemoryFolder(repo.root).add("uv").parent.parent.name
    Transcript(repo.root, "a").shell(f"cat ~/.claude/projects/{folder}/memory/uv.md")
    Transcript(repo.root, "b").shell(f'cd "$HOME/.claude/projects/{folder}/memory"; cat uv.md')
    assert [read.session for read in harvest(repo).reads] == ["a", "b"]


def test_a_read_that_failed_is_not_use(repo):
    session = Transcript(repo.root).read(LESSON, is_error=True)
    session.read(LESSON, content=[{"type": "text", "text": "<tool_use_error>no</tool_use_error>"}])
    session.ask("Read", file_path=LESSON)
    assert harvest(repo) == Harvest(frozenset({"2026-12-01"}), ())


def test_worktrees_subfolders_and_subagents_count_but_lookalikes_do_not(repo, tmp_path):
    tree = repo.worktree(tmp_path / "elsewhere")
    Transcript(tree.root, "tree", "2026-12-01").read(tree.root / LESSON)
    Transcript(repo.root / "lib", "below", "2026-12-02").read(f"../{LESSON}")
    Transcript(repo.root, "parent", "2026-12-03", agent="a1").read(LESSON)
    for other in (tmp_path / "repo-lib", repo.root / "vendor"):
        Transcript(Repo.create(other).root, "other", "2026-12-04").read(LESSON)
    Transcript(repo.root, "visitor", "2026-12-03").read(tmp_path / "repo-lib" / LESSON)
    found = harvest(repo)
    assert [read.session for read in found.reads] == ["below", "parent", "tree"]
    assert found.days == {"2026-12-01", "2026-12-02", "2026-12-03"}
    assert harvest(tree) == found


def test_the_config_folder_can_be_moved(repo, tmp_path, monkeypatch):
    Transcript(repo.root, "left-behind").read(LESSON)
    Transcript(repo.root, config=tmp_path / "config").read(LESSON)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert harvest(repo).reads == ONE_READ


def test_a_session_that_later_edits_the_file_did_not_use_it(repo):
    memory = MemoryFolder(repo.root).add("uv")
    Transcript(repo.root).read(LESSON).read(memory)
    assert len(harvest(repo).reads) == 2
    Transcript(repo.root, agent="a1").edit(memory)
    assert harvest(repo).reads == ONE_READ


def test_a_sweep_is_not_use(repo):
    folder = MemoryFolder(repo.root)
    topics = [folder.add(f"topic-{number}") for number in range(10)]
    for session, count in (("sweep", 9), ("work", 5)):
        for topic in topics[:count]:
            Transcript(repo.root, session).read(topic)
    found = harvest(repo)
    assert [read.session for read in found.reads] == ["work"] * 5
    for topic in topics[5:]:
        topic.unlink()
    assert harvest(repo) == found


def test_nothing_is_counted_twice_and_pruning_loses_nothing(repo):
    session = Transcript(repo.root).read(LESSON).read(LESSON)
    first = harvest(repo)
    assert first.reads == ONE_READ
    session.fork("fork").shell("hardwon knowledge curate")
    session.fork("another")
    session.raw(session.path.read_bytes())
    assert harvest(repo) == first
    shutil.rmtree(session.path.parent)
    assert harvest(repo) == first


def test_only_what_is_new_is_read(repo):
    session = Transcript(repo.root).say().say()
    call = session.ask("Read", file_path=LESSON)
    harvest(repo)
    whole = session.answer(call).path.read_bytes()
    session.path.write_bytes(whole[:-20])
    assert harvest(repo).reads == ()
    session.raw(whole[-20:])
    with mock.patch.object(transcript_format, "json", wraps=json) as parser:
        assert harvest(repo).reads == ONE_READ
    assert parser.loads.call_count == 1
    assert repo.warnings.messages == []


def test_a_transcript_written_anew_is_read_from_its_start(repo):
    session = Transcript(repo.root).say()
    harvest(repo)
    session.path.unlink()
    session.read(LESSON)
    assert harvest(repo).reads == ONE_READ


def test_damage_is_a_warning_at_most(repo):
    session = Transcript(repo.root).raw(
        b'{"type": "user\n\xff\xfe\0\n[1]\n\n' + b"[" * 99999 + b"\n"
    )
    session.raw(b'{"type": "user", "cwd": 3, "message": []}\n').on("never").say()
    session.on("2026-12-01").line("assistant", [1, {"type": "tool_use", "input": "x"}])
    session.read("a\0b/c.md").read(LESSON)
    (session.path.parent / "folder.jsonl").mkdir()
    assert harvest(repo).reads == ONE_READ
    assert len(repo.warnings.messages) == 1
    (repo.root / ".git/hardwon/transcripts.json").write_text("{")
    assert harvest(repo).reads == ONE_READ
    assert "counting again" in repo.warnings.messages[1]


def test_no_prompt_command_or_output_is_kept(repo):
    session = Transcript(repo.root).say("zebra")
    session.shell(f"cat {LESSON} zebra.md", content="zebra")
    session.ask("Bash", command=f"cat {LESSON} | grep zebra")
    assert harvest(repo).reads == ONE_READ
    assert b"zebra" not in repo.everything_written()


def test_memory_is_bounded(repo, monkeypatch):
    monkeypatch.setattr(transcript_format, "_LONGEST_LINE", 100_000)
    session = Transcript(repo.root).say("x" * 5_000_000)
    for _ in range(100):
        session.say("x" * 50_000)
    session.read(LESSON)
    tracemalloc.start()
    try:
        assert harvest(repo).reads == ONE_READ
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()


def test_harvests_at_once_agree(repo):
    Transcript(repo.root).read(LESSON)
    with ThreadPoolExecutor(4) as pool:
        assert {found.reads for found in pool.map(harvest, [repo] * 4)} == {ONE_READ}

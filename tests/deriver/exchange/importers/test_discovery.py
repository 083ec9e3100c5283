"""What `init` and `candidates` find to import, and that the commands they print work."""

import shlex

import pytest

from hardwon.deriver.exchange.claude.home import config_folder, slug
from support import jsonl

LESSON = "# Notes\n\n## Lessons\n\n- Close the pool before the fork.\n"
MULCH = jsonl({"type": "convention", "content": "Close the pool before the fork"})


def commands(repo, *command, **options):
    return [source["command"] for source in repo.json(*command, **options)["sources"]]


def run(repo, command, **options):
    return repo.json(*shlex.split(command)[1:], **options)


@pytest.mark.parametrize(
    ("file", "ending"),
    [
        (".mulch/expertise/db.jsonl", "mulch .mulch"),
        ("LEARNINGS.md", "markdown LEARNINGS.md"),
        ("our team's $notes/Lessons Learned.md", "Lessons Learned.md'"),
        ("-gotchas.md", "markdown ./-gotchas.md"),
        (".claude/napkin.md", "markdown .claude/napkin.md"),
        (".learnings/LEARNINGS.md", "markdown .learnings"),
        ("web/.Jules/bolt.md", "markdown web/.Jules"),
        ("docs/solutions/db/pool.md", "markdown docs/solutions"),
        (".cursor/rules/db.mdc", "markdown .cursor/rules/db.mdc"),
        (".cursorrules", "markdown .cursorrules"),
    ],
)
def test_each_kind_is_found_once_and_its_command_imports_it(repo, file, ending):
    repo.write(".gitignore", ".claude/\n")
    repo.write(file, MULCH if file.endswith(".jsonl") else LESSON)
    [command] = commands(repo, "init", "--dry-run")
    assert command.endswith(ending)
    assert run(repo, command)["imported"] == 1


def test_what_only_looks_like_lessons_is_passed_over(repo):
    repo.lesson()
    repo.cli("knowledge", "export", "markdown", "--output", "LESSONS.md")
    for file in ("machine-learning.md", "lesson-1.md", "vendor/a/GOTCHAS.md", ".jules/README.md"):
        repo.write(file, LESSON)
    repo.write("gotchas.md", "# Gotchas\n")
    repo.write("a\nb/gotchas.md", LESSON)
    repo.write(".cursor/rules/style.mdc", "# Style\n\n- Use tabs.\n")
    assert repo.knowledge().importable() == []


def test_claude_codes_memory_and_transcripts_are_found(repo):
    project = config_folder() / "projects" / slug(str(repo.root))
    (project / "memory").mkdir(parents=True)
    (project / "memory/MEMORY.md").write_text(LESSON)
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": "ok"}
    session = {"cwd": str(repo.root), "sessionId": "s", "timestamp": "2026-01-02T03:04:05Z"}
    turns = {"assistant": call, "user": result}
    (project / "s.jsonl").write_text(
        jsonl(*(session | {"type": t, "message": {"content": [c]}} for t, c in turns.items()))
    )
    memory, transcripts = commands(repo, "init", "--dry-run")
    assert run(repo, memory)["imported"] == 1
    assert run(repo, transcripts)["sessions"] == 1


@pytest.mark.parametrize(
    "asking", ["init --agent claude", "init --dry-run", "knowledge candidates"]
)
def test_the_command_is_printed_for_the_current_folder_and_not_run(repo, asking):
    repo.write("lessons.md", LESSON)
    command = "hardwon knowledge import markdown ../lessons.md"
    assert f"\n  {command}\n" in repo.cli(*asking.split(), cwd="lib").out
    assert commands(repo, *asking.split(), cwd="lib") == [command]
    assert repo.waiting() == []


@pytest.mark.parametrize("asking", ["init --dry-run", "knowledge candidates"])
def test_the_printed_command_keeps_the_folder_that_was_named(repo, asking):
    repo.write("my docs/lessons.md", LESSON)
    printed = repo.cli("-C", "my docs", *asking.split()).out.splitlines()[-1]
    assert printed == "  hardwon -C 'my docs' knowledge import markdown lessons.md"
    assert run(repo, printed)["imported"] == 1


def test_candidates_stops_offering_once_the_store_has_a_record(repo):
    repo.write("lessons.md", LESSON)
    repo.lesson()
    assert commands(repo, "knowledge", "candidates") == []
    assert commands(repo, "init", "--remove") == []

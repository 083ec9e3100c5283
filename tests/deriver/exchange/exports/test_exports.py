import os
import subprocess
from pathlib import Path

import pytest
import yaml

from hardwon.deriver import Record
from hardwon.deriver.exchange.exports import templates
from hardwon.deriver.exchange.exports.templates import scope
from support import HARDWON, needs_posix

EXPORT = ("knowledge", "export")


def record(about, **more):
    blank = dict.fromkeys(
        ("id", "kind", "class_", "route", "episode", "date", "path", "origin"), ""
    )
    more = {"statement": "x", "digest": "a" * 16, "status": "lesson"} | more
    return Record(about=about, **blank, **more)


def contents(root):
    paths = (path for path in Path(root).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        (".", []),
        ("topic:release", []),
        ("lib", ["lib", "lib/**"]),
        ("*.ts", ["**/*.ts"]),
        ("src/**/*.{js,ts}", ["src/**/*.js", "src/**/*.ts"]),
        ('a,"b"---', ["a??b?--?", "a??b?--?/**"]),
        ("app/[id]", ["app/[id]", "app/[id]/**", "app/?id?", "app/?id?/**"]),
    ],
)
def test_scopes(about, expected):
    assert scope(record(about)) == expected


@pytest.mark.parametrize(
    ("format", "scoped", "everywhere"),
    [
        ("claude-rules", {"paths": ["/lib/**", "**/*.c"]}, None),
        ("cursor-rules", {"globs": "lib/**,**/*.c", "alwaysApply": False}, {"alwaysApply": True}),
        ("copilot-instructions", {"applyTo": "lib/**,**/*.c"}, {"applyTo": "**"}),
    ],
)
def test_front_matter(format, scoped, everywhere):
    def front_matter(lesson):
        text = templates.rule(format, lesson)
        assert templates.written_as(text) == format
        assert "\n#" not in text and " @" not in text
        return yaml.safe_load(text.split("---\n")[1]) if text.startswith("---") else None

    hostile = {"statement": "a\n---\n# b @c", "detail": "d\n# e @f"}
    assert front_matter(record("lib/**", applies_to=("*.c",), **hostile)) == scoped
    assert front_matter(record("topic:x", **hostile)) == everywhere


@pytest.mark.parametrize("format", templates.RULES)
def test_the_files_follow_the_lessons_and_leave_others_alone(repo, format):
    rules, knowledge = templates.RULES[format], repo.knowledge()
    kept, retired = repo.lessons([("lib/a.sh", "a.sh is slow"), ("docs", "the guide lags")])
    repo.observe("this one is still waiting")
    first, second = (f"{rules.folder}/{rules.name(each.digest)}" for each in (kept, retired))
    assert repo.json(*EXPORT, format, "--check", code=1)["added"] == sorted([first, second])
    assert not (repo.root / rules.folder).exists()
    repo.cli(*EXPORT, format, cwd="lib")
    assert not knowledge.export(format).differs
    adopted = repo.write(f"{rules.folder}/mine{rules.suffix}", (repo.root / second).read_bytes())
    lookalike = repo.write(f"{rules.folder}/{rules.name('0' * 16)}", "mine")
    knowledge.amend(kept.id, statement="a.sh is slow on big inputs")
    knowledge.retire(retired.id, reason="fixed")
    said = repo.cli(*EXPORT, format, "--check", code=1).out
    assert f"differs: {first}" in said and f"left over: {second}" in said
    repo.cli(*EXPORT, format)
    assert set((repo.root / rules.folder).iterdir()) == {repo.root / first, adopted, lookalike}


def test_another_checkout_on_another_day_agrees(repo, tmp_path, set_clock):
    repo.lesson()
    exports = [["claude-rules"], ["markdown", "-o", "LESSONS.md"]]
    for arguments in exports:
        repo.cli(*EXPORT, *arguments)
    assert repo.cli(*EXPORT, "markdown").out == (repo.root / "LESSONS.md").read_text()
    repo.git("mv", "lib", "src")
    repo.commit()
    clone = repo.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    assert b"\r\n" in (clone.root / "LESSONS.md").read_bytes()
    set_clock("2029-01-01T00:00:00Z")
    for arguments in exports:
        clone.cli(*EXPORT, *arguments, "--check")


def test_refusals_change_nothing(repo):
    lesson, _ = repo.lessons([("lib/a.sh", "a.sh is slow"), ("docs", "the guide lags")])
    repo.write(f".claude/rules/hardwon-{lesson.digest}.md", "mine")
    before = contents(repo.root)
    for code, *arguments in [
        (1, "claude-rules"),
        (1, "markdown", "-o", "docs/guide.md"),
        (2, "markdown", "-o", "docs"),
        (2, "markdown", "--check"),
        (2, "cursor-rules", "-o", "docs/guide.md"),
        (2, "cursor-rules", "--status", "candidate"),
        (2, "jsonl", "--check"),
    ]:
        repo.cli(*EXPORT, *arguments, code=code)
    assert contents(repo.root) == before


WRITERS = pytest.mark.parametrize(
    "command",
    ["knowledge export jsonl -o", "report -o", "knowledge curate --report"],
)


@WRITERS
def test_an_output_replaces_only_its_own_kind_or_an_empty_file(repo, command):
    repo.lesson()
    repo.write("mktemp", "")
    for _ in range(2):
        repo.cli(*command.split(), "mktemp")
    repo.cli(*EXPORT, "markdown", "-o", "LESSONS.md")
    repo.write("noted.jsonl", repo.cli(*EXPORT, "jsonl").out + '{"statement": "mine"}\n')
    repo.write("notes.md", "# Curation\n\nis on Fridays")
    for name in ("noted.jsonl", "notes.md", "LESSONS.md", ".git/config"):
        before = (repo.root / name).read_bytes()
        assert "not written by this command" in repo.cli(*command.split(), name, code=1).err
        assert (repo.root / name).read_bytes() == before


@needs_posix
@WRITERS
def test_an_output_follows_a_link_only_to_a_stream_or_its_own_file(repo, command):
    repo.cli(*command.split(), "own")
    repo.lesson()
    repo.cli(*command.split(), "own")
    repo.write("empty", "")
    codes = {"own": 0, "/dev/null": 0, "lib/a.sh": 1, "empty": 1, "absent": 1}
    for number, (target, code) in enumerate(codes.items()):
        (link := repo.root / f"link{number}").symlink_to(target)
        before = contents(repo.root)
        repo.cli(*command.split(), link.name, code=code)
        assert link.is_symlink()
        assert code == 0 or contents(repo.root) == before


@needs_posix
def test_an_output_to_stdout_adds_to_the_file_that_it_is_redirected_to(repo):
    lesson = repo.lesson()
    repo.write("log", "earlier\n")
    with (repo.root / "log").open("ab") as log:
        command = [*HARDWON, *EXPORT, "jsonl", "-o", "/dev/stdout"]
        subprocess.run(command, cwd=repo.root, stdout=log, check=True)
    earlier, line, _ = (repo.root / "log").read_text().splitlines()
    assert earlier == "earlier" and lesson.id in line


@needs_posix
def test_links_are_refused(repo, tmp_path):
    lesson, outside = repo.lesson(), tmp_path / "outside"
    repo.cli(*EXPORT, "cursor-rules", "-o", outside / "rules")
    before = contents(outside)
    (repo.root / ".cursor").symlink_to(outside)
    (repo.root / "LESSONS.md").symlink_to(outside / "new.md")
    for arguments in (["cursor-rules"], ["markdown", "-o", "LESSONS.md"]):
        assert "symbolic link" in repo.cli(*EXPORT, *arguments, code=1).err
    repo.knowledge().purge(lesson.id)
    assert contents(outside) == before


def test_purge_takes_the_text_out_of_every_copy(repo):
    leak = repo.lesson("the vault opens with swordfish", detail="swordfish, in lower case")
    other, knowledge = repo.lesson("b.sh is slow", "lib/b.sh"), repo.knowledge()
    repo.write(".gitignore", ".cursor\n")
    for format in templates.RULES:
        knowledge.export(format)
    knowledge.export("markdown", "docs/lessons.md")
    knowledge.elevate(other.id)
    knowledge.elevate(leak.id)
    own = knowledge.elevate(leak.id, personal=True)
    repo.commit()
    plan = knowledge.purge(leak.id, dry_run=True)
    holding = {name for name, data in contents(repo.root).items() if b"swordfish" in data}
    assert set(plan.paths) == holding | {own}
    assert set(plan.in_history) == {name for name in holding if not name.startswith(".cursor")}
    knowledge.purge(leak.id)
    assert b"swordfish" not in b"".join(contents(repo.root).values())
    assert not os.path.exists(own)
    assert other.statement in (repo.root / "AGENTS.md").read_text()
    assert not knowledge.export("markdown", "docs/lessons.md", check=True).differs
    assert not knowledge.export("cursor-rules", check=True).differs


@pytest.mark.parametrize("format", ["markdown", "jsonl"])
def test_the_folder_of_an_output_file_is_made(repo, format):
    lesson = repo.lesson()
    repo.cli("knowledge", "export", format, "--output", "out/new/lessons.txt")
    assert lesson.statement in (repo.root / "out/new/lessons.txt").read_text()


@pytest.mark.parametrize("command", [("knowledge", "export", "markdown"), ("report",)])
def test_a_dash_is_not_taken_for_a_file(repo, command):
    assert "--output takes a path" in repo.cli(*command, "--output", "-", code=2).err
    assert not (repo.root / "-").exists()


def test_a_rule_has_all_of_a_detail_or_a_pointer():
    short, long = (record(".", detail=f"{'Why. ' * n}\n\nNever on prod.") for n in (1, 200))
    assert "Detail: Why. Never on prod." in templates.rule("claude-rules", short)
    assert "Detail: see hardwon knowledge show aaaaaaaa" in templates.rule("claude-rules", long)

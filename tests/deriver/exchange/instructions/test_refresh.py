import pytest

from hardwon.deriver.exchange.instructions import block


def diverge(repo, style, start, texts=("", "")):
    """Two branches that each add some text and elevate a lesson, merged. Gives the lessons."""
    lessons = repo.lessons([("lib", f"The {name} script needs dash") for name in "abc"])
    kept, *added = sorted(lessons, key=lambda lesson: lesson.digest)
    file = repo.root / "AGENTS.md"
    if start != "no file":
        repo.write("AGENTS.md", "# Rules\n")
    if start == "a block":
        repo.knowledge().elevate(kept.id)
    base = repo.commit()
    for branch, lesson, text in zip(("one", "other"), added, texts, strict=True):
        repo.git("switch", "-qc", branch, base)
        if text:
            file.write_text(file.read_text().replace("# Rules\n", f"# Rules\n{text}\n"))
        repo.knowledge().elevate(lesson.id)
        repo.commit()
    repo.git("-c", f"merge.conflictStyle={style}", "merge", "one", check=False)
    assert "<<<<<<<" in file.read_text()
    return [kept, *added] if start == "a block" else added


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("start", ["no file", "no block", "a block"])
def test_refresh_gives_what_one_branch_would_have_written(repo, style, start):
    lessons = diverge(repo, style, start)
    assert "elevate --refresh" in repo.cli("knowledge", "check", code=1).out
    assert repo.json("knowledge", "elevate", "--refresh")["paths"] == ["AGENTS.md"]
    expected = None if start == "no file" else "# Rules\n"
    for lesson in lessons:
        line = f"- {lesson.digest} `lib`: {lesson.statement}"
        expected = block.with_entry(expected, lesson.digest, line)
    assert (repo.root / "AGENTS.md").read_text() == expected
    assert repo.knowledge().check() == []
    assert repo.knowledge().refresh_elevated() == []


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("start", ["no block", "a block"])
def test_other_conflicts_stay_and_what_no_longer_stands_goes(repo, style, start):
    *standing, retired = diverge(repo, style, start, ("Use tabs.", "Use spaces."))
    repo.knowledge().retire(retired.id, reason="fixed")
    repo.knowledge().refresh_elevated()
    text = (repo.root / "AGENTS.md").read_text()
    conflict, _, rest = text.partition(">>>>>>> one\n")
    assert conflict.startswith("# Rules\n<<<<<<< HEAD\nUse spaces.\n")
    assert "=======\nUse tabs.\n" in conflict and "hardwon" not in conflict
    assert list(block.entries(rest)) == [lesson.digest for lesson in standing]
    assert retired.digest[:8] in repo.warnings.messages[-1]
    assert repo.knowledge().check() == []


def test_a_half_resolved_block_keeps_its_notes_and_line_ends():
    whole = block.with_entry("\ufeffRules\r\n=======\r\n", "a" * 16, f"- {'a' * 16} one")
    noted = whole.replace(" one\r\n", " one\r\n\r\nmy note\r\n")
    assert not block.has_conflict(noted)
    assert block.untangled(noted.replace("my note", ">>>>>>> b\r\nmy note")) == noted


@pytest.mark.parametrize("arguments", [(), ("--refresh", "abcd"), ("--refresh", "--global")])
def test_elevate_takes_a_ref_or_refresh(repo, arguments):
    assert "--refresh" in repo.cli("knowledge", "elevate", *arguments, code=2).err

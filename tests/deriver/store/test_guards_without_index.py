"""The guards that are found from the files alone are those of the whole index."""

import pytest

from hardwon.deriver.store import guard_files, guards
from hardwon.deriver.workspace import Workspace


def guarded_paths(repo):
    found, _ = guards.load(Workspace(repo.root))
    indexed = [each for each in repo.knowledge().records() if each.guard]
    texts = [(each.id, each.statement, each.detail, each.applies_to) for each in indexed]
    lessons = [guard.lesson for guard in found]
    assert [(each.id, each.statement, each.detail, each.applies_to) for each in lessons] == texts
    return {path for guard in found for path in guard.paths}


@pytest.mark.parametrize("statement", ["a.sh prints the wrong word", "the same in other words"])
def test_a_repeat_widens_a_guard_only_once_it_is_accepted(repo, statement):
    lesson = repo.lesson(key="word")
    repo.knowledge().amend(lesson.id, guard=True)
    repo.observe(statement, key="word", detail="other advice", applies_to=["docs/**"])
    assert guarded_paths(repo) == {"lib/a.sh"}
    repo.knowledge().amend(lesson.id, accept_additions=True)
    assert guarded_paths(repo) == {"lib/a.sh", "docs/**"}


def test_a_guard_gains_the_files_of_what_is_merged_into_it(repo):
    paths = ["lib/a.sh", "lib/b.sh", "docs/guide.md"]
    first, second, third = (repo.lesson(f"on {path}", path).id for path in paths)
    repo.knowledge().merge(third, into=second)
    repo.knowledge().merge(second, into=first)
    repo.knowledge().amend(first, guard=True)
    assert guarded_paths(repo) == set(paths)


@pytest.mark.parametrize("verb", ["merge", "retire"])
def test_a_guard_that_was_carried_over_is_found(repo, verb):
    old, heir = repo.lesson().id, repo.lesson("on b", "lib/b.sh").id
    repo.knowledge().amend(old, guard=True)
    if verb == "merge":
        repo.knowledge().merge(old, into=heir)
    else:
        repo.knowledge().retire(old, by=heir, reason="said better")
    assert guarded_paths(repo) == {"lib/a.sh", "lib/b.sh"}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_of_many_candidates_only_the_guards_is_parsed(repo, monkeypatch, line_end):
    lessons = repo.lessons([("lib/a.sh", f"fault {number}") for number in range(20)])
    repo.knowledge().amend(lessons[7].id, guard=True)
    for path in repo.files("verdicts"):
        path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    parsed, parse = [], guard_files.parse
    monkeypatch.setattr(guard_files, "parse", lambda *both: parsed.append(both[0]) or parse(*both))
    assert guarded_paths(repo) == {"lib/a.sh"}
    assert [each for each in lessons if each.digest in "".join(parsed)] == [lessons[7]]

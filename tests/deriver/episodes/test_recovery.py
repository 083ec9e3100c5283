"""What `derive --restore` brings back of verdicts and lessons, and what it never does."""

import pytest

CHECK = ("knowledge", "check")


def restored(repo, **options):
    return list(repo.knowledge().derive(**options or {"restore": True}).paths)


def lost(repo):
    problems = repo.json("doctor", code=None)["problems"]
    return {each["path"]: each["remedy"] for each in problems if each["kind"] == "lost"}


def retirement(repo):
    """A committed lesson's retirement, which is not committed."""
    lesson = repo.lesson()
    repo.commit()
    return repo.knowledge().retire(lesson.id, reason="caf\u00e9 harm").paths[0]


def promoted_after_its_feature(repo):
    repo.write("lib/b.sh", "echo new\n")
    claim = repo.observe(detail="Only under dash.")
    feature = repo.commit()
    repo.knowledge().promote(claim.id, reason="true")
    repo.commit()
    return claim, feature


@pytest.mark.parametrize(
    "losses",
    [
        ["clean -fdq"],
        ["stash -qu", "stash drop"],
        ["add -A", "reset --hard"],
        ["commit -q --amend --allow-empty -m reworded", "clean -fdq"],
    ],
)
def test_a_lost_verdict_is_named_and_comes_back_byte_for_byte(repo, losses):
    path = retirement(repo)
    data = (repo.root / path).read_bytes()
    for command in losses:
        repo.git(*command.split())
    assert list(lost(repo)) == [path]
    assert restored(repo, restore=True, dry_run=True) == restored(repo) == [path]
    assert (repo.root / path).read_bytes() == data
    assert (restored(repo), lost(repo), len(repo.knowledge().episodes())) == ([], {}, 1)


def test_a_lesson_that_was_never_committed_comes_back_whole(repo):
    lesson = repo.lesson()
    repo.git("clean", "-fdq")
    assert len(lost(repo)) == 1
    assert len(restored(repo)) == 2
    assert repo.knowledge().records("lesson") == [lesson]


@pytest.mark.parametrize(
    "undoing",
    [
        ["add -A", "commit -m review", "revert --no-edit HEAD"],
        ["add -A", "commit -m review", "reset --hard HEAD~"],
        ["switch -c side", "add -A", "commit -m review", "switch main"],
        ["switch -c side", "add -A", "commit -m review", "switch main", "branch -D side"],
        ["stash -qu"],
    ],
)
def test_a_verdict_that_git_has_held_stays_away(repo, undoing):
    retirement(repo)
    for command in undoing:
        repo.git(*command.split())
    assert (lost(repo), restored(repo), restored(repo, stranded=True)) == ({}, [], [])


def test_a_lost_verdict_comes_back_only_on_its_branch(repo):
    lesson = repo.lesson()
    repo.commit()
    repo.git("switch", "-c", "side")
    [path] = repo.knowledge().retire(lesson.id, reason="harmful").paths
    repo.git("clean", "-fdq")
    repo.git("switch", "main")
    assert restored(repo) == []
    assert "switch to side" in lost(repo)[path]
    repo.git("switch", "side")
    assert restored(repo) == [path]


def test_a_removed_worktrees_verdict_is_stranded(repo, tmp_path):
    lesson = repo.lesson()
    repo.commit()
    linked = repo.worktree(tmp_path / "linked")
    [path] = linked.knowledge().retire(lesson.id, reason="harmful").paths
    assert (lost(repo), restored(repo, stranded=True)) == ({}, [])
    repo.git("worktree", "remove", "--force", str(linked.root))
    assert "--stranded" in lost(repo)[path]
    assert (restored(repo), restored(repo, stranded=True)) == ([], [path])


def test_a_lost_verdict_does_not_contest_a_later_decision(repo):
    claim = repo.observe()
    repo.commit()
    repo.knowledge().promote(claim.id, reason="true")
    repo.git("clean", "-fdq")
    repo.knowledge().reject(claim.id, reason="false after all")
    assert (lost(repo), restored(repo)) == ({}, [])


@pytest.mark.parametrize("how", ["revert", "rm"])
def test_a_lesson_that_lost_its_candidate_fails_and_is_restored_from_history(repo, tmp_path, how):
    claim, feature = promoted_after_its_feature(repo)
    [file] = repo.files()
    data = file.read_bytes()
    repo.git(*(("revert", "--no-commit", feature) if how == "revert" else ("rm", file)))
    repo.commit("back out")
    shallow = repo.clone(tmp_path / "shallow", "--depth=1")
    shallow.cli(*CHECK, code=1)
    assert "--unshallow" in shallow.cli("knowledge", "derive", "--restore").err
    for clone in (repo, repo.clone(tmp_path / "fresh")):
        [problem] = clone.json(*CHECK, code=1)["problems"]
        assert (problem["kind"], claim.id in problem["message"]) == ("lost", True)
        assert len(restored(clone)) == 1
        assert clone.files()[0].read_bytes() == data
        clone.cli(*CHECK, "--strict")


def test_a_revert_that_never_saw_the_promotion_is_restored_too(repo):
    claim, feature = promoted_after_its_feature(repo)
    repo.git("switch", "-c", "undo", feature)
    repo.git("revert", "--no-edit", feature)
    repo.git("merge", "--no-edit", "main")
    restored(repo)
    assert [lesson.id for lesson in repo.knowledge().records("lesson")] == [claim.id]


def test_a_retired_lesson_needs_no_candidate(repo):
    claim, feature = promoted_after_its_feature(repo)
    repo.knowledge().retire(claim.id, reason="its feature goes")
    repo.commit()
    repo.git("revert", "--no-edit", feature)
    repo.cli(*CHECK)
    assert restored(repo) == []


@pytest.mark.parametrize("joining", ["--no-rebase", "--rebase"])
def test_a_purge_that_never_saw_the_promotion_is_not_undone(repo, tmp_path, joining):
    claim = repo.observe("quokka opens the vault")
    repo.commit()
    other = repo.clone(tmp_path / "other")
    other.knowledge().purge(claim.id)
    other.commit()
    repo.knowledge().promote(claim.id, reason="true")
    repo.commit()
    other.git("pull", "--no-edit", joining)
    repo.git("pull", "--ff-only", str(other.root), "main")
    for clone in (repo, other):
        assert (restored(clone), clone.files()) == ([], [])
    assert repo.knowledge().episode(claim.episode).derive(restore=True).written == 0


def test_a_lost_verdict_comes_back_without_a_claim_that_another_clone_purged(repo, tmp_path):
    leak, kept = repo.observe("quokka opens the vault"), repo.observe("kept")
    repo.commit()
    other = repo.clone(tmp_path / "other")
    other.knowledge().purge(leak.id)
    other.commit()
    repo.knowledge().promote(leak.id, kept.id, reason="the quokka said so")
    repo.git("clean", "-fdq")
    repo.git("pull", "--ff-only", str(other.root), "main")
    [path] = restored(repo)
    text = (repo.root / path).read_text()
    assert "quokka" not in text and leak.id not in text
    assert [lesson.id for lesson in repo.knowledge().records("all")] == [kept.id]
    assert [lesson.id for lesson in repo.knowledge().records("lesson")] == [kept.id]

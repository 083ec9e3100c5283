"""A check that comes with an observation runs only after a reviewer adopted that very one."""

import shlex

import pytest

from support import TOKEN, jsonl, observe_arguments

CHECK = "touch proposed-ran"
NOTE = {"kind": "defect", "subject": "lib/a.sh", "statement": "a.sh prints the wrong word"}


def promote(repo, *arguments):
    return repo.cli("knowledge", "promote", *arguments, "--reason", "true")


def has_run(repo):
    repo.cli("knowledge", "verify", "--run", code=None)
    return (repo.root / "proposed-ran").exists()


def test_it_is_shown_then_adopted_only_by_the_line_that_promote_prints(repo):
    ref = repo.json(*observe_arguments(), "--verified-by", CHECK)["digest"]
    shown = repo.json("knowledge", "show", ref)
    assert (shown["proposed_check"], shown["verified_by"]) == (CHECK, None)
    assert CHECK in repo.cli("knowledge", "show", ref).out
    assert CHECK in repo.cli("knowledge", "candidates").out
    line = promote(repo, ref).err.partition("hardwon knowledge amend")[2]
    assert not has_run(repo)
    repo.cli("knowledge", "amend", *shlex.split(line))
    assert has_run(repo)


@pytest.mark.parametrize("key", ["verified_by", "proposed_check"])
def test_a_batch_takes_it_and_the_bar_screens_it(repo, key):
    for command in ("observe", "screen"):
        leaky = jsonl(NOTE | {key: f"login {TOKEN}"})
        refused = repo.cli("knowledge", command, "--stdin", stdin=leaky, code=3)
        assert TOKEN not in refused.out + refused.err
    repo.cli("knowledge", "screen", *observe_arguments()[2:], "--verified-by", TOKEN, code=3)
    repo.cli("knowledge", "observe", "--stdin", stdin=jsonl(NOTE | {key: "a\nb"}), code=2)
    repo.cli("knowledge", "observe", "--stdin", stdin=jsonl(NOTE | {key: CHECK}))
    assert [record.proposed_check for record in repo.waiting()] == [CHECK]


@pytest.mark.parametrize("how", ["--all", "with another"])
def test_promoting_many_adopts_none_and_says_how_to(repo, how):
    ref = repo.observe(verified_by=CHECK).digest[:8]
    refs = [how] if how == "--all" else [ref, repo.observe("cron calls it", "lib/b.sh").id]
    assert f"amend {ref} --verified-by '{CHECK}'" in promote(repo, *refs).err
    promote(repo, ref, "--pin")
    assert not has_run(repo)
    assert f"amend {ref} --verified-by '{CHECK}'" in repo.cli("knowledge", "show", ref).out


def test_it_is_never_served(repo):
    repo.lesson(verified_by=CHECK)
    repo.observe("a.sh is slow", verified_by=CHECK)
    for asked in (("recall", "a.sh", "--include-pending"), ("preflight", "--file", "lib/a.sh")):
        answer = repo.cli("knowledge", *asked, "--json", code=None).out
        assert "wrong word" in answer
        assert CHECK not in answer


def test_the_library_adopts_only_what_was_shown(repo):
    ref = repo.observe(verified_by=CHECK).id
    [lesson] = repo.knowledge().promote(ref, reason="true", shown_check="true").records
    assert lesson.verified_by is None


def test_it_does_not_replace_a_reviewers_check(repo):
    ref = repo.observe(verified_by=CHECK).id
    repo.knowledge().amend(ref, verified_by="true")
    promote(repo, ref)
    assert not has_run(repo)


def test_a_repeat_of_a_lesson_brings_none(repo):
    lesson = repo.lesson()
    promote(repo, repo.observe(verified_by=CHECK, detail="more").id)
    repo.knowledge().amend(lesson.id, accept_additions=True)
    assert not has_run(repo)


def test_an_addendum_brings_none_and_says_so(repo):
    with repo.knowledge().session() as episode:
        episode.observe(**NOTE)
        ref = episode.observe(**NOTE, detail="more", verified_by=CHECK).id
    assert "a repeat cannot propose a check" in repo.warnings.messages[-1]
    promote(repo, ref)
    assert not has_run(repo)


def test_an_import_brings_none(repo, tmp_path):
    other = repo.clone(tmp_path / "other")
    other.observe(verified_by=CHECK)
    (tmp_path / "all.jsonl").write_text("\n".join(other.knowledge().export_jsonl()))
    repo.knowledge().import_notes("jsonl", tmp_path / "all.jsonl")
    promote(repo, repo.waiting()[0].id)
    assert not has_run(repo)


@pytest.mark.parametrize("adopted", [True, False])
def test_an_edit_after_the_review_is_reported_and_never_runs(repo, adopted):
    ref = repo.observe(verified_by="true").id
    repo.knowledge().promote(ref, reason="true", shown_check="true" if adopted else None)
    [file] = repo.files()
    file.write_text(file.read_text().replace('"true"', f'"{CHECK}"'))
    assert "proposed_check" in repo.cli("knowledge", "check", code=1).out
    repo.knowledge().additions(ref)
    repo.knowledge().amend(ref, accept_additions=True)
    promote(repo, ref, "--pin")
    assert not has_run(repo)

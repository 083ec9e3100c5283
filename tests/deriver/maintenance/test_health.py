"""Each finding of `knowledge check` and `doctor`, and that its remedy works."""

import shlex

import pytest
import yaml

from hardwon.deriver import Selection
from support import PROJECT, REAL, TOKEN, needs_real

CHECK, DOCTOR = ("knowledge", "check"), ("doctor",)
EMAIL = "maria.lopez@northwind-mail.com"


def finding(repo, command, kind, level):
    """The only problem, which decides the exit code by its level."""
    [problem] = repo.json(*command, code=int(level == "error"))["problems"]
    assert (problem["kind"], problem["level"]) == (kind, level)
    return problem


def follow(repo, problem, *more):
    repo.cli(*shlex.split(problem["remedy"].partition(": hardwon ")[2]), *more)


def assert_well(repo, command):
    assert repo.cli(*command, "--strict").out == "no problems found\n"


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.parametrize(
    ("folder", "old", "new", "said"),
    [
        ("candidates", "wrong word", "right word", "no longer matches its name"),
        ("candidates", "format: 1\n", "<<<<<<< ours\nformat: 1\n=======\n", "conflict markers"),
        ("candidates", "format: 1", "format: 2", "newer hardwon"),
        ("verdicts", 'verb: "promote"', 'verb: "bless"', "unknown verb"),
        ("verdicts", '-promote"', '-reject"', "does not match its name"),
    ],
)
def test_damage_is_named_and_left_as_it_is(repo, folder, old, new, said):
    claim = repo.observe()
    if folder == "verdicts":
        repo.knowledge().promote(claim.id, reason="true")
    [file] = repo.files(folder)
    edit(file, old, new)
    repo.commit()
    for command in (CHECK, DOCTOR):
        problem = finding(repo, command, "damaged", "error")
        assert problem["path"] == f".hardwon/{folder}/{file.name}"
        assert said in problem["message"]
        assert problem["remedy"] in repo.cli(*command, code=1).out
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("lost", ["target", "ancestor", "end of a merge"])
def test_what_dangles_only_warns(repo, lost):
    knowledge = repo.knowledge()
    claim, end = repo.observe(), repo.observe("the end")
    [ancestor] = knowledge.promote(claim.id, reason="true").paths
    [merge] = knowledge.merge(claim.id, into=end.id).paths
    paths = {"ancestor": ancestor, "end of a merge": f".hardwon/candidates/{end.id}.md"}
    (repo.root / paths.get(lost, f".hardwon/candidates/{claim.id}.md")).unlink()
    problems = repo.json(*CHECK)["problems"]
    assert {(each["level"], each["kind"]) for each in problems} == {("warning", "dangling")}
    assert merge in [each["path"] for each in problems]
    repo.cli(*CHECK, "--strict", code=1)


def test_a_contested_claim_fails_until_it_is_settled(repo):
    knowledge = repo.knowledge()
    claim = repo.observe()
    repo.commit()
    knowledge.promote(claim.id, reason="true")
    repo.git("stash", "-qu")
    knowledge.reject(claim.id, reason="false")
    repo.git("stash", "pop")
    assert claim.id in finding(repo, CHECK, "contested", "error")["path"]
    knowledge.promote(claim.id, reason="agreed")
    assert_well(repo, CHECK)


@pytest.mark.parametrize(("text", "kind"), [(TOKEN, "credential"), (EMAIL, "personal")])
@pytest.mark.parametrize(
    "place", ['"PLACEHOLDER"', "\nPLACEHOLDER\n"], ids=["front matter", "body"]
)
def test_a_leak_in_a_candidate_is_found_unquoted_and_purged(repo, text, kind, place):
    repo.observe(detail="PLACEHOLDER")
    edit(repo.files()[0], place, place.replace("PLACEHOLDER", text))
    problem = finding(repo, CHECK, kind, "error")
    assert text[4:12] not in str(problem)
    follow(repo, problem, "--yes")
    assert_well(repo, CHECK)


def test_a_leak_in_a_bulk_verdict_never_has_an_innocent_claim_purged(repo):
    knowledge = repo.knowledge()
    first, second = repo.observe("first"), repo.observe("second")
    knowledge.promote(first.id, second.id, reason="WHY")
    [verdict] = repo.files("verdicts")
    edit(verdict, "WHY", TOKEN)
    assert "purge" not in finding(repo, CHECK, "credential", "error")["remedy"]
    edit(verdict, TOKEN, "WHY")
    edit(verdict, "` second", f"` {TOKEN}")
    follow(repo, finding(repo, CHECK, "credential", "error"), "--yes")
    assert [record.id for record in knowledge.records()] == [first.id]


def test_a_personal_detail_that_was_allowed_raises_no_alarm_after_review(repo):
    claim = repo.observe(f"Releases need a sign-off from {EMAIL}", allow=["personal"])
    assert repo.knowledge().promote(claim.id, reason="true").records
    assert_well(repo, CHECK)


@needs_real
def test_real_episodes_raise_no_alarm(repo):
    knowledge = repo.knowledge()
    for path in sorted((REAL / "episodes").glob("*.jsonl")):
        with knowledge.session() as episode, path.open("rb") as lines:
            episode.observe_many(lines)
    assert knowledge.promote(select=Selection(), reason="true").records
    assert knowledge.reject(select=Selection(), reason="repeats").records
    repo.commit()
    assert_well(repo, CHECK)
    assert_well(repo, DOCTOR)


def test_the_pre_commit_hook_runs_check(repo):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert hook["pass_filenames"] is False
    repo.cli(*hook["entry"].split()[1:])
    repo.write(".hardwon/candidates/stray.md", "not a record")
    repo.cli(*hook["entry"].split()[1:], code=1)


def test_uncommitted_records(repo):
    assert_well(repo, DOCTOR)
    repo.observe()
    assert "1 uncommitted file" in finding(repo, DOCTOR, "uncommitted", "warning")["message"]
    repo.commit()
    assert_well(repo, DOCTOR)


def test_what_a_killed_write_left(repo):
    path = ".hardwon/verdicts/.half.md.hardwon-tmp"
    repo.write(path, "---\n")
    assert finding(repo, DOCTOR, "unfinished", "warning")["path"] == path


def test_an_abandoned_episode(repo, set_clock):
    repo.knowledge().start()
    assert_well(repo, DOCTOR)
    set_clock("2026-12-26T00:00:00Z")
    follow(repo, finding(repo, DOCTOR, "abandoned", "warning"))
    assert_well(repo, DOCTOR)


def test_a_stranded_episode(repo, tmp_path):
    other = repo.worktree(tmp_path / "other")
    other.observe()
    assert_well(repo, DOCTOR)
    repo.git("worktree", "remove", "--force", str(other.root))
    problem = finding(repo, DOCTOR, "stranded", "warning")
    assert not repo.files()
    follow(repo, problem)
    repo.commit()
    assert_well(repo, DOCTOR)


def test_a_queue_over_forty(repo):
    notes = [{"kind": "drift", "subject": "lib", "statement": f"note {n}"} for n in range(40)]
    repo.knowledge().observe_many(notes)
    repo.commit()
    assert_well(repo, DOCTOR)
    repo.observe()
    repo.commit()
    assert "41 candidates" in finding(repo, DOCTOR, "queue", "warning")["message"]


def test_a_queue_older_than_fourteen_days(repo, set_clock):
    repo.observe()
    repo.commit()
    set_clock("2027-01-08T12:00:00Z")
    assert_well(repo, DOCTOR)
    set_clock("2027-01-09T12:00:00Z")
    assert "15 days" in finding(repo, DOCTOR, "queue", "warning")["message"]


def test_a_sparse_checkout_without_the_records(repo):
    repo.observe()
    repo.commit()
    repo.git("sparse-checkout", "set", "lib")
    finding(repo, CHECK, "sparse", "warning")
    remedy = finding(repo, DOCTOR, "sparse", "warning")["remedy"]
    repo.git(*remedy.partition("run: git ")[2].split())
    assert_well(repo, DOCTOR)


@pytest.mark.parametrize("rule", [".hardwon/", ".*", "*.md"])
def test_an_ignore_rule_that_hides_the_records(repo, rule):
    repo.write(".gitignore", f"{rule}\n")
    repo.observe()
    problem = finding(repo, DOCTOR, "ignored", "error")
    assert f".gitignore:1: {rule}" in problem["message"]
    added = [word for word in problem["remedy"].split() if word.startswith("!")]
    repo.write(".gitignore", "\n".join([rule, *added, ""]))
    finding(repo, DOCTOR, "uncommitted", "warning")


@pytest.mark.parametrize(
    ("text", "level", "said"),
    [
        ("queue_sise = 3", "warning", "queue_sise"),
        ('queue_size = "3"', "error", "whole number"),
        ("queue_size =", "error", "Invalid value"),
    ],
)
def test_bad_settings(repo, text, level, said):
    repo.write(".hardwon/config.toml", text)
    repo.commit()
    assert said in finding(repo, DOCTOR, "settings", level)["message"]


def test_outside_a_repository_doctor_does_not_blame_the_settings(repo):
    result = repo.cli("doctor", cwd="..", code=None)
    assert "git repository" in result.err
    assert result.code


def test_a_receipt_whose_test_file_is_gone(repo):
    lesson = repo.lesson(evidence=["test:lib/b.sh::greets", "test:make check PASS", "test:never"])
    repo.git("mv", "lib/b.sh", "lib/c.sh")
    repo.commit()
    assert repo.json(*CHECK)["problems"] == []
    repo.git("rm", "-q", "lib/c.sh")
    assert "lib/b.sh" in finding(repo, CHECK, "receipt", "warning")["message"]
    repo.knowledge().evidence(lesson.id, "test:lib/a.sh")
    assert repo.json(*CHECK)["problems"] == []

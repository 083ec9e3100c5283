import pytest

from hardwon.ledger.input.references import says_passed


@pytest.mark.parametrize(
    "value",
    [
        "make check:PASS",
        "--- PASS: TestSort (0.00s)",
        "keeps order PASS (3 runs)",
        "pytest -q: 12 passed in 0.3s",
        "cargo test: ok. 3 passed; 0 failed",
        "bun test (40 pass, 0 fail)",
        "npm test passing",
        "make check: 'prints ERROR for 2 failed jobs' PASS",
        "the cache doesn't leak, and isn't slow: passed",
    ],
)
def test_a_pass(value):
    assert says_passed(value)


@pytest.mark.parametrize(
    "value",
    [
        "pytest: 1 failed, 11 passed",
        "pytest: 11 passed, 2 errors",
        "pytest: 0 passed",
        "make check should pass",
        "make check does not yet pass",
        "make check fails to pass",
        "make check no longer passes",
        "make check FAIL, expected PASS",
        "make check not ok",
        "make check: 'prints OK'",
        "it passes the flag on",
        "my tests/PASS.md",
        "PASS",
    ],
)
def test_no_pass(value):
    assert not says_passed(value)


def test_an_ignored_file_is_told_why_it_does_not_count(repo):
    repo.write(".gitignore", "out/\n")
    repo.write("out/mine.sh", "")
    said = repo.cli(
        "knowledge", "evidence", repo.lesson().id, "test:out/mine.sh", "doc:out/mine.sh"
    )
    assert "that git does not ignore" in said.err and "git ignores that file" in said.err

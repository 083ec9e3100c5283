"""What `observe` and its kin refuse, and what they take as people really type it."""

import json

import pytest

from support import TOKEN, jsonl, observe_arguments

GOOD = {"kind": "defect", "subject": "lib/a.sh", "statement": "café is misspelt"}
STDIN = ("knowledge", "observe", "--stdin")
DECIDE = ("knowledge", "decide", "--subject", "lib")
ANSWER = ("knowledge", "answer", "--subject", "lib")


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (observe_arguments(f"it fails with {TOKEN}"), ""),
        (observe_arguments(f"two lines\n{TOKEN}"), ""),
        (observe_arguments(subject=f"topic:{TOKEN}"), ""),
        (observe_arguments(subject=f"../{TOKEN}"), ""),
        (observe_arguments(kind=TOKEN), ""),
        ((*observe_arguments(), TOKEN), ""),
        ((*observe_arguments(), "--allow", "personal", "--detail", TOKEN), ""),
        *[
            ((*observe_arguments(), option, TOKEN), "")
            for option in ("--detail", "--evidence", "--applies-to", "--key", "--severity")
        ],
        ((*DECIDE, "--because", TOKEN, "x"), ""),
        ((*ANSWER, "--question", TOKEN, "x"), ""),
        ((*ANSWER, "--question", "x", TOKEN), ""),
        ((*ANSWER, "--question", "What is the db password?", TOKEN[4:20]), ""),
        (("session", "start", "--label", TOKEN), ""),
        (("session", "start", "--origin", TOKEN), ""),
        (("session", "run", "--label", TOKEN, "--", "true"), ""),
        (STDIN, jsonl(GOOD, GOOD | {"evidence": [f"doc:{TOKEN}"]})),
        (STDIN, jsonl(GOOD | {TOKEN: "x"})),
    ],
    ids=lambda _: "",
)
def test_a_secret_in_any_field_reaches_no_stream_and_no_disk(repo, arguments, stdin):
    result = repo.cli(*arguments, stdin=stdin, code=3)
    seen = (result.out + result.err).lower().encode() + repo.everything_written().lower()
    pieces = {TOKEN[start : start + 5].lower().encode() for start in range(len(TOKEN) - 4)}
    assert not any(piece in seen for piece in pieces)
    assert "credential" in result.err
    assert repo.knowledge().episodes() == []


@pytest.mark.parametrize(
    ("statement", "name", "code"),
    [("write to pat" + "@example.com", "personal", 4), ("as discussed above, no", "chatter", 5)],
)
def test_the_lower_classes_can_be_overridden(repo, statement, name, code):
    refused = repo.cli(*observe_arguments(statement), "--json", code=code)
    assert json.loads(refused.err)["error"]["class"] == name
    assert "example.com" not in refused.err
    repo.cli(*observe_arguments(statement), "--allow", name)
    assert [record.statement for record in repo.waiting()] == [statement]


def test_the_highest_harm_is_the_one_named(repo):
    statement = f"as discussed above, pat{'@'}example.com has {TOKEN}"
    repo.cli(*observe_arguments(statement), code=3)
    assert (
        "cannot be allowed" in repo.cli(*observe_arguments(), "--allow", "credential", code=2).err
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": "bug"}, "unknown kind 'bug'"),
        ({"kind": None}, "kind is missing"),
        ({"subject": "../x"}, "outside the repository"),
        ({"statement": " "}, "statement is missing"),
        ({"statement": "a\nb"}, "one line"),
        ({"statement": "x" * 1001}, "1,000 characters"),
        ({"statement": 7}, "must be text"),
        ({"statement": ["a"]}, "one piece of text"),
        ({"statement": "\ud800"}, "not UTF-8"),
        ({"detail": "é" * 8193}, "16,384 bytes"),
        ({"evidence": ["lib/a.sh"]}, "not a reference"),
        ({"evidence": ["commit:--all"]}, "cannot name a commit"),
        ({"evidence": ["file:/etc/passwd"]}, "outside the repository"),
        ({"evidence": [f"issue:{n}" for n in range(101)]}, "limit of 100"),
        ({"severity": "fatal"}, "unknown severity"),
        ({"key": "what?"}, "a key is"),
        ({"statment": "x"}, "unknown key 'statment'"),
        (b"My observations", "not JSON"),
        (b"[1]", "not a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b"x" * 2_000_000, "over the limit"),
        (b'{"statement": "caf\xe9"}', "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_nothing_is_written(repo, change, cause):
    bad = change if isinstance(change, bytes) else jsonl(GOOD | change).encode()
    result = repo.cli(*STDIN, stdin=jsonl(GOOD).encode() + b"\n" + bad, code=2)
    assert "NOT recorded: line 3" in result.err
    assert cause in result.err
    assert repo.everything_written() == b""


@pytest.mark.parametrize("command", ["observe", "screen"])
def test_a_batch_in_utf_16_is_refused_by_its_encoding(repo, command):
    """As `>` writes it in PowerShell 5: little-endian, with a byte order mark and CRLF."""
    saved = ("\ufeff" + jsonl(GOOD, GOOD).replace("\n", "\r\n")).encode("utf-16-le")
    result = repo.cli("knowledge", command, "--stdin", stdin=saved, code=2)
    error, hint = result.err.splitlines()
    assert "line 1" in error
    assert "not UTF-8" in error
    assert "UTF-8" in hint
    assert result.out == ""
    assert repo.everything_written() == b""


def test_input_at_the_limits_is_taken_and_a_longer_batch_is_not(repo):
    repo.write(".hardwon/config.toml", "batch_records = 2")
    evidence = [f"issue:{n}" for n in range(100)]
    full = GOOD | {"statement": "x" * 1000, "detail": "é" * 8192, "evidence": evidence}
    assert "limited to 2" in repo.cli(*STDIN, stdin=jsonl(GOOD, GOOD, GOOD), code=2).err
    assert repo.json(*STDIN, stdin=jsonl(GOOD, full))["recorded"] == 2


def test_a_batch_as_people_save_it_gives_the_clean_result(repo):
    clean = repo.json(*STDIN, stdin=jsonl(GOOD | {"applies_to": ["lib"]}))["observations"]
    typed = '{"Kind": "Defect", "SUBJECT": "lib\\\\a.sh", "statement": " café is misspelt ", '
    typed += '"applies-to": "lib", "detail": null}'
    saved = repo.json(*STDIN, stdin=f"\ufeff\r\n{typed}\r\n \r\n")["observations"]
    assert [one["digest"] for one in saved] == [one["digest"] for one in clean]
    assert {record.applies_to for record in repo.waiting()} == {("lib",)}


def test_an_empty_batch_makes_no_episode(repo):
    assert repo.json(*STDIN)["recorded"] == 0
    assert repo.knowledge().episodes() == []


def test_a_facts_question_and_answer_share_the_limit(repo):
    assert "1,000" in repo.cli(*ANSWER, "--question", "q" * 600, "a" * 600, code=2).err


@pytest.mark.parametrize("command", ["recall", "preflight"])
def test_a_bare_diff_may_follow_the_name_of_another_command(repo, command):
    lesson = repo.lesson("a.sh will not run under dash")
    repo.write("lib/a.sh", "echo changed\n")
    assert lesson.id in repo.cli("knowledge", command, "session", "run", "--diff", "--json").out

import json

import pytest
from attrs import evolve

from hardwon.deriver.exchange.importers import github_reviews
from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.ledger.system.errors import InputError
from support import jsonl

URL = "https://github.com/org/app/pull/7#discussion_r1"


def comment(id, body, **more):
    return {
        "id": id,
        "body": body,
        "path": "lib/a.sh",
        "line": 3,
        "user": {"login": "login-one", "type": "User"},
        "created_at": "2026-02-03T04:05:06Z",
        "html_url": URL,
        "pull_request_url": "https://api.github.com/repos/org/app/pulls/7",
    } | more


COMMENTS = [
    comment(1, "@login-two quote the café path,\r\nas `@safe` does"),
    comment(2, "Good catch, fixed in 3f9c2a7!", in_reply_to_id=1),
    comment(3, "Coverage fell by a lot", user={"login": "cover[bot]", "type": "Bot"}),
    comment(4, "Globs need it too", in_reply_to_id=1, user=None),
    comment(5, "```suggestion\nset -eu\n```", line=None),
]
SHAPES = {
    "pretty": json.dumps(COMMENTS, indent=2, ensure_ascii=False),
    "back to back": json.dumps(COMMENTS[:2]) + json.dumps(COMMENTS[1:]),
    "slurped": json.dumps([COMMENTS[:2], COMMENTS[2:], []]),
    "lines": jsonl(*COMMENTS),
    "newest first": jsonl(*reversed(COMMENTS)),
    "from windows": "\ufeff\r\n" + jsonl(*COMMENTS).replace("\n", "\r\n\r\n"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "c.json").write_bytes(text.encode())
        return list(github_reviews.read(tmp_path / "c.json", **options))

    return read


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
def test_a_thread_is_one_entry_in_every_shape(read, text):
    thread, suggestion = read(text)
    assert evolve(thread, place="") == Entry(
        place="",
        id="1",
        subject="lib/a.sh",
        statement="@someone quote the café path, as `@safe` does",
        detail="@someone quote the café path,\nas `@safe` does\n\nReply: Globs need it too",
        evidence=(f"issue:{URL}", "file:lib/a.sh:3"),
        date="2026-02-03T04:05:06Z",
        repository="org/app",
        run="org/app#7",
    )
    assert suggestion.statement == "Suggested change: set -eu"
    assert suggestion.evidence[1] == "file:lib/a.sh"


@pytest.mark.parametrize(
    "body", ["", "LGTM", "+1", "👍", ":tada:", "Done, thanks @login-two!", "> Why so?\n\nFixed."]
)
def test_acknowledgements_are_left_out(read, body):
    assert read(jsonl(comment(1, body))) == []


@pytest.mark.parametrize(
    "body",
    ["Thanks, but this leaks", "Not done", "Not sure about this lock, it leaks", "这里需要加锁"],
)
def test_short_remarks_are_kept(read, body):
    assert [entry.statement for entry in read(jsonl(comment(1, body)))] == [body]


@pytest.mark.parametrize(
    "body",
    [
        "Why is this needed?",
        "Thanks for adding these tests!",
        "Looks great, thanks for fixing this",
        "Good point, I'll change it",
        "Not sure I follow. Why the sleep?",
        "@login-two PTAL",
        "Makes sense to me, thanks for explaining!",
        "LGTM, just one small nit.",
        "Will address in a follow-up PR.",
        "See my comment above.",
        "Sorry, ignore me, I misread.",
        "Is this needed? Just asking.",
        "Out of curiosity, why a tuple",
        "I'm not sure about this one",
        "Note to reviewers: only moved",
        "praise: really clean",
        "Nice, I love how short this got. Is `a. b` still used (e.g. on Windows)?",
        "Just curious. why do we retry here",
        "What about this?\n```sh\nset -e\n```",
        "这里为什么要加锁\uff1f",
    ],
)
def test_thanks_and_questions_are_left_out(read, body):
    assert read(jsonl(comment(1, body))) == []


@pytest.mark.parametrize(
    ("body", "statement"),
    [
        ("Thanks for the patch! Close the pool first.", "Close the pool first."),
        ("Is it closed? A leak blocks the next job.", "Is it closed? A leak blocks the next job."),
        ("Thanks, this leaks the handle.", "Thanks, this leaks the handle."),
        ("Use `a?`", "Use `a?`"),
        ("How about this?\n```suggestion\nset -e\n```", "Suggested change: set -e"),
    ],
)
def test_a_finding_is_kept_beside_them(read, body, statement):
    assert [entry.statement for entry in read(jsonl(comment(1, body)))] == [statement]


@pytest.mark.parametrize("opening", [[], [comment(2, "Why?")], [COMMENTS[2] | {"id": 2}]])
def test_a_reply_is_never_a_candidate(read, opening):
    assert read(jsonl(*opening, comment(8, "I moved it to the caller", in_reply_to_id=2))) == []


def test_bots_findings_are_kept_on_request_without_their_trimmings(repo):
    body = (
        "_Potential issue_ | _Major_\n\n<details>Ran <details>grep</details> twice</details>\n"
        "![high](high.svg) **Quote the path.**\n\nIt may have spaces."
        "\n<details><summary>Prompt</summary>Fix it</details>\n<!-- generated -->"
    )
    repo.write("c.json", jsonl(comment(1, body, user={"login": "rabbit[bot]"})))
    command = "knowledge", "import", "github-reviews", "c.json"
    assert repo.json(*command)["imported"] == 0
    assert repo.json(*command, "--include-bots")["imported"] == 1
    assert [each.statement for each in repo.waiting()] == ["Quote the path. It may have spaces."]
    refused = repo.cli("knowledge", "import", "jsonl", "c.json", "--include-bots", code=2)
    assert "only for github-reviews" in refused.err


@pytest.mark.parametrize("shape", ["pretty", "slurped"])
def test_a_file_cut_anywhere_says_so_first(read, shape):
    for end in range(1, len(SHAPES[shape]), 7):
        with pytest.raises(InputError, match=r"^the file is cut short"):
            read(SHAPES[shape][:end])


def test_whole_pages_before_a_cut_are_read(read):
    cut, thread = read(SHAPES["back to back"][:-40])
    assert (cut.message, thread.id) == ("the file is cut short in line 1", "1")


def test_damage_is_named_and_the_rest_is_read(read):
    text = "A title\n" + jsonl(comment(7, ["hidden"])) + '{"id": 8, "hidden\n' + jsonl(*COMMENTS)
    found = read(text)
    places = [item.place for item in found if isinstance(item, Unreadable)]
    assert (places, len(found)) == (["c.json:1", "c.json:2", "c.json:3"], 5)
    assert "hidden" not in repr(found)


@pytest.mark.parametrize(
    "text",
    ['{"message": "hidden"}', "# hidden", SHAPES["pretty"][:-40], "[" * 100_000, "{x\n" * 300],
    ids=["api error", "markdown", "cut short", "deep", "garbage"],
)
def test_another_format_is_refused(read, text):
    with pytest.raises(InputError) as caught:
        read(text)
    assert "gh api" in caught.value.hint
    assert "hidden" not in caught.value.message


def test_no_comments_is_no_error(read):
    assert read("[]") == read("") == []


def test_threads_are_imported_once_and_without_names(repo):
    for shape, imported in (("pretty", 2), ("lines", 0)):
        repo.write("c.json", SHAPES[shape])
        assert repo.json("knowledge", "import", "github-reviews", "c.json")["imported"] == imported
    assert b"login-" not in repo.everything_written()


@pytest.mark.parametrize(
    ("text", "said"),
    [("", "is empty"), ("[]\n", "holds nothing"), (jsonl(comment(1, "LGTM")), "holds nothing")],
)
def test_an_import_of_nothing_says_why(repo, text, said):
    repo.write("comments.json", text)
    result = repo.cli("knowledge", "import", "github-reviews", "comments.json")
    assert f"comments.json {said}" in result.err

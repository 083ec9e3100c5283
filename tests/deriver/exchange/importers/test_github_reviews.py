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
    def read(text):
        (tmp_path / "c.json").write_bytes(text.encode())
        return list(github_reviews.read(tmp_path / "c.json"))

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


@pytest.mark.parametrize("body", ["Thanks, but this leaks", "Not done", "这里需要加锁"])
def test_short_remarks_are_kept(read, body):
    assert [entry.statement for entry in read(jsonl(comment(1, body)))] == [body]


def test_replies_without_their_first_comment_are_one_thread(read):
    replies = comment(8, "It leaks", in_reply_to_id=2), comment(9, "On exit", in_reply_to_id=8)
    (entry,) = read(jsonl(*replies))
    assert (entry.id, entry.detail) == ("2", "Reply: On exit")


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

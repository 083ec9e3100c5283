"""Where a strict recall starts to speak: one case on each side of every threshold."""

import pytest


def is_served(repo, shared, asked, said, between=" "):
    """Ask with `asked` words, `shared` of which are among the `said` words of a lesson.

    A second lesson has the rest of the query, so that all words are equally rare.
    """
    words = [f"w{first}{second}x" for first in "bcdfghk" for second in "bcdfghklmn"]
    own, others = words[:said], words[said : said + asked - shared]
    statement = " ".join(own)
    repo.lessons([("topic:t", statement), ("topic:t", " ".join(["unrelated", *others]))])
    query = " ".join(own[:shared]) + between + " ".join(others)
    found = repo.knowledge().recall(query, strict=True)
    return statement in [result.statement for result in found.results]


@pytest.mark.parametrize(
    ("shared", "asked", "said", "served"),
    [(2, 11, 10, True), (2, 12, 10, False), (2, 2, 55, True), (2, 2, 56, False), (1, 1, 2, False)],
)
def test_the_shared_words_are_much_of_both_texts(repo, shared, asked, said, served):
    assert is_served(repo, shared, asked, said) == served


@pytest.mark.parametrize(("between", "served"), [(" ", False), (". ", True), ("\n", True)])
def test_one_sentence_or_line_of_a_long_text_can_match(repo, between, served):
    assert is_served(repo, 3, asked=40, said=20, between=between) == served


@pytest.mark.parametrize(("setting", "asked", "served"), [(0.42, 11, False), (0.34, 12, True)])
def test_the_setting_moves_the_threshold(repo, setting, asked, served):
    repo.write(".hardwon/config.toml", f"strong_match = {setting}\n")
    assert is_served(repo, 2, asked, said=10) == served

"""Where a strict recall starts to speak: one case on each side of every threshold."""

import pytest


def is_served(repo, shared, asked, said):
    """Ask with `asked` words, `shared` of which are among the `said` words of a lesson.

    A second lesson has the rest of the query, so that all words are equally rare.
    """
    words = [f"w{first}{second}x" for first in "bcdfghk" for second in "bcdfghklmn"]
    own, others = words[:said], words[said : said + asked - shared]
    statement = " ".join(own)
    repo.lessons([("topic:t", statement), ("topic:t", " ".join(["unrelated", *others]))])
    found = repo.knowledge().recall(" ".join(own[:shared] + others), strict=True)
    return statement in [result.statement for result in found.results]


@pytest.mark.parametrize(
    ("shared", "asked", "served"),
    [(10, 25, True), (10, 26, False), (3, 5, True), (3, 6, False), (2, 2, True), (2, 3, False)],
)
def test_enough_of_the_query_is_in_the_lesson(repo, shared, asked, served):
    assert is_served(repo, shared, asked, said=40) == served


@pytest.mark.parametrize(
    ("shared", "said", "served"),
    [(6, 17, True), (6, 18, False), (3, 6, True), (5, 11, False), (2, 2, False)],
)
def test_enough_of_the_lesson_is_in_a_long_query(repo, shared, said, served):
    assert is_served(repo, shared, asked=30, said=said) == served


@pytest.mark.parametrize(("setting", "asked", "served"), [(0.42, 25, False), (0.34, 26, True)])
def test_the_setting_moves_the_threshold(repo, setting, asked, served):
    repo.write(".hardwon/config.toml", f"strong_match = {setting}\n")
    assert is_served(repo, 10, asked, said=40) == served

"""The overlap finder against brute force."""

import random
from fractions import Fraction

import pytest

from hardwon.deriver.model.wording.overlap import OverlapFinder


def word_sets(rng, vocabulary, count):
    """Many are near copies of others, so that plenty of pairs lie right at the threshold."""
    words = [f"word{number}" for number in range(vocabulary)]
    sets = []
    for _ in range(count):
        if sets and rng.random() < 0.5:
            changed = set(rng.sample(words, rng.randrange(3)))
            sets.append(rng.choice(sets) ^ changed or frozenset(words[:1]))
        else:
            sets.append(frozenset(rng.sample(words, rng.randint(1, min(vocabulary, 20)))))
    return sets


@pytest.mark.parametrize("vocabulary", [5, 12, 30, 400])
@pytest.mark.parametrize("share", ["0.3", "0.7", "0.85", "1"])
def test_no_pair_that_overlaps_enough_is_missed(vocabulary, share):
    rng = random.Random(f"{vocabulary} {share}")
    top, bottom = Fraction(share).as_integer_ratio()
    sets = word_sets(rng, vocabulary, 200)
    finder = OverlapFinder(sets, float(share))
    pairs = 0
    # Asked between additions, as promotion does, while crowded shelves are still being split.
    for added, words in enumerate(sets):
        strange = {f"unknown{number}" for number in range(rng.choice([0, 0, 1, 4]))}
        asked = words | strange
        shared = {number: len(asked & sets[number]) * bottom for number in range(added)}
        covered = {number for number in shared if shared[number] >= top * len(sets[number])}
        mutual = {number for number in covered if shared[number] >= top * len(asked)}
        assert covered <= finder.near(asked, mutual=False)
        assert mutual <= finder.near(asked, mutual=True)
        pairs += len(mutual)
        finder.add(added, words)
    assert pairs > 5


@pytest.mark.parametrize("vocabulary", [60, 5000])
def test_most_sets_are_never_offered(vocabulary):
    rng = random.Random(vocabulary)
    words = [f"word{number}" for number in range(vocabulary)]
    sets = [frozenset(rng.sample(words, 8)) for _ in range(2000)]
    finder = OverlapFinder(sets, 0.7)
    for number, each in enumerate(sets):
        finder.add(number, each)
    offered = [finder.near(each, mutual=True) for each in sets[:100]]
    assert all(number in near for number, near in enumerate(offered))
    assert sum(map(len, offered)) / len(offered) < len(sets) / 20

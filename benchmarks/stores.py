"""Stores of any size, with text whose words are as unevenly spread as real text's."""

import itertools
import json
import random
from pathlib import Path

_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def observations(count: int) -> list[dict[str, str]]:
    chance = random.Random(count)
    words = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / (rank + 20) for rank in range(len(words))))
    return [
        {
            "kind": "defect",
            "subject": f"src/part{number % 40}/file{number % max(count // 10, 1)}.py",
            "statement": " ".join(chance.choices(words, cum_weights=weights, k=16)),
        }
        for number in range(count)
    ]


def as_jsonl(records: list[dict[str, str]]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def drop_index(folder: Path) -> None:
    for path in folder.glob(".git/hardwon/index.sqlite*"):
        path.unlink()

"""How well `recheck` ranks wrong lessons first, and what it costs.

Usage: python benchmarks/doubts.py CLONES, a folder with full clones of overstory, burrow and mulch.

doubts_labels.csv has 60 of their lessons, drawn at random with the seed 25. Each was model-labelled
against the code at the commit below, before any score existed. No constant is tuned to them.
"""

import csv
import json
import subprocess
import sys
import time
from pathlib import Path

from harness import HARDWON, hardwon, scratch

COMMITS = {"overstory": "00f6673", "burrow": "c19c475", "mulch": "35249cd"}


def ranks_in(clone: Path) -> dict[str, float]:
    """Each doubted entry's place, from 1 for the first down toward 0, among all of its store."""
    hardwon(clone, "knowledge", "import", "mulch", ".mulch")
    # One record is refused, which is an exit code of its own.
    subprocess.run(
        [HARDWON, "knowledge", "promote", "--all", "--reason", "bulk"],
        cwd=clone,
        capture_output=True,
    )
    total = len(
        json.loads(hardwon(clone, "knowledge", "list", "--limit", "0", "--json"))["records"]
    )
    for run in ("first", "second"):
        started = time.perf_counter()
        found = json.loads(hardwon(clone, "knowledge", "recheck", "--limit", "0", "--json"))
        print(f"{clone.name}, {run} run: {time.perf_counter() - started:.1f} s")
    print(f"{clone.name}: {len(found['lessons'])} of {total} lessons have a doubt")
    return {each["source"]["id"]: 1 - at / total for at, each in enumerate(found["lessons"])}


def main(clones: Path) -> None:
    ranks = {}
    with scratch() as home:
        for name, commit in COMMITS.items():
            subprocess.run(["git", "clone", "-qn", clones / name, home / name], check=True)
            subprocess.run(["git", "checkout", "-q", commit], cwd=home / name, check=True)
            ranks[name] = ranks_in(home / name)
    scores: dict[str, list[float]] = {"wrong": [], "right": []}
    with Path(__file__).with_name("doubts_labels.csv").open() as labels:
        for row in csv.DictReader(labels):
            scores[row["label"]].append(ranks[row["store"]].get(row["id"], 0))
    wins = [(w > r) + (w == r) / 2 for w in scores["wrong"] for r in scores["right"]]
    print(f"area under the curve: {sum(wins) / len(wins):.2f}, with {len(scores['wrong'])} wrong")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

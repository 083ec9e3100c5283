"""How well `recheck` ranks wrong lessons first, and what it costs.

Usage: python benchmarks/doubts.py CLONES, a folder with full clones of overstory, burrow and mulch.

doubts_labels.csv has 130 of their lessons, drawn at random: 60 of any age with the seed 25, then 70
that were 45 days old or more with the seed 2502. Each was model-labelled against the code at the
commit below, before its score was seen. No constant is tuned to them, but the choice of lines and
of the commit to compare with was mended with them in view.
"""

import csv
import json
import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import HARDWON, Job, compare, hardwon, race, repository, scratch
from stores import as_jsonl, drop_index, observations

COMMITS = {"overstory": "00f6673", "burrow": "c19c475", "mulch": "35249cd"}
KNOWLEDGE = [HARDWON, "knowledge"]


def import_all(clone: Path) -> int:
    hardwon(clone, "knowledge", "import", "mulch", ".mulch")
    # A refused record gives an exit code, and the others are promoted all the same.
    promote = [*KNOWLEDGE, "promote", "--all", "--reason", "bulk", "--allow", "duplicate"]
    subprocess.run(promote, cwd=clone, capture_output=True)
    return len(json.loads(hardwon(clone, "knowledge", "list", "--limit", "0", "--json"))["records"])


def signals_in(clone: Path) -> dict[str, dict[str, float]]:
    """Each doubted entry's place in its store, from 1 down toward 0, and the signals behind it."""
    total = import_all(clone)
    found = json.loads(hardwon(clone, "knowledge", "recheck", "--limit", "0", "--json"))["lessons"]
    print(f"{clone.name}: {len(found)} of {total} lessons have a doubt")
    signals = {}
    for at, each in enumerate(found):
        texts = {doubt["kind"]: doubt["text"] for doubt in each["doubts"]}
        signals[each["source"]["id"]] = {
            "place": 1 - at / total,
            "changed": int(texts.get("changed", "0").partition("%")[0]),
            "gone": "gone" in texts,
        }
    return signals


def cost(clone: Path, other: Path) -> None:
    """Time a store that is doubled, with each record again in other words, on its own history."""
    lines = [line for file in clone.glob(".mulch/expertise/*.jsonl") for line in file.open()]
    again = [json.loads(line) for line in lines if line.strip()]
    for record in again:
        for name in record.keys() & {"content", "description", "rationale"}:
            record[name] = f"Again: {record[name]}"
    (clone / ".mulch/expertise/again.jsonl").write_bytes(as_jsonl(again))
    total = import_all(clone)
    hardwon(
        repository(other), "knowledge", "observe", "--stdin", stdin=as_jsonl(observations(10_000))
    )
    recheck = partial(Job, [*KNOWLEDGE, "recheck"], clone, expect=b"no longer exists")
    jobs = {
        "index": Job(
            [*KNOWLEDGE, "candidates", "--count"], other, before=partial(drop_index, other)
        ),
        "first": recheck(before=(clone / ".git/hardwon/spoken-of").unlink),
        "second": recheck(),
    }
    times = race(jobs, rounds=3)
    for run, target in (("first", 3), ("second", None)):
        compare(f"{run} `recheck` of {total} / a cold index", times[run], times["index"], target)


def main(clones: Path) -> None:
    signals = {}
    with scratch() as home:
        for name, commit in COMMITS.items():
            subprocess.run(["git", "clone", "-qn", clones / name, home / name], check=True)
            subprocess.run(["git", "checkout", "-q", commit], cwd=home / name, check=True)
            signals[name] = signals_in(home / name)
        cost(home / "overstory", home / "other")
    with Path(__file__).with_name("doubts_labels.csv").open() as labels:
        rows = list(csv.DictReader(labels))
    for signal in ("place", "changed", "gone"):
        scores: dict[str, list[float]] = {"wrong": [], "right": []}
        for row in rows:
            scores[row["label"]].append(signals[row["store"]].get(row["id"], {}).get(signal, 0))
        wins = [(w > r) + (w == r) / 2 for w in scores["wrong"] for r in scores["right"]]
        area = sum(wins) / len(wins)
        print(f"{signal}: area under the curve {area:.2f}, with {len(scores['wrong'])} wrong")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

"""Recall's quality on real mulch stores, beside a plain BM25 baseline.

Usage: retrieval.py FOLDER, in which each store has `.mulch/`, `tree.txt` and `cases.jsonl`. A case
is a commit's subject (`query`), its `files`, and the ids of the records tied to it (`relevant`).
"""

import json
import re
import sqlite3
import sys
from pathlib import Path, PurePosixPath
from statistics import mean

from harness import repository, scratch

from hardwon.deriver import Knowledge, Reporter, Selection

TEXT = ("content", "name", "title", "description", "resolution", "rationale")
SMALL_TALK = [
    "hello there",
    "thanks, that looks good",
    "what is the weather like today",
    "yes please go ahead",
    "can you try again",
    "ok",
    "tell me a joke",
    "good morning, how are you",
    "never mind, stop",
    "what should we have for lunch",
    "continue",
    "please explain that in simpler words",
]


class Quiet(Reporter):
    def warn(self, message):
        pass


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def baseline(store):
    """FTS5 over each record's text, with the query's words joined by OR."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize='porter unicode61')")
    paths = sorted(store.glob(".mulch/expertise/*.jsonl"))
    records = {record.get("id"): record for path in paths for record in read_lines(path)}
    rows = [(id_, " ".join(str(r.get(name, "")) for name in TEXT)) for id_, r in records.items()]
    db.executemany("INSERT INTO t VALUES (?, ?)", rows)

    def ask(text):
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"[^\W_]+", text)))
        found = db.execute("SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT 5", (words,))
        return [id_ for (id_,) in found]

    return ask


def tree_of(store):
    names = (store / "tree.txt").read_text("utf-8").splitlines()
    return [name for name in names if not name.startswith(".mulch")]


def promoted(store, home):
    knowledge = Knowledge.open(repository(home / store.name, tree_of(store)), reporter=Quiet())
    knowledge.import_notes("mulch", store / ".mulch")
    knowledge.promote(select=Selection(), reason="benchmark", allow=["duplicate", "chatter"])
    return knowledge


def recall_at_5(found, case):
    return len(set(found) & set(case["relevant"])) / len(case["relevant"])


def scores(knowledge, bm25, case):
    def ours(*words, **options):
        return [result.source["id"] for result in knowledge.recall(*words, **options).results]

    query, files = case["query"], case["files"]
    paths = " ".join(f"{PurePosixPath(f).parent.name} {PurePosixPath(f).stem}" for f in files)
    found = {
        "baseline, subject": bm25(query),
        "baseline, files alone": bm25(paths),
        "subject and files": ours(query, files=files),
        "subject alone": ours(query),
        "files alone": ours(files=files),
        "strict, subject and files": ours(query, files=files, strict=True),
        "strict, subject alone": ours(query, strict=True),
        "strict, files alone": ours(files=files, strict=True),
    }
    return {name: recall_at_5(ids, case) for name, ids in found.items()}


def high_risks(knowledge, cases):
    """The shares of commits rated high or critical: by subject and files, files, and subject."""
    asked = (
        [(case["query"], case["files"]) for case in cases],
        [("", case["files"]) for case in cases],
        [(case["query"], ()) for case in cases],
    )
    for changes in asked:
        found = [knowledge.preflight(task, files=files) for task, files in changes]
        yield mean(each.risk in ("high", "critical") for each in found)


def main(folder):
    cases = {path.parent: read_lines(path) for path in sorted(folder.glob("*/cases.jsonl"))}
    rows, alarms, risks = [], [], {}
    with scratch() as home:
        for store, own in cases.items():
            knowledge, bm25 = promoted(store, home), baseline(store)
            rows += [scores(knowledge, bm25, case) for case in own]
            risks[store.name] = " / ".join(f"{share:.0%}" for share in high_risks(knowledge, own))
            foreign = [case["query"] for other in cases if other != store for case in cases[other]]
            alarms += [bool(knowledge.recall(q, strict=True).results) for q in foreign + SMALL_TALK]
    for name in rows[0]:
        print(f"| recall@5, {name} | {mean(row[name] for row in rows):.3f} |")
    print(f"| strict answers to {len(alarms)} unrelated queries | {mean(alarms):.1%} |")
    for name, shares in risks.items():
        print(f"| high risk in {name}: subject and files / files / subject | {shares} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

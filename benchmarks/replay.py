"""What hooks deliver when real commits are replayed as agents' sessions.

Usage: replay.py FOLDER, in which each store has `.mulch/`, `tree.txt` and `cases.jsonl`. A case's
subject is the prompt, and its first six files are read. Each step is a real hook process.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

from harness import hardwon, repository, scratch
from retrieval import SMALL_TALK, baseline, read_lines, tree_of

FILES_READ = 6
CARRYING_ON = ["Yes", "commit it", "run the tests", "looks good, commit and push it"]


def checkout(store, folder):
    """The tree with empty files, and each record a lesson. Gives their sources by short id."""
    repository(folder, tree_of(store))
    hardwon(folder, "knowledge", "import", "mulch", str(store / ".mulch"))
    allowed = ("--allow", "duplicate", "--allow", "chatter")
    hardwon(folder, "knowledge", "promote", "--all", "--reason", "benchmark", *allowed)
    lessons = json.loads(hardwon(folder, "knowledge", "list", "--json"))["records"]
    return {lesson["digest"][:8]: lesson["source"]["id"] for lesson in lessons}


def session(folder, name, case):
    """What reaches the model: the brief, and all that comes after it."""

    def hook(event, **fields):
        payload = {"hook_event_name": event, "session_id": name, "cwd": str(folder), **fields}
        answer = hardwon(folder, "hook", "claude", stdin=json.dumps(payload).encode())
        return json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""

    brief = hook("SessionStart")
    later = hook("UserPromptSubmit", prompt=case["query"])
    for file in case.get("files", [])[:FILES_READ]:
        later += hook("PreToolUse", tool_name="Read", tool_input={"file_path": str(folder / file)})
    return brief, later


def replay(store, folder, unrelated):
    """For each case, the share delivered, BM25's, and the characters; then each false alarm."""
    ids, bm25 = checkout(store, folder), baseline(store)
    cases = read_lines(store / "cases.jsonl")
    sessions = [*cases, *({"query": prompt} for prompt in unrelated)]
    with ThreadPoolExecutor(2) as pool:
        names = map(str, range(len(sessions)))
        heard = list(pool.map(partial(session, folder), names, sessions))

    def share(found, case):
        return len(set(found) & set(case["relevant"])) / len(case["relevant"])

    rows = [
        (
            share([ids[short] for short in ids if short in brief + later], case),
            share(bm25(case["query"]), case),
            len(brief + later),
        )
        for case, (brief, later) in zip(cases, heard, strict=False)
    ]
    return rows, [any(short in later for short in ids) for _, later in heard[len(cases) :]]


def report(name, rows, alarms):
    delivered, bm25, chars = map(mean, zip(*rows, strict=True))
    print(f"| {name} | {len(rows)} | {delivered:.2f} | {bm25:.2f} | {chars:,.0f} |", end=" ")
    print(f"{mean(alarms):.1%} of {len(alarms)} |", flush=True)


def main(folder):
    cases = {path.parent: read_lines(path) for path in sorted(folder.glob("*/cases.jsonl"))}
    print("| store | sessions | delivered | BM25's top five | characters | false alarms |")
    all_rows, all_alarms = [], []
    with scratch() as home:
        for store in cases:
            foreign = [case["query"] for other in cases if other != store for case in cases[other]]
            rows, alarms = replay(store, home / store.name, foreign + SMALL_TALK + CARRYING_ON)
            report(store.name, rows, alarms)
            all_rows += rows
            all_alarms += alarms
    report("all", all_rows, all_alarms)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

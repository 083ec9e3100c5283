"""What hooks deliver when real work is replayed as agents' sessions, one hook process a step.

Usage: replay.py STORES CLONES. Each folder in STORES has `.mulch/`, `tree.txt`, `cases.jsonl` and
perhaps `tasks.jsonl`. CLONES has a clone, under the same name, of each project that has tasks.

A task is a tracker's issue. It is replayed at the parent of its first commit, with the lessons
that existed then: the prompt, then a read and an edit of each file. A case is a commit's subject
and a read of its files, among all the lessons, and its answers were written from that commit.
"""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html import unescape
from pathlib import Path
from statistics import mean

from harness import hardwon, repository, scratch
from retrieval import SMALL_TALK, read_lines, tree_of

FILES = 6
CARRYING_ON = ["Yes", "commit it", "run the tests", "looks good, commit and push it"]


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    return done.stdout.decode(errors="replace")


def promote_all(folder, mulch):
    """Make each record a lesson, and return the lessons."""
    hardwon(folder, "knowledge", "import", "mulch", str(mulch))
    allowed = ("--allow", "duplicate", "--allow", "chatter")
    hardwon(folder, "knowledge", "promote", "--all", "--reason", "benchmark", *allowed)
    return json.loads(hardwon(folder, "knowledge", "list", "--json"))["records"]


def check_out(clone, task, folder):
    git(folder.parent, "clone", "-q", "--shared", "--no-checkout", str(clone), str(folder))
    git(folder, "checkout", "-q", f"{task['commit']}^")
    return promote_all(folder, folder / ".mulch")


def edit_of(folder, commit, file):
    """The tool and its input, for one edit that makes all of a commit's change to a file."""
    lines = git(folder, "diff", "-U0", f"{commit}^", commit, "--", file).partition("\n@@")[2]
    old, new = ("\n".join(re.findall(rf"(?m)^{sign}(.*)", lines)) for sign in ("-", r"\+"))
    if (folder / file).exists():
        return "Edit", {"old_string": old, "new_string": new}
    return "Write", {"content": new}


def session(folder, name, work):
    """Return what reaches the model at each step, the brief first."""

    def hook(event, **fields):
        payload = {"hook_event_name": event, "session_id": name, "cwd": str(folder), **fields}
        answer = hardwon(folder, "hook", "claude", stdin=json.dumps(payload).encode())
        return json.loads(answer or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    heard = [hook("SessionStart"), hook("UserPromptSubmit", prompt=work["prompt"])]
    for file in work.get("files", [])[:FILES]:
        calls = [("Read", {})] * (folder / file).exists()
        calls += [edit_of(folder, work["commit"], file)] if "commit" in work else []
        for tool, given in calls:
            given = {"file_path": str(folder / file), **given}
            heard.append(hook("PreToolUse", tool_name=tool, tool_input=given))
    return heard


def score(lessons, work, heard):
    """Return the share of the relevant lessons that arrived whole, and the characters sent."""
    text = " ".join(unescape("\n".join(heard)).split())
    whole = {
        lesson["source"]["id"]
        for lesson in lessons
        if lesson["digest"][:8] in text and " ".join(unescape(lesson["statement"]).split()) in text
    }
    return len(whole & set(work["relevant"])) / len(work["relevant"]), sum(map(len, heard))


def replay_task(home, clone, task):
    folder = home / task["commit"]
    lessons = check_out(clone, task, folder)
    return score(lessons, task, session(folder, "task", task))


def replay_cases(home, store, unrelated, pool):
    """Return each case's score, and whether each unrelated prompt got a lesson."""
    folder = repository(home / store.name, tree_of(store))
    lessons, cases = promote_all(folder, store / ".mulch"), cases_of(store)
    works = [*cases, *({"prompt": prompt} for prompt in unrelated)]
    heard = list(pool.map(partial(session, folder), map(str, range(len(works))), works))
    scores = [score(lessons, case, each) for case, each in zip(cases, heard, strict=False)]
    return scores, ["\n- " in at_the_prompt for _, at_the_prompt in heard[len(cases) :]]


def cases_of(store):
    return [
        {"prompt": case["query"], "files": case["files"], "relevant": case["relevant"]}
        for case in read_lines(store / "cases.jsonl")
    ]


def tasks_of(store):
    return read_lines(path) if (path := store / "tasks.jsonl").exists() else []


def report(name, scores):
    if scores:
        whole, chars = map(mean, zip(*scores, strict=True))
        print(f"| {name} | {len(scores)} | {whole:.2f} | {chars:,.0f} |", flush=True)


def main(folder, clones):
    stores = [path.parent for path in sorted(folder.glob("*/cases.jsonl"))]
    prompts = {store: [w["prompt"] for w in cases_of(store) + tasks_of(store)] for store in stores}
    tasks, cases, alarms = [], [], []
    print("| replayed | sessions | arrived whole | characters |")
    with scratch() as home, ThreadPoolExecutor(2) as pool:
        for store in stores:
            scores = [*pool.map(partial(replay_task, home, clones / store.name), tasks_of(store))]
            report(f"tasks of {store.name}", scores)
            tasks += scores
            foreign = [prompt for other in stores if other != store for prompt in prompts[other]]
            scores, rang = replay_cases(home, store, foreign + SMALL_TALK + CARRYING_ON, pool)
            cases += scores
            alarms += rang
    report("all tasks", tasks)
    report("all commits", cases)
    print(f"{mean(alarms):.1%} of {len(alarms)} unrelated prompts got a lesson")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())

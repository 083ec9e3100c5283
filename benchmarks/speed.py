"""Whole processes beside mulch, interleaved, on the same records.

Usage: speed.py MULCH_BIN_FOLDER [SIZE...], run by the Python of an installed hardwon.
"""

import hashlib
import itertools
import json
import os
import subprocess
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import hook
from harness import HARDWON, Job, compare, hardwon, peak_megabytes, race, repository, scratch
from stores import as_jsonl, drop_index, observations

KNOWLEDGE = [HARDWON, "knowledge"]
OBSERVE = [*KNOWLEDGE, "observe", "--kind", "defect", "--subject", "lib/a.sh"]
RECORD = ["ml", "record", "part0", "--type", "failure", "--resolution", "none", "--description"]
TARGETS = {  # size: recall, candidates, hook
    10_000: (0.4, 1, 4),
    100_000: (0.25, 2, 5),
}
MEGABYTES = 80


def mulch_store(folder, records):
    """The same records, a domain for each folder of ours."""
    subprocess.run(["ml", "init"], cwd=repository(folder), check=True, capture_output=True)
    domains = defaultdict(list)
    for record in records:
        name = hashlib.sha256(f"failure:{record['statement']}".encode()).hexdigest()[:6]
        domains[record["subject"].split("/")[1]].append(
            {
                "id": f"mx-{name}",
                "type": "failure",
                "classification": "foundational",
                "recorded_at": "2026-12-25T00:00:00.000Z",
                "description": record["statement"],
                "resolution": "none",
                "evidence": {"file": record["subject"]},
            }
        )
    config = {"version": "1", "domains": {domain: {} for domain in domains}}
    config["governance"] = dict.fromkeys(("max_entries", "warn_entries", "hard_limit"), 10**6)
    (folder / ".mulch/mulch.config.yaml").write_text(json.dumps(config))
    for domain, lines in domains.items():
        (folder / f".mulch/expertise/{domain}.jsonl").write_bytes(as_jsonl(lines))
    return folder


def recording(command, folder):
    """A job that records a new statement each round."""
    statements = (record["statement"] for record in observations(77))
    job = Job([*command, ""], folder)
    job.before = lambda: job.command.__setitem__(-1, next(statements))
    return job


def one_size(home, size, one_record):
    """Prints the rows for one size, and gives the times of its cold index and its promotion."""
    records = observations(size)
    ours, theirs = repository(home / f"ours{size}"), mulch_store(home / f"theirs{size}", records)
    recall_target, candidates_target, hook_target = TARGETS.get(size, (None,) * 3)

    def versus(what, mine, rival, target, rounds=7):
        times = race({"ours": mine, "theirs": rival}, rounds)
        compare(f"{what} at {size:,}", times["ours"], times["theirs"], target)
        return mine

    def once(*arguments, **options):
        return race({"": Job([*KNOWLEDGE, *arguments], ours, **options)}, rounds=1)[""]

    batch = once("observe", "--stdin", stdin=as_jsonl(records))
    cold = once("candidates", "--count", before=partial(drop_index, ours))
    if size == 10_000:
        compare("10,000 observations by `--stdin`, derived / `ml record`", batch, one_record, 25)
        compare("a cold index of 10,000 / `ml record`", cold, one_record, 10)
    listing = Job([*KNOWLEDGE, "candidates"], ours)
    versus("`candidates` / `ml status`", listing, Job(["ml", "status"], theirs), candidates_target)
    promotion = once("promote", "--all", "--reason", "benchmark")

    words = " ".join(records[size // 2]["statement"].split()[:3])
    found = {"expect": words.encode()}
    asking = Job([*KNOWLEDGE, "recall", words], ours, **found)
    searching = Job(["ml", "search", words], theirs, **found)
    memory = {"`recall`": versus("`recall` / `ml search`", asking, searching, recall_target)}
    hardwon(ours, "session", "start")
    pair = recording(OBSERVE, ours), recording(RECORD, theirs)
    memory["`observe`"] = versus("`observe` / `ml record`", *pair, 0.6, rounds=15)
    if hook_target:
        memory["the hook"] = hook.measure(ours, size, hook_target)
    for what, job in memory.items() if size == 100_000 else ():
        peak = peak_megabytes(job)
        verdict = "met" if peak <= MEGABYTES else "MISSED"
        print(f"| peak memory of {what} | {peak:.0f} MB | | {MEGABYTES} MB | {verdict} |")
    return cold, promotion


def endings(home):
    folder = repository(home / "endings")
    batches = (as_jsonl(observations(1000)[at : at + 100]) for at in itertools.count(0, 100))

    def begin(filled):
        hardwon(folder, "session", "start")
        if filled:
            hardwon(folder, "knowledge", "observe", "--stdin", stdin=next(batches))

    end = [HARDWON, "session", "end"]
    times = race({n: Job(end, folder, before=partial(begin, n)) for n in ("", "full")}, rounds=9)
    compare("`session end` with 100 observations / an empty one", times["full"], times[""], 2)


def main(mulch_bin, *sizes):
    os.environ["PATH"] = f"{Path(mulch_bin).resolve()}{os.pathsep}{os.environ['PATH']}"
    with scratch() as home:
        small = mulch_store(home / "small", observations(100))
        one_record = race({"": recording(RECORD, small)}, rounds=9)[""]
        endings(home)
        sizes = [int(size) for size in sizes] or [100, 10_000, 100_000]
        bulk = {size: one_size(home, size, one_record) for size in sizes}
    if 10_000 in bulk and 100_000 in bulk:
        for number, what in enumerate(("a cold index", "`promote --all`")):
            compare(f"{what}, 100,000 / 10,000", bulk[100_000][number], bulk[10_000][number], 12)


if __name__ == "__main__":
    main(*sys.argv[1:])

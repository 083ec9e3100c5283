"""Whole processes beside mulch, interleaved, on the same records.

Usage: speed.py MULCH_BIN_FOLDER, run by the Python of an installed hardwon.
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
TARGETS = {  # size: recall, candidates
    100: (None, None),
    10_000: (0.4, 1),
    100_000: (0.5, 2),
}
MEGABYTES = 80


def our_store(folder, records):
    hardwon(repository(folder), "knowledge", "observe", "--stdin", stdin=as_jsonl(records))
    return folder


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


def asking(command, folder, records):
    """A job that asks for the first three words of another record each round, and must find it."""
    statements = (record["statement"] for record in itertools.cycle(records))
    job = Job([*command, ""], folder)

    def next_query():
        words = next(statements).split()
        job.command[-1] = " ".join(words[:3])
        job.expect = " ".join(words[:5]).encode()  # more than the query, which a miss may quote

    job.before = next_query
    return job


def versus(what, ours, base, target, rounds):
    times = race({"ours": ours, "base": base}, rounds)
    compare(what, times["ours"], times["base"], target)


def endings(home):
    folder = repository(home / "endings")
    batches = (as_jsonl(observations(1000)[at : at + 100]) for at in itertools.count(0, 100))

    def begin(filled):
        hardwon(folder, "knowledge", "candidates")  # so that the end has an index to keep current
        hardwon(folder, "session", "start")
        if filled:
            hardwon(folder, "knowledge", "observe", "--stdin", stdin=next(batches))

    end = [HARDWON, "session", "end"]
    full, empty = (Job(end, folder, before=partial(begin, filled)) for filled in (True, False))
    versus("`session end` with 100 observations / an empty one", full, empty, 2, rounds=9)


def batches(home, one_record):
    """Each round fills a new repository."""
    folders = (repository(home / f"batch{number}") for number in itertools.count())
    job = Job([*KNOWLEDGE, "observe", "--stdin"], home, as_jsonl(observations(10_000)))
    job.before = lambda: setattr(job, "folder", next(folders))
    versus("10,000 observations by `--stdin`, derived / `ml record`", job, one_record, 25, rounds=5)


def cold_indexes(ours, one_record):
    count = [*KNOWLEDGE, "candidates", "--count"]
    cold = {
        size: Job(count, folder, before=partial(drop_index, folder), expect=b"%d" % size)
        for size, folder in ours.items()
    }
    versus("a cold index of 10,000 / `ml record`", cold[10_000], one_record, 12, rounds=7)
    versus("a cold index, 100,000 / 10,000", cold[100_000], cold[10_000], 12, rounds=3)


def everyday(size, ours, theirs):
    """Prints the rows for one size, and gives the time that promoting all its records took."""
    recall_target, candidates_target = TARGETS[size]
    hardwon(ours, "knowledge", "candidates", "--count")
    listing = Job([*KNOWLEDGE, "candidates"], ours), Job(["ml", "status"], theirs)
    versus(f"`candidates` / `ml status` at {size:,}", *listing, candidates_target, rounds=15)

    promoting = Job([*KNOWLEDGE, "promote", "--all", "--reason", "benchmark"], ours)
    promotion = race({"": promoting}, rounds=1)[""]
    records = observations(size)
    recall = asking([*KNOWLEDGE, "recall"], ours, records)
    search = asking(["ml", "search"], theirs, records)
    versus(f"`recall` / `ml search` at {size:,}", recall, search, recall_target, rounds=31)

    hardwon(ours, "session", "start")
    observe, record = recording(OBSERVE, ours), recording(RECORD, theirs)
    versus(f"`observe` / `ml record` at {size:,}", observe, record, 0.5, rounds=15)
    if size > min(TARGETS):
        serving = hook.measure(ours, size)
    if size == max(TARGETS):
        peaks({"`recall`": recall, "`observe`": observe, "the hook": serving})
    return promotion


def peaks(jobs):
    for what, job in jobs.items():
        peak = peak_megabytes(job)
        verdict = "met" if peak <= MEGABYTES else "MISSED"
        print(f"| peak memory of {what} | {peak:.0f} MB | | {MEGABYTES} MB | {verdict} |")


def main(mulch_bin):
    os.environ["PATH"] = f"{Path(mulch_bin).resolve()}{os.pathsep}{os.environ['PATH']}"
    with scratch() as home:
        one_record = recording(RECORD, mulch_store(home / "small", observations(100)))
        endings(home)
        batches(home, one_record)
        ours = {size: our_store(home / f"ours{size}", observations(size)) for size in TARGETS}
        cold_indexes(ours, one_record)
        promotions = {
            size: everyday(size, folder, mulch_store(home / f"theirs{size}", observations(size)))
            for size, folder in ours.items()
        }
    compare("`promote --all`, 100,000 / 10,000", promotions[100_000], promotions[10_000], 12)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The per-tool-call hook, serving a lesson, against a bare Python start."""

import itertools
import json
import sys
from pathlib import Path

from harness import HARDWON, Job, compare, hardwon, race

_CALL = {"hook_event_name": "PreToolUse", "tool_name": "Read", "session_id": "bench"}


def serving(folder: Path) -> Job:
    """Each round is for another file of one session, since a lesson is served only once."""
    numbers = itertools.count()

    def next_file() -> None:
        number = next(numbers)
        path = f"src/part{number % 40}/file{number}.py"
        job.stdin = json.dumps(_CALL | {"tool_input": {"file_path": path}}).encode()

    job = Job([HARDWON, "hook", "claude"], folder, before=next_file, expect=b"<hardwon-lessons>")
    hardwon(folder, "hook", stdin=json.dumps(_CALL | {"hook_event_name": "SessionStart"}).encode())
    return job


def measure(folder: Path, size: int, target: float) -> Job:
    jobs = {"hook": serving(folder), "python": Job([sys.executable, "-c", "pass"], folder)}
    times = race(jobs, rounds=31)
    compare(f"the hook at {size:,} / a bare Python start", times["hook"], times["python"], target)
    return jobs["hook"]

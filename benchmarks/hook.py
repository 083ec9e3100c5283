"""The per-tool-call hook, serving a lesson, against a bare Python start."""

import itertools
import json
import sys
from pathlib import Path

from harness import HARDWON, Job, compare, hardwon, race
from stores import as_jsonl, observations

_COMMANDS = 50
_CALL = {"hook_event_name": "PreToolUse", "tool_name": "Read", "session_id": "bench"}
_PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "tasks"}


def serving(folder: Path) -> Job:
    """Each round is for another file of one session, since a lesson is served only once."""
    numbers = itertools.count()

    def next_file() -> None:
        number = next(numbers)
        path = f"src/part{number % 40}/file{number}.py"
        task = _PROMPT | {"session_id": "bench", "prompt": "rename the pelican"}
        hardwon(folder, "hook", stdin=json.dumps(task).encode())  # for a new budget
        job.stdin = json.dumps(_CALL | {"tool_input": {"file_path": path}}).encode()

    job = Job([HARDWON, "hook", "claude"], folder, before=next_file, expect=b"<hardwon-lessons>")
    hardwon(folder, "hook", stdin=json.dumps(_CALL | {"hook_event_name": "SessionStart"}).encode())
    return job


def prompting(folder: Path, statements: list[str]) -> Job:
    """Each round is a new task, in half of the words of another lesson."""
    tasks = iter(statements)

    def next_task() -> None:
        prompt = "please fix " + " ".join(next(tasks).split()[:8])
        job.stdin = json.dumps(_PROMPT | {"prompt": prompt}).encode()

    job = Job([HARDWON, "hook", "claude"], folder, before=next_task, expect=b"<hardwon-lessons>")
    return job


def measure_prompt(folder: Path, size: int, target: float | None) -> None:
    statements = [record["statement"] for record in observations(size)]
    jobs = {
        "hook": prompting(folder, statements),
        "python": Job([sys.executable, "-c", "pass"], folder),
    }
    times = race(jobs, rounds=31)
    compare(f"a prompt at {size:,} / a bare Python start", times["hook"], times["python"], target)


def running(folder: Path) -> Job:
    """Each round is another command with a lesson on it, in a task of its own."""
    commands = [f"deploy target{number}" for number in range(_COMMANDS)]
    lessons = zip(observations(len(commands)), commands, strict=True)
    records = [record | {"subject": f"command:{command}"} for record, command in lessons]
    hardwon(folder, "knowledge", "observe", "--stdin", stdin=as_jsonl(records))
    hardwon(folder, "knowledge", "promote", "--all", "--reason", "benchmark")
    call = _CALL | {"tool_name": "Bash", "session_id": "shell"}
    waiting = iter(commands)

    def next_command() -> None:
        prompt = call | {"hook_event_name": "UserPromptSubmit", "prompt": "deploy the next target"}
        hardwon(folder, "hook", stdin=json.dumps(prompt).encode())
        line = f"cd src && CI=1 {next(waiting)} --note 'from the benchmark' 2>&1 | tail -20"
        job.stdin = json.dumps(call | {"tool_input": {"command": line}}).encode()

    job = Job([HARDWON, "hook", "claude"], folder, before=next_command, expect=b"<hardwon-lessons>")
    return job


def measure(folder: Path, size: int, target: float) -> Job:
    jobs = {
        "shell": running(folder),
        "hook": serving(folder),
        "python": Job([sys.executable, "-c", "pass"], folder),
    }
    times = race(jobs, rounds=31)
    compare(f"the hook at {size:,} / a bare Python start", times["hook"], times["python"], target)
    compare(
        f"the hook on a command at {size:,} / the same", times["shell"], times["python"], target
    )
    return jobs["hook"]

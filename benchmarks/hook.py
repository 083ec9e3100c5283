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


def serving(folder: Path, size: int) -> Job:
    """Each round reads another file for a new task, since a lesson is served only once."""
    tasks = (" ".join(each["statement"].split()[:8]) for each in reversed(observations(size)))
    numbers = itertools.count()

    def next_file() -> None:
        number = next(numbers)
        path = f"src/part{number % 40}/file{number}.py"
        task = _PROMPT | {"session_id": "bench", "prompt": next(tasks)}
        hardwon(folder, "hook", stdin=json.dumps(task).encode())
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
    hardwon(folder, "knowledge", "derive")  # in case an episode is open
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


def after_success(folder: Path) -> Job:
    """In a clone that knows a trap, which the command has to be compared with."""
    call = _CALL | {"hook_event_name": "PostToolUse", "tool_name": "Bash"}

    def ended(command: str, output: str) -> bytes:
        fields = {"tool_input": {"command": command}, "tool_response": {"stdout": output}}
        return json.dumps(call | fields).encode()

    hardwon(folder, "hook", stdin=ended("cat -A lib/a.sh | head", "cat: illegal option -- A"))
    return Job([HARDWON, "hook", "claude"], folder, ended("make test | tail", "12 passed\n" * 50))


def measure(folder: Path, size: int, target: float) -> Job:
    jobs = {
        "shell": running(folder),
        "hook": serving(folder, size),
        "after": after_success(folder),
        "python": Job([sys.executable, "-c", "pass"], folder),
    }
    times = race(jobs, rounds=31)
    compare(f"the hook at {size:,} / a bare Python start", times["hook"], times["python"], target)
    compare(
        f"the hook on a command at {size:,} / the same", times["shell"], times["python"], target
    )
    compare(
        f"the hook after a command at {size:,} / the same", times["after"], times["python"], target
    )
    return jobs["hook"]

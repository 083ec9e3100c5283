"""The per-tool-call hook, against a bare Python start. Run alone, it times what guards cost."""

import itertools
import json
import shutil
import sys
from pathlib import Path

from harness import HARDWON, Job, commit, compare, hardwon, race, repository, scratch
from stores import as_jsonl, observations

from hardwon.deriver import Knowledge

_COMMANDS, _EDIT_LINES = 50, 5
_CALL = {"hook_event_name": "PreToolUse", "tool_name": "Read", "session_id": "bench"}
_PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "tasks"}


def serving(folder: Path, size: int, tool: str = "Read") -> Job:
    """Each round takes another file for a new task, since a lesson is served only once."""
    statements = [each["statement"] for each in reversed(observations(size))]
    numbers = itertools.count()

    def next_file() -> None:
        number = next(numbers)
        task = _PROMPT | {"session_id": tool, "prompt": " ".join(statements[number].split()[:8])}
        hardwon(folder, "hook", stdin=json.dumps(task).encode())
        given = {"file_path": f"src/part{number % 40}/file{number}.py"}
        if tool == "Edit":
            given |= {"old_string": "", "new_string": "\n".join(statements[number:][:_EDIT_LINES])}
        call = _CALL | {"session_id": tool, "tool_name": tool, "tool_input": given}
        job.stdin = json.dumps(call).encode()

    job = Job([HARDWON, "hook", "claude"], folder, before=next_file, expect=b"<hardwon-lessons>")
    hardwon(folder, "hook", stdin=json.dumps(_CALL | {"hook_event_name": "SessionStart"}).encode())
    return job


def prompting(folder: Path, statements: list[str]) -> Job:
    """Each round is a new task of 200 words, whose sentences have half of a lesson's words each."""
    halves = (" ".join(statement.split()[:8]) for statement in statements)

    def next_task() -> None:
        prompt = " ".join(f"Fix the {half}." for half in itertools.islice(halves, 20))
        job.stdin = json.dumps(_PROMPT | {"prompt": prompt}).encode()

    job = Job([HARDWON, "hook", "claude"], folder, before=next_task, expect=b"<hardwon-lessons>")
    return job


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


def measure(folder: Path, size: int) -> Job:
    """Print each hook's ratio, beside its target at 10,000 lessons, and return the read."""
    statements = [record["statement"] for record in observations(size)]
    hooks = {
        "on a command": (running(folder), 2.7),
        "on a read": (serving(folder, size), 2.7),
        "after a command": (after_success(folder), 2.7),
        "on an edit": (serving(folder, size, "Edit"), 4),
        "on a prompt": (prompting(folder, statements), 5),
    }
    jobs = {name: job for name, (job, _) in hooks.items()}
    times = race(jobs | {"python": Job([sys.executable, "-c", "pass"], folder)}, rounds=31)
    for name, (_, target) in hooks.items():
        what = f"the hook {name} at {size:,} / a bare Python start"
        compare(what, times[name], times["python"], target if size == 10_000 else None)
    return jobs["on a read"]


def measure_guards(folder: Path) -> None:
    """Time calls that no guard holds, with the same 100 lessons as plain ones and as guards."""
    files = [f"secrets/key{n}.pem" for n in range(25)]
    plain = repository(folder / "plain", files)
    (plain / "lib/a.py").write_text("".join(f"value{n} = compute({n})\n" for n in range(500)))
    whole = [*files, *(f"command:deploy target{n}" for n in range(25))]
    patterns = [rf"\b(old|legacy)_call{n}\s*\(" for n in range(50)]
    subjects = [*whole, *["lib/**/*.py"] * len(patterns)]
    records = [r | {"subject": s} for r, s in zip(observations(100), subjects, strict=True)]
    digests = [each.digest for each in Knowledge.open(plain).observe_many(records)]
    hardwon(plain, "knowledge", "promote", "--all", "--reason", "benchmark")
    commit(plain)
    guarded = shutil.copytree(plain, folder / "guarded")
    for digest, pattern in zip(digests, [None] * len(whole) + patterns, strict=True):
        Knowledge.open(guarded).amend(digest, guard=True, when_added=pattern)
    edit = {"file_path": "lib/a.py", "old_string": "compute(7)", "new_string": "compute(7) + 1"}
    for tool, given in (("Edit", edit), ("Bash", {"command": "git status && make test | tail"})):
        call = json.dumps(_CALL | {"tool_name": tool, "tool_input": given}).encode()
        jobs = {
            each.name: Job([HARDWON, "hook", "claude"], each, call) for each in (plain, guarded)
        }
        times = race(jobs, rounds=61)
        what = f"an unguarded {tool} call, with 50 guards and 50 patterns / with none"
        compare(what, times["guarded"], times["plain"], 1.15)


if __name__ == "__main__":
    with scratch() as home:
        measure_guards(home)

"""Time whole processes, interleaved, so that a busy machine slows every side alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HARDWON = str(Path(sys.executable).with_name("hardwon"))
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[2:], check=True)
open(sys.argv[1], "w").write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
"""


@dataclass
class Job:
    """A command to time. `before` runs ahead of each round, off the clock."""

    command: list[str]
    folder: Path
    stdin: bytes = b""
    before: Callable[[], object] = lambda: None
    expect: bytes = b""
    """What its output must hold, so that a command that did nothing cannot look quick."""


@contextmanager
def scratch() -> Iterator[Path]:
    """A throwaway folder that is also the home folder, with no agent's variables about."""
    with tempfile.TemporaryDirectory(prefix="hardwon-bench-") as folder:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder, LANG="C.UTF-8")
        Path(folder, ".gitconfig").write_text("[user]\nname = bench\nemail = b@example.invalid\n")
        yield Path(folder)


def repository(folder: Path, empty_files: Iterable[str] = ()) -> Path:
    (folder / "lib").mkdir(parents=True)
    (folder / "lib/a.sh").write_text("echo goodbye\n")
    for name in empty_files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    commit(folder)
    return folder


def commit(folder: Path) -> None:
    for command in (["add", "."], ["commit", "-qm", "Work"]):
        subprocess.run(["git", *command], cwd=folder, check=True)


def hardwon(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = [HARDWON, *arguments]
    return subprocess.run(command, cwd=folder, input=stdin, check=True, capture_output=True).stdout


def race(jobs: dict[str, Job], rounds: int) -> dict[str, float]:
    """Each job's median time, in seconds."""
    runs = [{name: _once(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: statistics.median(run[name] for run in runs) for name in jobs}


def peak_megabytes(job: Job) -> float:
    """Measured from a small parent, because a child's peak includes its parent's."""
    with tempfile.NamedTemporaryFile("r") as answer:
        _once(job, (sys.executable, "-c", _PEAK, answer.name))
        return int(answer.read()) / (1024 * 1024 if sys.platform == "darwin" else 1024)


def compare(what: str, ours: float, base: float, target: float | None) -> None:
    ratio = ours / base
    times = f"{ours:.3f} s / {base:.3f} s"
    verdict = f"{target:g}x | {'met' if ratio <= target else 'MISSED'}" if target else "|"
    print(f"| {what} | {times} | {ratio:.2f}x | {verdict} |", flush=True)


def _once(job: Job, wrapper: tuple[str, ...] = ()) -> float:
    job.before()
    command = [*wrapper, *job.command]
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
        stdin.write(job.stdin)
        stdin.seek(0)
        started = time.perf_counter()
        process = subprocess.run(command, cwd=job.folder, stdin=stdin, stdout=output, stderr=output)
        seconds = time.perf_counter() - started
        output.seek(0)
        if process.returncode or (job.expect and job.expect not in output.read()):
            output.seek(0)
            sys.exit(f"{job.command} failed: {output.read(2000).decode(errors='replace')}")
    return seconds

"""Timing whole processes, interleaved, so that a busy machine slows every side alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HARDWON = str(Path(sys.executable).with_name("hardwon"))


@dataclass
class Job:
    """A command to time. `before` runs ahead of each round, off the clock."""

    command: list[str]
    folder: Path
    stdin: bytes = b""
    before: Callable[[], object] = lambda: None


@dataclass
class Timing:
    seconds: float
    megabytes: float


@contextmanager
def scratch() -> Iterator[Path]:
    """A throwaway folder that is also the home folder, with no agent's variables about."""
    with tempfile.TemporaryDirectory(prefix="hardwon-bench-") as folder:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder, LANG="C.UTF-8")
        Path(folder, ".gitconfig").write_text("[user]\nname = bench\nemail = b@example.invalid\n")
        yield Path(folder)


def repository(folder: Path) -> Path:
    (folder / "lib").mkdir(parents=True)
    (folder / "lib/a.sh").write_text("echo goodbye\n")
    for command in (["init", "-q"], ["add", "lib"], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def hardwon(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = [HARDWON, *arguments]
    return subprocess.run(command, cwd=folder, input=stdin, check=True, capture_output=True).stdout


def race(jobs: dict[str, Job], rounds: int) -> dict[str, Timing]:
    """Each job's median time and its highest memory."""
    runs = [{name: _once(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {
        name: Timing(
            statistics.median(run[name].seconds for run in runs),
            max(run[name].megabytes for run in runs),
        )
        for name in jobs
    }


def compare(what: str, ours: Timing, base: Timing, target: float) -> None:
    ratio = ours.seconds / base.seconds
    times = f"{ours.seconds:.3f} s / {base.seconds:.3f} s"
    verdict = "met" if ratio <= target else "MISSED"
    print(f"| {what} | {times} | {ratio:.2f}x | {target:g}x | {verdict} |", flush=True)


def _once(job: Job) -> Timing:
    job.before()
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as output:
        stdin.write(job.stdin)
        stdin.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(
            job.command, cwd=job.folder, stdin=stdin, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{job.command} failed: {output.read(2000).decode(errors='replace')}")
    return Timing(seconds, usage.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024))

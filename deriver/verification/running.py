"""Running a shell command. Only `verify --run` and `gate` may import this."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from attrs import frozen

from hardwon.ledger.system import git

# Any other exit code is a failure. SIGKILL and SIGTERM come from outside, as when memory runs out.
_RESULTS = (
    {0: "passed"}
    | dict.fromkeys((126, 127), "missing")
    | dict.fromkeys((-9, -15, 128 + 9, 128 + 15), "killed")
)


@frozen
class Shell:
    """Runs checks. `announce` is told of each first; `output` is a file descriptor or None."""

    seconds: float
    announce: Callable[[str], None] | None = None
    output: int | None = None

    def run(self, command: str, folder: str) -> str:
        """Run a command, and return passed, failed, missing, killed or timeout, but no output."""
        # Not cmd.exe, where a teammate's sound check would fail, and its lesson be demoted.
        shell = git.Git(folder).windows_shell() if sys.platform == "win32" else ""
        if self.announce:
            self.announce(command)
        process = subprocess.Popen(
            [shell, "-c", command] if shell else command,
            shell=not shell,
            cwd=folder,
            env=git.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if self.output is None else self.output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            code = process.wait(self.seconds)
        except subprocess.TimeoutExpired:
            return "timeout"
        finally:
            _end_with_its_children(process)
        return _RESULTS.get(code, "failed")


def _end_with_its_children(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            # By its full path: Windows would look in the current folder first, which is the clone.
            program = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([program, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()

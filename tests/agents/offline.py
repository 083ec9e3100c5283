"""Run under `unshare --net`: one client and the mock model, with nothing else to talk to.

Reads a job as JSON on stdin, and prints each turn: the request, and the watched files just then.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

from mock_model import MockModel

_GIVE_UP_SECONDS = 300


def main():
    job = json.load(sys.stdin)
    assert not Path("/proc/net/route").read_text().splitlines()[1:], "there is a route out"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    turns = []

    def on_turn(request):
        files = {name: Path(name).read_text() for name in job["watched"]}
        turns.append({"request": json.dumps(request), "files": files})

    model = MockModel(job["port"], job["script"], on_turn)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    client = subprocess.Popen(
        job["command"],
        env=job["environment"],
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        start_new_session=True,
    )
    with contextlib.suppress(subprocess.TimeoutExpired):
        client.wait(_GIVE_UP_SECONDS)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(client.pid, signal.SIGKILL)
    json.dump({"code": client.wait(), "turns": turns}, sys.stdout)


if __name__ == "__main__":
    main()

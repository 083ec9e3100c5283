"""A script that runs many command lines in one process, with whichever hardwon it can import.

It reads steps as JSON, and prints each one's exit code and JSON document.
"""

import contextlib
import functools
import json
import os
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from unittest import mock

from hardwon.cli import app
from hardwon.cli.commands import demo
from hardwon.cli.hooks import entry


def outcome_of(words, stdin):
    if words[0] == "git":
        done = subprocess.run(words, capture_output=True, text=True)
        return {"code": done.returncode, "document": None, "said": done.stderr}
    # Real files, since a command may hand its streams to a child.
    with scratch() as given, scratch() as out, scratch() as err:
        given.write(stdin)
        given.seek(0)
        with mock.patch.multiple(sys, stdin=given, stdout=out, stderr=err):
            code = app.run(words if words[0] == "hook" else ["--json", *words])
        out.seek(0)
        err.seek(0)
        said = out.read() or err.read()
    document = None
    with contextlib.suppress(ValueError):
        document = json.loads(said)
    return {"code": code, "document": document, "said": said}


def scratch():
    return tempfile.TemporaryFile("w+", encoding="utf-8")


def play(steps, names, clock):
    outcomes = []
    now = datetime.fromisoformat(clock)
    for step in steps:
        now += timedelta(minutes=1)
        words = [names.get(word, word) for word in step["words"]]
        with mock.patch.dict(os.environ, {"HARDWON_NOW": now.isoformat()} | step["env"]):
            outcomes.append(outcome_of(words, step["stdin"]))
        if step["name"]:
            assert outcomes[-1]["code"] == 0, (words, outcomes[-1]["said"])
            names[step["name"]] = outcomes[-1]["document"]["digest"]
    return {"outcomes": outcomes, "names": names, "clock": now.isoformat()}


if __name__ == "__main__":
    os.fsync = os.fstat  # only a power cut could tell
    demo._SCRIPT = "git init -q\nhardwon --version"  # enough for its keys; a test runs all of it
    entry.DEADLINE_SECONDS = 60  # so that a busy machine changes no answer
    if deadline := sys.modules.get("hardwon.cli.hooks.deadline"):  # where the second release has it
        deadline.SECONDS = 60
    app.root, app._build = functools.cache(app.root), functools.cache(app._build)
    print(json.dumps(play(**json.load(sys.stdin))))

"""What the hooks learn when real agents' sessions are replayed in order.

Usage: traps.py FOLDER, in which each project has a `sessions.jsonl`. No command is ever run: each
is sent, with its output, to the entry point of the hook. That is called in this process, which
spares 25,000 starts of Python.
"""

import io
import json
import os
import sys
from collections import Counter, defaultdict
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

from harness import repository, scratch
from retrieval import read_lines

from hardwon.cli.hooks import entry
from hardwon.deriver import Knowledge

ZSH_LABELS = {
    "glob": "no matches found",
    "equals": "== not found",
    "variable": "read-only variable",
}


def hook(folder, session, event, **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(folder), **fields}
    stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
    with mock.patch.object(sys, "stdin", stdin), redirect_stdout(io.StringIO()) as answer:
        entry.run(["claude"])
    return answer.getvalue()


def around(folder, session, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command["command"]}}
    heard = hook(folder, session, "PreToolUse", **call)
    if command["failed"]:
        error = f"Exit code 1\n{command['output']}"
        return heard + hook(folder, session, "PostToolUseFailure", **call, error=error)
    response = {"stdout": command["output"], "stderr": ""}
    return heard + hook(folder, session, "PostToolUse", **call, tool_response=response)


def is_named(mistake, brief):
    """A label is the kind of mistake, then what it was made in, then the token."""
    kind, *parts = mistake.split(" | ")
    words = [ZSH_LABELS[kind]] if kind in ZSH_LABELS else [parts[0].split()[0], parts[-1]]
    lines = brief.partition("<hardwon-traps>")[2].split("\\n")
    return any(all(word in line for word in words) for line in lines)


def replay(sessions, folder, named, totals):
    seen = Counter()
    for number, session in enumerate(sessions):
        os.environ["HARDWON_NOW"] = session["start"]
        brief = hook(folder, str(number), "SessionStart")
        for command in session["commands"]:
            is_warned = "<hardwon-traps>" in around(folder, str(number), command)
            would_work = not (command["failed"] or command.get("usage_error"))
            totals.update(commands=1, false=is_warned and would_work)
        hook(folder, str(number), "SessionEnd")
        for mistake in {each.get("usage_error") for each in session["commands"]} - {None}:
            seen[mistake] += 1
            if seen[mistake] >= 3:
                named[mistake].append(is_named(mistake, brief))
    claims = {record.digest for record in Knowledge.open(folder).records("candidate")}
    totals.update(sessions=len(sessions), claims=len(claims))


def main(folder):
    named, totals = defaultdict(list), Counter()
    with scratch() as home:
        for path in sorted(folder.glob("*/sessions.jsonl")):
            replay(read_lines(path), repository(home / path.parent.name), named, totals)
    rows = {"all": [each for row in named.values() for each in row]} | named
    for mistake, row in rows.items():
        name = mistake.replace(" | ", " ")
        print(f"| third and later episodes warned: {name} | {sum(row)} of {len(row)} |")
    print(f"| warnings of a command that worked | {totals['false']} in {totals['commands']:,} |")
    print(f"| new claims in the queue | {totals['claims']} in {totals['sessions']} sessions |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

"""Which commands of real agents' sessions four guards would hold.

Usage: guards.py FOLDER, in which each project has a `sessions.jsonl`. No command is ever run. It
prints each different command that is held, and each that has a guard's words and is not, for
someone to judge. The counts come last.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from retrieval import read_lines

from hardwon.deriver.model.shell import runs
from hardwon.deriver.model.shell_matching import includes

# Each guard, with a loose pattern for the commands that it could have missed.
GUARDS = {
    "git push": r"\bgit\b.*\bpush\b",
    "git reset --hard": r"\breset\b.*--hard",
    "rm -rf": r"\brm\s.*-\w*[rR]",
    "gh pr merge": r"\bgh\b.*\bmerge\b",
}


def main(folder):
    commands = Counter(
        command["command"]
        for path in sorted(folder.glob("*/sessions.jsonl"))
        for session in read_lines(path)
        for command in session["commands"]
    )
    counts = Counter()
    for guard, loosely in GUARDS.items():
        for command, times in commands.items():
            is_held = includes(runs(command), runs(guard))
            if is_held or re.search(loosely, command):
                outcome = "held" if is_held else "passed"
                counts[guard, outcome] += times
                print(outcome, guard, times, json.dumps(command), sep="\t")
    print(f"Of {commands.total():,} commands:")
    for guard in GUARDS:
        print(f"{guard}: {counts[guard, 'held']} held, {counts[guard, 'passed']} similar passed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

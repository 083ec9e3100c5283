"""`observe` against its dependencies' import time, after 10 episodes and after 10,000."""

import sys

from harness import HARDWON, Job, compare, hardwon, race, repository, scratch
from speed import recording

from hardwon.deriver import Knowledge

OBSERVE = [HARDWON, "knowledge", "observe", "--kind", "defect", "--subject", "lib/a.sh"]
IMPORTS = [sys.executable, "-c", "import attrs, cattrs, blake3, typer"]


def after_episodes(folder, count):
    knowledge = Knowledge.open(repository(folder))
    for number in range(count):
        with knowledge.session() as episode:
            episode.observe(kind="drift", subject=f"topic:t{number % 50}", statement=f"n{number}")
    knowledge.groups()
    return folder


with scratch() as home:
    few, many = after_episodes(home / "few", 10), after_episodes(home / "many", 10_000)
    jobs = {
        "imports": Job(IMPORTS, home),
        "few": Job([*OBSERVE, "a.sh prints the wrong word"], few),
        "many": Job([*OBSERVE, "a.sh prints the wrong word"], many),
        "new": recording(OBSERVE, after_episodes(home / "new", 10)),
    }
    for case in ("with no episode open", "into an open episode"):
        times = race(jobs, rounds=31)
        compare(f"`observe` {case} / the imports", times["few"], times["imports"], 1.3)
        compare("the same, after 10,000 episodes / after 10", times["many"], times["few"], 1.1)
        compare("with a new statement each time / the imports", times["new"], times["imports"], 1.3)
        for name in ("few", "many", "new"):
            hardwon(jobs[name].folder, "session", "start")

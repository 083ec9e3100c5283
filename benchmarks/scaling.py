"""A cold index build and a bulk promotion, at 10,000 records and at 100,000."""

import shutil
from functools import partial

from harness import HARDWON, Job, compare, hardwon, race, scratch
from stores import drop_index, waiting

COUNT = ["knowledge", "candidates", "--count"]
PROMOTE = ["knowledge", "promote", "--all", "--reason", "benchmark"]


def unreview(folder):
    shutil.rmtree(folder / ".hardwon/verdicts", ignore_errors=True)
    hardwon(folder, *COUNT)


with scratch() as home:
    stores = {size: waiting(home / str(size), size) for size in (10_000, 100_000)}
    for what, command, before in [
        ("a cold index", COUNT, drop_index),
        ("`promote --all`", PROMOTE, unreview),
    ]:
        jobs = {
            str(size): Job([HARDWON, *command], folder, before=partial(before, folder))
            for size, folder in stores.items()
        }
        times = race(jobs, rounds=1)
        compare(f"{what}, 100,000 records / 10,000", times["100000"], times["10000"], 12)

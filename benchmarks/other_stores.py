"""What subscribed stores cost a hook, and how `--across` grows.

Run it with the Python of an installed hardwon.
"""

import hook
from harness import HARDWON, Job, commit, compare, hardwon, race, repository, scratch
from stores import as_jsonl, observations

_LESSONS, _IN_A_CHECKOUT = 1_000, 200


def filled(folder, records, *, promote):
    hardwon(repository(folder), "knowledge", "observe", "--stdin", stdin=as_jsonl(records))
    if promote:
        hardwon(folder, "knowledge", "promote", "--all", "--reason", "benchmark")
    return folder


def hooks(home):
    """The stores' lessons are on the very files that are read, so all of them compete."""
    alone, subscriber = (
        filled(home / name, observations(_LESSONS), promote=True) for name in ("alone", "with")
    )
    for part in range(40):
        for folder in (alone, subscriber):
            (folder / f"src/part{part}").mkdir(parents=True)
            (folder / f"src/part{part}/file{part}.py").touch()
    for number in range(1, 4):
        store = filled(home / f"store{number}", observations(_LESSONS + number), promote=True)
        commit(store)
        hardwon(subscriber, "store", "add", store.name, store.as_uri())
    statements = [record["statement"] for record in observations(_LESSONS)]
    for what, job in {
        "the hook": lambda folder: hook.serving(folder, _LESSONS),
        "a prompt": lambda folder: hook.prompting(folder, statements),
    }.items():
        times = race({"with": job(subscriber), "alone": job(alone)}, rounds=39)
        compare(f"{what} with three stores of 1,000 / without", times["with"], times["alone"], 1.2)


def across(home):
    records = observations(50 * _IN_A_CHECKOUT)
    folders = [
        filled(home / f"checkouts/{at}", records[at : at + _IN_A_CHECKOUT], promote=False)
        for at in range(0, len(records), _IN_A_CHECKOUT)
    ]
    here = repository(home / "here")
    jobs = {
        size: Job(
            [HARDWON, "knowledge", "candidates", *(f"--across={f}" for f in folders[:size])],
            here,
            expect=b" in %d: " % (size // 5),  # every fifth checkout has the same subjects
        )
        for size in (10, 50)
    }
    times = race(jobs, rounds=3)
    compare("`--across` 50 checkouts of 200 records / 10", times[50], times[10], 5)


if __name__ == "__main__":
    with scratch() as folder:
        hooks(folder)
        across(folder)

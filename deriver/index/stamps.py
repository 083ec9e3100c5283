"""What marks a file as changed. It is also a program, so it imports nothing of hardwon's.

`stamps.py PARTS FOLDER...` prints PARTS numbers, which add up to the signatures of all their files.
"""

import os
import sys
from operator import attrgetter

_stamp = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns")


def signature(status: os.stat_result) -> int:
    # The hash of numbers is the same in every process. A new name shows in the folder's times.
    return hash(_stamp(status))


def _print_sums(parts: int, folders: list[str]) -> None:
    listed = {folder: os.listdir(os.fsencode(folder)) for folder in folders}
    # Processes, since threads lose more to the interpreter's lock than they gain.
    part = next((number for number in range(1, parts) if os.fork() == 0), 0)
    total = 0
    for folder, names in listed.items():
        os.chdir(folder)
        share = names[len(names) * part // parts : len(names) * (part + 1) // parts]
        total += sum(map(hash, map(_stamp, map(os.lstat, share))))  # `signature`, but all in C
    print(total, flush=True)
    for _ in range(parts - 1) if part == 0 else ():
        os.wait()
    os._exit(0)  # freeing the names would only keep the reader waiting


if __name__ == "__main__":
    _print_sums(int(sys.argv[1]), sys.argv[2:])

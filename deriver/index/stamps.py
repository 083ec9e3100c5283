"""What marks a record file as changed. It is also a program, so it imports nothing of hardwon's.

`stamps.py PARTS FOLDER...` prints PARTS numbers, which add up to the signatures of all records.
"""

import os
import sys


def is_record_name(name: str) -> bool:
    return name.endswith(".md") and name[0] != "." and name.isprintable()


def signature(status: os.stat_result) -> int:
    # The hash of numbers is the same in every process. A new name shows in the folder's times.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _print_sums(parts: int, folders: list[str]) -> None:
    opened = [os.open(folder, os.O_RDONLY) for folder in folders]
    listed = {descriptor: os.listdir(descriptor) for descriptor in opened}
    # Processes, since threads lose more to the interpreter's lock than they gain.
    part = next((number for number in range(1, parts) if os.fork() == 0), 0)
    total = sum(
        signature(os.lstat(name, dir_fd=descriptor))
        for descriptor, names in listed.items()
        for name in names[len(names) * part // parts : len(names) * (part + 1) // parts]
        if is_record_name(name)
    )
    os.write(sys.stdout.fileno(), b"%d\n" % total)
    for _ in range(parts - 1) if part == 0 else ():
        os.wait()
    os._exit(0)  # freeing the names would only keep the reader waiting


if __name__ == "__main__":
    _print_sums(int(sys.argv[1]), sys.argv[2:])

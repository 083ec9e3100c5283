"""The checksum of every record file's stat, which is most of what a large store costs to read.

A command can have other processes work it out while it loads. If they fail, the checksum is wrong,
which does no harm: the index then compares the files one by one.
"""

import os
import subprocess
import sys
from contextlib import suppress

from hardwon.deriver.index import stamps, survey
from hardwon.ledger.errors import HardwonError
from hardwon.ledger.repository import Repository

LARGE_FOLDERS = 512 * 1024
"""Their own size in bytes, which spares a count: about 7,000 records on ext4."""
_PARTS = 4

_ahead: dict[str, subprocess.Popen[bytes]] = {}


def start_ahead(folder: str) -> None:
    """For a command that is about to read the records, and writes none before it does."""
    # Windows cannot fork, and need not: its listing of a folder holds each file's stat.
    if os.name == "nt" or os.cpu_count() == 1:
        return
    with suppress(HardwonError, OSError):  # the command will meet these too, and report them
        repository = Repository.find(folder)
        folders = list(filter(os.path.isdir, map(repository.path, survey.FOLDERS)))
        if sum(map(os.path.getsize, folders)) >= LARGE_FOLDERS:
            _ahead[repository.root] = subprocess.Popen(
                [sys.executable, "-I", "-S", stamps.__file__, str(_PARTS), *folders],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )


def checksum(repository: Repository) -> int:
    if started := _ahead.pop(repository.root, None):
        return survey.checksum(map(int, started.communicate()[0].split()))
    return survey.checksum(number for _, number in survey.signatures(repository))
